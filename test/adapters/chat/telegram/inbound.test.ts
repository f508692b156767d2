import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { Directory } from "../../../../adapters/chat/telegram/directory.ts";
import { readUpdates } from "../../../../adapters/chat/telegram/inbound.ts";
import type { ChatMessage } from "../../../../protocols/core/chat-event.ts";

const me = { id: 9, is_bot: true, first_name: "W", username: "Our_Bot" };
const juno = { id: 21, is_bot: true, first_name: "Juno", username: "juno_bot" };
const chat = { id: -100555, type: "supergroup", title: "Acme" };
const inTopic = (id: number) => ({ message_thread_id: id, is_topic_message: true });

function read(fields: object) {
  const directory = new Directory({
    settings: { token: "1:unused" },
    rooms: new Map([
      ["work", { chat: chat.id, topic: 2 }],
      ["general", { chat: chat.id }],
    ]),
    members: [
      { handle: "juno", role: "agent", account: "21" },
      { handle: "castor", role: "agent", account: "22" },
      { handle: "pollux", role: "agent", account: "22" },
    ],
  });
  const message = { message_id: 40, date: 1_800_000_000, chat, from: juno, text: "hello", ...fields };
  return readUpdates([{ update_id: 1, message } as never], me, directory)[0] as ChatMessage;
}

describe("places", () => {
  it("finds a topic's room, name and link, and takes its implicit reply for none", () => {
    const opening = { message_id: 2, forum_topic_created: { name: "Work" } };
    expect(read({ ...inTopic(2), reply_to_message: opening })).toMatchObject({
      place: { room: "work", address: { chat: chat.id, topic: 2 }, title: "Acme / Work" },
      replyTo: undefined,
      link: "https://t.me/c/555/2/40",
      at: 1_800_000_000_000,
    });
  });

  it("keeps General, an unlisted topic and a private chat apart", () => {
    expect(read({})).toMatchObject({ place: { room: "general" }, link: "https://t.me/c/555/40" });
    expect(read(inTopic(7)).place).toMatchObject({ room: undefined, address: { topic: 7 } });
    expect(read({ chat: { id: 21, type: "private" } })).toMatchObject({ place: { direct: true }, link: undefined });
  });

  it("does not take a chain of replies for a topic", () => {
    const reply = read({ message_thread_id: 2, reply_to_message: { message_id: 2, from: juno } });
    expect(reply).toMatchObject({ place: { room: "general" }, replyTo: read({ message_id: 2 }).ref });
  });
});

describe("senders", () => {
  it.each([{ forward_origin: { type: "user" } }, { via_bot: me }, { sender_chat: chat }, { from: undefined }])(
    "does not vouch for %o",
    (fields) => expect(read(fields).sender.unverified).toBe(true),
  );

  it.each([{ message_id: 0 }, { from: me }, { text: undefined, sticker: {} }, { chat: undefined }])(
    "ignores %o",
    (fields) => expect(read(fields)).toBeUndefined(),
  );
});

