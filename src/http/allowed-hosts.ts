import type { IncomingMessage } from "node:http";
import type { Config } from "../config/config.ts";
import { bracketIpv6 } from "../config/urls.ts";
import type { Problem } from "../operations/problem.ts";

const LOOPBACK = ["localhost", "127.0.0.1", "[::1]"];
const namesBySetup = new WeakMap<Config["http"], ReadonlySet<string>>();

const withoutPort = (host: string): string => host.replace(/:\d*$/, "").toLowerCase();

function namesOf(http: Config["http"]): ReadonlySet<string> {
  let names = namesBySetup.get(http);
  if (!names) {
    const urls = [http.publicUrl, http.advertiseUrl].flatMap((url) => (url ? new URL(url).hostname : []));
    names = new Set([...LOOPBACK, ...urls, ...[http.host, ...http.allowedHosts].map(bracketIpv6).map(withoutPort)]);
    namesBySetup.set(http, names);
  }
  return names;
}

function isAllowedHost(name: string, request: IncomingMessage, http: Config["http"]): boolean {
  // The address that the request came in on cannot be another site's.
  const local = request.socket.localAddress?.replace(/^::ffff:/, "") ?? "localhost";
  return namesOf(http).has(name) || name === bracketIpv6(local);
}

/** Refuses a request that a browser could have been led to send: one for a name that is not ours, or from another site. */
export function checkHostAndOrigin(
  request: IncomingMessage,
  http: Config["http"],
  anyOrigin = false,
): Problem | undefined {
  const { host = "", origin } = request.headers;
  const cure = "If that name is yours, add it to http.allowedHosts in the config, or set http.publicUrl.";
  const refuse = (what: string, value: string): Problem => ({
    status: 403,
    detail: `This server ${what} ${JSON.stringify(value.slice(0, 100))}. ${cure}`,
  });
  if (!isAllowedHost(withoutPort(host), request, http)) return refuse("does not answer to the Host", host);
  if (anyOrigin || origin === undefined) return undefined;
  const allowed = URL.canParse(origin) && isAllowedHost(new URL(origin).hostname, request, http);
  return allowed ? undefined : refuse("takes no requests from the Origin", origin);
}
