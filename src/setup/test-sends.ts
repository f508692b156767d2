import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Attempt, CallResult, Finding } from "../../adapters/results.ts";
import { REFEREE_MARK } from "../../protocols/core/text.ts";
import { failureText } from "../../protocols/notifications/wake-failures.ts";
import type { Config } from "../config/config.ts";
import { fail, ok, runCheck, warn } from "./findings.ts";

/** The time that a wake command gets to end, once it is told to. */
const END_WITHIN_SECONDS = 3;
/** How long a test alert stays open. One that is resolved at once may notify nobody. */
const ALERT_OPEN_SECONDS = 10;

type TestSend = (attempt: Attempt) => Promise<CallResult>;

function runTestSend(subject: string, seconds: number, send: TestSend): Promise<Finding[]> {
  return runCheck(`The test ${subject}`, seconds, async () => {
    const result = await send({ key: `test-${randomBytes(8).toString("hex")}` });
    return [result.ok ? ok(`Sent a test ${subject}`) : fail(`Could not send a test ${subject}`, result.reason)];
  });
}

/** Really pages each owner, through every chat account and pager. It opens no incident, and listens to nothing. */
export async function sendTestPages({ team, platforms, pagers }: Config, seconds: number): Promise<Finding[]> {
  const words = (owner: string): string =>
    `Test page for ${owner}, from Watchbill (${team.name}). Real pages will arrive here. There is nothing to do.`;
  const direct = [...platforms.values()].flatMap(({ platform, setup }) =>
    setup.members
      .filter(({ role }) => role === "owner")
      .map(({ handle, account }) =>
        runTestSend(`page to ${handle} on ${platform.title}`, seconds, async (attempt) => {
          const chat = (await platform.load()).connect(setup);
          return chat.send({ type: "direct", account }, { text: [`${REFEREE_MARK} ${words(handle)}`] }, attempt);
        }),
      ),
  );
  const alerts = [...pagers].flatMap(([owner, entries]) =>
    entries.map(({ kind, settings }) =>
      runTestSend(`page to ${owner} through ${kind.type}`, seconds, async (attempt) => {
        const alert = { action: "trigger", team: team.name, owner, incidents: [], urgent: true } as const;
        const pager = await kind.load(settings);
        const result = await pager.alert({ ...alert, text: words(owner) }, attempt);
        if (!result.ok || !kind.keepsAlertsOpen) return result;
        await sleep(Math.min(ALERT_OPEN_SECONDS, seconds / 3) * 1000);
        const end = await pager.alert({ ...alert, action: "resolve", text: words(owner) }, attempt);
        return end.ok ? end : { ...end, reason: `It was sent, but is still open. Resolve it by hand. ${end.reason}` };
      }),
    ),
  );
  const findings = (await Promise.all([...direct, ...alerts])).flat();
  if (findings.length > 0) return findings;
  return [
    warn("No test page was sent: no owner has a chat account or a pager", "docs/pagers.md shows how to add one."),
  ];
}

/** Really sends each agent's wake, which may start the agent. */
export async function sendTestWakes({ team, wakes, directory }: Config, seconds: number): Promise<Finding[]> {
  if (wakes.size === 0)
    return [warn("No test wake was sent: no agent has a wake method", "docs/wakes.md shows how to add one.")];
  const results = [...wakes].map(async ([agent, { method, settings }]) => {
    const subject = `wake to ${agent} through ${method.type}`;
    const stop = AbortSignal.timeout(seconds * 1000);
    let ended = false;
    const findings = await runTestSend(subject, seconds + END_WITHIN_SECONDS, async (attempt) => {
      const text = `${agent}, this is a test wake from Watchbill. There is nothing to do.`;
      const sender = await method.load(settings, directory, () => stop);
      const result = await sender.send({ team: team.name, agent, about: [], urgent: false, text }, attempt);
      if (result.ok) return result;
      ended = stop.aborted && result.output !== undefined;
      return { ...result, reason: failureText(result, team.secrets) };
    });
    const cure = "That is fine for a command that runs the agent. The test ended it; the server would let it finish.";
    return ended ? [warn(`The test ${subject} was still running after ${seconds} s`, cure)] : findings;
  });
  return (await Promise.all(results)).flat();
}
