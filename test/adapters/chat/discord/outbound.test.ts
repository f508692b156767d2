import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { failureOf } from "../../../../adapters/chat/discord/errors.ts";
import { render, split } from "../../../../adapters/chat/discord/render.ts";
import { bold, code, type Text } from "../../../../protocols/core/text.ts";
import { SEND } from "../../../fakes/discord.ts";
import { renderAsDiscord } from "../../../fakes/discord-markdown.ts";
import { HISTORY, HOUR, numbered, test } from "./fixture.ts";

const room = { type: "room", room: "ops" } as const;

describe.concurrent("sending to Discord", () => {
  test("replies in the thread without a ping or an unfurl, or in the room if it is locked", async (c) => {
    const { discord, agent } = c;
    const thread = discord.addThread("side");
    const id = discord.say(agent, "question", { channel: thread });
    const { send } = c.connect();
    const message = { text: ["answer"], replyTo: `${thread}/${id}`, silent: true };
    await send(message);
    discord.archive(thread, { locked: true });
    expect(await send(message)).toMatchObject({ ok: true, warning: expect.stringContaining("locked") });
    expect(discord.posts).toMatchObject([
      { channel_id: thread, message_reference: { message_id: id }, notified: [], flags: 4 + 4096 },
      { channel_id: discord.channel, message_reference: undefined },
    ]);
  });

  test("sends when the message to reply to is gone or out of bounds", async ({ discord, agent, connect }) => {
    const { send } = connect();
    await send({ text: ["one"], replyTo: `${discord.channel}/5` });
    discord.deny(discord.channel, "history");
    await send({ text: ["two"], replyTo: `${discord.channel}/${discord.say(agent, "question")}` });
    expect(discord.posts.map(({ content }) => content)).toEqual(["one", "two"]);
  });

  test("finds an ambiguous send in history once its nonce has lapsed", async ({ discord, agent, connect }) => {
    discord.clockOffsetMs = -HOUR;
    const attempt = { key: "k1", maybeSentSince: discord.now() };
    discord.fail(SEND, { afterwards: true });
    expect(await connect().adapter.send(room, { text: ["*once*\n"] }, { key: "k1" })).toMatchObject({
      kind: "unknown",
    });
    for (const text of numbered(250)) discord.say(agent, text);
    discord.clockOffsetMs = 0;
    const { adapter } = connect();
    discord.fail(HISTORY, { status: 500 });
    expect(await adapter.send(room, { text: ["*once*\n"] }, attempt)).toMatchObject({ kind: "unknown" });
    const found = await adapter.send(room, { text: ["*once*\n"] }, attempt);
    expect(discord.posts.map(({ id }) => ({ ok: true, ref: `${discord.channel}/${id}` }))).toEqual([found]);
    await adapter.send(room, { text: ["*once*\n"] }, { ...attempt, key: "k2" });
    expect(discord.posts).toHaveLength(2);
  });

  test("gives the cure for closed direct messages", async ({ discord, owner, connect }) => {
    discord.closedDirects.add(owner.id);
    expect(await connect().send({ text: ["page"] }, { type: "direct", account: owner.id })).toMatchObject({
      kind: "permanent",
      reason: expect.stringContaining("allow direct messages"),
    });
  });

  test("calls a deleted or throttled old message gone, and a deleted channel permanent", async (c) => {
    const { discord } = c;
    const { adapter, send } = c.connect();
    await send({ text: ["board"] });
    const ref = `${discord.channel}/${discord.posts[0]?.id}`;
    Object.assign(discord, { throttlesOldEdits: true, clockOffsetMs: 2 * HOUR });
    expect(await adapter.edit(ref, { text: ["later"] })).toMatchObject({ kind: "gone" });
    discord.stored.clear();
    expect(await adapter.react(ref, "done")).toMatchObject({ kind: "gone" });
    discord.channels.clear();
    expect(await send({ text: ["board"] })).toMatchObject({ kind: "permanent" });
  });

  it("knows that a refused connection posted nothing, and that a cut one may have", () => {
    expect(failureOf({ code: "ECONNREFUSED" }).kind).toBe("retry");
    expect(failureOf({ code: "ECONNRESET" }).kind).toBe("unknown");
  });
});

describe("rendering for Discord", () => {
  const content = (text: Text) => render({ text }).content;
  const pieces = ["*", "**", "_", "__", "~", "~~", "||", "`", "\\", "[", "](u)", "<", "@", "<@1>", "<t:1>", "> "];
  const literal = fc
    .array(fc.constantFrom(...pieces, "# ", "- ", "1. ", "\n", " ", "a", "b_c", "é"), { maxLength: 14 })
    .map((each) => each.join(""));

  it.each([
    "[DONE: T1] fix user_id_map, 2 * 3 < 7 | ~5 min",
    "C:\\temp\\a *.ts #3 @atlas",
    "https://example.com/_a_/~b__c",
  ])("leaves %s as it is", (text) => expect(content([text])).toBe(text));

  it("shows any literal text as it is, however it is cut", () => {
    fc.assert(
      fc.property(literal, literal, (a, b) => {
        expect(renderAsDiscord(content([a, b]))).toEqual({ text: a + b, styled: [] });
      }),
      { seed: 3, numRuns: 1_000 },
    );
  });

  it("lets no literal text change the spans beside it", () => {
    fc.assert(
      fc.property(literal, literal, (a, b) => {
        expect(renderAsDiscord(content([a, bold("x"), b, " ", code("y")])).styled).toEqual(["x", "y"]);
      }),
      { seed: 4, numRuns: 1_000 },
    );
  });

  it("keeps backticks inside code", () => {
    const block = { type: "code", text: "a\n`````\n**b**", block: true, language: "md\n@x" } as const;
    const { styled } = renderAsDiscord(content([code("`a``b"), "\n", block]));
    expect(styled.map((piece) => piece.replaceAll("\u200b", ""))).toEqual(["`a``b", block.text]);
  });

  it("writes links and times in Discord's forms", () => {
    const link = { type: "link", text: "*T1*", url: "https://example.com/a (b)" } as const;
    expect(content([link, { type: "time", text: "noon", at: 5_500 }])).toBe(
      "[\\*T1\\*](https://example.com/a%20(b%29)<t:5:f>",
    );
  });

  it("splits into parts that fit once escaped", () => {
    expect(split(["a".repeat(2000)])).toHaveLength(1);
    fc.assert(
      fc.property(literal, literal, (a, b) => {
        for (const part of split([a.repeat(150), ...Array(150).fill(b)], [bold("juno"), ": "]))
          expect(content(part).length).toBeLessThanOrEqual(2000);
      }),
      { seed: 5, numRuns: 40 },
    );
  });
});
