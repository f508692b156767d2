import type { Desk } from "../desk.ts";
import type { Incident, Ruling } from "../incidents/incident.ts";
import { type Handle, REFEREE } from "../team.ts";
import { iso } from "../time/iso.ts";
import { PUBLIC } from "../visibility/readers.ts";
import { stringFor } from "../visibility/withholding.ts";
import { saveNote, storable } from "./notes.ts";

type Facts = Readonly<Record<string, string | undefined>>;

function minute(desk: Desk, path: string, title: string, facts: Facts, body: readonly string[]): void {
  const all = Object.entries({ When: iso(desk.now), ...facts });
  const lines = all.flatMap(([label, value]) => (value ? [`- ${label}: ${value}`] : []));
  const text = [`# ${title}`, lines.join("\n"), ...body].join("\n\n");
  saveNote(desk, REFEREE, `${REFEREE}/${path}.md`, storable(desk, `${text}\n`), REFEREE);
}

/** Every member reads notes, so the words of a private ruling are left out. */
export function noteRuling(desk: Desk, { id, by, text, incident, tasks, parties, readers }: Ruling): void {
  const facts = { Incident: incident, Tasks: tasks.join(", "), Parties: parties.join(", ") };
  const body = readers ? `This ruling is private. Its parties can look it up as ${id}.` : text.replace(/^/gm, "> ");
  minute(desk, `rulings/${id}`, `Ruling ${id}, from the owner ${by}`, facts, [body]);
}

export function noteDown(desk: Desk, handle: Handle, { id, summary, details }: Incident): void {
  const facts = { Incident: id, Owner: desk.team.agents.get(handle)?.owner };
  const body = [summary, ...details].map((line) => stringFor(desk, PUBLIC, line));
  minute(desk, `agent-down/${id}-${handle}`, `${handle} went down`, facts, body);
}
