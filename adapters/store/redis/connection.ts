import { Redis } from "ioredis";
import { StoreError } from "../port.ts";
import type { RedisLocation } from "./location.ts";
import { keysOf, type Script, scripts } from "./scripts.ts";

type Argument = string | number | Buffer;

/** Every failure is a `StoreError`. Nothing is queued or sent again, and a lost connection comes back by itself. */
export interface RedisConnection {
  readonly location: RedisLocation;
  call<Reply>(work: (redis: Redis) => Promise<Reply>): Promise<Reply>;
  /** Runs a script on the keys that open with `prefix`. */
  run<Reply>(script: Script, prefix: string, args: readonly Argument[]): Promise<Reply>;
  close(): void;
}

const TIMEOUT_MS = 2000;

const FIXES: readonly (readonly [RegExp, string])[] = [
  [/WRONGPASS|NOAUTH|invalid password/i, "refused the password. Check the user and password in `store`."],
  [
    /NOPERM|can't run this command/,
    "denied a command. Let the user run scripts, INFO and data commands on watchbill:*.",
  ],
  [/\bOOM\b/, "is out of memory. Raise its maxmemory."],
  [/MISCONF/, "cannot write to its disk. Free some space there."],
  [/READONLY/, "is a replica. Point `store` at the primary, or at Sentinel."],
  [/NOREPLICAS/, "has too few replicas to take a write. Bring them back."],
  [/^MOVED|CLUSTERDOWN/, "is one node of a cluster. Point `store` at a single Redis, Sentinel or a cluster proxy."],
  [/WRONGTYPE/, "holds another program's data under this team's keys. Use another database number."],
  [/DB index/, "has no database with that number. Use a lower one."],
  [/certificate/i, "has a certificate that is not trusted for that host. Give its CA with ?ca=/path/to/ca.pem."],
  [
    /sentinel/i,
    "has no Sentinel that names a primary. Check their addresses, the master's name and ?sentinelPassword=.",
  ],
];

function toStoreError(error: Error, { name }: RedisLocation): StoreError {
  const cure = FIXES.find(([pattern]) => pattern.test(error.message))?.[1];
  // Redis quotes the arguments of a command that it does not know, and those may be a password or a message.
  const cause = (error as NodeJS.ErrnoException).code ?? error.message.replace(/, with args.*|\n.*/s, "");
  const words =
    error.name === "ReplyError"
      ? `refused a command (${cause}).`
      : `cannot be reached (${cause}). Check that it is running, and whether it needs TLS (rediss://).`;
  return new StoreError(`Redis at ${name} ${cure ?? words}`);
}

/** Rejects if the first try to connect fails. */
export async function connect(location: RedisLocation): Promise<RedisConnection> {
  let opened = false;
  let lastError: Error | undefined;
  const retry = (times: number): number | null => (opened ? Math.min(times * 50, 500) : null);
  const redis = new Redis({
    ...location.options,
    scripts,
    protocol: 2,
    lazyConnect: true,
    enableOfflineQueue: false,
    autoResendUnfulfilledCommands: false,
    maxRetriesPerRequest: 0,
    commandTimeout: TIMEOUT_MS,
    // A peer that vanishes closes no socket.
    socketTimeout: TIMEOUT_MS * 2,
    connectTimeout: TIMEOUT_MS * 2,
    disconnectTimeout: 100,
    maxLoadingRetryTime: 250,
    retryStrategy: retry,
    sentinelRetryStrategy: retry,
    sentinelCommandTimeout: TIMEOUT_MS,
    failoverDetector: true,
    // A primary that was demoted keeps its connections.
    reconnectOnError: (error) => error.message.includes("READONLY"),
  });
  redis.on("error", (error) => {
    lastError = opened ? error : (lastError ?? error);
  });
  await redis.connect().catch((error) => {
    lastError ??= error;
  });
  // Also after connecting: a refused SELECT is only reported, and would leave us in database 0.
  if (lastError) {
    redis.disconnect();
    throw toStoreError(lastError, location);
  }
  opened = true;
  redis.on("ready", () => {
    lastError = undefined;
  });

  async function call<Reply>(work: (redis: Redis) => Promise<Reply>): Promise<Reply> {
    try {
      return await work(redis);
    } catch (error) {
      const failure = error as Error;
      const away = (redis.status !== "ready" || !redis.stream.writable) && failure.name !== "ReplyError";
      throw toStoreError(away ? (lastError ?? new Error("the connection closed")) : failure, location);
    }
  }
  const scripted = redis as unknown as Record<Script, (args: readonly Argument[]) => Promise<never>>;
  return {
    location,
    call,
    run: (script, prefix, args) => call(() => scripted[script]([...keysOf(prefix), ...args])),
    close() {
      opened = false;
      redis.disconnect();
    },
  };
}
