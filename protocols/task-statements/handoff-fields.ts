import { truncate } from "../context/formatting.ts";
import type { MessageContext } from "../context/message-context.ts";
import type { Handle } from "../core/team.ts";
import type { Statement } from "../grammar/statement.ts";
import { PRIORITIES, type Priority, type Task } from "../records/task.ts";
import { contextOf } from "../task-choice/choose-for-handoff.ts";
import { parseDeadline } from "../time/deadline.ts";

const REVIEW_WANTED = /^(?:required|yes|needed|true|mandatory)\b/i;

export const priorityOf = ({ fields }: Statement): Priority | undefined =>
  PRIORITIES.find((each) => each === fields.priority);

/** Whom the handoff names: in its text, or else beside it, as a post's `to` does. */
export function handoffTargets(incoming: MessageContext, statement: Statement): readonly Handle[] {
  return statement.to.length > 0 || incoming.parsed.everyone ? statement.to : (incoming.message.addressed ?? []);
}

/** Whether this is a report-only agent, and the sender a peer. */
export function isReportOnlyFor({ ctx, by }: MessageContext, handle: Handle): boolean {
  return by.role === "agent" && handle !== by.handle && ctx.team.agents.get(handle)?.reportOnly === true;
}

export function assignmentOf(
  incoming: MessageContext,
  named: readonly Handle[],
): Pick<Task, "assignee" | "offeredTo" | "askedOf"> {
  const { ctx } = incoming;
  const able = named.filter((handle) => !isReportOnlyFor(incoming, handle));
  const askedOf = able.length === 0 ? named[0] : undefined;
  const assignee = askedOf ? ctx.team.agents.get(askedOf)?.owner : able.length === 1 ? able[0] : undefined;
  return { assignee: assignee ?? null, offeredTo: able.length > 1 ? able : undefined, askedOf };
}

/** A span, such as "in 10m", counts from when the message was heard. A day or a time is read as of when it was written. */
function deadlineOf({ ctx, at, heardAt }: MessageContext, text: string): Task["deadline"] {
  const written = parseDeadline(text, at, ctx.team.timezone) ?? null;
  if (written === null || heardAt === at) return written;
  const moved = written + heardAt - at;
  return parseDeadline(text, heardAt, ctx.team.timezone) === moved ? moved : written;
}

/** What a handoff's fields say, leaving alone what they do not mention. */
export function handoffFieldsOf(incoming: MessageContext, statement: Statement, task?: Task): Partial<Task> {
  const { deadline, review } = statement.fields;
  const context = contextOf(statement);
  const deadlineText = deadline && truncate(deadline, 200);
  const said: { -readonly [Key in keyof Task]?: Task[Key] } = {};
  if (context) said.context = context;
  if (review) said.needsReview = REVIEW_WANTED.test(review);
  if (deadlineText && deadlineText !== task?.deadlineText) {
    said.deadlineText = deadlineText;
    said.deadline = deadlineOf(incoming, deadlineText);
    said.overdue = undefined;
  }
  return said;
}
