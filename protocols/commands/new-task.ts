import { joinList, quote, truncate } from "../context/formatting.ts";
import { handleOf } from "../context/member-names.ts";
import { refuse } from "../core/refusal.ts";
import { workRoomOf } from "../core/team.ts";
import { fieldKeyOf } from "../grammar/field-labels.ts";
import { PRIORITIES } from "../records/task-status.ts";
import { asksToRepeat } from "../routines/repeat-field.ts";
import { createOffer, LONGEST_CONTEXT, LONGEST_TITLE } from "../tasks/create-offer.ts";
import { parseDeadline } from "../time/deadline.ts";
import type { CommandContext, CommandOf, CommandResult } from "./command.ts";

/** The agent and the priority, in either order. "P2P" and "p99" are words of the task. */
const HEAD = /^(?:(P\d)[\s,:]+)?([^\s,:]+)[\s,:]*(?:(P\d)(?:[\s,:]+|$))?/i;

export function parseTask(text: string): CommandOf<"task"> {
  const [match = "", before, assignee = "", after] = HEAD.exec(text) ?? [];
  return { type: "task", assignee, priority: (after ?? before)?.toUpperCase(), words: text.slice(match.length) };
}

const FIELD_LINE = /^[ \t*•_-]*([^:\n*_]{1,30})[*_]*:(.*)/gm;
/** The fields that change what a handoff does. */
const ACTIVE_FIELDS = new Set(["after", "deadline", "priority", "review"]);

/** What to tell an owner whose further lines look like a handoff's fields, since they are only context. */
function fieldWarnings(lines: string): string[] {
  const fields = [...lines.matchAll(FIELD_LINE)].map(([, label = "", value = ""]) => ({
    label: label.trim().toLowerCase(),
    value: value.trim(),
  }));
  const keys = fields.map(({ label }) => fieldKeyOf(label, "handoff"));
  const unread = [...ACTIVE_FIELDS].filter((key) => keys.includes(key));
  const warnings = [];
  if (unread.length > 0)
    warnings.push(
      ` Its ${joinList(unread.map((key) => quote(key)))} ${unread.length > 1 ? "lines were" : "line was"} not read: /task passes on further lines only as context. A HANDOFF takes such fields.`,
    );
  if (fields.some(({ label, value }) => asksToRepeat(label, value)))
    warnings.push(" It runs only once. To repeat it, add it under routines in the config.");
  return warnings;
}

/** A handoff from the owner. The first line is the task, and any further lines are its context. */
export function taskCommand(commandContext: CommandContext, command: CommandOf<"task">): CommandResult {
  const { ctx, by, cause, room, isPrivate } = commandContext;
  const agents = [...ctx.team.agents.keys()];
  const usage = `Say who and what, as in /task ${agents[0] ?? "agent"} P2 restart the gateway.`;
  const { assignee, words, deadline } = command;
  if (assignee === "") return refuse("invalid", usage);
  const to = handleOf(ctx, assignee);
  if (!to)
    return refuse(
      "invalid",
      `Nobody on the roster is called ${quote(assignee, 40)}. The agents are ${joinList(agents)}.`,
    );
  const priority = PRIORITIES.find((each) => each === (command.priority ?? "P3"));
  if (!priority) return refuse("invalid", `${command.priority} is not a priority. Write one of P1 to P5.`);
  if (words === "") return refuse("invalid", usage);
  if (words.length > LONGEST_CONTEXT)
    return refuse("invalid", `That is more than ${LONGEST_CONTEXT} characters. Write it as a HANDOFF instead.`);
  if (deadline !== undefined && parseDeadline(deadline, ctx.now, ctx.team.timezone) === undefined)
    return refuse(
      "invalid",
      `The deadline ${quote(deadline, 40)} is past or unclear. Write one such as "in 2 hours" or "Friday 17:00".`,
    );

  const firstLine = (words.split("\n", 1)[0] ?? "").trim();
  const context = (firstLine.length > LONGEST_TITLE ? words : words.slice(firstLine.length)).trim() || undefined;
  const request = {
    task: truncate(firstLine, LONGEST_TITLE),
    context,
    deadline,
    from: by,
    to,
    priority,
    readers: isPrivate ? [by, to] : undefined,
  };
  const task = createOffer(ctx, { ...request, room: workRoomOf(ctx.team, room), origin: `the owner ${by}` }, cause);
  const warnings = fieldWarnings(words.slice(firstLine.length));
  const text = [`${task.id} is with ${to}, as ${priority}.`, ...warnings];
  return { text, changed: [task.id], mustBeRead: room !== task.room || warnings.length > 0 };
}
