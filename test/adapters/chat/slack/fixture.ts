import { test as base } from "vitest";
import type { ChatAdapter, Cursors } from "../../../../adapters/chat/port.ts";
import { connect } from "../../../../adapters/chat/slack/adapter.ts";
import type { SlackSetup } from "../../../../adapters/chat/slack/platform.ts";
import { FakeSlack } from "../../../fakes/slack.ts";
import { Recorder } from "../recorder.ts";

export const WORK = { type: "room", room: "work" } as const;

/** Two rooms, an owner, an agent known by its user id and one known by its bot id. */
export async function createFixture() {
  const slack = await FakeSlack.start({
    channels: ["C0WORK", "C0HUMANS", "C0OTHER"],
    users: ["U0OPS", "U0GUEST"],
    bots: ["U0ATLAS", "U0JUNO"],
  });
  const setup: SlackSetup = {
    settings: slack.settings,
    rooms: new Map([
      ["work", { channel: "C0WORK" }],
      ["humans", { channel: "C0HUMANS" }],
    ]),
    members: [
      { handle: "ops-lead", role: "owner", account: "U0OPS" },
      { handle: "atlas", role: "agent", account: "U0ATLAS" },
      { handle: "juno", role: "agent", account: "B0JUNO" },
    ],
  };
  const adapters: ChatAdapter[] = [];
  const start = (cursors: Cursors = {}, recorder = new Recorder(), changes: Partial<SlackSetup> = {}) => {
    const adapter = connect({ ...setup, ...changes });
    adapters.push(adapter);
    Object.assign(recorder.cursors, cursors);
    adapter.start(recorder, cursors);
    return { adapter, recorder, texts: () => recorder.messages.map(({ text }) => text) };
  };
  const listen = async (...given: Parameters<typeof start>) => {
    const started = start(...given);
    await started.recorder.up();
    return started;
  };
  return {
    slack,
    setup,
    /** Never started. */
    sender: connect(setup),
    start,
    listen,
    /** Runs an adapter until it is up, stops it, and gives its cursors. */
    async earlierRun(cursors: Cursors = {}) {
      const { adapter, recorder } = await listen(cursors);
      await adapter.stop();
      return recorder.cursors;
    },
    async close() {
      await Promise.all(adapters.map((adapter) => adapter.stop()));
      await slack.close();
    },
  };
}

/** A concurrent test on a stage of its own. */
export function test(title: string, run: (s: Awaited<ReturnType<typeof createFixture>>) => Promise<void>) {
  base.concurrent(title, async () => {
    const s = await createFixture();
    await run(s).finally(s.close);
  });
}
