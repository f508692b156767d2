import { describe, expect, it } from "vitest";
import type { ChatAction, Destination } from "../../../../adapters/chat/port.ts";
import { bold, code, type Text } from "../../../../protocols/core/text.ts";
import type { Post } from "../../../fakes/telegram-rules.ts";
import { ATLAS, createFixture, FORUM, JUNO, OWNER } from "./fixture.ts";

describe("a hail", () => {
  async function conversation() {
    const t = await createFixture();
    const early = t.fake.say(JUNO, "early", { topic: 2 });
    const late = t.fake.say(JUNO, "late", { topic: 2 });
    t.fake.say(ATLAS, "peer", { topic: 2 });
    t.fake.say(JUNO, "elsewhere", { topic: 3 });
    const recorder = t.start();
    const ref = async (text: string) => (await recorder.heard(text)).ref;
    const mention = async (replyTo: string, last: string) => {
      await t.send("work", {
        replyTo: await ref(replyTo),
        mention: { account: String(JUNO), lastRef: await ref(last) },
      });
      expect(t.fake.posts).toMatchObject([{ topic: 2, heardBy: [JUNO] }]);
      return t.fake.posts[0];
    };
    return { fake: t.fake, early, late, mention };
  }

  it("replies to the message at issue if it is the agent's own", async () => {
    const { mention, early } = await conversation();
    expect(await mention("early", "late")).toMatchObject({ replyTo: early.message_id, text: "hello" });
  });

  it("replies to the agent's last message rather than to a peer's", async () => {
    const { mention, late } = await conversation();
    expect((await mention("peer", "late"))?.replyTo).toBe(late.message_id);
  });

  it("opens with a command when both messages are deleted", async () => {
    const { fake, mention, early, late } = await conversation();
    fake.delete(early);
    fake.delete(late);
    expect((await mention("early", "late"))?.text).toBe("/reminder@juno_bot\nhello");
  });

  it("does not follow the agent into another topic", async () => {
    const { mention } = await conversation();
    expect((await mention("peer", "elsewhere"))?.replyTo).toBeUndefined();
  });

  it("asks once for an unknown username, and still fits at full length", async () => {
    const { fake, adapter, send } = await createFixture();
    for (const text of adapter.split(["x".repeat(5000)]))
      await send("work", { text, mention: { account: String(ATLAS) } });
    expect(fake.posts.map(({ heardBy }) => heardBy)).toEqual([[ATLAS], [ATLAS]]);
    expect(fake.calls.filter(({ method }) => method === "getChatMember")).toHaveLength(1);
  });

  it("goes out even if the username cannot be learnt", async () => {
    const { fake, send } = await createFixture();
    await send("work", { mention: { account: "777" } });
    expect(fake.posts).toMatchObject([{ text: "hello" }]);
  });
});

describe("text", () => {
  it.each<[Text, string]>([
    [["/stop@juno_bot now"], "/stop@juno_bot now"],
    [["@", "web_lead"], "@web_lead"],
    [[bold("(@web_lead)")], "(@web_lead)"],
    [[{ type: "mention", handle: "web_lead" }], "@web_lead"],
  ])("wakes nobody with %j", async (text, shown) => {
    const { fake, send } = await createFixture();
    await send("work", { text });
    expect(fake.posts).toMatchObject([{ text: shown, notified: [], heardBy: [] }]);
  });

  it("leaves addresses whole, previews off, and silence on request", async () => {
    const { fake, send } = await createFixture();
    await send("work", { text: ["ops@acme.example https://blog.example/@acme"], silent: true });
    expect(fake.posts).toMatchObject([{ entities: [], silent: true }]);
    expect(fake.calls[0]?.payload.link_preview_options).toEqual({ is_disabled: true });
  });

  it("splits before the entity limit lets a name through", async () => {
    const { fake, adapter, send } = await createFixture();
    const long = [code("x"), " @web_lead".repeat(150)];
    for (const text of adapter.split(long)) await send("work", { text });
    expect(fake.posts.map(({ notified }) => notified)).toEqual([[], []]);
  });

  it("mentions by id somebody who has no username", async () => {
    const { fake, send } = await createFixture();
    await send("work", { text: ["🙂 ", { type: "mention", handle: "lead", account: String(OWNER) }] });
    expect(fake.posts).toMatchObject([{ text: "🙂 @lead", notified: [OWNER], entities: [{ offset: 3, length: 5 }] }]);
  });

  it("drops a link that Telegram refuses, and not the message", async () => {
    const { fake, adapter, send } = await createFixture();
    const link = { type: "link", text: "board", url: "http://localhost:8470" } as const;
    const sent = await send("work", { text: [link] });
    await adapter.edit(sent.ok ? sent.ref : "", { text: ["new ", link] });
    expect(fake.posts).toMatchObject([{ text: "new board", entities: [] }]);
  });
});

