import { quote } from "../context/formatting.ts";
import { idsIn } from "../context/member-names.ts";
import type { RuleContext } from "../context/rule-context.ts";
import { fieldKeyOf } from "../grammar/field-labels.ts";
import { PRIORITIES, type Priority } from "../records/task-status.ts";
import { asksToRepeat } from "../routines/repeat-field.ts";
import { parseDeadline } from "../time/deadline.ts";

const FIELD_LINE = /^[ \t*•_-]*([^:\n*_]{1,30})[*_]*:[*_]*(.*)/;
const MOST_BLOCKERS = 50;

/** What the further lines of a /task say. */
interface TaskFields {
  waitsFor: string[];
  deadline?: string;
  priority?: Priority;
  /** The lines that set nothing. */
  context: string[];
  warnings: string[];
}

function readBlockers({ records }: RuleContext, fields: TaskFields, ids: readonly string[]): void {
  for (const id of ids) {
    const status = records.tasks.get(id)?.status;
    const isFull = fields.waitsFor.length >= MOST_BLOCKERS;
    if (isFull) return void fields.warnings.push(`It waits for only the first ${MOST_BLOCKERS} tasks.`);
    if (!records.tasks.getOpen(id))
      fields.warnings.push(`It does not wait for ${id}, which ${status ? `is ${status}` : "does not exist"}.`);
    else if (!fields.waitsFor.includes(id)) fields.waitsFor.push(id);
  }
}

/** Reads one line into `fields`, or warns of why it cannot. Returns whether the line says nothing else. */
function readLine(ctx: RuleContext, fields: TaskFields, line: string): boolean {
  const [label = "", value = ""] = (FIELD_LINE.exec(line) ?? []).slice(1).map((part) => part.trim());
  const key = fieldKeyOf(label.toLowerCase(), "handoff");
  const warn = (warning: string): false => {
    fields.warnings.push(warning);
    return false;
  };
  if (asksToRepeat(label.toLowerCase(), value))
    return warn("It runs only once. To repeat it, add it under routines in the config.");
  switch (key) {
    case "after":
    case "blockers": {
      const ids = idsIn(value, "T");
      if (ids.length === 0 && key === "after")
        return warn(`It does not wait for ${quote(value, 60)}. After takes the ids of tasks, such as T1.`);
      readBlockers(ctx, fields, ids);
      return /^(?:T\d+|and|\W)+$/i.test(value);
    }
    case "deadline":
      if (parseDeadline(value, ctx.now, ctx.team.timezone) === undefined)
        return warn(`Its deadline ${quote(value, 60)} is past or unclear, and sets no clock.`);
      fields.deadline = value;
      return true;
    case "priority": {
      const priority = PRIORITIES.find((each) => each === value.toUpperCase());
      if (!priority) return warn(`${quote(value, 40)} is not a priority from P1 to P5, so that line was not read.`);
      fields.priority = priority;
      return true;
    }
    default:
      return key === "review" && warn("Its “review” line was not read. A HANDOFF takes that field.");
  }
}

export function readTaskFields(ctx: RuleContext, lines: readonly string[]): TaskFields {
  const fields: TaskFields = { waitsFor: [], context: [], warnings: [] };
  for (const line of lines) if (!readLine(ctx, fields, line)) fields.context.push(line);
  return fields;
}
