import type { Cause, Desk } from "../desk.ts";
import { parse } from "../grammar/parse.ts";
import type { Statement } from "../grammar/statement.ts";
import type { Turn } from "../messages/turn.ts";
import { idsIn, namesOf } from "../names.ts";
import { answered, saveTask } from "../tasks/changes.ts";
import { CLAIMABLE, FOREIGN, findByTitle, OWN } from "../tasks/finding.ts";
import { addressees, type Task } from "../tasks/task.ts";
import { titleKey } from "../tasks/titles.ts";
import { type Handle, ownersOf } from "../team.ts";
import { spellDuration } from "../time/duration.ts";
import { audienceOf } from "../visibility/private-messages.ts";
import { tell, workRoom } from "../voice.ts";
import { labelled, listed, named, quoted } from "../words.ts";
import { type Incident, incidentsOf } from "./incident.ts";
import { addFault, repeatAlarm } from "./joining.ts";
import { incidentFor, openIncident, type Report } from "./lifecycle.ts";
import { page } from "./paging.ts";
import { isSameIssue } from "./same-issue.ts";

const MOST_DETAILS = 12;
/** A new escalation is compared with this many of its sender's latest. */
const MOST_COMPARED = 20;

type Matter = Omit<Report, "kind" | "owners">;

/** An incident lets go of no task, since only its end unparks one. */
const withTasks = (incident: Incident, { tasks = [] }: Matter): string[] => [...new Set([...incident.tasks, ...tasks])];

/** The escalation in which the sender has already put this matter, in other words. */
function restated({ records }: Desk, { raised, tasks: [task] = [] }: Matter): Incident | undefined {
  if (!raised) return undefined;
  return records.incidents
    .list(incidentsOf.raisedBy(raised.by))
    .slice(-MOST_COMPARED)
    .findLast(
      (earlier) =>
        earlier.kind === "escalation" &&
        (task === undefined || earlier.tasks.length === 0) &&
        isSameIssue(earlier.raised?.issue ?? "", raised.issue),
    );
}

/** Whether the matter brings a party or a task that the incident lacks. */
function widens(incident: Incident, matter: Matter): boolean {
  const isNew = (party: Handle): boolean => !incident.parties.includes(party);
  return matter.parties.some(isNew) || withTasks(incident, matter).length > incident.tasks.length;
}

function join(desk: Desk, earlier: Incident, matter: Matter, owners: readonly Handle[]): Incident {
  const { raised } = matter;
  const before = earlier.raised;
  const again = raised !== undefined && raised.by === before?.by && isSameIssue(before.issue, raised.issue);
  // A second party's account of the same task is part of what the owners rule on.
  const said = [...(again ? [] : [matter.summary]), ...(matter.details ?? [])];
  const known = [earlier.summary, ...earlier.details];
  const isKnown = (line: string): boolean => known.some((each) => isSameIssue(each, line));
  const wider = widens(earlier, matter);
  const news = raised || wider || earlier.cause !== matter.cause ? said.filter((line) => !isKnown(line)) : [];
  // The fuller wording stands, so that a third wording is compared with all that was said.
  const fuller = again && raised.issue.length > before.issue.length && { summary: matter.summary, raised };
  const details = [...earlier.details, ...news];
  details.splice(MOST_DETAILS / 2, Math.max(0, details.length - MOST_DETAILS));
  const incident = { ...earlier, ...fuller, details, tasks: withTasks(earlier, matter) };
  if (wider || news.length > 0) return addFault(desk, incident, { parties: matter.parties, owners });
  return raised ? repeatAlarm(desk, incident) : desk.records.incidents.put(incident);
}

/** Puts a matter to the owners of all its parties. One that is already with them, by cause, task or words, is joined. */
export function escalate(desk: Desk, matter: Matter, cause: Cause): Incident {
  const { team, records, now } = desk;
  const owners = ownersOf(team, matter.parties);
  const [task] = matter.tasks ?? [];
  const earlier =
    incidentFor(desk, matter.cause) ??
    (task ? records.incidents.list(incidentsOf.contesting(task), 1)[0] : undefined) ??
    restated(desk, matter);
  if (!earlier)
    return openIncident(desk, { parkAt: now + team.rules.parkAfter, ...matter, kind: "escalation", owners }, cause);
  desk.note(earlier.id, "incident.joined", matter.summary, cause);
  return join(desk, earlier, matter, owners);
}

/** Applies an edit of the ESCALATE that opened the incident. */
function amend(desk: Desk, before: Incident, matter: Matter): Incident {
  const incident = { ...before, ...matter, parties: before.parties, tasks: withTasks(before, matter) };
  if (!widens(before, matter) && isSameIssue(before.raised?.issue ?? "", matter.raised?.issue ?? ""))
    return desk.records.incidents.put(incident);
  return addFault(desk, incident, { parties: matter.parties, owners: ownersOf(desk.team, matter.parties) });
}

