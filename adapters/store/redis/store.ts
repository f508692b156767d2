import type { Finding } from "../../results.ts";
import { fail } from "../../results.ts";
import { type ClosableReader, requireKnownFormat, type Store, StoreError, type StoreSetup } from "../port.ts";
import { connect, type RedisConnection } from "./connection.ts";
import { checkDurability } from "./durability.ts";
import { parseLocation } from "./location.ts";
import { readerOf } from "./records.ts";
import { prefixOf } from "./scripts.ts";
import { snapshotOf } from "./snapshot.ts";
import { WriterLease } from "./writer-lease.ts";

interface OpenedTeam {
  readonly connection: RedisConnection;
  readonly prefix: string;
  /** Whether anybody has ever led it. */
  readonly made: boolean;
}

/** Connects and refuses a newer format. The connection is closed if that, or `build`, fails. */
async function open<Built>(setup: StoreSetup, build: (team: OpenedTeam) => Promise<Built>): Promise<Built> {
  const connection = await connect(parseLocation(setup.location));
  try {
    const prefix = prefixOf(setup.team);
    const format = await connection.call((redis) => redis.hget(`${prefix}meta`, "format"));
    requireKnownFormat(Number(format), connection.location.name);
    return await build({ connection, prefix, made: format !== null });
  } catch (error) {
    connection.close();
    throw error;
  }
}

function requireExisting({ connection: { location }, made }: OpenedTeam, { team }: StoreSetup): void {
  if (!made)
    throw new StoreError(`There is no store for "${team}" at ${location.name} yet. \`watchbill run\` makes it.`);
}

/** Opens the team as a standby: it can commit once `lease` has answered `held`. */
export function openStore(setup: StoreSetup): Promise<Store> {
  return open(setup, async ({ connection, prefix }) => {
    for (const finding of await checkDurability(connection)) {
      if (finding.status === "fail") throw new StoreError(`${finding.what}. ${finding.cure}`);
    }
    const writer = new WriterLease(connection, prefix);
    const reader = readerOf(connection, prefix);
    return {
      shared: true,
      lease: (node, ttlMs) => writer.lease(node, ttlMs),
      commit: (writes) => writer.commit(writes),
      get: (keys) => writer.resolveUnconfirmed().then(() => reader.get(keys)),
      range: (range) => writer.resolveUnconfirmed().then(() => reader.range(range)),
      close: () => writer.resign().then(connection.close),
    };
  });
}

/** Reads the live records: each call sees one state, but two calls may see different ones. */
export function openReader(setup: StoreSetup): Promise<ClosableReader> {
  return open(setup, async (team) => {
    requireExisting(team, setup);
    return { ...readerOf(team.connection, team.prefix), close: async () => team.connection.close() };
  });
}

/** Reads the store as it is now, whatever is committed later. */
export function openSnapshot(setup: StoreSetup): Promise<ClosableReader> {
  return open(setup, async (team) => {
    requireExisting(team, setup);
    return snapshotOf(team.connection, team.prefix);
  });
}

/** Writes nothing, and is safe beside a running server. */
export async function check(setup: StoreSetup): Promise<Finding[]> {
  try {
    return await open(setup, async ({ connection, prefix }) => {
      // Proves that this user may run scripts on the team's keys.
      await readerOf(connection, prefix).range({ prefix: "", limit: 1 });
      const findings = await checkDurability(connection);
      connection.close();
      return findings;
    });
  } catch (error) {
    return [fail("The store cannot be used", (error as Error).message)];
  }
}
