import { DAY, HOUR, MINUTE, SECOND } from "../time/duration.ts";

/** Every duration that the rules use, in milliseconds. The config's `rules` section overrides them by name. */
export const DEFAULT_DURATIONS = {
  /** A chat message is applied after this long without an edit or continuation… */
  settle: 2 * SECOND,
  /** …and at the latest this long after it arrived. */
  settleAtMost: 20 * SECOND,
  /** How long a sender's block stays open to a further post that only continues it. */
  continueWithin: 2 * MINUTE,
  hintEvery: 30 * MINUTE,
  strangerSosEvery: 30 * MINUTE,
  awayAtMost: 12 * HOUR,
  /** How long an AWAY lasts if it gives no duration. */
  awayByDefault: HOUR,
  respondP1: 5 * MINUTE,
  respondP2: HOUR,
  /** A P3 is due by midnight, but never sooner than this. */
  respondP3AtLeast: 2 * HOUR,
  staleP4: 7 * DAY,
  blockedP2: HOUR,
  /** A task in hand with no progress for this long gets a reminder, and after half as long again an incident. */
  stallP1: 30 * MINUTE,
  stallP2: 4 * HOUR,
  stallP3: DAY,
  claimRace: 30 * SECOND,
  /** A second DONE of the same work within this time is a repeat, not another finished task. */
  repeatedDone: HOUR,
  standupEarly: 20 * MINUTE,
  standupRemind: 5 * MINUTE,
  standupLate: 10 * MINUTE,
  /** From the first ping to the second, and from the second to `down`. */
  pingEvery: 5 * MINUTE,
  downTogether: 10 * MINUTE,
  pageOthersAfter: 5 * MINUTE,
  pageAllEvery: 15 * MINUTE,
  sosPageEvery: MINUTE,
  sosPagesAgainAfter: 30 * MINUTE,
  parkAfter: 30 * MINUTE,
  snoozeByDefault: HOUR,
  /** Counted from when the page about the request leaves. */
  approvalExpires: HOUR,
  /** A platform may be unreachable this long before the owners are told. */
  outageGrace: MINUTE,
  /** The longest wait between edits of the board while routine changes keep coming. */
  boardEvery: MINUTE,
  /** After a wake that the agent has not answered, further messages cause no new wake for this long. */
  wakeCovers: MINUTE,
  retryWithin: 10 * MINUTE,
  /** A proposal or dispute on which nobody speaks for this long is closed. */
  topicLapses: DAY,
  queueClaim: 30 * MINUTE,
  /** How long closed records and their journal are kept. */
  retention: 90 * DAY,
};

/** Every count that the rules use. The config's `rules` section overrides them by name. */
export const DEFAULT_COUNTS = {
  pageAllTimes: 6,
  /** Past this many pages in a minute, an owner's further pages are merged into one. */
  pagesPerMinute: 5,
  missedStandupsInARow: 3,
  roundCap: 16,
  rebuttals: 1,
  loopMessages: 12,
  /** A task that agents hand on, release, reopen or decline this many times opens an incident. */
  taskPasses: 6,
  /** The most open tasks that one agent may have asked for or started. The same goes for its incidents, threads and proposals. */
  openPerSender: 1000,
  /** The same for the whole team, and also for queue items and for relays that a pause holds. */
  openPerTeam: 5000,
  unreadPerInbox: 5000,
  /** The most turns, failed ones included, that a runner starts for one agent in an hour. */
  turnsPerHour: 120,
};

export type Rules = typeof DEFAULT_DURATIONS & typeof DEFAULT_COUNTS;

export const DEFAULT_RULES: Rules = { ...DEFAULT_DURATIONS, ...DEFAULT_COUNTS };

export const MAX_MESSAGE_BYTES = 64 * 1024;
export const MAX_STATEMENTS = 50;
