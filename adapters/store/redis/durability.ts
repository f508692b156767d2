import type { Finding } from "../../results.ts";
import { fail, ok, warn } from "../../results.ts";
import type { RedisConnection } from "./connection.ts";

const SETTINGS = "in redis.conf, or in the settings of a managed Redis";
const SYNC_EVERY_WRITE = `Set \`appendonly yes\` and \`appendfsync always\` ${SETTINGS}.`;
const OR_ALLOW_LOSS = "If your provider has no such setting, add allowDataLoss=true to the parameters of `store`.";

/** Whether this Redis keeps what it is given. A failure means that it is known to lose data in a crash. */
export async function checkDurability(connection: RedisConnection): Promise<Finding[]> {
  const redis = `Redis at ${connection.location.name}`;
  const report = await connection.call((client) => client.info());
  const info = (field: string): string | undefined => new RegExp(`^${field}:(.*)$`, "m").exec(report)?.[1];
  // Hosted services disable CONFIG.
  const config = async (name: string): Promise<string | undefined> => {
    const reply = await connection.call((client) => client.config("GET", name)).catch(() => []);
    return (reply as string[])[1];
  };
  const [save, fsync] = await Promise.all([config("save"), config("appendfsync")]);
  const persistence = (): Finding => {
    const logs = info("aof_enabled");
    if (logs === undefined) return warn(`${redis} does not say whether it persists`, SYNC_EVERY_WRITE);
    const { allowDataLoss } = connection.location;
    return logs === "1" ? checkFsync(redis, fsync, allowDataLoss) : checkWithoutLog(redis, save, allowDataLoss);
  };
  const findings = [checkEviction(redis, info("maxmemory_policy")), persistence()];
  if (info("role") === "slave")
    findings.push(fail(`${redis} is a replica`, "Point `store` at the primary, or at Sentinel."));
  return findings;
}

function checkEviction(redis: string, policy: string | undefined): Finding {
  const cure = `Set \`maxmemory-policy\` to \`noeviction\` or \`volatile-lru\` ${SETTINGS}.`;
  if (policy === "noeviction") return ok(`${redis} evicts nothing`);
  // These evict only keys that expire: the lease, which is no part of the fence, and a backup's snapshot, which then fails.
  if (policy?.startsWith("volatile-")) return ok(`${redis} evicts no records (${policy})`);
  if (policy === undefined) return warn(`${redis} does not say whether it evicts keys`, cure);
  return fail(`${redis} evicts keys when it is full (${policy})`, cure);
}

/** WAITAOF is no cure for `everysec`: Redis answers it after a second, and Valkey 9.1 answers it before the sync. */
function checkFsync(redis: string, fsync: string | undefined, allowed: boolean): Finding {
  if (fsync === "always") return ok(`${redis} syncs every commit to disk`);
  if (!fsync) return warn(`${redis} keeps a log, but does not say how often it syncs it`, SYNC_EVERY_WRITE);
  const what = `${redis} has appendfsync ${fsync}, so a power cut can lose acknowledged messages`;
  return allowed ? warn(what, SYNC_EVERY_WRITE) : fail(what, `${SYNC_EVERY_WRITE} ${OR_ALLOW_LOSS}`);
}

function checkWithoutLog(redis: string, save: string | undefined, allowed: boolean): Finding {
  const what =
    save === ""
      ? `${redis} does not persist, so a restart loses everything`
      : `${redis} ${save ? "persists only by snapshots" : "keeps no log of its writes"}, so a crash loses everything since its last snapshot`;
  if (allowed) return warn(what, SYNC_EVERY_WRITE);
  // Restarted with `appendonly yes` and no log yet, Redis ignores its snapshot and starts empty.
  const cure = `Run \`CONFIG SET appendonly yes\` on it before any restart. ${SYNC_EVERY_WRITE} ${OR_ALLOW_LOSS}`;
  return fail(what, cure);
}
