import { describe, expect, it } from "vitest";
import { createFixture, JUNO, OWNER } from "./fixture.ts";

describe("a post that got no clear answer", () => {
  async function setUp(to = { type: "room", room: "work" }) {
    const t = await createFixture();
    const send = (text, where = to) => t.adapter.send(where, { text: [text] }, { key: text });
    const doubtful = async (text, afterActing) => {
      t.fake.failNext("sendMessage", { status: 502, afterActing });
      expect(await send(text)).toMatchObject({ kind: "unknown" });
    };
    return { ...t, send, doubtful, texts: () => t.fake.posts.map(({ text }) => text) };
  }

  it("is found past other people's messages, heard or not, and its ref is good", async () => {
    const { fake, adapter, start, send, doubtful, texts } = await setUp();
    const recorder = start();
    await send("first");
    for (let i = 0; i < 20; i++) fake.say(JUNO, `talk ${i}`, { topic: 2 });
    await recorder.heard("talk 19");
    fake.botToBot = false;
    fake.say(JUNO, "unheard", { topic: 2 });
    await doubtful("once", true);
    await send("elsewhere", { type: "room", room: "general" });
    await adapter.edit((await send("once")).ref, { text: ["edited"] });
    expect(texts()).toEqual(["first", "edited", "elsewhere"]);
  });

  it("is sent again where it was not made, and the search changes no other post", async () => {
    const { send, doubtful, texts } = await setUp();
    await send("first");
    await doubtful("late", false);
    await send("between");
    await send("late");
    await doubtful("unmade", false);
    await doubtful("made", true);
    await send("unmade");
    expect(texts()).toEqual(["first", "between", "late", "made", "unmade"]);
  });

  it("waits for a search that fails, but not for ever", async () => {
    const { fake, send, doubtful, texts } = await setUp();
    await send("first");
    await doubtful("second", false);
    const outcomes = [];
    for (let i = 0; i < 5; i++) {
      fake.failNext("editMessageText", { status: 500 });
      outcomes.push((await send("second")).ok);
    }
    expect(outcomes).toEqual([false, false, false, false, true]);
    expect(texts()).toEqual(["first", "second"]);
  });

  it.each([
    ["a private chat", { type: "direct", account: String(OWNER) }, ["first"]],
    ["a basic group", { type: "room", room: "basic" }, ["first"]],
    ["a chat where no post of ours is known", { type: "room", room: "work" }, []],
  ])("is sent again without a search in %s", async (_, to, earlier) => {
    const { fake, send, doubtful, texts } = await setUp(to);
    for (const text of earlier) await send(text);
    await doubtful("twice", true);
    await send("twice");
    expect(texts()).toEqual([...earlier, "twice", "twice"]);
    expect(fake.calls.filter(({ method }) => method === "editMessageText")).toEqual([]);
  });
});
