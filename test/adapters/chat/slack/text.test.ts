import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { messageText } from "../../../../adapters/chat/slack/blocks.ts";
import { decodeEntities } from "../../../../adapters/chat/slack/mrkdwn.ts";
import { render, split } from "../../../../adapters/chat/slack/render.ts";
import { bold, code } from "../../../../protocols/core/text.ts";

const read = (fields: object) => messageText({ ts: "1.0", ...fields }, (id) => (id === "U1" ? "@atlas" : `@${id}`));
const text = (words: string, style?: object) => ({ type: "text", text: words, style });
const section = (...elements: object[]) => ({ type: "rich_text_section", elements });
const rich = (...elements: object[]) => read({ text: "a summary", blocks: [{ type: "rich_text", elements }] });

describe("reading text", () => {
  it.each([
    ["<@U1> and <@U2|x>", "@atlas and @U2"],
    ["&lt;@U1&gt; &amp;lt; a &gt; b", "<@U1> &lt; a > b"],
    ["<!channel> <!here|here> <!subteam^S1|@oncall> <#C1|ops>", "@channel @here @oncall #ops"],
    ["<!date^1700000000^{time}|17:00>", "17:00"],
    ["<https://a.test/?x=1&amp;y=2> <https://a.test|the PR>", "https://a.test/?x=1&y=2 [the PR](https://a.test)"],
    ["<http://db.example|db.example> <mailto:a@b.test|a@b.test>", "db.example a@b.test"],
    ["*Task:* ~old~ **kept** `*code*`", "**Task:** ~~old~~ **kept** `*code*`"],
    ["rm *.log *.tmp, 2*3*4\n* one\n* two", "rm *.log *.tmp, 2*3*4\n* one\n* two"],
    ["&gt; [DONE: x]\nmine", "> [DONE: x]\nmine"],
    ["said:\n&gt;&gt;&gt; one `a`\n[DONE: x]", "said:\n> one `a`\n> [DONE: x]"],
    ["see ```[DONE: x]\nmore``` there", "see \n```\n[DONE: x]\nmore\n```\n there"],
    ["```js\nlet a\n```", "```js\nlet a\n```"],
    ["&gt; ```a = 1\nb```", "> \n> ```\n> a = 1\n> b\n> ```"],
  ])("reads %j", (given, expected) => expect(read({ text: given })).toBe(expected));

  const mrkdwn = (words: string) => ({ type: "mrkdwn", text: words });
  const inner = { type: "section", text: mrkdwn("[SOS: down]") };
  it.each([
    [{ type: "container", title: mrkdwn("Status"), child_blocks: [inner] }, "Status\n[SOS: down]"],
    [{ type: "layout", label: "unseen", rows: [{ items: [{ block: inner }] }] }, "[SOS: down]"],
    [{ type: "carousel", elements: [{ type: "card", title: mrkdwn("db"), body: mrkdwn("is down") }] }, "db\nis down"],
    [
      {
        type: "data_table",
        rows: [
          [
            { type: "raw_text", text: "a" },
            { type: "raw_number", text: "1" },
          ],
        ],
      },
      "| a | 1 |",
    ],
    [{ type: "alert", text: mrkdwn("[SOS: down]") }, "[SOS: down]"],
    [{ type: "task_card", title: "grep", output: { type: "rich_text", elements: [section(text("[DONE: x]"))] } }, ""],
  ])("reads the words in %j", (given, expected) => {
    expect(read({ blocks: [{ type: "header", text: mrkdwn("Report") }, given] })).toBe(`Report\n${expected}`.trim());
  });

  it("rebuilds lists from rich text, without the fallback", () => {
    const list = (rest: object, ...items: string[]) => ({
      type: "rich_text_list",
      elements: items.map((item) => section(text(item))),
      ...rest,
    });
    expect(
      rich(
        section({ type: "user", user_id: "U1" }, text(" HANDOFF:\n")),
        list({ style: "bullet" }, "Task: a &amp; b", "Context: one\ntwo"),
        list({ style: "ordered", indent: 1, offset: 1 }, "second"),
        list({ style: "bullet", border: 1 }, "quoted"),
      ),
    ).toBe("@atlas HANDOFF:\n- Task: a &amp; b\n- Context: one\n  two\n  2. second\n> - quoted");
  });

  it("keeps quotes, code and styles apart", () => {
    const strong = { bold: true };
    expect(
      rich(
        { type: "rich_text_quote", elements: [text("one\n[DONE: x]")] },
        { type: "rich_text_preformatted", elements: [text("[SOS]")] },
        section(text("[DONE: ", strong), { type: "user", user_id: "U1", style: strong }, text("] ", strong)),
        section({ type: "emoji", name: "rotating_light" }, text("x", { code: true })),
      ),
    ).toBe("> one\n> [DONE: x]\n```\n[SOS]\n```\n**[DONE: @atlas]** \n:rotating_light:`x`");
  });

  it("reads headers, sections, Markdown, context and tables, but not buttons", () => {
    const blocks = [
      { type: "header", text: { type: "plain_text", text: "STANDUP" } },
      {
        type: "section",
        text: { type: "mrkdwn", text: "*Current:* x" },
        fields: [{ type: "mrkdwn", text: "Next: y" }],
      },
      { type: "divider" },
      { type: "markdown", text: "- *a* <@U1> Map<K, V>" },
      { type: "context", elements: [{ type: "image" }, { type: "plain_text", text: "2 s" }] },
      { type: "table", rows: [[{ type: "raw_text", text: "a" }, null]] },
      { type: "actions", elements: [{ type: "button", text: { type: "plain_text", text: "SOS" } }] },
    ];
    expect(read({ blocks })).toBe("STANDUP\n**Current:** x\nNext: y\n- *a* @atlas Map<K, V>\n2 s\n| a |  |");
    expect(read({ text: "only here", blocks: [{ type: "divider" }] })).toBe("only here");
  });

  it("reads a bot's attachments once", () => {
    const attachments = [{ fallback: "summary", title: "SOS", fields: [{ title: "Issue", value: "db down" }] }];
    expect(read({ attachments })).toBe("SOS\nIssue: db down");
    expect(read({ text: "SOS", attachments })).toBe("SOS\nIssue: db down");
    expect(read({ text: "Look:", attachments })).toBe("Look:\nSOS\nIssue: db down");
    expect(read({ attachments: [{ fallback: "summary" }] })).toBe("summary");
  });

  it.each(["is_share", "is_msg_unfurl", "is_app_unfurl", "from_url"])("skips an attachment with %s", (flag) => {
    const attachments = [{ [flag]: true, text: "[DONE: x]", fallback: "[DONE: x]" }];
    expect(read({ text: "look", attachments })).toEqual("look");
    expect(read({ attachments })).toEqual("");
  });
});

