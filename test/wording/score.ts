import type { Send } from "../../protocols/records/send.ts";
import type { TaskView } from "../../protocols/reports/views.ts";
import { readConfig } from "../../src/config/load.ts";
import { replay } from "../../src/replay/replay.ts";

interface Episode {
  name: string;
  script: [time: string, from: string, text: string, more?: { replyTo?: string }][];
  until: string;
  /** In order of creation. `returned` is a task that was declined or handed back. */
  tasks: { status: string; assignee?: string; priority?: string }[];
  incidents: { kind: string; status: string }[];
}

const { team } = readConfig(
  `standups: false
platforms: { telegram: { token: "1:unused", apiRoot: "http://127.0.0.1:9" } }
rooms: { work: { telegram: { chat: -100, topic: 2 } } }
owners: { web-lead: { telegram: 11 }, ops-lead: { telegram: 12 }, comms-lead: { telegram: 13 } }
agents:
  juno: { owner: web-lead, telegram: 21, aliases: [june], domains: [browser, research, oauth] }
  atlas: { owner: ops-lead, telegram: 22, domains: [watchdog, server, backup] }
  vega: { owner: comms-lead, telegram: 23, domains: [calendar, email, crm] }`,
  "episodes.yaml",
  { env: {} },
);

const instant = (time: string) => Date.parse(time.includes("T") ? time : `2027-03-01T${time}Z`);

/** A way in which the end differs from the label. Without an id, the record that should exist does not. */
interface Fault {
  id?: string;
  what: string;
  /** The referee did something wrong, and did not merely leave something undone. */
  acted?: boolean;
  closed?: boolean;
}

function taskFaults(label: Episode["tasks"][number] | undefined, task: TaskView | undefined): Fault[] {
  if (!task) return [{ what: `a task is missing (${label?.status})` }];
  const { id, status, assignee, closedAt } = task;
  if (!label) return [{ id, what: `${id} should not exist`, acted: true }];
  const isReturned = status === "declined" || (status === "offered" && assignee === null);
  const faults: Fault[] = (["assignee", "priority"] as const)
    .filter((key) => label[key] !== undefined && label[key] !== task[key])
    .map((key) => ({ id, what: `${id} has ${task[key]} for ${label[key]}` }));
  if (label.status === "returned" ? isReturned : label.status === status) return faults;
  return [...faults, { id, what: `${id} is ${status}, not ${label.status}`, acted: !!closedAt, closed: !!closedAt }];
}

function pairs<A, B>(a: A[], b: B[]) {
  return Array.from({ length: Math.max(a.length, b.length) }, (_, i) => [a[i], b[i]] as const);
}

/** Plays an episode. It ends `right`, or wrong with every fault `told` to an agent, or `silent`ly wrong. */
function judge(episode: Episode) {
  const lines = episode.script.map(([at, from, text, more], i) => ({
    at: instant(at),
    from,
    text,
    id: `line${i}`,
    ...more,
  }));
  const words: Send[] = [];
  const send = (each: Send) => ["hint", "notice", "echo"].includes(each.kind) && words.push(each);
  const end = replay(team, lines, instant(episode.until), { send });
  const alarms = end.incidents.filter(({ kind }) => kind === "sos" || kind === "escalation");
  const faults = [
    ...pairs(episode.tasks, end.tasks).flatMap(([label, task]) => taskFaults(label, task)),
    ...pairs(episode.incidents, alarms).flatMap(([label, alarm]): Fault[] => {
      if (!label) return [{ id: alarm?.id, what: `${alarm?.id} should not exist`, acted: true }];
      if (alarm?.kind !== label.kind) return [{ what: `an ${label.kind} is missing` }];
      const what = `${alarm.id} is ${alarm.status}, not ${label.status}`;
      return alarm.status === label.status ? [] : [{ id: alarm.id, what, acted: label.status === "open" }];
    }),
  ];
  const isTold = ({ id, acted }: Fault) =>
    words.some(({ about }) => (about.length === 0 ? !acted : id === undefined || about.includes(id)));
  const verdict = faults.length === 0 ? "right" : faults.every(isTold) ? "told" : "silent";
  return { name: episode.name, verdict, faults, words };
}

/** Scores a file of episodes, one JSON object a line. */
export function score(lines: string) {
  const results = lines
    .trim()
    .split("\n")
    .map((line) => judge(JSON.parse(line)));
  const count = (verdict: string) => results.filter((each) => each.verdict === verdict).length;
  const wordsIn = (some: typeof results) => some.flatMap(({ words }) => words);
  return {
    results,
    right: count("right"),
    told: count("told"),
    silent: count("silent"),
    closedWrongly: results.filter(({ faults }) => faults.some(({ closed }) => closed)).length,
    /** Hints and questions, which cost an agent a turn, in episodes that ended right. */
    needless: wordsIn(results.filter(({ verdict }) => verdict === "right")).filter(({ kind }) => kind !== "echo")
      .length,
    echoes: wordsIn(results).filter(({ kind }) => kind === "echo").length,
  };
}
