import { z } from "zod";
import { FORMAT_VERSION, type Row, type Store, type StoreSetup } from "../../adapters/store/port.ts";
import { COUNTERS } from "../../protocols/ledger/ledger.ts";
import { CLOSED, OPEN, tableNameOf } from "../../protocols/ledger/table.ts";
import { checkRecord, InvalidRecord } from "../../protocols/ledger/validation.ts";
import { DELIVERIES, type Delivery } from "../outbox/delivery.ts";
import { STORED_DELIVERIES } from "../outbox/overflow.ts";
import { readCheckpoint } from "../store/checkpoint.ts";
import { formatRow, upgradeRow } from "../store/format.ts";
import { highestIds, type LastIds, lastIdsIn, readLastIds, safeIdsAfter, skipWrites } from "../store/ids.ts";
import { RESTORING_KEY } from "../store/loading.ts";
import { openStore } from "../store/open.ts";
import { pastActivityRows } from "../store/past-activity.ts";
import { restrictFormat1Records } from "../store/private-records.ts";
import { readPages } from "../store/rows.ts";
import { type BackupHeader, readBackupHeader, readBackupRows } from "./backup-file.ts";
import { isGrantRow, isOwnerCredential } from "./credential-rows.ts";
import { withFileErrors } from "./file-errors.ts";
import { InvalidRecords } from "./invalid-records.ts";
import { takeLease } from "./lease.ts";

const HELD_REASON = "It was waiting when a backup was taken, and may have been sent since.";

export interface RestoreOptions {
  /** Discard what the store holds. */
  readonly replace?: boolean | undefined;
  /** Nothing has run since the backup, so what was waiting is sent, and ids go on without a gap. */
  readonly resume?: boolean | undefined;
  /** Hold every delivery that was waiting: pages too, and even with `resume`. */
  readonly hold?: boolean | undefined;
  /** Bring back hosted assistants' sign-ins, even any that were revoked since. */
  readonly keepGrants?: boolean | undefined;
  /** Restore invalid records as they are, to be repaired afterwards. */
  readonly keepDamaged?: boolean | undefined;
  /** The store's checkpoint, which may know of later ids than the backup does. */
  readonly checkpointFile?: string | undefined;
}

interface Counts {
  records: number;
  /** How many deliveries were waiting when the backup was taken. */
  waiting: number;
  /** How many of those are now listed as undeliverable, for an owner to retry or dismiss. */
  held: number;
  /** How many hosted assistants' sign-ins were left out. */
  signedOut: number;
}

export interface RestoreResult extends BackupHeader, Readonly<Counts> {
  readonly nextTask: string;
  /** Names the invalid records that were kept. */
  readonly damaged: string | undefined;
}

async function holdsRecords(store: Store): Promise<boolean> {
  const firsts = await Promise.all([OPEN, CLOSED].map((prefix) => store.range({ prefix, limit: 1 })));
  // Rows that an unfinished restore left do not count as data.
  return firsts.flat().length > 0 && (await store.get([RESTORING_KEY]))[0] === undefined;
}

/** The backup's rows in the current format. */
async function* rowsOf(file: string, { format }: BackupHeader): AsyncGenerator<Row[]> {
  for await (const page of readBackupRows(file)) yield page.map((row) => upgradeRow(row, { version: format }));
}

/** The highest ids that the store has had, even if an unfinished restore has since removed its counters. */
async function idsUsedIn(store: Store): Promise<LastIds> {
  const [note = "{}"] = await store.get([RESTORING_KEY]);
  const noted = checkRecord(z.record(z.string(), z.number()), RESTORING_KEY, note);
  return highestIds(await readLastIds(store), noted instanceof InvalidRecord ? {} : noted);
}

/** The ids after which the restored team goes on. */
function idsAfter(backedUp: LastIds, used: LastIds, { takenAt }: BackupHeader, options: RestoreOptions): LastIds {
  const checkpoint = options.checkpointFile === undefined ? undefined : readCheckpoint(options.checkpointFile);
  const known = highestIds(backedUp, used, checkpoint?.lastIds ?? {});
  return options.resume ? known : safeIdsAfter(known, Date.parse(takenAt), Date.now());
}

