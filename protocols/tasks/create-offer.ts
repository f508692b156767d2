import { joinList, quote, taskLabel, timeSpan, truncate } from "../context/formatting.ts";
import type { Cause, RuleContext } from "../context/rule-context.ts";
import type { Handle } from "../core/team.ts";
import { code } from "../core/text.ts";
import { sendNotice } from "../notifications/notices.ts";
import type { Priority, Task } from "../records/task.ts";
import { parseDeadline } from "../time/deadline.ts";
import { asOffered, newTask, saveTask } from "./lifecycle.ts";
import { describeOffer, mirrorOffer, wakeLevelOf } from "./offers.ts";

export const LONGEST_TITLE = 300;
export const LONGEST_CONTEXT = 3000;
const CONTEXT_START = 300;

/** A handoff that no message to its agent holds. */
interface OfferRequest {
  readonly task: string;
  readonly from: Handle;
  readonly to: Handle;
  readonly priority: Priority;
  readonly room: string;
  readonly context?: string | undefined;
  readonly deadline?: string | undefined;
  /** The open tasks that it waits for. */
  readonly waitsFor?: readonly string[];
  /** Set if the task is private. */
  readonly readers?: readonly Handle[] | undefined;
  /** Who or what hands it out, in words for the agent and the journal. */
  readonly origin: string;
}

/** Makes an ordinary task, and gives its agent all of it in one notice. The response clock starts when that arrives. */
export function createOffer(ctx: RuleContext, request: OfferRequest, { by }: Cause = {}): Task {
  const { team, now } = ctx;
  const { from, to, priority, room, context, deadline, origin } = request;
  const draft = newTask(ctx, {
    title: request.task,
    from,
    room,
    createdAt: now,
    assignee: to,
    asked: to,
    ...(request.readers && { readers: request.readers }),
    priority,
    context: context && truncate(context, CONTEXT_START),
    ...(context && context.length > CONTEXT_START && { wholeContext: context }),
    waitsFor: request.waitsFor?.length ? request.waitsFor : undefined,
    deadlineText: deadline,
    deadline: deadline === undefined ? null : (parseDeadline(deadline, now, team.timezone) ?? null),
  });
  const offer = asOffered(team, draft, now);
  const task = saveTask(ctx, offer, "task.offered", `${describeOffer(offer)} by ${origin}`, { by });
  const text = [
    `New from ${origin}: ${taskLabel(task, LONGEST_TITLE)} (${priority}).`,
    ...(task.respondBy === null ? [] : [" Respond by ", timeSpan(ctx, task.respondBy), "."]),
    ...(task.deadline === null ? [] : [" Finish by ", timeSpan(ctx, task.deadline), "."]),
    task.waitsFor ? ` It waits for ${joinList(task.waitsFor)}, and you will be told when it can start.` : "",
    " To take it, write ",
    code(`[HANDLING: ${task.id}]`),
    context ? `\nContext: ${quote(context, LONGEST_CONTEXT)}` : "",
  ];
  sendNotice(ctx, { kind: "notice", to: [to], about: [task.id], text, room, wake: wakeLevelOf(task) });
  mirrorOffer(ctx, task, origin);
  return task;
}
