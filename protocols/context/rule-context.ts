import type { Handle, Team } from "../core/team.ts";
import type { JournalEntry, Reason } from "../records/journal.ts";
import { emptyPresence, type Presence } from "../records/presence.ts";
import type { Records } from "../records/records.ts";
import type { ReminderLine, Send } from "../records/send.ts";
import type { Instant } from "../time/instant.ts";

/** The member and the message that caused a change. Both are absent if a deadline caused it. */
export interface Cause {
  readonly by?: Handle | undefined;
  readonly message?: string | undefined;
}

/** A line for one agent, which goes out with its other reminders when the batch ends. */
export interface Reminder extends ReminderLine {
  readonly to: Handle;
  readonly room: string;
  readonly urgent: boolean;
  readonly replyTo?: string | undefined;
}

/**
 * One batch of decisions at one instant: what the rules read, and what they have decided so far. Each use of it runs
 * in a step of the ledger, and `flushNotifications` ends it.
 */
export class RuleContext {
  readonly team: Team;
  readonly records: Records;
  readonly now: Instant;
  readonly sends: Send[] = [];
  readonly journalEntries: JournalEntry[] = [];
  readonly reminders: Reminder[] = [];
  /** The owners and agents that may need a page or a wake when the batch ends. */
  readonly toNotify = new Set<Handle>();
  /** The members whose inboxes may have grown. */
  readonly changedInboxes = new Set<Handle>();
  /** The tasks that may have been offered where their agents cannot yet see them. */
  readonly pendingHandoffs = new Set<string>();

  constructor(team: Team, records: Records, now: Instant) {
    this.team = team;
    this.records = records;
    this.now = now;
  }

  send({ kind, to, about, text, route, lines }: Omit<Send, "at">): void {
    this.#append(this.sends, { at: this.now, kind, to, about, text, route, lines });
  }

  remind(reminder: Reminder): void {
    this.#append(this.reminders, reminder);
  }

  /** Records why `subject`, an id or a handle, changed. */
  journal(subject: string, reason: Reason, detail: string, cause: Cause = {}): void {
    const id = `${subject}/${this.records.nextId("J")}`;
    const entry = { id, at: this.now, reason, by: cause.by, message: cause.message, detail };
    this.#append(this.journalEntries, this.records.journal.put(entry));
  }

  presenceOf(handle: Handle): Presence {
    return this.records.presence.getOpen(handle) ?? emptyPresence(handle);
  }

  #append<T>(list: T[], item: T): void {
    list.push(item);
    this.records.onUndo(() => list.pop());
  }
}
