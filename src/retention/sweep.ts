import { z } from "zod";
import type { Row } from "../../adapters/store/port.ts";
import type { Desk } from "../../protocols/desk.ts";
import { type Infer, instantField } from "../../protocols/ledger/fields.ts";
import type { Stored, Table, TableSpec } from "../../protocols/ledger/table.ts";
import { DAY, MINUTE, SECOND } from "../../protocols/time/duration.ts";
import type { Batcher } from "../engine/batcher.ts";
import type { Clock } from "../engine/clock.ts";
import { Unavailable } from "../engine/unavailable.ts";
import type { Logger } from "../log.ts";
import { expiringTables, lifeIn, unheld } from "./holds.ts";

const ROWS_PER_STEP = 200;
/** After each step the sweep rests this many times as long as the step took, so it yields most when batches are slow. */
const REST_FACTOR = 4;
const LEAST_REST_MS = 5;
/** Where nothing is removed, the place is saved only this often. */
const SAVE_EVERY_STEPS = 100;
/** A start has better things to do than to sweep. */
const START_AFTER_MS = 15 * MINUTE;

/** How far the sweep has got. There is one, with the id `team`. */
const placeSchema = z.object({
  id: z.literal("team"),
  /** When the latest pass began. */
  beganAt: instantField,
  /** The table in hand, and the last key looked at in it. Absent once the pass is over. */
  table: z.string().optional(),
  after: z.string().optional(),
});
type Place = Infer<typeof placeSchema>;

export const SWEEP: TableSpec<Place> = { name: "sweep", schema: placeSchema, isOpen: () => true };

const passEvery = (retention: number): number => Math.min(Math.max(retention / 4, SECOND), DAY);

function hasExpired({ team, now }: Desk, table: Table<Stored>, record: Stored): boolean {
  return now - (table.spec.closedAt?.(record) ?? now) > lifeIn(table, team.rules.retention);
}

/** The ids of the rows whose time is up. A damaged row stays, for `doctor` to find. */
function expiredAmong(desk: Desk, table: Table<Stored>, rows: readonly Row[]): string[] {
  return rows.flatMap(([, json]) => {
    try {
      const record = JSON.parse(json) as Stored;
      return hasExpired(desk, table, record) ? [record.id] : [];
    } catch {
      return [];
    }
  });
}

/** Removes those of these records that are still closed and expired, and that nothing holds. Gives how many. */
function prune(desk: Desk, table: Table<Stored>, ids: readonly string[]): number {
  const expired = table
    .getAll(ids)
    .flatMap((record) => (record && !table.open(record.id) && hasExpired(desk, table, record) ? [record] : []));
  const gone = unheld(desk.records, table, expired);
  for (const { id } of gone) table.remove(id);
  return gone.length;
}

/** Walks the closed records a few at a time, between other work, and removes those that retention lets go. */
export class Sweep {
  readonly #batcher: Batcher;
  readonly #clock: Clock;
  readonly #log: Logger;
  /** Ahead of the stored place, by steps that removed nothing. */
  #place: Place | undefined;
  #steps = 0;
  #removed = 0;
  #cancel: (() => void) | undefined;
  #state: "resting" | "working" | "stopped" = "resting";

  constructor(batcher: Batcher, clock: Clock, log: Logger) {
    this.#batcher = batcher;
    this.#clock = clock;
    this.#log = log;
  }

  /** Call at the start, and whenever `retention` may have changed. */
  schedule(retention: number): void {
    if (this.#state === "resting") this.#rest(Math.min(passEvery(retention), START_AFTER_MS));
  }

  stop(): void {
    this.#state = "stopped";
    this.#cancel?.();
  }

  #rest(ms: number): void {
    if (this.#state === "stopped") return;
    this.#state = "resting";
    this.#cancel?.();
    this.#cancel = this.#clock.after(ms, () => {
      this.#state = "working";
      this.#step().then(
        (rest) => this.#rest(rest),
        (error) => {
          // The watch is over, and the next has a sweep of its own.
          if (error instanceof Unavailable) return;
          this.#log.error({ err: error }, "Could not remove some old records, and passed over them");
          this.#rest(MINUTE);
        },
      );
    });
  }

  /** Gives how long to rest. */
  async #step(): Promise<number> {
    const began = this.#clock.elapsed();
    const found = await this.#batcher.read(async (desk, store) => {
      const { records, team, now } = desk;
      const place = this.#place ?? records.table(SWEEP).open("team");
      const every = passEvery(team.rules.retention);
      // A pass that seems to lie ahead was timed by a clock that was wrong.
      const since = place && place.beganAt <= now ? now - place.beganAt : every;
      if (place?.table === undefined && since < every) return every - since;
      const tables = expiringTables(records);
      const at = tables.findIndex(({ spec }) => spec.name === place?.table);
      const [table, following] = tables.slice(Math.max(at, 0));
      if (!table) return every;
      const { beganAt, after } = place && at >= 0 ? place : { beganAt: now, after: undefined };
      const rows = await store.range({ prefix: table.closedPrefix, after, limit: ROWS_PER_STEP });
      const last = rows[ROWS_PER_STEP - 1]?.[0];
      const next: Place = { id: "team", beganAt, table: (last ? table : following)?.spec.name, after: last };
      return { table, ids: expiredAmong(desk, table, rows), next };
    });
    if (typeof found === "number") return found;

    const { table, ids, next } = found;
    this.#place = next;
    const due = ++this.#steps % SAVE_EVERY_STEPS === 0 || next.table === undefined;
    if (ids.length > 0 || due) {
      this.#removed += await this.#batcher.decide(
        (desk) => {
          const removed = prune(desk, table, ids);
          if (removed > 0 || due) desk.records.table(SWEEP).put(next);
          return removed;
        },
        () => table.unfetched(ids),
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
