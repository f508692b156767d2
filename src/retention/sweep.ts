import { z } from "zod";
import type { StoreReader } from "../../adapters/store/port.ts";
import type { RuleContext } from "../../protocols/context/rule-context.ts";
import { type Infer, instantField } from "../../protocols/ledger/schema-fields.ts";
import type { StoredRecord, Table, TableSpec } from "../../protocols/ledger/table.ts";
import { checkRecord, InvalidRecord } from "../../protocols/ledger/validation.ts";
import type { Records } from "../../protocols/records/records.ts";
import { reportInvalidRecord } from "../../protocols/recovery/data-loss.ts";
import { DAY, HOUR, MINUTE, SECOND } from "../../protocols/time/duration.ts";
import { Unavailable } from "../store/unavailable.ts";
import type { Clock } from "../system/clock.ts";
import type { Logger } from "../system/log.ts";
import { expiringTables, removableOf, retentionOf } from "./holds.ts";
import { advanceTrustedTime, type TrustedTime, trustedTimeSchema } from "./trusted-time.ts";

const ROWS_PER_STEP = 200;
/** After each step the sweep rests this many times as long as the step took, so it yields most when batches are slow. */
const REST_FACTOR = 4;
const LEAST_REST_MS = 5;
/** Where nothing is removed, the place is saved only this often. */
const SAVE_EVERY_STEPS = 100;
/** The sweep waits this long after a start, so that it does not slow the catch-up. */
const START_AFTER_MS = 15 * MINUTE;
/** The trusted time is saved this often. A restart loses what was not saved, which only delays removals. */
const SAVE_TIME_EVERY_MS = HOUR;

/** How far the sweep has got. There is one, with the id `team`. */
const progressSchema = z.object({
  id: z.literal("team"),
  /** When the latest pass began. */
  beganAt: instantField,
  /** The current table, and the last key looked at in it. Absent once the pass is over. */
  table: z.string().optional(),
  after: z.string().optional(),
  time: trustedTimeSchema.optional(),
});
type SweepProgress = Infer<typeof progressSchema>;

export const SWEEP_PROGRESS: TableSpec<SweepProgress> = { name: "sweep", schema: progressSchema, isOpen: () => true };

const passEvery = (retention: number): number => Math.min(Math.max(retention / 4, SECOND), DAY);

/** The engine's two ways to reach the records: in a step that is committed, or in a read between batches. */
interface RecordAccess {
  decide<T>(work: (ctx: RuleContext) => T, keysToFetch?: () => readonly string[]): Promise<T>;
  read<T>(work: (ctx: RuleContext, store: StoreReader) => Promise<T>): Promise<T>;
}

type HasExpired = (record: StoredRecord) => boolean;

function expiryIn(table: Table<StoredRecord>, { now }: TrustedTime, retention: number): HasExpired {
  return (record) => now !== undefined && now - (table.spec.closedAt?.(record) ?? now) > retentionOf(table, retention);
}

/** Removes those of these records that are still closed and expired, and that nothing holds. Gives how many. */
function prune(ctx: RuleContext, table: Table<StoredRecord>, ids: readonly string[], hasExpired: HasExpired): number {
  const expired = table
    .getAll(ids)
    .flatMap((record) => (record && !table.getOpen(record.id) && hasExpired(record) ? [record] : []));
  const gone = removableOf(ctx.records, table, expired);
  for (const { id } of gone) table.remove(id);
  return gone.length;
}

/** Reads the closed records a few at a time, between other work, and removes those that have expired. */
export class RetentionSweep {
  readonly #access: RecordAccess;
  readonly #clock: Clock;
  readonly #log: Logger;
  /** Ahead of the stored place, by steps that removed nothing. */
  #progress: SweepProgress | undefined;
  #time: TrustedTime;
  /** When `#time` was last moved on, by the clock that never jumps. */
  #readAt: number;
  #retention = Number.POSITIVE_INFINITY;
  #steps = 0;
  #removed = 0;
  #cancel: (() => void) | undefined;
  #state: "resting" | "working" | "stopped" = "resting";

  constructor(access: RecordAccess, records: Records, clock: Clock, log: Logger) {
    this.#access = access;
    this.#clock = clock;
    this.#log = log;
    const progress = records.table(SWEEP_PROGRESS).getOpen("team");
    this.#progress = progress;
    this.#time = progress?.time ?? { now: progress?.beganAt, candidate: clock.now(), stoodFor: 0 };
    this.#readAt = clock.elapsed();
  }

