import { z } from "zod";
import type { RuleContext } from "../../protocols/context/rule-context.ts";
import { isRefusal, type Refusal, refuse } from "../../protocols/core/refusal.ts";
import { MAX_MESSAGE_BYTES } from "../../protocols/core/rule-defaults.ts";
import { type Handle, memberOf } from "../../protocols/core/team.ts";
import {
  findInboxEntries,
  listUnread,
  markRead as markMailRead,
  supersededTasks,
} from "../../protocols/messages/read-receipts.ts";
import { recordAlive, recordContact } from "../../protocols/presence/signs-of-life.ts";
import type { Message } from "../../protocols/records/message.ts";
import { messageFor } from "../../protocols/reports/redacted-views.ts";
import { owedWorkLines } from "../../protocols/reports/views.ts";
import { SECOND } from "../../protocols/time/duration.ts";
import { redactString } from "../../protocols/visibility/redaction.ts";
import { arrayOf, commaList, idField, pageSize, stringList, waitField } from "./field-schemas.ts";
import { MESSAGE_VIEW, messagesWithin, messageView } from "./message-view.ts";
import { defineOperation, type Services } from "./operation.ts";

const PAGE_BYTES = 1024 * 1024;
/** How many messages are quick to show, or to mark as read. */
const MESSAGES_PER_STEP = 100;

const inboxInput = (usual: number) =>
  z.strictObject({
    limit: pageSize(1000, 0).default(usual).describe("At most 1000 are given. 0 only counts."),
    after: idField("M").optional().describe("The last id of the page before."),
    wait: waitField("mail"),
  });

const PAGE = z.object({
  messages: arrayOf(MESSAGE_VIEW).describe("Oldest first."),
  remaining: z.int().describe("How many unread messages lie beyond this page."),
});

type InboxInput = z.output<ReturnType<typeof inboxInput>>;
type Page = z.output<typeof PAGE>;

/** Messages as their recipient gets them. */
export function inboxEntriesOf(ctx: RuleContext, caller: Handle, messages: readonly Message[]): Page["messages"] {
  return messages.map((message) => {
    const stale = supersededTasks(ctx, caller, message);
    const entry = messageView(messageFor(ctx, caller, message));
    return stale ? { ...entry, superseded: stale } : entry;
  });
}

export function owingLines(ctx: RuleContext, caller: Handle, shown: readonly string[]): string[] {
  return owedWorkLines(ctx, caller, shown).map((line) => redactString(ctx, caller, line));
}

/** Waits as asked for a page of at most `bytes`, and gives what `answer` makes of it. `onFirstRead` runs at the first look. */
function pollInbox<T>(
  { engine, inboxWaiters }: Services,
  caller: Handle,
  { wait, limit, after }: InboxInput,
  cancelled: AbortSignal | undefined,
  poll: { bytes: number; onFirstRead(ctx: RuleContext): void; answer(page: Page, ctx: RuleContext): T },
): Promise<T | Refusal> {
  let arrived = false;
  return inboxWaiters.waitFor(caller, wait * SECOND, cancelled, (last) => {
    const look = (ctx: RuleContext): T | Refusal | undefined => {
      // A standby may have let the call in under an older config than the leader's.
      if (!memberOf(ctx.team, caller)) return refuse("forbidden", "You are no longer on the roster.");
      const { messages, remaining } = listUnread(ctx, caller, { limit, after });
      if (!last && messages.length + remaining === 0) return undefined;
      const shown = messagesWithin(messages, poll.bytes);
      const entries = inboxEntriesOf(ctx, caller, shown);
      return poll.answer({ messages: entries, remaining: remaining + messages.length - shown.length }, ctx);
    };
    // A later look changes nothing, so it need not wait for the next commit.
    if (arrived) return engine.read(look);
    arrived = true;
    const firstLook = (ctx: RuleContext): T | Refusal | undefined => {
      poll.onFirstRead(ctx);
      return look(ctx);
    };
    return engine.decide(firstLook, undefined, limit > MESSAGES_PER_STEP ? "bulk" : "usual");
  });
}

export const inbox = defineOperation({
  summary: "Your unread mail, up to 1 MiB a page. It marks nothing, and moves only your last-seen time.",
  who: "member",
  input: inboxInput(50),
  output: PAGE,
  run: (services: Services, caller, input, cancelled) =>
    pollInbox(services, caller, input, cancelled, {
      bytes: PAGE_BYTES,
      onFirstRead: (ctx) => recordContact(ctx, caller),
      answer: (page) => page,
    }),
});

export const checkIn = defineOperation({
  summary: "Your unread mail, up to 64 KiB, with what you owe and are owed. It marks nothing, and is a sign of life.",
  who: "member",
  input: inboxInput(20),
  output: PAGE.extend({ owing: stringList }),
  run: (services: Services, caller, input, cancelled) =>
    pollInbox(services, caller, input, cancelled, {
      // A model reads this page, and pays for all of it.
      bytes: MAX_MESSAGE_BYTES,
      onFirstRead: (ctx) => recordAlive(ctx, caller, ctx.now),
      answer(page, ctx) {
        const shown = page.messages.map(({ id }) => id);
        return { ...page, owing: owingLines(ctx, caller, shown) };
      },
    }),
});

export const markRead = defineOperation({
  summary: "Mark messages in your own inbox read. If any id was never there, nothing is marked.",
  who: "member",
  input: z.strictObject({ ids: commaList(idField("M"), 10_000) }),
  output: z.object({ read: stringList }),
  async run({ engine }: Services, caller, { ids }) {
    if (ids.length <= MESSAGES_PER_STEP) return engine.decide((ctx) => markMailRead(ctx, caller, ids));
    const read = [...new Set(ids.map((id) => id.toUpperCase()))];
    const parts = Array.from({ length: Math.ceil(read.length / MESSAGES_PER_STEP) }, (_, i) =>
      read.slice(i * MESSAGES_PER_STEP, (i + 1) * MESSAGES_PER_STEP),
    );
    // One read at a time, so that other callers' reads do not wait behind them all.
    for (const part of parts) {
      const entries = await engine.read((ctx) => findInboxEntries(ctx, caller, part));
      if (isRefusal(entries)) return entries;
    }
    const marked = parts.map((part) => engine.decide((ctx) => markMailRead(ctx, caller, part), undefined, "bulk"));
    return (await Promise.all(marked)).find(isRefusal) ?? { read };
  },
});
