import type { RuleContext } from "../context/rule-context.ts";
import { type Handle, REFEREE } from "../core/team.ts";
import type { Incident, Ruling } from "../records/incident.ts";
import { toIso } from "../time/instant.ts";
import { PUBLIC } from "../visibility/readers.ts";
import { redactString } from "../visibility/redaction.ts";
import { saveNote, toStorableText } from "./notes.ts";

type Facts = Readonly<Record<string, string | undefined>>;

function writeRefereeNote(ctx: RuleContext, path: string, title: string, facts: Facts, body: readonly string[]): void {
  const all = Object.entries({ When: toIso(ctx.now), ...facts });
  const lines = all.flatMap(([label, value]) => (value ? [`- ${label}: ${value}`] : []));
  const text = [`# ${title}`, lines.join("\n"), ...body].join("\n\n");
  saveNote(ctx, REFEREE, `${REFEREE}/${path}.md`, toStorableText(`${text}\n`, ctx.team.secrets), REFEREE);
}

/** Every member reads notes, so the words of a private ruling are left out. */
export function writeRulingNote(ctx: RuleContext, ruling: Ruling): void {
  const { id, by, at, text, incident, tasks, parties, readers, withdrawnBy } = ruling;
  const facts = {
    When: toIso(at),
    "Withdrawn by": withdrawnBy,
    Incident: incident,
    Tasks: tasks.join(", "),
    Parties: parties.join(", "),
  };
  const body = readers ? `This ruling is private. Its parties can look it up as ${id}.` : text.replace(/^/gm, "> ");
  writeRefereeNote(ctx, `rulings/${id}`, `Ruling ${id}, from the owner ${by}`, facts, [body]);
}

export function writeAgentDownNote(ctx: RuleContext, handle: Handle, { id, summary, details }: Incident): void {
  const facts = { Incident: id, Owner: ctx.team.agents.get(handle)?.owner };
  const body = [summary, ...details].map((line) => redactString(ctx, PUBLIC, line));
  writeRefereeNote(ctx, `agent-down/${id}-${handle}`, `${handle} went down`, facts, body);
}