  /** Call at the start, and whenever `retention` may have changed. */
  schedule(retention: number): void {
    this.#retention = retention;
    if (this.#state === "resting") this.#sleep(Math.min(passEvery(retention), START_AFTER_MS));
  }

  /** Call after each commit, so that no record is stamped by a clock that the sweep has not seen. */
  readClock(): void {
    const { now = 0, candidate } = this.#time;
    const elapsed = this.#clock.elapsed();
    const wall = this.#clock.now();
    this.#time = advanceTrustedTime(this.#time, elapsed - this.#readAt, wall, this.#retention);
    this.#readAt = elapsed;
    // A clock that was set back must be remembered across a restart.
    if (wall < Math.max(now, candidate) - MINUTE && this.#state === "resting") this.#sleep(0);
  }

  stop(): void {
    this.#state = "stopped";
    this.#cancel?.();
  }

  #sleep(ms: number): void {
    if (this.#state === "stopped") return;
    this.#state = "resting";
    this.#cancel?.();
    this.#cancel = this.#clock.after(ms, () => {
      this.#state = "working";
      this.#step().then(
        (rest) => this.#sleep(rest),
        (error) => {
          // This leader term is over, and the next one starts its own sweep.
          if (error instanceof Unavailable) return;
          this.#log.error({ err: error }, "Could not remove some old records, and passed over them");
          this.#sleep(MINUTE);
        },
      );
    });
  }

  #save({ records }: RuleContext): void {
    if (this.#progress) records.table(SWEEP_PROGRESS).put({ ...this.#progress, time: this.#time });
  }

  /** Gives how long to rest. */
  async #step(): Promise<number> {
    const began = this.#clock.elapsed();
    this.readClock();
    const found = await this.#access.read(async (ctx, store) => {
      const { records, team, now } = ctx;
      const progress = this.#progress;
      const every = passEvery(team.rules.retention);
      // A pass that seems to lie ahead was timed by a clock that was wrong.
      const since = progress && progress.beganAt <= now ? now - progress.beganAt : every;
      if (progress?.table === undefined && since < every) return every - since;
      const tables = expiringTables(records);
      const at = tables.findIndex(({ spec }) => spec.name === progress?.table);
      const [table, following] = tables.slice(Math.max(at, 0));
      if (!table) return every;
      const { beganAt, after } = progress && at >= 0 ? progress : { beganAt: now, after: undefined };
      const rows = await store.range({ prefix: table.closedPrefix, after, limit: ROWS_PER_STEP });
      const last = rows[ROWS_PER_STEP - 1]?.[0];
      const next: SweepProgress = { id: "team", beganAt, table: (last ? table : following)?.spec.name, after: last };
      return { table, rows, next };
    });
    if (typeof found === "number") {
      await this.#access.decide((ctx) => this.#save(ctx));
      return Math.min(found, SAVE_TIME_EVERY_MS);
    }

    const { table, rows, next } = found;
    const hasExpired = expiryIn(table, this.#time, this.#retention);
    const checked = rows.map(([key, json]) => checkRecord(table.spec.schema, key, json));
    const ids = checked.flatMap((each) => (!(each instanceof InvalidRecord) && hasExpired(each) ? [each.id] : []));
    const invalid = checked.filter((each) => each instanceof InvalidRecord);
    for (const { message } of invalid) this.#log.error(message);
    this.#progress = next;
    const due = ++this.#steps % SAVE_EVERY_STEPS === 0 || next.table === undefined;
    if (ids.length > 0 || invalid.length > 0 || due) {
      this.#removed += await this.#access.decide(
        (ctx) => {
          if (invalid[0]) reportInvalidRecord(ctx, invalid[0]);
          const removed = prune(ctx, table, ids, hasExpired);
          if (removed > 0 || due) this.#save(ctx);
          return removed;
        },
        () => table.missingKeys(ids),
      );
    }
    if (next.table === undefined) {
      if (this.#removed > 0) this.#log.info({ records: this.#removed }, "Removed what retention no longer keeps");
      this.#removed = 0;
      this.#steps = 0;
    }
    return Math.max(LEAST_REST_MS, REST_FACTOR * (this.#clock.elapsed() - began));
  }
}
