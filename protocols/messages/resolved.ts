import type { Statement } from "../grammar/statement.ts";
import { incidentsOf } from "../incidents/incident.ts";
import { clear } from "../incidents/rulings.ts";
import { evidenceFor, wordingOf } from "../matching/evidence.ts";
import { idsIn } from "../names.ts";
import { descriptionOf, ownTasks } from "../tasks/candidates.ts";
import { choose } from "../tasks/choice.ts";
import { applyChoice, taskStatement } from "../tasks/task-statements.ts";
import { quoted } from "../words.ts";
import type { Turn } from "./turn.ts";

const NAMES_AN_ALARM =
  /^\W*(?:(?:my|the|that|previous) )*(?:sos|escalation|I\d+)\b(?! (?:post-?mortem|report|write-?up|review))/i;

/** Applies a RESOLVED. It clears the sender's own alarm. Agents also write it for a blocker that is gone, or a fault fixed. */
export function applyResolved(turn: Turn, statement: Statement): void {
  const { desk, by } = turn;
  const { subject, before, after } = statement;
  const tasks = ownTasks(turn);
  if (by.role === "owner" || idsIn(subject, "I").length > 0) return clear(turn, statement);
  const wording = wordingOf(subject, [before, after]);
  const [alarm, nextAlarm] = desk.records.incidents
    .latest(incidentsOf.raisedBy(by.handle), 5)
    .map((incident) => {
      const { weight } = evidenceFor(wording, { title: incident.raised?.issue ?? "", background: incident.details });
      return { incident, weight };
    })
    .sort((a, b) => b.weight - a.weight);
  const inTasks = Math.max(0, ...tasks.map((task) => evidenceFor(wording, descriptionOf(task)).weight));
  const namesATask = idsIn(subject, "T").length > 0 && alarm?.incident.tasks.length === 0;

  if (tasks.length === 0 || (alarm && !(alarm.weight < 0.5 && (inTasks >= 1 || namesATask)))) {
    const stands =
      alarm && alarm.weight >= (nextAlarm?.weight ?? Number.POSITIVE_INFINITY) + 0.5 && turn.repliedAbout.length === 0;
    clear(turn, stands ? { ...statement, subject: `${alarm.incident.id} ${subject}` } : statement);
    const isCleared = alarm && !desk.records.incidents.open(alarm.incident.id);
    const blocked = tasks.filter(({ status }) => status === "blocked");
    if (!isCleared || (blocked.length === 0 && !stands && (tasks.length === 0 || alarm.weight >= 0.5))) return;
    const { id, raised, kind } = alarm.incident;
    const also = blocked.map((task) => ` ${task.id} is still blocked, until a HANDLING resumes it.`).join("");
    return turn.echo(
      [`${id} ${quoted(raised?.issue || kind, 60)} is cleared. If it is not over, raise it again.${also}`],
      id,
      ...blocked.map((task) => task.id),
    );
  }
  const resumes = tasks.some(({ status }) => status === "blocked");
  const type = resumes ? "handling" : "done";
  const reread: Statement = { ...statement, type, fields: resumes ? { resumed: "yes" } : {} };
  const choice = choose(turn, reread, type);
  if (choice.certainty === "none") return clear(turn, statement);
  applyChoice(turn, reread, type, choice.certainty === "sure" ? { ...choice, certainty: "likely" } : choice);
}

/** The rule for a DONE or CANCEL. One that names the sender's own open alarm, and no task, clears that alarm. */
export function orClearing(type: "done" | "cancel"): (turn: Turn, statement: Statement) => string | undefined {
  const rule = taskStatement(type);
  return (turn, statement) => {
    const hasAlarm = turn.desk.records.incidents.count(incidentsOf.raisedBy(turn.by.handle)) > 0;
    return hasAlarm && NAMES_AN_ALARM.test(statement.subject) ? void clear(turn, statement) : rule(turn, statement);
  };
}
