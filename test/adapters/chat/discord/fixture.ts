import { it } from "vitest";
import { discord as platform } from "../../../../adapters/chat/discord/platform.ts";
import type { ChatAdapter, Cursors, Destination, Outgoing } from "../../../../adapters/chat/port.ts";
import { FakeDiscord } from "../../../fakes/discord.ts";
import { Recorder } from "../recorder.ts";

export const HOUR = 3_600_000;
export const HISTORY = /^GET \/channels\/\d+\/messages$/;
export const ALWAYS = Number.POSITIVE_INFINITY;
export const numbered = (count: number) => Array.from({ length: count }, (_, i) => `n${i}`);

/** A fake Discord with the room "ops", the agent "atlas" and the owner "mara". */
export async function createFixture() {
  const module = await platform.load();
  const discord = await FakeDiscord.start();
  const agent = discord.addUser("atlas_bot", { bot: true });
  const owner = discord.addUser("mara.k");
  const rooms = new Map([["ops", { channel: discord.channel }]]);
  const members = [
    { handle: "atlas", role: "agent" as const, account: agent.id },
    { handle: "mara", role: "owner" as const, account: owner.id },
  ];
  const setup = { settings: discord.settings, rooms, members };
  const adapters: ChatAdapter[] = [];
  let sends = 0;

  function connect() {
    const adapter = module.connect(setup);
    adapters.push(adapter);
    const send = (message: Outgoing, to: Destination = { type: "room", room: "ops" }) =>
      adapter.send(to, message, { key: `key-${++sends}` });
    return { adapter, send };
  }

  function start(cursors: Cursors = {}) {
    const recorder = new Recorder();
    const connected = connect();
    Object.assign(recorder.cursors, cursors);
    connected.adapter.start(recorder, { ...cursors });
    return { ...connected, recorder, texts: () => recorder.messages.map(({ text }) => text) };
  }

  return {
    ...{ discord, agent, owner, rooms, members, setup, connect, start },
    check: () => module.check(setup),
    /** Starts an adapter, and waits until it is up. */
    async listen(cursors: Cursors = {}) {
      const started = start(cursors);
      await started.recorder.up();
      return started;
    },
    async close() {
      await Promise.all(adapters.map((adapter) => adapter.stop()));
      await discord.close();
    },
  };
}

/** A test with a crew of its own. */
export function test(title: string, run: (c: Awaited<ReturnType<typeof createFixture>>) => Promise<void>) {
  it(title, async () => {
    const c = await createFixture();
    try {
      await run(c);
    } finally {
      await c.close();
    }
  });
}
