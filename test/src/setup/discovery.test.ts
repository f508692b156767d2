import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { Discovery } from "../../../src/setup/discovery.ts";
import { chatSetupOf, GUIDED } from "../../../src/setup/init-plan.ts";
import { Recorder, until } from "../../adapters/chat/recorder.ts";
import { FakeSlack } from "../../fakes/slack.ts";
import { FakeTelegram } from "../../fakes/telegram.ts";

const NEVER = new Promise(() => {});
const guided = (name: string) => GUIDED.find((each) => each.name === name);

function surveyOf(name: string, { settings }) {
  const platform = guided(name);
  const secrets = Object.fromEntries(platform.guide.secrets.map(({ key, variable }) => [variable, settings[key]]));
  return new Discovery({ platform, secrets, apiRoot: settings.apiRoot }, undefined, undefined);
}

/** Another machine's Watchbill, listening as the same bot. */
async function serverFor({ access }: Discovery, { onTestFinished }) {
  const adapter = (await access.platform.load()).connect(chatSetupOf(access));
  const recorder = new Recorder();
  adapter.start(recorder, {});
  onTestFinished(() => adapter.stop());
  await recorder.up();
  return recorder;
}

/** Listens until a line matches. */
function listenFor(discovery: Discovery, wanted: RegExp) {
  const lines: string[] = [];
  const done = until(() => lines.some((line) => wanted.test(line)));
  return { lines, ended: Promise.all([discovery.listen(done, (line) => lines.push(line)), done]) };
}

async function startTelegram({ onTestFinished }) {
  const telegram = await FakeTelegram.start();
  onTestFinished(telegram.close);
  return { telegram, discovery: surveyOf("telegram", telegram) };
}

describe.concurrent("listening", () => {
  it("gives way to a server on Telegram, which loses no message", async (context) => {
    const { telegram, discovery } = await startTelegram(context);
    const server = await serverFor(discovery, context);
    await until(() => telegram.polling);
    const listening = discovery.listen(NEVER, (line) => line.startsWith("Listening") && telegram.say(5, "meanwhile"));
    expect(await listening).toBe("other-listener");
    await server.heard("meanwhile");
    expect(server.states.filter((state) => !state.up && state.lasting)).toEqual([]);
  });

  it("notices a Telegram reader that takes what was waiting", async (context) => {
    const { telegram, discovery } = await startTelegram(context);
    telegram.say(5, "waiting");
    const listening = discovery.listen(NEVER, () => {});
    await until(() => discovery.places().length > 0);
    await (await serverFor(discovery, context)).heard("waiting");
    expect(await listening).toBe("other-listener");
  });

  it("offers an upgraded group by its new id, and no forward's sender", async (context) => {
    const { telegram, discovery } = await startTelegram(context);
    telegram.addGroup(-55);
    telegram.say(5, "before", { chat: -55 });
    telegram.say(6, "forwarded", { chat: -55, extra: { forward_origin: { type: "hidden_user" } } });
    const { ended } = listenFor(discovery, /after/);
    await until(() => discovery.places().length > 0);
    telegram.migrate(-55, -10055);
    telegram.say(7, "after", { chat: -10055 });
    await ended;
    expect(discovery.places().map(({ address }) => address)).toEqual([{ chat: -10055 }]);
    expect(discovery.accounts().map(({ account }) => account)).toEqual(["5", "7"]);
  });

  it("says so where Telegram's backlog hides newer messages, and drops none", async (context) => {
    const { telegram, discovery } = await startTelegram(context);
    for (let i = 0; i < 120; i++) telegram.say(5, "old");
    await listenFor(discovery, /only the oldest 100/).ended;
    expect(telegram.pending).toBe(120);
  });

  it("acknowledges no Slack event, and closes its socket beside a server's", async (context) => {
    const slack = await FakeSlack.start({ users: ["U0MARA"] });
    context.onTestFinished(() => slack.close());
    const discovery = surveyOf("slack", slack);
    const { lines, ended } = listenFor(discovery, /Heard mara/);
    await until(() => lines.length > 0);
    slack.say("C0WORK", "U0MARA", "hello");
    await ended;
    await until(() => slack.sockets.size === 0);
    const server = await serverFor(discovery, context);
    expect(await discovery.listen(NEVER, () => {})).toBe("other-listener");
    await until(() => slack.sockets.size === 1);
    slack.retryUnacked();
    expect(await server.heard("hello")).toMatchObject({ sender: { account: "U0MARA" } });
  });
});

it("gives the Slack manifest that the docs give", () => {
  const example = readFileSync(new URL("../../../examples/slack-manifest.yaml", import.meta.url), "utf8");
  expect(JSON.parse(guided("slack").guide.paste)).toEqual(parse(example));
});
