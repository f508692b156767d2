import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Row, Store, StoreSetup, Write } from "../../adapters/store/port.ts";
import { CLOSED, OPEN } from "../../protocols/ledger/table.ts";
import { openStore } from "../adapters.ts";
import { LEASE_MS } from "../engine/leadership.ts";
import { RESTORING_KEY } from "../engine/loading.ts";
import { DELIVERIES, type Delivery } from "../outbox/delivery.ts";
import { pagesOf } from "../store/rows.ts";
import { isGrant, isOwnersAccess } from "./access.ts";
import { type Heading, readHeading, readRows } from "./archive.ts";
import { onFile } from "./files.ts";

const POLL_MS = 200;
const HELD = "It was waiting when a backup was taken, and may have been sent since.";

export interface RestoreOptions {
  /** Discard what the store holds. */
  readonly replace?: boolean | undefined;
  /** List the deliveries that were waiting as undeliverable, for an owner to retry or dismiss. */
  readonly hold?: boolean | undefined;
  /** Bring back hosted assistants' sign-ins, even any that were revoked since. */
  readonly keepGrants?: boolean | undefined;
}

export interface Restored extends Heading {
  readonly records: number;
  /** How many deliveries were waiting when the backup was taken. */
  readonly waiting: number;
  /** How many hosted assistants' sign-ins were left out. */
  readonly signedOut: number;
}

/** Takes the lease, and gives a commit that keeps it. The lease of a node that has just died is waited out. */
async function lead(store: Store): Promise<(writes: readonly Write[]) => Promise<void>> {
  const node = { id: randomUUID(), address: "watchbill restore" };
  for (let waited = 0; ; waited += POLL_MS) {
    const lease = await store.lease(node, LEASE_MS);
    if (lease.held) break;
    if (waited > LEASE_MS)
      throw new Error(`Watchbill is running on this store (${lease.leader?.address}). Stop every node, then restore.`);
    await sleep(POLL_MS);
  }
  return async (writes) => {
    await store.commit(writes);
    if (!(await store.lease(node, LEASE_MS)).held) throw new Error("A node took the store over. Stop every node.");
  };
}

async function holdsRecords(store: Store): Promise<boolean> {
  const firsts = await Promise.all([OPEN, CLOSED].map((prefix) => store.range({ prefix, limit: 1 })));
  // What an unfinished restore left is nobody's data.
  return firsts.flat().length > 0 && (await store.get([RESTORING_KEY]))[0] === undefined;
}

async function fill(store: Store, file: string, options: RestoreOptions): Promise<Omit<Restored, keyof Heading>> {
  const commit = await lead(store);
  if (!options.replace && (await holdsRecords(store)))
    throw new Error("The store already holds data. Back it up, then give --replace to discard it.");

  const counts = { records: 0, waiting: 0, signedOut: 0 };
  const revived = (row: Row): Row[] => {
    if (isOwnersAccess(row)) return [];
    if (isGrant(row) && !options.keepGrants) {
      counts.signedOut++;
      return [];
    }
    const [key, json] = row;
    counts.records++;
    const delivery = key.startsWith(`${OPEN}${DELIVERIES.name}/`) ? (JSON.parse(json) as Delivery) : undefined;
    if (!delivery || delivery.failedAt !== undefined) return [[key, json]];
    counts.waiting++;
    const held = options.hold && { sending: undefined, unheard: undefined, trouble: HELD, failedAt: Date.now() };
    return [[key, JSON.stringify({ ...delivery, maybeSentSince: delivery.queuedAt, ...held })]];
  };

  await commit([[RESTORING_KEY, String(Date.now())]]);
  try {
    for (const prefix of [OPEN, CLOSED])
      for await (const page of pagesOf(store, prefix)) await commit(page.map(([key]) => [key, null]));
    for await (const page of readRows(file)) await commit(page.flatMap(revived));
    await store.commit([[RESTORING_KEY, null]]);
  } catch (error) {
    throw new Error(`${(error as Error).message} The restore did not finish: run it again before starting Watchbill.`);
  }
  return counts;
}

/** Makes the store hold what the backup does. The whole file is checked before the store is touched. */
export async function restore(setup: StoreSetup, file: string, options: RestoreOptions = {}): Promise<Restored> {
  const { team, takenAt } = await onFile("read", file, async () => {
    const heading = await readHeading(file);
    if (!heading)
      throw new Error(`${file} is not a Watchbill backup, or is corrupt. Give one from \`watchbill backup\`.`);
    if (heading.team !== setup.team)
      throw new Error(
        `${file} is a backup of the team "${heading.team}", not "${setup.team}". Use that team's config.`,
      );
    for await (const _page of readRows(file));
    return heading;
  });
  const store = await openStore(setup);
  try {
    return { team, takenAt, ...(await fill(store, file, options)) };
  } finally {
    await store.close();
  }
}
