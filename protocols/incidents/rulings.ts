import { topicsOf } from "../conversations/talk.ts";
import { restarted } from "../conversations/turns.ts";
import type { Cause, Desk } from "../desk.ts";
import type { Statement } from "../grammar/statement.ts";
import { noteRuling } from "../knowledge/minutes.ts";
import type { Turn } from "../messages/turn.ts";
import { mirror } from "../mirror/mirror.ts";
import { idsIn } from "../names.ts";
import { saveTask } from "../tasks/changes.ts";
import { addressees } from "../tasks/task.ts";
import { similar } from "../tasks/titles.ts";
import type { Handle } from "../team.ts";
import { bold } from "../text.ts";
import { isPrivate, readersOf } from "../visibility/readers.ts";
import { tell, workRoom } from "../voice.ts";
import { listed, quoted, timeOf } from "../words.ts";
import { unparked } from "./escalation.ts";
import { type Incident, incidentsOf, type Ruling } from "./incident.ts";
import { resolveIncident } from "./lifecycle.ts";

const LONGEST_RULING = 3000;

type End = Parameters<typeof resolveIncident>[2];

/** Resolves an incident, and releases what waited on it: parked tasks, a thread, a dispute, a stopped pair. */
export function settle(desk: Desk, incident: Incident, end: End, cause: Cause): void {
  const { records, now } = desk;
  resolveIncident(desk, incident, end, cause);
  for (const task of incident.tasks.flatMap((id) => records.tasks.open(id) ?? [])) {
    if (!task.parked || records.incidents.count(incidentsOf.contesting(task.id)) > 0) continue;
    saveTask(desk, unparked(desk, task), "task.unparked", `unparked, since ${incident.id} is resolved`, cause);
  }
  const thread = incident.thread === undefined ? undefined : records.threads.open(incident.thread);
  if (thread?.incident === incident.id) records.threads.put(restarted(desk, thread));
  for (const topic of records.topics.list(topicsOf.incident(incident.id)))
    records.topics.put({ ...topic, closedAt: now });
  for (const exchange of records.exchanges.list(incident.parties[0] ?? "")) {
    if (exchange.incident === incident.id) records.exchanges.remove(exchange.id);
  }
}

function record(desk: Desk, ruling: Omit<Ruling, "id" | "at">, cause: Cause): Ruling {
  const stored = desk.records.rulings.put({ id: desk.records.nextId("R"), at: desk.now, ...ruling });
  desk.note(
    stored.id,
    "ruling.given",
    `given by ${ruling.by}${ruling.incident ? ` on ${ruling.incident}` : ""}`,
    cause,
  );
  noteRuling(desk, stored);
  return stored;
}

/** Says which incident is meant without quoting it, since an agent's words must not travel in an owner's message. */
function reference(desk: Desk, { kind, raised, parties, tasks, openedAt }: Incident): string {
  const what = kind === "sos" ? "SOS" : kind === "escalation" ? kind : `${kind} incident`;
  const who = raised ? ` from ${raised.by}` : parties.length > 0 ? ` that involves ${listed(parties)}` : "";
  return `the ${what}${who}${tasks.length > 0 ? ` about ${listed(tasks)}` : ""}, opened at ${timeOf(desk, openedAt)}`;
}

/** An owner resolves an incident. Its text, if any, is the ruling, which reaches every party as the owner's word. */
export function rule(desk: Desk, incident: Incident, by: Handle, text: string, cause: Cause): Ruling | undefined {
  const { records, team } = desk;
  const { id, tasks } = incident;
  const holders = tasks.flatMap((task) => records.tasks.open(task) ?? []).flatMap(addressees);
  const parties = [...new Set([...incident.parties, ...holders])].filter((handle) => team.agents.has(handle));
  const matter = readersOf(desk, id);
  const readers = matter && [...new Set([...matter, ...parties])];
  const ruling = text ? record(desk, { by, text, incident: id, tasks, parties, readers }, cause) : undefined;
  const parked = tasks.filter((task) => records.tasks.open(task)?.parked);
  const how = ruling ? `ruling ${ruling.id} by ${by}: ${quoted(text, 600)}` : `by ${by}`;
  settle(desk, incident, { how, by, ruling: ruling?.id }, cause);
  // Without words there is news only for those who asked, or were told to wait.
  if (!ruling && !incident.raised && incident.kind !== "escalation") return undefined;
  const freed = parked.filter((task) => !records.tasks.open(task)?.parked);
  const news = [
    ruling
      ? `Ruling ${ruling.id} on ${id}, from the owner ${by}: ${quoted(text, LONGEST_RULING)}`
      : `The owner ${by} has closed ${id}, with no ruling. Carry on.`,
    freed.length > 0 ? `\nWork on ${listed(freed)} can go on.` : "",
    `\nIt settles ${reference(desk, incident)}.`,
  ].join("");
  tell(desk, {
    kind: "notice",
    to: parties,
    about: [id, ...tasks, ...(ruling ? [ruling.id] : [])],
    text: [news],
    room: workRoom(team, incident.room),
    ring: incident.urgent && ruling ? "urgent" : "normal",
    owner: { handle: by, text: news },
  });
  return ruling;
}

/** An owner's DECISION is a ruling, though no incident asked for one. */
export function ruleUnasked(turn: Turn, text: string, parties: readonly Handle[]): string {
  const { desk, by } = turn;
  const readers = isPrivate(turn.message) ? parties : undefined;
  const { id } = record(desk, { by: by.handle, text, tasks: idsIn(text, "T"), parties, readers }, turn.cause);
  mirror(desk, "decisions", () => ({
    text: [bold(`Ruling ${id}`), ` · from the owner ${by.handle}: ${quoted(text, 600)}`],
    about: [id],
    link: turn.link,
  }));
  for (const party of parties) turn.address(party, "normal");
  turn.did(id, "done");
  return id;
}

/** Applies a RESOLVED: the sender clears its own SOS or escalation. An owner may name any incident. */
export function clear(turn: Turn, { subject, loose }: Statement): void {
  const { desk, by } = turn;
  const { incidents } = desk.records;
  const own = incidents.list(incidentsOf.raisedBy(by.handle)).filter(({ kind }) => !loose || kind === "sos");
  const mayClear = (incident: Incident): boolean => by.role === "owner" || own.includes(incident);
  const [id] = idsIn(subject, "I");
  const ways = [
    turn.repliedAbout.flatMap((each) => incidents.open(each) ?? []).filter(mayClear),
    own.filter(({ raised }) => similar(raised?.issue ?? "", subject)),
    own,
  ];
  const found = id ? [incidents.open(id) ?? []].flat().filter(mayClear) : (ways.find((way) => way.length > 0) ?? []);
  const [incident] = found;
  // "ALL CLEAR" is also how a routine check is reported.
  if (!incident && loose && !id) return;
  if (!incident) return turn.say(`You have no open SOS or escalation${id ? ` ${id}` : ""} to clear.`);
  if (found.length > 1) {
    const shown = found.slice(0, 4);
    const names = shown.map((each) => `${each.id} ${quoted(each.raised?.issue ?? each.kind, 50)}`);
    return turn.say(
      `Which do you mean: ${listed(names, "or")}? Nothing has changed. Say it again with the id.`,
      ...shown.map((each) => each.id),
    );
  }
  turn.did(incident.id, "done");
  if (!own.includes(incident)) return void rule(desk, incident, by.handle, subject, turn.cause);
  settle(desk, incident, { how: `cleared by ${by.handle}${subject ? `: ${quoted(subject, 300)}` : ""}` }, turn.cause);
  for (const party of incident.parties) turn.address(party, "normal");
}