/** The one open task of the parties' that these words, or the message replied to, are about. */
export function contestedTask(turn: Turn, texts: readonly string[], parties: readonly Handle[]): Task | undefined {
  const { tasks } = turn.desk.records;
  const standing = (task: Task): number => {
    if (addressees(task).includes(turn.by.handle)) return OWN;
    return [task.from, ...addressees(task)].some((handle) => parties.includes(handle)) ? CLAIMABLE : FOREIGN;
  };
  const load = (ids: readonly string[]): Task[] => ids.flatMap((id) => tasks.open(id) ?? []);
  const ways = [
    () => load(idsIn(texts.join("\n"), "T")).slice(0, 1),
    () => load(turn.repliedAbout),
    ...texts.map((text) => () => findByTitle(turn, { text, standing })),
  ];
  for (const way of ways) {
    // A bystander's escalation must not park other agents' work.
    const found = way().filter((task) => turn.by.role === "owner" || standing(task) !== FOREIGN);
    if (found.length === 1) return found[0];
  }
  return undefined;
}

function matterOf(turn: Turn, { subject, fields, to }: Statement): Matter & { task: Task | undefined } {
  const { desk, by } = turn;
  const texts = [...new Set([subject, fields.issue ?? ""])].filter(Boolean);
  const mentioned = parse(`with ${fields.parties ?? texts.join(" ")}`, namesOf(desk)).mentions;
  // A private message makes nobody a party just by speaking of them.
  const audience = fields.parties ? undefined : audienceOf(turn);
  const others = mentioned.filter((handle) => audience?.includes(handle) ?? true);
  const parties = [...new Set([by.handle, ...to, ...others])];
  const task = contestedTask(turn, texts, parties);
  return {
    task,
    cause: `escalation ${by.handle} ${titleKey(subject)}`,
    summary: `${by.handle} escalated${subject ? ` ${quoted(subject, 200)}` : ", and gave no issue"}`,
    details: [
      ...(parties.length > 1 ? [`Between: ${listed(parties)}`] : []),
      ...(task ? [`Waiting: ${named(task)}`] : []),
      ...labelled({ Issue: texts[1], Tried: fields.attempted, Asks: fields.request }),
    ],
    parties,
    tasks: task ? [task.id] : [],
    room: turn.room,
    link: turn.link,
    raised: { by: by.handle, issue: subject },
  };
}

/** Applies an ESCALATE, or an edit of the one that opened `amended`. Gives the id of the incident, if it opened one. */
export function raiseEscalation(turn: Turn, statement: Statement, amended?: Incident): string | undefined {
  const { desk, by, at } = turn;
  const { task, ...matter } = matterOf(turn, statement);
  const issued = desk.records.issued("I");
  const incident = amended ? amend(desk, amended, matter) : escalate(desk, matter, turn.cause);
  if (amended) desk.note(incident.id, "incident.amended", matter.summary, turn.cause);
  const opened = desk.records.issued("I") > issued;
  if (opened) turn.did(incident.id, "alarm");
  else turn.took(incident.id, "alarm");
  for (const party of matter.parties) turn.address(party, "none");
  if (task) {
    turn.about.add(task.id);
    const responds = task.assignee === by.handle;
    saveTask(
      desk,
      responds ? answered(task, at) : task,
      "task.escalated",
      `escalated by ${by.handle}: ${incident.id}`,
      turn.cause,
    );
  }
  return opened ? incident.id : undefined;
}

/** No owner has answered: the contested task stops, the parties move on, and the owners are paged once more. */
export function park(desk: Desk, incident: Incident): void {
  const { records, team, now } = desk;
  const tasks = incident.tasks.flatMap((id) => records.tasks.open(id) ?? []).filter((task) => !task.parked);
  const waited = spellDuration(team.rules.parkAfter);
  for (const task of tasks) {
    const stopped = { ...task, status: "parked", parked: { since: now, was: task.status } } as const;
    saveTask(desk, stopped, "task.parked", `parked, since no owner answered ${incident.id} in ${waited}`);
  }
  const parked = (names: string[]): string => `${listed(names)} ${names.length > 1 ? "are" : "is"} parked`;
  const outcome = tasks.length > 0 ? parked(tasks.map((task) => named(task))) : "the matter is set aside";
  desk.note(incident.id, "incident.parked", `no owner answered in ${waited}: ${outcome}`);
  tell(desk, {
    kind: "notice",
    to: [...incident.parties, ...tasks.flatMap(addressees)].filter((handle) => team.agents.has(handle)),
    about: [incident.id, ...incident.tasks],
    text: [
      `No owner has answered ${incident.id} yet, so ${outcome}. Move on to other work; you will hear the ruling.`,
      tasks.length > 0 ? "" : `\nThe matter: ${incident.summary}`,
    ],
    room: workRoom(team, incident.room),
    ring: "normal",
  });
  const owners = incident.snoozedUntil === undefined ? incident.owners : [];
  const so = tasks.length > 0 ? `, so ${parked(tasks.map(({ id }) => id))}` : "";
  page(desk, { ...incident, parkAt: undefined }, owners, `unanswered for ${waited}${so}`);
}

/** Starts a parked task's clocks again, each later by the time that it was parked. */
export function unparked({ now }: Desk, task: Task): Task {
  if (!task.parked) return task;
  const lost = now - task.parked.since;
  const { blocked, deadline } = task;
  return {
    ...task,
    status: task.parked.was,
    parked: undefined,
    deadline: deadline === null || task.overdue ? deadline : deadline + lost,
    blocked: blocked?.pageAt === undefined ? blocked : { ...blocked, pageAt: blocked.pageAt + lost },
  };
}
