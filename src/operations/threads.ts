import { z } from "zod";
import { closeThread as close, readThread } from "../../protocols/conversations/threads.ts";
import { isRefusal } from "../../protocols/core/refusal.ts";
import { MAX_MESSAGE_BYTES } from "../../protocols/core/rule-defaults.ts";
import { type Thread, threadGroup } from "../../protocols/records/thread.ts";
import { toIso } from "../../protocols/time/instant.ts";
import { mayReadThread } from "../../protocols/visibility/readers.ts";
import {
  arrayOf,
  cursorField,
  nameField,
  numericCursorField,
  pageSize,
  stringList,
  timeField,
  wholeNumber,
} from "./field-schemas.ts";
import { MESSAGE_VIEW, messagesWithin, messageView, RECIPIENTS, recipientsOf } from "./message-view.ts";
import { defineOperation, type Services } from "./operation.ts";
import { firstPage } from "./pagination.ts";

const THREAD = z.object({
  id: z.string(),
  state: z.enum(["open", "needs-owner", "closed"]),
  room: z.string(),
  members: stringList,
  turn: z.string().nullable(),
  length: z.int().describe("How many entries it has had."),
  rounds: z.int().describe("Entries since it opened, or since an owner restarted it."),
  openedAt: timeField,
  lastAt: timeField,
  incident: z.string().optional().describe("Its escalation, while it needs an owner."),
});

function threadView(thread: Thread): z.output<typeof THREAD> {
  const { id, state, room, members, turn, length, rounds, incident } = thread;
  const times = { openedAt: toIso(thread.openedAt), lastAt: toIso(thread.lastAt) };
  return { id, state, room, members, turn, length, rounds, ...times, incident };
}

export const threads = defineOperation({
  summary: "The threads that are not closed: an agent's own, or for an owner all of them.",
  who: "member",
  input: z.strictObject({ limit: pageSize(1000).default(1000), after: nameField.optional() }),
  output: z.object({ threads: arrayOf(THREAD), next: cursorField }),
  run: ({ engine }, caller, { limit, after }) =>
    engine.decide((ctx) => {
      const all = ctx.records.threads.list(threadGroup.all, undefined, after);
      const own = all.filter((each) => mayReadThread(ctx, caller, each));
      const { page, next } = firstPage(own, limit);
      return { threads: page.map(threadView), next };
    }),
});

export const thread = defineOperation({
  summary: "A thread's entries, up to 64 KiB a page, each with its receipts. For its members and owners.",
  who: "member",
  input: z.strictObject({
    id: nameField,
    limit: pageSize(200).default(50),
    after: wholeNumber(0, 1e9).default(0).describe("How many entries to skip."),
  }),
  output: THREAD.extend({
    messages: arrayOf(MESSAGE_VIEW.extend({ recipients: RECIPIENTS })),
    next: numericCursorField,
  }),
  run: ({ engine }, caller, { id, limit, after }) =>
    engine.decide((ctx) => {
      const read = readThread(ctx, caller, id, { limit, after });
      if (isRefusal(read)) return read;
      const shown = messagesWithin(read.messages, MAX_MESSAGE_BYTES);
      const end = after + (shown.length < read.messages.length ? shown.length : limit);
      return {
        ...threadView(read.thread),
        messages: shown.map((message) => ({ ...messageView(message), recipients: recipientsOf(ctx, message.id) })),
        next: end < read.thread.length ? end : null,
      };
    }),
});

export const closeThread = defineOperation({
  summary: "Close a thread. For its members and owners.",
  who: "member",
  input: z.strictObject({ id: nameField }),
  output: THREAD,
  run: ({ engine }: Services, caller, { id }) =>
    engine.decide((ctx) => {
      const closed = close(ctx, caller, id);
      return isRefusal(closed) ? closed : threadView(closed);
    }),
});
