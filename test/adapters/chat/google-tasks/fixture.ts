import { connect } from "../../../../adapters/chat/google-tasks/adapter.ts";
import { LIST, startGoogleTasks } from "../../../fakes/google-tasks.ts";
import { Recorder, until } from "../recorder.ts";

export const members = [
  { handle: "juno", role: "agent", account: "Juno" },
  { handle: "atlas", role: "agent", account: "Atlas Prime" },
  { handle: "lead", role: "owner", account: "Lead" },
] as const;

export const setupOf = (google, settings = {}, list = LIST) => ({
  settings: { ...google.settings, ...settings },
  rooms: new Map([["work", { list }]]),
  members,
});

/** A loopback account and an adapter on it, which go when the test ends. */
export async function createFixture({ onTestFinished }) {
  const google = await startGoogleTasks();
  const adapter = connect(setupOf(google));
  onTestFinished(async () => {
    await adapter.stop();
    await google.close();
  });
  const polls = () => google.calls.filter((call) => call === "list").length;
  return {
    google,
    adapter,
    send: (text, rest = {}, attempt = {}) =>
      adapter.send({ type: "room", room: "work" }, { text: [text], ...rest }, { key: "k-1", ...attempt }),
    async listen(cursors = {}) {
      const recorder = new Recorder();
      adapter.start(recorder, cursors);
      await recorder.up();
      return recorder;
    },
    /** Waits until a whole poll has begun and ended. */
    async polled() {
      const before = polls();
      await until(() => polls() > before + 1);
    },
  };
}
