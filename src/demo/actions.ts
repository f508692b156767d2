import type { RuleContext } from "../../protocols/context/rule-context.ts";
import { type PostRequest, postMessage } from "../../protocols/messages/api-post.ts";
import { listUnread, markRead } from "../../protocols/messages/read-receipts.ts";
import { writeNote } from "../../protocols/notes/notes.ts";
import { recordHeartbeat } from "../../protocols/standups/standup.ts";
import type { Instant } from "../../protocols/time/instant.ts";

/** Something that a member does. It may give a refusal. */
export type DemoAction = (ctx: RuleContext) => unknown;
export type TimedAction = readonly [at: Instant, action: DemoAction];

export const postAction =
  (from: string, text: string, more: Omit<PostRequest, "text"> = {}): DemoAction =>
  (ctx) =>
    postMessage(ctx, from, { text, ...more });

export function handoffAction(from: string, to: string, priority: string, task: string, fields = {}): DemoAction {
  const lines = Object.entries({ Task: task, Priority: priority, ...fields }).map((field) => `- ${field.join(": ")}`);
  return postAction(from, [`@${to} HANDOFF:`, ...lines].join("\n"));
}

export function openTaskId({ records }: RuleContext, title: string): string {
  const task = [...records.tasks.all()].find((each) => each.title === title);
  if (!task) throw new Error(`The demo has no open task "${title}".`);
  return task.id;
}

/** Writes a tag, such as DONE, for the open task with that title. */
export const tagAction =
  (from: string, tag: string, title: string, words = ""): DemoAction =>
  (ctx) =>
    postMessage(ctx, from, { text: `[${tag}: ${openTaskId(ctx, title)}${words && ` ${words}`}]` });

/** Gives a ruling on the newest incident. */
export const rulingAction =
  (owner: string, ruling: string): DemoAction =>
  (ctx) =>
    postMessage(ctx, owner, { text: `/resolve I${ctx.records.lastNumber("I")} ${ruling}` });

export const noteAction =
  (by: string, path: string, text: string, state?: "draft" | "ready"): DemoAction =>
  (ctx) =>
    writeNote(ctx, by, { path, text, state });

/** The agent reads its inbox too. */
export const standupAction =
  (handle: string, current: string, blocked?: string): DemoAction =>
  (ctx) => {
    recordHeartbeat(ctx, handle, { current, check: "pass", blocked });
    const unread = listUnread(ctx, handle, { limit: 100 }).messages.map(({ id }) => id);
    return markRead(ctx, handle, unread);
  };
