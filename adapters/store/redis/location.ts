import { readFileSync } from "node:fs";
import { isIP } from "node:net";
import type { ConnectionOptions } from "node:tls";
import type { RedisOptions } from "ioredis";
import { StoreError } from "../port.ts";

export interface RedisLocation {
  /** The URL without its secrets. */
  readonly name: string;
  readonly options: Omit<RedisOptions, "replyMapping">;
  /** How many replicas must have a commit before it counts. With Sentinel, the default is one while any is online. */
  readonly replicas: number | "one-if-online";
  /** Whether to run on a Redis that does not sync each write to disk. */
  readonly allowDataLoss: boolean;
}

/** `URL` cannot read a list of hosts. */
const SHAPE = /^(rediss?(?:\+sentinel)?):\/\/(?:([^:/?#]*)(?::([^/?#]*))?@)?([^/?#@]+)(\/[^?#@]*)?(?:\?([^#]*))?$/i;
const TLS_FILES = ["ca", "cert", "key"];
const PARAMETERS = [...TLS_FILES, "replicas", "allowDataLoss", "sentinelUsername", "sentinelPassword"];

const MALFORMED =
  "The store's URL cannot be read. Write redis://[user:password@]host:port/db or " +
  "redis+sentinel://[user:password@]host:port,host:port/master, and percent-encode any of / ? # % in the password.";

export function parseLocation(url: string): RedisLocation {
  try {
    return read(url.trim());
  } catch (error) {
    throw error instanceof StoreError ? error : new StoreError(MALFORMED);
  }
}

function read(url: string): RedisLocation {
  const [, scheme, user, password, hosts = "", path = "", search = ""] = SHAPE.exec(url) ?? [];
  const query = new URLSearchParams(search.replaceAll("+", "%2B"));
  if (!scheme) throw new StoreError(MALFORMED);
  if ([...query.keys()].some((key) => !PARAMETERS.includes(key))) {
    throw new StoreError(`The store's URL has an unknown parameter. It takes ${PARAMETERS.join(", ")}.`);
  }
  const sentinel = /sentinel/i.test(scheme);
  const addresses = hosts.split(",").map((host) => addressOf(host, sentinel ? 26379 : 6379));
  const parts = path.split("/").filter(Boolean).map(decodeURIComponent);
  const master = sentinel ? parts.shift() : undefined;
  const [db = "0", ...extra] = parts;
  const replicas = query.get("replicas") ?? "0";
  const [first] = addresses;
  const whole = sentinel ? master : addresses.length === 1;
  if (!first || !whole || extra.length > 0 || !/^\d+$/.test(db) || !/^\d+$/.test(replicas)) {
    throw new StoreError(MALFORMED);
  }
  const allowDataLoss = query.get("allowDataLoss") ?? "false";
  if (allowDataLoss !== "true" && allowDataLoss !== "false")
    throw new StoreError("The store's URL has an allowDataLoss that is neither true nor false.");
  const tls = tlsOf(/^rediss/i.test(scheme), query);
  const route = sentinel
    ? {
        name: master,
        sentinels: addresses,
        sentinelUsername: query.get("sentinelUsername") ?? undefined,
        sentinelPassword: query.get("sentinelPassword") ?? undefined,
        ...(tls && { tls, sentinelTLS: tls, enableTLSForSentinelMode: true }),
      }
    : // Hosted services route by the server name, which Node does not send unless asked.
      { ...first, ...(tls && { tls: isIP(first.host) ? tls : { ...tls, servername: first.host } }) };
  return {
    name: `${scheme}://${hosts}${path}`,
    replicas: sentinel && !query.has("replicas") ? "one-if-online" : Number(replicas),
    allowDataLoss: allowDataLoss === "true",
    options: {
      ...route,
      db: Number(db),
      username: decodeURIComponent(user ?? ""),
      password: decodeURIComponent(password ?? ""),
    },
  };
}

function addressOf(text: string, usualPort: number): { host: string; port: number } {
  const { hostname, port } = new URL(`redis://${text.trim()}`);
  if (!hostname) throw new StoreError(MALFORMED);
  return { host: hostname.replace(/^\[|\]$/g, ""), port: Number(port || usualPort) };
}

function tlsOf(secure: boolean, query: URLSearchParams): ConnectionOptions | undefined {
  const files = [...query].filter(([key]) => TLS_FILES.includes(key));
  if (secure) return Object.fromEntries(files.map(([key, path]) => [key, readPem(key, path)]));
  if (files.length > 0) throw new StoreError("The store's URL names a TLS file but not TLS. Start it with rediss.");
  return undefined;
}

function readPem(key: string, path: string): Buffer {
  try {
    return readFileSync(path);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new StoreError(`The store's ${key} file ${path} cannot be read (${code}). Give a PEM file's absolute path.`);
  }
}
