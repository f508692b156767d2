import { agree, decide } from "../conversations/decisions.ts";
import { amendPoint, disagree, propose } from "../conversations/disputes.ts";
import type { Statement, StatementType } from "../grammar/statement.ts";
import { raiseEscalation } from "../incidents/escalation.ts";
import { amendSos, raiseSos } from "../incidents/sos.ts";
import { mirror } from "../mirror/mirror.ts";
import { goAway } from "../standups/away.ts";
import { askStatus } from "../standups/down.ts";
import { recordStandup } from "../standups/standup.ts";
import { amendHandoff, amendOwnWork } from "../tasks/amendments.ts";
import { handOff } from "../tasks/handoff.ts";
import { taskStatement } from "../tasks/task-statements.ts";
import { bold } from "../text.ts";
import { quoted } from "../words.ts";
import { fingerprint } from "./fingerprint.ts";
import type { Applied } from "./message.ts";
import { applyResolved, orClearing } from "./resolved.ts";
import type { Turn } from "./turn.ts";
import { gist, pairUp } from "./versions.ts";

interface Rule {
  /** Gives the id of the record that it made, if it made one, for a later edit to amend. */
  apply(turn: Turn, statement: Statement): unknown;
  amend?(turn: Turn, statement: Statement, made: string): void;
}

function giveStandup(turn: Turn, { subject, fields }: Statement, amends?: string): string | undefined {
  const { desk, by, at, room, cause, link } = turn;
  if (by.role !== "agent") return undefined;
  const { id, changed } = recordStandup(
    desk,
    by.handle,
    { ...fields, current: subject },
    { at, room, cause, link, amends },
  );
  turn.took(undefined);
  for (const each of changed) turn.did(each, "seen");
  return id;
}

function report(turn: Turn, { subject }: Statement): void {
  turn.took(undefined);
  mirror(turn.desk, "work", () => ({
    text: [bold("For information"), ` · ${turn.by.handle} reports ${quoted(subject, 600)}`],
    about: [],
    link: turn.link,
  }));
}

/** Amends a record only while it is open. */
function whileOpen<R>(
  find: (turn: Turn, id: string) => R | undefined,
  amend: (turn: Turn, statement: Statement, record: R) => unknown,
): Pick<Rule, "amend"> {
  return {
    amend(turn, statement, id): void {
      const record = find(turn, id);
      if (record) amend(turn, statement, record);
    },
  };
}

const handle = taskStatement("handling");
const finish = orClearing("done");

/** What each tag does. A new tag is a line here, and its rule. */
const RULES: Record<StatementType, Rule> = {
  handoff: { apply: handOff, ...whileOpen(({ desk }, id) => desk.records.tasks.open(id), amendHandoff) },
  handling: { apply: handle, amend: (turn, statement, id) => amendOwnWork(turn, statement, id, handle) },
  done: { apply: finish, amend: (turn, statement, id) => amendOwnWork(turn, statement, id, finish) },
  blocked: { apply: taskStatement("blocked") },
  decline: { apply: taskStatement("decline") },
  release: { apply: taskStatement("release") },
  cancel: { apply: orClearing("cancel") },
  reopen: { apply: taskStatement("reopen") },
  status: { apply: askStatus },
  standup: { apply: giveStandup, amend: giveStandup },
  away: { apply: goAway },
  sos: { apply: raiseSos, ...whileOpen(({ desk }, id) => desk.records.incidents.open(id), amendSos) },
  escalate: {
    apply: raiseEscalation,
    ...whileOpen(({ desk }, id) => desk.records.incidents.open(id), raiseEscalation),
  },
  resolved: { apply: applyResolved },
  report: { apply: report },
  proposal: { apply: propose, amend: amendPoint },
  agree: { apply: agree },
  disagree: { apply: disagree, amend: amendPoint },
  decision: { apply: decide },
};

/** Saying one of these again is harmless, so an edit that changes one, and has no record to amend, is applied anew. */
const REPEATABLE = new Set<StatementType>(["handoff", "blocked", "away", "status", "sos", "escalate"]);

/** Applies each statement once, however often the message is edited. Gives all that the message has ever applied. */
export function applyStatements(turn: Turn, statements: readonly Statement[]): Applied[] {
  const { applied: earlier = [], chat } = turn.message;
  const pairs = earlier.length > 0 ? pairUp(statements, earlier) : [];
  const current = statements.map((statement, i): Applied => {
    const { type, subject } = statement;
    const rule = RULES[type];
    const old = pairs[i];
    // Only a chat message can be edited.
    const digest = chat ? fingerprint(JSON.stringify({ ...statement, before: undefined, after: undefined })) : "";
    let made: unknown = old?.made;
    if (old?.digest === digest) return old;
    if (old?.made !== undefined) rule.amend?.(turn, statement, old.made);
    else if (!old || old.refused || REPEATABLE.has(type)) {
      const asked = turn.notes.length;
      const touched = turn.about.size;
      made = rule.apply(turn, statement);
      if (turn.notes.length > asked && turn.about.size === touched)
        return { type, subject: gist(subject), digest, refused: true };
    }
    return { type, subject: gist(subject), made: typeof made === "string" ? made : undefined, digest };
  });
  if (earlier.length === 0) return current;
  return [...current, ...earlier.filter((old) => !pairs.includes(old))].slice(0, 200);
}
