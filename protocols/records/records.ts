import type { ClosedRecords } from "../ledger/closed-records.ts";
import { Ledger } from "../ledger/ledger.ts";
import { TitleIndex } from "../matching/title-index.ts";
import { ACTIVITY_BLOCKS, ACTIVITY_TOTALS, LATEST_ACTIVITY } from "./activity.ts";
import { PLATFORM_STATUS, UPTIME } from "./connectivity.ts";
import { COVERS } from "./cover.ts";
import { FALLBACKS } from "./fallback.ts";
import { GATEWAY_RECORDS } from "./gateway.ts";
import { HELD_STATEMENTS } from "./held-statement.ts";
import { INBOX } from "./inbox.ts";
import { INCIDENTS, RULINGS } from "./incident.ts";
import { JOURNAL, WORK_JOURNAL } from "./journal.ts";
import { COOLDOWNS, INBOX_OVERFLOWS, OVERFLOW_ENTRIES, REACHED_LIMITS } from "./limit.ts";
import { LAST_SPEAKERS, LOOP_COUNTS } from "./loop-count.ts";
import { IDEMPOTENCY, LAST_MESSAGES, MESSAGES, PLATFORM_POSTS, STRANGERS } from "./message.ts";
import { DELETED_NOTES, NOTE_TEXTS, NOTES, PAST_TEXTS, PAST_VERSIONS, TICKETS } from "./note.ts";
import { PAGING, PENDING_PAGES } from "./paging.ts";
import { PASS_COUNTS } from "./pass-count.ts";
import { HELD_RELAYS, PAUSES } from "./pause.ts";
import { REQUESTS } from "./plain-request.ts";
import { PRESENCE, type Presence, STANDUP_SCHEDULE, STANDUPS } from "./presence.ts";
import { RANGE_CLOSES } from "./range-close.ts";
import { BOARD, DIGEST, UNDELIVERABLE_COUNT } from "./report-state.ts";
import { ROUTINE_STATES } from "./routine.ts";
import { RUNNERS } from "./runner.ts";
import { RECENTLY_CLOSED, TASKS } from "./task.ts";
import { TASK_UNDOS } from "./task-undo.ts";
import { THREAD_ENTRIES, THREADS } from "./thread.ts";
import { TOPICS } from "./topic.ts";
import { WAKE_STATES } from "./wake-state.ts";

/** The ledger with every table that the rules keep. Deadlines of one instant fire in this order of tables. */
export class Records extends Ledger {
  readonly messages = this.table(MESSAGES);
  readonly platformPosts = this.table(PLATFORM_POSTS);
  readonly lastMessages = this.table(LAST_MESSAGES);
  readonly idempotency = this.table(IDEMPOTENCY);
  readonly strangers = this.table(STRANGERS);
  readonly uptime = this.table(UPTIME);
  readonly covers = this.table(COVERS);
  readonly tasks = this.table(TASKS);
  readonly taskUndos = this.table(TASK_UNDOS);
  readonly recentlyClosed = this.table(RECENTLY_CLOSED);
  readonly held = this.table(HELD_STATEMENTS);
  readonly requests = this.table(REQUESTS);
  readonly routines = this.table(ROUTINE_STATES);
  readonly presence = this.table(PRESENCE);
  readonly runners = this.table(RUNNERS);
  readonly standups = this.table(STANDUPS);
  readonly standupSchedule = this.table(STANDUP_SCHEDULE);
  readonly platformStatus = this.table(PLATFORM_STATUS);
  readonly incidents = this.table(INCIDENTS);
  readonly pendingPages = this.table(PENDING_PAGES);
  readonly paging = this.table(PAGING);
  readonly rulings = this.table(RULINGS);
  readonly inbox = this.table(INBOX);
  readonly fallbacks = this.table(FALLBACKS);
  readonly wakeStates = this.table(WAKE_STATES);
  readonly pauses = this.table(PAUSES);
  readonly heldRelays = this.table(HELD_RELAYS);
  readonly threads = this.table(THREADS);
  readonly threadEntries = this.table(THREAD_ENTRIES);
  readonly topics = this.table(TOPICS);
  readonly loopCounts = this.table(LOOP_COUNTS);
  readonly lastSpeakers = this.table(LAST_SPEAKERS);
  readonly gateways = this.table(GATEWAY_RECORDS);
  readonly passCounts = this.table(PASS_COUNTS);
  readonly reachedLimits = this.table(REACHED_LIMITS);
  readonly inboxOverflows = this.table(INBOX_OVERFLOWS);
  readonly overflowEntries = this.table(OVERFLOW_ENTRIES);
  readonly board = this.table(BOARD);
  readonly digest = this.table(DIGEST);
  readonly cooldowns = this.table(COOLDOWNS);
  readonly undeliverableCount = this.table(UNDELIVERABLE_COUNT);
  readonly notes = this.table(NOTES);
  readonly noteTexts = this.table(NOTE_TEXTS);
  readonly pastVersions = this.table(PAST_VERSIONS);
  readonly pastTexts = this.table(PAST_TEXTS);
  readonly deletedNotes = this.table(DELETED_NOTES);
  readonly tickets = this.table(TICKETS);
  readonly journal = this.table(JOURNAL);
  readonly workJournal = this.table(WORK_JOURNAL);
  readonly latestActivity = this.table(LATEST_ACTIVITY);
  readonly activityBlocks = this.table(ACTIVITY_BLOCKS);
  readonly activityTotals = this.table(ACTIVITY_TOTALS);
  readonly rangeCloses = this.table(RANGE_CLOSES);
  /** The titles of open tasks. */
  readonly titles = new TitleIndex();
  /** What may have changed on the board since it was last set to be redrawn. `pressing` is what needs a person. */
  boardStale: "routine" | "pressing" | undefined = "pressing";
  /** Rises whenever a username is learnt. */
  usernamesVersion = 0;

  constructor(closed?: ClosedRecords) {
    super(closed);
    for (const table of [this.incidents, this.platformStatus, this.pauses, this.undeliverableCount]) {
      table.watch(() => {
        this.boardStale = "pressing";
      });
    }
    this.presence.watch((before, after) => {
      const changed = (key: keyof Presence): boolean => before?.[key] !== after?.[key];
      if (changed("usernames")) this.usernamesVersion++;
      if (changed("standup") || changed("away") || changed("down") || changed("troubleAt"))
        this.boardStale ??= "routine";
    });
    this.runners.watch((before, after) => {
      if (before?.link !== after?.link || before?.failure?.cause !== after?.failure?.cause)
        this.boardStale = "pressing";
      else if (before?.turn?.number !== after?.turn?.number) this.boardStale ??= "routine";
    });
    this.held.watch(() => {
      this.boardStale ??= "routine";
    });
    this.tasks.watch((before, after) => {
      this.boardStale ??= "routine";
      if (before?.title === after?.title) return;
      if (before) this.titles.remove(before.id, before.title);
      if (after) this.titles.add(after.id, after.title);
    });
  }
}