function restoredDelivery(delivery: Delivery, options: RestoreOptions, counts: Counts): Delivery {
  // A stranded delivery has failed, but is sent again automatically once its platform is back.
  if (delivery.failedAt !== undefined && !delivery.stranded) return delivery;
  counts.waiting++;
  const unconfirmed = { ...delivery, maybeSentSince: delivery.queuedAt };
  // A page's incident is open again, and may never have reached anybody.
  if (!options.hold && (options.resume || delivery.kind === "page")) return unconfirmed;
  counts.held++;
  const stopped = { sending: undefined, unheard: undefined, stranded: undefined };
  return { ...unconfirmed, ...stopped, trouble: HELD_REASON, failedAt: Date.now() };
}

/** The row, with the delivery that it holds, if any, changed. */
function withDelivery([key, json]: Row, change: (delivery: Delivery) => Delivery): Row {
  if (tableNameOf(key) === DELIVERIES.name) {
    const delivery = checkRecord(DELIVERIES.schema, key, json);
    if (!(delivery instanceof InvalidRecord)) return [key, JSON.stringify(change(delivery))];
  } else if (tableNameOf(key) === STORED_DELIVERIES.name) {
    const stored = checkRecord(STORED_DELIVERIES.schema, key, json);
    if (!(stored instanceof InvalidRecord))
      return [key, JSON.stringify({ ...stored, delivery: change(stored.delivery) })];
  }
  return [key, json];
}

/** What a row of the backup becomes in the store. */
function restoredRows(row: Row, options: RestoreOptions, counts: Counts): Row[] {
  if (isOwnerCredential(row)) return [];
  if (isGrantRow(row) && !options.keepGrants) {
    counts.signedOut++;
    return [];
  }
  counts.records++;
  return [withDelivery(row, (delivery) => restoredDelivery(delivery, options, counts))];
}

/** Reads the whole file, and refuses one that cannot be restored. */
async function validateBackup(
  file: string,
  team: string,
  { keepDamaged }: RestoreOptions,
): Promise<{ header: BackupHeader; counters: Row[]; damaged: string | undefined }> {
  const header = await readBackupHeader(file);
  if (!header) throw new Error(`${file} is not a Watchbill backup, or is corrupt. Give one from \`watchbill backup\`.`);
  if (header.team !== team)
    throw new Error(`${file} is a backup of the team "${header.team}", not "${team}". Use that team's config.`);
  const invalid = new InvalidRecords();
  const counters: Row[] = [];
  for await (const page of rowsOf(file, header)) {
    for (const row of page) {
      invalid.check(row);
      if (tableNameOf(row[0]) === COUNTERS.name) counters.push(row);
    }
  }
  const damaged = invalid.summary();
  const cure = "Use another backup, or give --keep-damaged and then run `watchbill repair`.";
  if (damaged && !keepDamaged) throw new Error(`The backup ${file} holds ${damaged}. Nothing was restored. ${cure}`);
  return { header, counters, damaged };
}

/** Makes the store hold what the backup does, in the current format. The whole file is checked before the store is touched. */
export async function restore(setup: StoreSetup, file: string, options: RestoreOptions = {}): Promise<RestoreResult> {
  const { header, counters, damaged } = await withFileErrors("read", file, () =>
    validateBackup(file, setup.team, options),
  );
  const store = await openStore(setup);
  try {
    const commit = await takeLease(store, "restore");
    if (!options.replace && (await holdsRecords(store)))
      throw new Error("The store already holds data. Back it up, then give --replace to discard it.");
    const used = await idsUsedIn(store);
    const lastIds = idsAfter(lastIdsIn(counters), used, header, options);
    const counts = { records: 0, waiting: 0, held: 0, signedOut: 0 };

    await commit([[RESTORING_KEY, JSON.stringify(used)]]);
    try {
      for (const prefix of [OPEN, CLOSED])
        for await (const page of readPages(store, prefix)) await commit(page.map(([key]) => [key, null]));
      for await (const page of rowsOf(file, header))
        await commit(page.flatMap((row) => restoredRows(row, options, counts)));
      if (header.format === 1) {
        await restrictFormat1Records({ ...store, commit });
        for await (const rows of pastActivityRows(store)) await commit(rows);
      }
      await commit([...skipWrites(lastIds, counters), formatRow({ version: FORMAT_VERSION }), [RESTORING_KEY, null]]);
    } catch (error) {
      const cure = "The restore did not finish: run it again before starting Watchbill.";
      throw new Error(`${(error as Error).message} ${cure}`);
    }
    return { ...header, ...counts, nextTask: `T${(lastIds.T ?? 0) + 1}`, damaged };
  } finally {
    await store.close();
  }
}