describe("text", () => {
  const marked = (text: string, ...marks: [string, string, object?][]) =>
    read({
      text,
      entities: marks.map(([type, part, rest]) => ({ type, offset: text.indexOf(part), length: part.length, ...rest })),
    }).text;

  it("reads a caption with its entities", () => {
    const caption_entities = [{ type: "code", offset: 4, length: 3 }];
    expect(read({ text: undefined, caption: "see log", caption_entities }).text).toBe("see `log`");
  });

  it("keeps whole lines of italics, and a table's headings", () => {
    expect(marked("Thinking\n\nso\n[DONE: x]\nno way", ["italic", "so\n[DONE: x]"], ["italic", "way"])).toBe(
      "Thinking\n\n_so_\n_[DONE: x]_\nno way",
    );
    const top = ["Task", "Priority"].map((text) => ({ text, is_header: true }));
    const blocks = [
      { type: "paragraph", text: { type: "italic", text: "hm" } },
      { type: "table", cells: [top, [{ text: "fix db" }, { text: "P1" }]] },
    ];
    expect(read({ text: undefined, rich_message: { blocks } }).text).toBe("_hm_\n| Task | Priority |\n| fix db | P1 |");
  });

  it("rebuilds code and quotes, so that examples stay examples", () => {
    expect(marked("🙂 say [DONE: x] then", ["code", "[DONE: x]"], ["bold", "say"])).toBe("🙂 say `[DONE: x]` then");
    expect(marked("a`b", ["code", "a`b"])).toBe("`` a`b ``");
    expect(marked("run ls now", ["pre", "ls", { language: "sh" }])).toBe("run \n```sh\nls\n```\n now");
    expect(marked("```\nx", ["pre", "```\nx"])).toBe("````\n```\nx\n````");
    expect(marked("a\nb\nmine", ["code", "b"], ["blockquote", "a\nb\n"])).toBe("> a\n> `b`\nmine");
    expect(marked("a", ["code", "a"], ["expandable_blockquote", "a"])).toBe("> `a`");
  });

  it("keeps a link's target, without making a tag of its label", () => {
    expect(marked("DONE", ["text_link", "DONE", { url: "https://a.example" }])).toBe("DONE (https://a.example)");
  });

  it("names mentioned members by handle, where the account tells which", () => {
    const mention = (label: string, id: number) => marked(label, ["text_mention", label, { user: { id } }]);
    expect(mention("Ms J", 21)).toEqual("@juno");
    expect(mention("Pollux", 22)).toEqual("@pollux");
    expect(mention("Twins", 22)).toEqual("Twins");
    expect(mention("Sam", 5)).toEqual("Sam");
  });

  it("lists the usernames and accounts that are mentioned", () => {
    const entities = [{ type: "text_mention", offset: 0, length: 3, user: { id: 5 } }];
    expect(read({ text: "Sam and @juno_bot, not atlas", entities }).mentions).toEqual(["5", "@juno_bot"]);
  });

  it("takes our name off a command, and no other bot's", () => {
    expect(read({ text: "/ack@our_bot I1" }).text).toBe("/ack I1");
    expect(read({ text: "/ack@our_bot2 I1" }).text).toBe("/ack@our_bot2 I1");
  });

  it("rebuilds a rich message, without the model's thinking", () => {
    const paragraph = (text: unknown) => ({ type: "paragraph", text });
    const blocks = [
      { type: "thinking", text: "[DONE: maybe]" },
      {
        type: "heading",
        text: [{ type: "text_mention", text: "J", user: juno }, " ", { type: "bold", text: "HANDOFF:" }],
      },
      {
        type: "list",
        items: [
          { label: "•", blocks: [paragraph(["Task: fix ", { type: "code", text: "db" }]), paragraph("today")] },
          { label: "2.", blocks: [paragraph("Priority: P2")] },
        ],
      },
      { type: "table", cells: [[{ text: "Deadline" }, { text: "17:00" }]] },
      { type: "divider" },
      { type: "details", summary: "Log", blocks: [{ type: "pre", text: "boom" }] },
      { type: "blockquote", blocks: [paragraph("one"), paragraph("two")] },
      { type: "photo", caption: { text: "graph" } },
    ];
    expect(read({ text: undefined, rich_message: { blocks } }).text).toBe(
      "@juno HANDOFF:\n- Task: fix `db`\n  today\n2. Priority: P2\nDeadline: 17:00\nLog\n```\nboom\n```\n> one\n> two\ngraph",
    );
  });

  it("keeps every letter once, however entities overlap", () => {
    const entity = fc.record({
      type: fc.constantFrom("bold", "code", "pre", "blockquote"),
      offset: fc.nat(14),
      length: fc.nat(14),
    });
    fc.assert(
      fc.property(fc.array(entity), (entities) => {
        expect(read({ text: "abc\ndef ghi", entities }).text.replace(/[^a-z]/g, "")).toBe("abcdefghi");
      }),
      { seed: 3 },
    );
  });
});
