import { incidentGroup } from "../../protocols/records/incident.ts";
import type { Records } from "../../protocols/records/records.ts";
import type { DataLoss } from "../../protocols/recovery/data-loss.ts";
import type { Clock } from "../system/clock.ts";
import type { Logger } from "../system/log.ts";
import { type Checkpoint, parseCheckpoint, readCheckpoint, writeCheckpoint } from "./checkpoint.ts";
import { highestIds, ID_MARGIN, type LastIds, safeIdsAfter } from "./ids.ts";

const SAVE_EVERY_MS = 1000;
const URGENT_NAMED = 5;

const isAhead = (ids: LastIds, of: LastIds, by = 0): boolean =>
  Object.entries(ids).some(([series, last]) => last > (of[series] ?? 0) + by);

/** The later of two checkpoints, with the highest ids of both. */
function mergeCheckpoints(older: Checkpoint | undefined, newer: Checkpoint | undefined): Checkpoint | undefined {
  if (!older || !newer) return older ?? newer;
  const further = isAhead(older.lastIds, newer.lastIds) ? older : newer;
  return { ...further, lastIds: highestIds(older.lastIds, newer.lastIds) };
}

/**
 * Notices that a shared store has lost data. Ids only rise, so a store whose ids are lower than those that this node
 * has seen committed has been emptied or set back. The node remembers them, and notes them in a file for its next run.
 */
export class LossDetector {
  readonly #file: string;
  readonly #clock: Clock;
  readonly #log: Logger;
  #seen: Checkpoint | undefined;
  #saved: LastIds = {};
  #unsaved = false;
  #warned = false;
  #cancel: (() => void) | undefined;

  constructor(file: string, clock: Clock, log: Logger) {
    this.#file = file;
    this.#clock = clock;
    this.#log = log;
  }

  /** Saves what has been seen, now and every second until `stop`. */
  start(): void {
    this.#save();
    this.#cancel = this.#clock.after(SAVE_EVERY_MS, () => this.start());
  }

  stop(): void {
    this.#cancel?.();
    this.#save();
  }

  /** What a leader tells its standbys. */
  get checkpoint(): string | undefined {
    return this.#seen && JSON.stringify(this.#seen);
  }

  /**
   * Takes the leader's `checkpoint`. A standby must not read the ids from the store itself: they may come from a commit
   * that reached no replica and was never confirmed, and a failover that drops such a commit is no loss.
   */
  recordLeader(json: string): void {
    const checkpoint = parseCheckpoint(json);
    if (checkpoint && isAhead(checkpoint.lastIds, this.#seen?.lastIds ?? {})) this.#see(checkpoint);
  }

  /** The checkpoint that these records will be once they are committed, if it is a new one. */
  checkpointOf(records: Records): Checkpoint | undefined {
    const lastIds = records.lastIds();
    if (!isAhead(lastIds, this.#seen?.lastIds ?? {})) return undefined;
    const { tasks, incidents } = records;
    const urgent = incidents.list(incidentGroup.urgent, URGENT_NAMED).map(({ id, summary }) => `${id} ${summary}`);
    return { at: this.#clock.now(), lastIds, open: { tasks: tasks.size, incidents: incidents.size, urgent } };
  }

  /** Call after each commit, before its callers are answered. */
  recordCommit(checkpoint: Checkpoint): void {
    this.#see(checkpoint);
    // The file must never be further behind than the margin that is skipped after a loss.
    if (isAhead(checkpoint.lastIds, this.#saved, ID_MARGIN / 2)) this.#save();
  }

  /** Compares freshly loaded records with what was seen. After a loss it moves their ids on, and says what was lost. */
  check(records: Records): DataLoss | undefined {
    const seen = mergeCheckpoints(this.#seen, readCheckpoint(this.#file));
    const found = records.lastIds();
    if (!seen || !isAhead(seen.lastIds, found)) return undefined;
    this.#log.error({ seen: seen.lastIds, found }, "The store has lost data. Paging the owners, and skipping ids");
    // Another node may have led since this one last looked.
    records.step(() => records.skipIds(safeIdsAfter(highestIds(seen.lastIds, found), seen.at, this.#clock.now())));
    return { empty: Object.keys(found).length === 0, at: seen.at, open: seen.open };
  }

  #see(checkpoint: Checkpoint): void {
    this.#seen = mergeCheckpoints(this.#seen, checkpoint);
    this.#unsaved = true;
  }

  #save(): void {
    if (!this.#unsaved || !this.#seen) return;
    this.#unsaved = false;
    this.#saved = this.#seen.lastIds;
    try {
      const stored = readCheckpoint(this.#file);
      if (!stored || isAhead(this.#seen.lastIds, stored.lastIds))
        writeCheckpoint(this.#file, mergeCheckpoints(stored, this.#seen) ?? this.#seen);
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      const cure = "Let this user write in the config's folder or in the working directory.";
      const message = "Cannot write the checkpoint, so a loss of data while Watchbill is stopped would go unnoticed";
      if (!this.#warned) this.#log.warn({ file: this.#file, code, cure }, message);
      this.#warned = true;
    }
  }
}
