import { onTestFinished } from "vitest";
import type { Cursors, Destination, Outgoing } from "../../../../adapters/chat/port.ts";
import { connect } from "../../../../adapters/chat/telegram/adapter.ts";
import type { TelegramSetup } from "../../../../adapters/chat/telegram/platform.ts";
import { FakeTelegram, type FakeTelegramOptions } from "../../../fakes/telegram.ts";
import { Recorder } from "../recorder.ts";

export const { FORUM } = FakeTelegram;
export const [OWNER, JUNO, ATLAS, BASIC_GROUP] = [1001, 2001, 2002, -55];
const PLAIN_GROUP = -1007777;

/** A fake Telegram with an owner, two agents, and a room in each kind of place. */
export async function startPopulatedFake(options?: FakeTelegramOptions) {
  const fake = await FakeTelegram.start(options);
  fake.addOwner(OWNER, { username: "web_lead" });
  fake.addAgent(JUNO, "juno_bot");
  fake.addAgent(ATLAS, "atlas_bot");
  fake.addGroup(BASIC_GROUP);
  fake.addGroup(PLAIN_GROUP);
  const setup: TelegramSetup = {
    settings: fake.settings,
    rooms: new Map([
      ["work", { chat: FORUM, topic: 2 }],
      ["general", { chat: FORUM }],
      ["basic", { chat: BASIC_GROUP }],
      ["plain", { chat: PLAIN_GROUP }],
    ]),
    members: [
      { handle: "lead", role: "owner", account: String(OWNER) },
      { handle: "juno", role: "agent", account: String(JUNO) },
      { handle: "atlas", role: "agent", account: String(ATLAS) },
    ],
  };
  return { fake, setup };
}

/** The same, with an adapter, all closed when the test ends. */
export async function createFixture(options?: FakeTelegramOptions) {
  const { fake, setup } = await startPopulatedFake(options);
  const adapter = connect(setup);
  onTestFinished(async () => {
    await adapter.stop();
    await fake.close();
  });
  const start = (cursors: Cursors = {}) => {
    const recorder = new Recorder();
    adapter.start(recorder, cursors);
    return recorder;
  };
  const send = (to: string | Destination, message: Partial<Outgoing> = {}) =>
    adapter.send(
      typeof to === "string" ? { type: "room", room: to } : to,
      { text: ["hello"], ...message },
      { key: "k" },
    );
  return { fake, setup, adapter, start, send };
}
