import { joinList, quote, timeOf, truncate } from "../context/formatting.ts";
import { handleOf } from "../context/member-names.ts";
import { refuse } from "../core/refusal.ts";
import { workRoomOf } from "../core/team.ts";
import { splitPriority } from "../grammar/inline-priority.ts";
import { PRIORITIES } from "../records/task-status.ts";
import { createOffer, LONGEST_CONTEXT, LONGEST_TITLE } from "../tasks/create-offer.ts";
import { parseDeadline } from "../time/deadline.ts";
import type { CommandContext, CommandOf, CommandResult } from "./command.ts";
import { readTaskFields } from "./task-fields.ts";

/** The agent and the priority, in either order. "P2P" and "p99" are words of the task. */
const HEAD = /^(?:(P\d)[\s,:]+)?([^\s,:]+)[\s,:]*(?:(P\d)(?:[\s,:]+|$))?/i;

export function parseTask(text: string): CommandOf<"task"> {
  const [match = "", before, assignee = "", after] = HEAD.exec(text) ?? [];
  return { type: "task", assignee, priority: (after ?? before)?.toUpperCase(), words: text.slice(match.length) };
}

/** A handoff from the owner. The first line is the task, and further lines are its fields or its context. */
export function taskCommand(commandContext: CommandContext, command: CommandOf<"task">): CommandResult {
  const { ctx, by, cause, room, isPrivate } = commandContext;
  const agents = [...ctx.team.agents.keys()];
  const usage = `Say who and what, as in /task ${agents[0] ?? "agent"} P2 restart the gateway.`;
  const { assignee, words, deadline, context: given = "" } = command;
  if (assignee === "") return refuse("invalid", usage);
  const to = handleOf(ctx, assignee);
  if (!to)
    return refuse(
      "invalid",
      `Nobody on the roster is called ${quote(assignee, 40)}. The agents are ${joinList(agents)}.`,
    );
  const [firstLine = "", ...further] = words.split("\n");
  const fields = readTaskFields(ctx, words.length > LONGEST_CONTEXT ? [] : further);
  const stated = command.priority ?? fields.priority;
  const inline = stated ? undefined : splitPriority(firstLine.trim());
  const title = inline?.title || firstLine.trim();
  const priority = PRIORITIES.find((each) => each === (stated ?? (inline?.priority || "P3")));
  if (!priority) return refuse("invalid", `${command.priority} is not a priority. Write one of P1 to P5.`);
  if (words === "") return refuse("invalid", usage);
  if (words.length + given.length > LONGEST_CONTEXT)
    return refuse("invalid", `That is more than ${LONGEST_CONTEXT} characters. Write it as a HANDOFF instead.`);
  if (deadline !== undefined && parseDeadline(deadline, ctx.now, ctx.team.timezone) === undefined)
    return refuse(
      "invalid",
      `The deadline ${quote(deadline, 40)} is past or unclear. Write one such as "in 2 hours" or "Friday 17:00".`,
    );

  const context =
    [...(title.length > LONGEST_TITLE ? [title] : []), ...fields.context, given].join("\n").trim() || undefined;
  const request = {
    task: truncate(title, LONGEST_TITLE),
    context,
    deadline: deadline ?? fields.deadline,
    waitsFor: fields.waitsFor,
    from: by,
    to,
    priority,
    readers: isPrivate ? [by, to] : undefined,
  };
  const task = createOffer(ctx, { ...request, room: workRoomOf(ctx.team, room), origin: `the owner ${by}` }, cause);
  const { warnings } = fields;
  if (fields.priority && fields.priority !== priority)
    warnings.push(`Its Priority line says ${fields.priority}, but the ${priority} after the name counts.`);
  const after = task.waitsFor ? `, after ${joinList(task.waitsFor)}` : "";
  const due = task.deadline === null ? "" : `, due ${timeOf(ctx, task.deadline)}`;
  const text = [[`${task.id} is with ${to}, as ${priority}${after}${due}.`, ...warnings].join(" ")];
  return { text, changed: [task.id], mustBeRead: room !== task.room || warnings.length > 0 };
}