describe("places", () => {
  it.each(["closed", "missing"])("falls back from a %s topic to General, with a warning", async (state) => {
    const { fake, start, send } = await createFixture();
    const topics = fake.chats.get(FORUM)?.topics;
    if (state === "closed") topics?.set(2, "closed");
    else topics?.delete(2);
    const sent = await send("work");
    expect(sent).toMatchObject({ ok: true, warning: expect.stringContaining("General") });
    expect(fake.posts).toMatchObject([{ chat: FORUM, topic: undefined }]);
    fake.say(OWNER, "ruling", { replyTo: fake.posts[0]?.message });
    expect(sent).toMatchObject({ ref: (await start().heard("ruling")).replyTo });
  });

  it("warns when the answer shows another topic", async () => {
    const { fake, send } = await createFixture();
    expect(await send("work")).not.toHaveProperty("warning");
    fake.on("post", ({ message }) =>
      Object.assign(message, { message_thread_id: undefined, is_topic_message: undefined }),
    );
    expect(await send("work")).toMatchObject({ ok: true, warning: expect.stringContaining("topic 2") });
  });

  it("answers beside a message in an unlisted topic, even once it is deleted", async () => {
    const { fake, start, send } = await createFixture();
    fake.delete(fake.say(OWNER, "/status", { topic: 3 }));
    const { ref } = await start().heard("/status");
    await send({ type: "beside", ref }, { replyTo: ref });
    expect(fake.posts).toMatchObject([{ topic: 3, replyTo: undefined }]);
  });

  it("gives a reply to a direct message the ref that was sent", async () => {
    const { fake, start, send } = await createFixture();
    const sent = await send({ type: "direct", account: String(OWNER) });
    fake.say(OWNER, "roll back", { chat: OWNER, replyTo: fake.posts[0]?.message });
    expect(sent).toEqual({ ok: true, ref: (await start().heard("roll back")).replyTo });
  });

  it("gives a chat's topics one lane, and edits, reactions and direct messages others", async () => {
    const { adapter } = await createFixture();
    const rateLimit = (to: Destination, action: ChatAction = "send") => adapter.rateLimit(to, action);
    const work = { type: "room", room: "work" } as const;
    expect(rateLimit({ type: "room", room: "general" })).toEqual(rateLimit(work));
    expect(rateLimit(work).budgets).toContainEqual({ count: 20, perMs: 60_000 });
    const limits = [
      rateLimit(work),
      rateLimit(work, "edit"),
      rateLimit(work, "react"),
      rateLimit({ type: "direct", account: "1001" }),
    ];
    expect(new Set(limits.map(({ key }) => key)).size).toBe(4);
  });
});

describe("failures", () => {
  it.each(["1002", "1003"])("tells how to mend a refused direct message to %s", async (account) => {
    const { fake, send } = await createFixture();
    fake.addOwner(1002, { started: false });
    const outcome = await send({ type: "direct", account });
    expect(outcome).toMatchObject({ kind: "permanent", reason: expect.stringContaining("press Start") });
  });

  it("passes on the group limit", async () => {
    const { send } = await createFixture({ groupLimit: true });
    for (let i = 0; i < 20; i++) await send("work");
    expect(await send("general")).toMatchObject({ kind: "retry", retryAfterMs: expect.any(Number) });
  });

  it("knows a deleted message from a missing right", async () => {
    const { fake, adapter, send } = await createFixture();
    const sent = await send("work");
    const ref = sent.ok ? sent.ref : "";
    Object.assign(fake.chats.get(FORUM) ?? {}, { bot: { status: "member" } });
    expect(await adapter.pin(ref)).toMatchObject({ kind: "permanent", reason: expect.stringContaining("admin") });
    expect(fake.calls.at(-1)?.payload.disable_notification).toBe(true);
    fake.delete((fake.posts[0] as Post).message);
    const outcomes = [adapter.edit(ref, { text: ["x"] }), adapter.react(ref, "done"), adapter.pin(ref)];
    expect(await Promise.all(outcomes)).toMatchObject([{ kind: "gone" }, { kind: "gone" }, { kind: "gone" }]);
  });

  it("calls a lost answer unknown and a refused connection safe to retry, never showing the token", async () => {
    const { fake, send } = await createFixture();
    fake.on("post", fake.dropConnections);
    const lost = await send("work");
    fake.failNext("sendMessage", { status: 400, description: `No route for\n/bot${fake.token}/sendMessage` });
    const echoed = await send("work");
    await fake.close();
    // The first call may still meet the closed keep-alive socket.
    await send("work");
    const outcomes = [lost, echoed, await send("work")];
    expect(outcomes).toMatchObject([{ kind: "unknown" }, { kind: "permanent" }, { kind: "retry" }]);
    expect(JSON.stringify(outcomes)).not.toContain(fake.token);
  });
});