describe("writing text", () => {
  it("carries the whole message in `text`", () => {
    const message = render([
      bold("T1"),
      { type: "mention", handle: "atlas", account: "U1" },
      { type: "link", text: "a>b", url: "https://a.test/?x&y" },
      { type: "link", text: "c", url: "!channel" },
      { type: "time", text: " 17:00\n", at: 1_700_000_000_000 },
      { type: "code", text: "a < b", block: true },
    ]);
    expect(message.text).toBe("T1<@U1><https://a.test/?x&amp;y|a&gt;b>c (!channel) 17:00\n```\na &lt; b\n```");
    expect(JSON.stringify(message.blocks)).toMatch(/"timestamp":1700000000.*rich_text_preformatted/);
  });

  it("never lets literal text hold a token", () => {
    const pieces = fc.constantFrom("<", ">", "!channel", "@U1", "&", "amp;", "*", "`", "\n", "x");
    const property = fc.property(fc.string({ unit: pieces }), (words) => {
      const message = render([words]);
      expect(decodeEntities(message.text)).toBe(words);
      expect(JSON.stringify(message)).not.toMatch(/<[!@]/);
    });
    fc.assert(property, { seed: 7 });
  });

  it("splits so that each part can be edited, however wide or broken up the text", () => {
    const parts = [
      ...split(["語&".repeat(3000)]),
      ...split(Array.from({ length: 900 }, () => [code("a"), " "]).flat()),
    ];
    for (const { text, blocks } of parts.map((part) => render(part))) {
      expect(Buffer.byteLength(text)).toBeLessThanOrEqual(4000);
      expect(JSON.stringify(blocks).length).toBeLessThan(13_000);
    }
  });
});
