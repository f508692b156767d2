import { z } from "zod";
import { reopenThread as reopen } from "../../protocols/commands/reopen.ts";
import type { RuleContext } from "../../protocols/context/rule-context.ts";
import { closeThread as close, readThread } from "../../protocols/conversations/threads.ts";
import { isRefusal, type Refusal, refuse } from "../../protocols/core/refusal.ts";
import { MAX_MESSAGE_BYTES } from "../../protocols/core/rule-defaults.ts";
import type { Handle } from "../../protocols/core/team.ts";
import type { Message } from "../../protocols/records/message.ts";
import { THREADS, type Thread, threadGroup } from "../../protocols/records/thread.ts";
import { toIso } from "../../protocols/time/instant.ts";
import { mayReadThread } from "../../protocols/visibility/readers.ts";
import {
  arrayOf,
  booleanField,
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
import { SEARCH_FIELDS, searchRecords } from "./search.ts";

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
  summary: "The threads that are not closed: an agent's own, or for an owner all of them. `q` searches their names.",
  who: "member",
  input: z.strictObject({
    limit: pageSize(1000).default(1000),
    after: nameField.optional(),
    open: booleanField.default(true).describe("False for the closed ones instead, the latest first."),
    agent: nameField.toLowerCase().optional().describe("One of its members."),
    ...SEARCH_FIELDS,
  }),
  output: z.object({ threads: arrayOf(THREAD), next: cursorField }),
  async run({ engine }, caller, { agent, ...query }) {
    // The store has closed threads by name, so all that match are read before they are put in order of time.
    const found = await searchRecords(engine, query.open ? query : { ...query, limit: Infinity, after: undefined }, {
      spec: THREADS,
      group: threadGroup.all,
      holds: [agent],
      storedTime: /"lastAt":([\d.]+)/,
      timeOf: ({ lastAt }) => lastAt,
      keep: (ctx, each) => mayReadThread(ctx, caller, each) && (!agent || each.members.includes(agent)),
      wordsOf: (_ctx, { id }) => [id],
      viewOf: (_ctx, each) => threadView(each),
    });
    if (isRefusal(found)) return found;
    if (query.open) return { threads: found.page, next: found.next };
    const latest = found.page.sort((a, b) => Number(a.lastAt < b.lastAt) - Number(a.lastAt > b.lastAt));
    const { page, next } = firstPage(latest.slice(latest.findIndex(({ id }) => id === query.after) + 1), query.limit);
    return { threads: page, next };
  },
});

/** The entries that follow the first `start`, up to entry number `end`. */
interface ThreadPage {
  readonly thread: Thread;
  readonly messages: readonly Message[];
  readonly start: number;
  readonly end: number;
}

function pageAfter(ctx: RuleContext, caller: Handle, id: string, limit: number, start: number): ThreadPage | Refusal {
  const read = readThread(ctx, caller, id, { limit, after: start });
  if (isRefusal(read)) return read;
  const messages = messagesWithin(read.messages, MAX_MESSAGE_BYTES);
  const end = start + (messages.length < read.messages.length ? messages.length : limit);
  return { thread: read.thread, messages, start, end };
}

function pageBefore(ctx: RuleContext, caller: Handle, id: string, limit: number, before: number): ThreadPage | Refusal {
  const head = readThread(ctx, caller, id, { limit: 0 });
  if (isRefusal(head)) return head;
  const end = Math.min(before, head.thread.length);
  const after = Math.max(0, end - limit);
  const read = readThread(ctx, caller, id, { limit: end - after, after });
  if (isRefusal(read)) return read;
  const messages = messagesWithin(read.messages.toReversed(), MAX_MESSAGE_BYTES).toReversed();
  const start = messages.length < read.messages.length ? end - messages.length : after;
  return { thread: read.thread, messages, start, end };
}

export const thread = defineOperation({
  summary: "A thread's entries, up to 64 KiB a page, each with its receipts. For its members and owners.",
  who: "member",
  input: z.strictObject({
    id: nameField,
    limit: pageSize(200).default(50),
    after: wholeNumber(0, 1e9).default(0).describe("How many entries to skip."),
    before: wholeNumber(0, 1e9)
      .optional()
      .describe("In place of `after`: give the last of the first so many entries. 1000000000 gives the newest."),
  }),
  output: THREAD.extend({
    messages: arrayOf(MESSAGE_VIEW.extend({ recipients: RECIPIENTS })),
    next: numericCursorField,
    previous: z.int().nullable().describe("Pass it as `before` for the entries before these. Null at the start."),
  }),
  run: ({ engine }, caller, { id, limit, after, before }) =>
    engine.decide((ctx) => {
      if (before !== undefined && after > 0) return refuse("invalid", "Give `after` or `before`, but not both.");
      const page =
        before === undefined ? pageAfter(ctx, caller, id, limit, after) : pageBefore(ctx, caller, id, limit, before);
      if (isRefusal(page)) return page;
      return {
        ...threadView(page.thread),
        messages: page.messages.map((message) => ({
          ...messageView(message),
          recipients: recipientsOf(ctx, message.id),
        })),
        next: page.end < page.thread.length ? page.end : null,
        previous: page.start > 0 ? page.start : null,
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

export const reopenThread = defineOperation({
  summary: "Open a closed thread again, as it was.",
  who: "owner",
  input: z.strictObject({ id: nameField }),
  output: THREAD,
  run: ({ engine }: Services, caller, { id }) =>
    engine.decide((ctx) => {
      const opened = reopen(ctx, caller, id);
      return isRefusal(opened) ? opened : threadView(opened);
    }),
});
