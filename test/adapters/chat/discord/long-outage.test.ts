import { describe, expect } from "vitest";
import { until } from "../recorder.ts";
import { HOUR, numbered, test } from "./fixture.ts";

/** Makes history `hoursAgo`, runs an adapter past it, and gives the cursors and what `make` gave. */
async function afterHistory({ discord, listen }, hoursAgo, make) {
  discord.clockOffsetMs = -hoursAgo * HOUR;
  const made = make();
  discord.clockOffsetMs = 0;
  const { adapter, recorder } = await listen();
  await until(() => !Object.keys(recorder.cursors).some((key) => key.startsWith("edits:")));
  await adapter.stop();
  return { made, cursors: recorder.cursors };
}

describe.concurrent("a long outage on Discord", () => {
  test("hides no edit of a message far back in a channel, even across a second restart", async (c) => {
    const { discord, agent } = c;
    const { made, cursors } = await afterHistory(c, 200, () => numbered(350).map((text) => discord.say(agent, text)));
    discord.edit(made[3], "edited");
    discord.onCall = ({ query }) => query.has("before") && new Promise(() => {});
    const cutShort = await c.listen(cursors);
    await cutShort.adapter.stop();
    expect(cutShort.texts()).toEqual([]);
    discord.onCall = () => {};
    const { recorder, texts } = await c.listen(cutShort.recorder.cursors);
    await until(() => !recorder.cursors[`edits:${discord.channel}`]);
    expect(texts()).toEqual(["edited"]);
  });

  test("hides no edit in a thread that has been quiet for days", async (c) => {
    const say = () => c.discord.say(c.agent, "draft", { channel: c.discord.addThread("quiet") });
    const { made, cursors } = await afterHistory(c, 72, say);
    c.discord.edit(made, "edited");
    expect(await (await c.listen(cursors)).recorder.heard("edited")).toMatchObject({ place: { room: "ops" } });
  });

  test("hides no private thread that was opened and archived in it", async (c) => {
    const { cursors } = await afterHistory(c, 0, () => {});
    const thread = c.discord.addThread("hush", { secret: true });
    c.discord.say(c.agent, "[SOS: down]", { channel: thread });
    c.discord.archive(thread);
    expect((await c.listen(cursors)).texts()).toEqual(["[SOS: down]"]);
  });

  test("marks a message that was both written and edited in it as missed", async (c) => {
    const { cursors } = await afterHistory(c, 0, () => {});
    c.discord.edit(c.discord.say(c.agent, "draft"), "final");
    expect((await c.listen(cursors)).recorder.messages).toMatchObject([{ text: "final", missed: true }]);
  });

  test("hides nothing in another channel where a member has spoken, until the bot loses it", async (c) => {
    const { discord, agent } = c;
    const channel = discord.addChannel("random");
    const first = await c.listen();
    discord.say(agent, "hello", { channel });
    await first.recorder.heard("hello");
    await first.adapter.stop();
    discord.say(agent, "[SOS: down]", { channel });
    const { recorder, texts } = await c.listen(first.recorder.cursors);
    expect(texts()).toEqual(["[SOS: down]"]);
    discord.deny(channel, "view");
    await until(() => !Object.keys(recorder.cursors).join().includes(channel));
    expect(recorder.states.filter(({ up }) => !up)).toEqual([]);
  });
});
