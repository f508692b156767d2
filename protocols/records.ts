import { BELLS, HELD_RELAYS, MAIL, PAUSES } from "./conversations/mail.ts";
import { EXCHANGES, FLOORS, THREAD_ENTRIES, THREADS, TOPICS } from "./conversations/talk.ts";
import { UPTIME } from "./delivery/uptime.ts";
import { INCIDENTS, OWED_PAGES, PAGING, RULINGS } from "./incidents/incident.ts";
import { JOURNAL } from "./journal.ts";
import { DELETED_NOTES, NOTE_TEXTS, NOTES, PAST_EDITIONS, PAST_TEXTS, TICKETS } from "./knowledge/note.ts";
import { Ledger } from "./ledger/ledger.ts";
import { MAIL_QUEUES, QUEUED_MAIL, REACHED_LIMITS } from "./limits/records.ts";
import { LAST_WORDS, MESSAGES, ONCE, POSTS, STRANGERS } from "./messages/message.ts";
import { BACKLOG, BOARD, DIGEST, RATIONS } from "./mirror/bulletin.ts";
import { GATEWAY_RECORDS } from "./standups/gateway-record.ts";
import { HEARING, PRESENCE, type Presence, ROLL_CALL, STANDUPS } from "./standups/presence.ts";
import { HELD } from "./tasks/held.ts";
import { PASSINGS } from "./tasks/passing-record.ts";
import { REQUESTS } from "./tasks/requests.ts";
import { RECENTLY_CLOSED, TASKS } from "./tasks/task.ts";
import { TitleIndex } from "./tasks/title-index.ts";

/** The ledger with every table that the rules keep. Deadlines of one instant fire in this order of tables. */
export class Records extends Ledger {
  readonly messages = this.table(MESSAGES);
  readonly posts = this.table(POSTS);
  readonly lastWords = this.table(LAST_WORDS);
  readonly once = this.table(ONCE);
  readonly strangers = this.table(STRANGERS);
  readonly uptime = this.table(UPTIME);
  readonly tasks = this.table(TASKS);
  readonly recentlyClosed = this.table(RECENTLY_CLOSED);
  readonly held = this.table(HELD);
  readonly requests = this.table(REQUESTS);
  readonly presence = this.table(PRESENCE);
  readonly standups = this.table(STANDUPS);
  readonly rollCall = this.table(ROLL_CALL);
  readonly hearing = this.table(HEARING);
  readonly incidents = this.table(INCIDENTS);
  readonly owedPages = this.table(OWED_PAGES);
  readonly paging = this.table(PAGING);
  readonly rulings = this.table(RULINGS);
  readonly mail = this.table(MAIL);
  readonly bells = this.table(BELLS);
  readonly pauses = this.table(PAUSES);
  readonly heldRelays = this.table(HELD_RELAYS);
  readonly threads = this.table(THREADS);
  readonly threadEntries = this.table(THREAD_ENTRIES);
  readonly topics = this.table(TOPICS);
  readonly exchanges = this.table(EXCHANGES);
  readonly floors = this.table(FLOORS);
  readonly gateways = this.table(GATEWAY_RECORDS);
  readonly passings = this.table(PASSINGS);
  readonly reachedLimits = this.table(REACHED_LIMITS);
  readonly mailQueues = this.table(MAIL_QUEUES);
  readonly queuedMail = this.table(QUEUED_MAIL);
  readonly board = this.table(BOARD);
  readonly digest = this.table(DIGEST);
  readonly rations = this.table(RATIONS);
  readonly backlog = this.table(BACKLOG);
  readonly notes = this.table(NOTES);
  readonly noteTexts = this.table(NOTE_TEXTS);
  readonly pastEditions = this.table(PAST_EDITIONS);
  readonly pastTexts = this.table(PAST_TEXTS);
  readonly deletedNotes = this.table(DELETED_NOTES);
  readonly tickets = this.table(TICKETS);
  readonly journal = this.table(JOURNAL);
  /** The titles of open tasks. */
  readonly titles = new TitleIndex();
  /** What may have changed on the board since it was last set to be redrawn. `pressing` is what needs a person. */
  boardStale: "routine" | "pressing" | undefined = "pressing";
  /** Rises whenever a username is learnt. */
  usernamesVersion = 0;

  constructor(complete: boolean) {
    super(complete);
    for (const table of [this.incidents, this.hearing, this.pauses, this.backlog]) {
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
