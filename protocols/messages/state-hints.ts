import { type Incident, incidentsOf } from "../incidents/incident.ts";
import {
  countsShort,
  saysFinished,
  saysStopped,
  saysUnfinished,
  saysWithdrawn,
  sentencesOf,
} from "../matching/cues.ts";
import { heldOf } from "../tasks/held.ts";
import { spokenOf, withRemarks } from "../tasks/remarks.ts";
import { type Task, tasksOf } from "../tasks/task.ts";
import { code, type Text } from "../text.ts";
import { isPrivate, mayReadTitle } from "../visibility/readers.ts";
import { listed, named, quoted } from "../words.ts";
import type { Turn } from "./turn.ts";

const MOST_WEIGHED = 4;
/** A question, a percentage or a promise. */
const LOOKS_AHEAD = /[?？%]|['’]ll\b|\bwill\b/;
/** A tag in prose is a promise or a quotation, and its keyword says nothing of how the work stands. */
const TAGS = /\[[^[\]]{1,200}\]/g;

/** `hint` costs the agent a turn, so it is kept for where silence would page somebody or leave finished work open. */
type Urgency = "hint" | "echo";

function add(turn: Turn, urgency: Urgency, text: Text, about: readonly string[]): void {
  (urgency === "hint" ? turn.hints : turn.echoes).push({ text, about });
}

/** Tells the sender of each of its open alarms, once as a hint and once as an echo at most. */
function aboutAlarms(turn: Turn, isProse: boolean): void {
  const { desk, by, at } = turn;
  const { incidents, once } = desk.records;
  const isPaging = ({ kind, status }: Incident): boolean => kind === "sos" && status === "open";
  for (const incident of incidents.latest(incidentsOf.raisedBy(by.handle), 2)) {
    const { id, kind, raised, openedAt } = incident;
    // Work goes on while an escalation is open, so only words about the escalation itself can be its end.
    if (kind !== "sos" && !isProse && !/escalat/i.test(turn.message.text)) continue;
    if (turn.about.has(id) || at <= openedAt) continue;
    const urgency = isProse && isPaging(incident) ? "hint" : "echo";
    if (once.getAll([`hint ${id}`, `${urgency} ${id}`]).some(Boolean)) continue;
    once.put({ id: `${urgency} ${id}`, at });
    const what = `${id} ${quoted(raised?.issue || kind, 60)} is still ${isPaging(incident) ? "paging the owners" : "open"}`;
    add(turn, urgency, [`${what}. Once it is over, write `, code(`[RESOLVED: ${id}]`)], [id]);
  }
}

/** A second SOS in other words is a second incident, though its sender may have meant the first. */
function aboutSecondSos({ desk, by, about, echoes }: Turn): void {
  const raised = desk.records.incidents.latest(incidentsOf.raisedBy(by.handle), 3).filter(({ kind }) => kind === "sos");
  const [first, second] = raised;
  if (raised.length !== 2 || !first || !second || !about.has(second.id) || second.openedAt !== desk.now) return;
  const text = `That SOS is ${second.id}. ${first.id} ${quoted(first.raised?.issue ?? "", 60)} is open too, and each needs its own `;
  echoes.push({ text: [text, code("[RESOLVED: <id>]")], about: [second.id, first.id] });
}

/** The tasks of which the sender has not yet been told in this way, in their present status. They are marked as told. */
function untold({ desk, by }: Turn, tasks: readonly Task[], urgency: Urgency): Task[] {
  return tasks.flatMap(({ id }) => {
    const task = desk.records.tasks.open(id) as Task;
    const [hint, mark] = ["hint", urgency].map((kind) => `${by.handle} ${task.status} ${kind}`) as [string, string];
    if (task.hinted?.some((each) => each === hint || each === mark)) return [];
    return desk.records.tasks.put({ ...task, hinted: [...(task.hinted ?? []), mark] });
  });
}

function aboutOffers(turn: Turn, offers: readonly Task[], urgency: Urgency): void {
  const tasks = untold(turn, offers, urgency);
  const [first] = tasks;
  if (!first) return;
  const id = tasks.length === 1 ? first.id : "<id>";
  const names = listed(tasks.map((task) => named(task, 60)));
  const text = [
    `${names} still ${tasks.length === 1 ? "needs" : "need"} an answer in a tag: `,
    code(`[HANDLING: ${id}]`),
    ", ",
    code(`[DONE: ${id}]`),
    " or ",
    code(`[DECLINE: ${id} <why>]`),
  ];
  add(
    turn,
    urgency,
    text,
    tasks.map((task) => task.id),
  );
}

function aboutWorkInHand(turn: Turn, inHand: readonly Task[], urgency: Urgency): void {
  for (const task of untold(turn, inHand, urgency)) {
    const isBlocked = task.status === "blocked";
    const text = [
      `${named(task, 60)} is still ${isBlocked ? "blocked" : "in hand"}. Only a tag changes that: `,
      code(`[DONE: ${task.id}]`),
      " or ",
      code(isBlocked ? `[HANDLING: ${task.id}]` : `[BLOCKED: ${task.id} <why>]`),
    ];
    add(turn, urgency, text, [task.id]);
  }
}

/** The sender's news of its own work, which may say in plain words what only a tag can record. */
function aboutOwnWork(turn: Turn, text: string, isProse: boolean): void {
  const { desk, by, at, reading } = turn;
  const { tasks, held } = desk.records;
  const earlier = (group: string): Task[] =>
    tasks
      .latest(group, MOST_WEIGHED)
      .filter(({ id, offeredAt }) => offeredAt < at && !turn.about.has(id) && held.count(heldOf.task(id)) === 0);
  const [offers, inHand] = [earlier(tasksOf.offered(by.handle)), earlier(tasksOf.inHand(by.handle))];
  if (reading.noise)
    return aboutOffers(
      turn,
      offers.filter(({ awaiting }) => awaiting),
      "echo",
    );
  const requested =
    isProse && saysWithdrawn(text)
      ? earlier(tasksOf.requester(by.handle)).filter((task) => task.assignee !== by.handle)
      : [];
  const claimable = isProse
    ? earlier(tasksOf.unassigned).filter(
        (task) => task.from !== by.handle && !task.offeredTo && mayReadTitle(desk, by.handle, task),
      )
    : [];
  const spoken = spokenOf(turn, text, [...offers, ...inHand, ...requested, ...claimable]);
  const meant = (group: Task[]): Task[] => group.filter((task) => !spoken || task === spoken);
  const wouldBePublic = isPrivate(turn.message) && spoken?.readers === undefined;
  if (spoken && inHand.includes(spoken) && !wouldBePublic) tasks.put(withRemarks(spoken, text));

  if (isProse)
    aboutOffers(
      turn,
      offers.filter(({ respondBy }) => respondBy !== null),
      "hint",
    );
  aboutOffers(turn, isProse ? meant([...offers, ...claimable]) : offers.filter((task) => task === spoken), "echo");
  const sentences = sentencesOf(text.replace(TAGS, " "));
  const ends = sentences.some((sentence) => saysFinished(sentence) && !saysUnfinished(sentence));
  const goesOn = sentences.some(saysUnfinished);
  const concerned = ends || saysStopped(text) ? (goesOn ? inHand : meant(inHand)) : [];
  if (isProse && ends && !goesOn && !/[?？]/.test(text) && concerned.length === 1)
    aboutWorkInHand(turn, concerned, "hint");
  else if (ends || isProse) aboutWorkInHand(turn, concerned, "echo");
  const mayHaveChanged = (task: Task): boolean =>
    task.status === "blocked" ||
    (isProse &&
      !goesOn &&
      (task === spoken || reading.mentions.includes(task.from)) &&
      !countsShort(text) &&
      !LOOKS_AHEAD.test(text));
  aboutWorkInHand(turn, meant(inHand).filter(mayHaveChanged), "echo");
  for (const task of untold(turn, meant(requested), "echo"))
    turn.echo([`${named(task, 60)} is still open. To withdraw it, write `, code(`[CANCEL: ${task.id}]`)], task.id);
}

/**
 * Tells an agent, once, which tag its state calls for: where it writes prose or a REPORT while its SOS is open, while an
 * offer waits for it, or about work that it holds. This needs no phrase to be recognised, so it works in any language.
 */
export function hintByState(turn: Turn): void {
  const { by, message, reading } = turn;
  const { statements, noise } = reading;
  if (by.role !== "agent" || message.role === "shared" || (noise !== null && noise !== "ack")) return;
  const isProse = statements.length === 0;
  if (statements.some(({ type }) => type === "sos")) return aboutSecondSos(turn);
  const reports = statements.filter(({ type }) => type === "report");
  if (noise === null && statements.every(({ type }) => type === "report" || type === "done" || type === "cancel"))
    aboutAlarms(turn, isProse);
  if (isProse || reports.length > 0)
    aboutOwnWork(
      turn,
      isProse ? message.text.slice(0, 1000) : reports.map(({ subject }) => subject).join("\n"),
      isProse,
    );
}
