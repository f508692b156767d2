import type { Platform } from "../../adapters/chat/port.ts";
import type { Finding } from "../../adapters/results.ts";
import { RuleContext } from "../../protocols/context/rule-context.ts";
import { describeRunner, runnerOf } from "../../protocols/context/runner-state.ts";
import { type Member, membersByAccount, type Team } from "../../protocols/core/team.ts";
import { failingWakeLines } from "../../protocols/notifications/wake-failures.ts";
import type { Records } from "../../protocols/records/records.ts";
import type { Config } from "../config/config.ts";
import { cursorsOf } from "../engine/cursors.ts";
import { listUndeliverable } from "../outbox/undeliverable.ts";
import { fail, ONLY_ADDRESSED, ok, warn } from "./findings.ts";

const STRANGERS_SHOWN = 5;
const WAKE_CURE =
  "Fix it, and try it with `watchbill doctor --test-wake`. This clears when the server's next wake succeeds.";

const names = (members: readonly Member[]): string => members.map(({ handle }) => handle).join(", ");

/** No API tells whether a bot receives other bots' messages. Only traffic can prove it. */
function checkInbound(team: Team, platform: Platform, settings: unknown, records: Records | undefined): Finding[] {
  const { name, title, guide } = platform;
  const heard = ({ handle }: Member): boolean => records?.presence.getOpen(handle)?.usernames[name] !== undefined;
  const agents = [...team.agents.values()].filter(({ accounts }) => accounts[name] !== undefined);
  const [spoken, silent] = [agents.filter(heard), agents.filter((agent) => !heard(agent))];
  const strangers = [...(records?.strangers.all() ?? [])]
    .filter(({ platform, account }) => platform === name && membersByAccount(team, name, account).length === 0)
    .sort((a, b) => b.at - a.at);
  const bots = strangers.filter(({ bot }) => bot);
  const findings = spoken.length > 0 ? [ok(`Heard on ${title}: ${names(spoken)}`)] : [];

  const never = `Never heard on ${title}: ${names(silent)}`;
  const speak = "With Watchbill running, have each say something in a room.";
  const anyBot = spoken.length > 0 || bots.length > 0;
  const proved = platform.hasHeardBots?.(settings, records ? cursorsOf(records, name) : {}) ?? anyBot;
  const noBotsCure = proved ? undefined : guide?.noBotsCure;
  if (agents.length > 0 && noBotsCure && (anyBot || strangers.length > 0 || [...team.owners.values()].some(heard))) {
    // A quiet team looks the same as a bot that receives nothing. It is a failure once an agent is blamed for silence.
    const blamed = agents.some(({ handle, hasToken }) => {
      const presence = records?.presence.getOpen(handle);
      return !hasToken && (presence?.missedStandups || presence?.pings || presence?.down);
    });
    const what = anyBot ? ONLY_ADDRESSED : "People have been heard there, but no bot";
    const finding = blamed ? fail : warn;
    findings.push(finding(silent.length > 0 ? `${never}. ${what}` : `${title}: ${what}`, `${noBotsCure} ${speak}`));
  } else if (silent.length > 0) {
    findings.push(warn(never, `${speak} If that changes nothing, check its id. ${noBotsCure ?? ""}`.trim()));
  }

  for (const { account, name: username } of bots.slice(0, STRANGERS_SHOWN)) {
    const what = `A bot that is not in the config has spoken on ${title}: ${JSON.stringify(username)} (${account})`;
    const cure = `If it is one of your agents, put \`${name}: ${JSON.stringify(account)}\` in its entry under \`agents\`.`;
    findings.push(warn(what, cure));
  }
  return findings;
}

function checkDeliveries(records: Records): Finding[] {
  const groups = new Map<string, ReturnType<typeof listUndeliverable>>();
  for (const each of listUndeliverable(records, { limit: Number.POSITIVE_INFINITY })) {
    const group = groups.get(each.destination) ?? [];
    groups.set(each.destination, group);
    group.push(each);
  }
  if (groups.size === 0) return [ok("No message is undeliverable")];
  return [...groups].map(([destination, failed]) =>
    // A lost reaction or pin carries no message, so it is only a warning.
    (failed.every(({ kind }) => kind === "receipt" || kind === "board") ? warn : fail)(
      `${failed.length} ${failed.length === 1 ? "message" : "messages"} could not be delivered to ${destination}`,
      `${failed.at(-1)?.reason.replace(/\.?$/, ".")} Then retry or dismiss each, in the dashboard or under /v1/undeliverable.`,
    ),
  );
}

function checkRunners(team: Team, records: Records): Finding[] {
  const ctx = new RuleContext(team, records, Date.now());
  return [...team.agents.keys()].flatMap((handle) => {
    const runner = runnerOf(ctx, handle);
    if (!runner) return [];
    const what = `${handle}, over ACP: ${describeRunner(ctx, runner)}`;
    if (runner.link !== "connected") return fail(what, `Start it with \`watchbill acp --as ${handle} -- COMMAND\`.`);
    return runner.failure ? fail(what, "Fix the cause. Restart `watchbill acp` to try again at once.") : ok(what);
  });
}

/** What the store proves. `records` is absent before the first run. */
export function checkRecords({ team, platforms }: Config, records: Records | undefined): Finding[] {
  const inChat = ({ accounts }: Member): boolean => [...platforms.keys()].some((name) => accounts[name] !== undefined);
  const outside = [...team.agents.values()].filter((agent) => agent.hasToken && !inChat(agent));
  const unseen = outside.filter(({ handle }) => records?.presence.getOpen(handle)?.seenAt === undefined);
  const seen = outside.filter((agent) => !unseen.includes(agent));
  const cure =
    "Run `watchbill connect` for each, or give it its token as WATCHBILL_TOKEN, and its instructions from `watchbill brief AGENT`.";
  return [
    ...[...platforms.values()].flatMap(({ platform, setup }) => checkInbound(team, platform, setup.settings, records)),
    ...(seen.length > 0 ? [ok(`Heard through the API: ${names(seen)}`)] : []),
    ...(unseen.length > 0 ? [warn(`Never heard through the API: ${names(unseen)}`, cure)] : []),
    ...(records ? [...checkRunners(team, records), ...checkDeliveries(records)] : []),
    ...(records ? failingWakeLines({ team, records }) : []).map((line) => fail(line, WAKE_CURE)),
  ];
}
