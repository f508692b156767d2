import { z } from "zod";
import type { Finding } from "../../adapters/results.ts";
import type { Config } from "../config/config.ts";
import { localUrlOf } from "../config/urls.ts";
import { fail, ok, warn } from "./findings.ts";

const PROBE_MS = 5000;

const readiness = z.object({
  ready: z.boolean(),
  role: z.string(),
  leader: z.object({ address: z.string() }).optional(),
  store: z.string(),
  platforms: z.record(z.string(), z.object({ state: z.string(), reason: z.string().optional() })),
});

type Readiness = z.infer<typeof readiness> | "absent" | "silent" | "foreign";

/** What `/readyz` says at the config's address. */
export async function fetchReadiness({ http }: Config): Promise<Readiness> {
  if (http.port === 0) return "absent";
  try {
    const signal = AbortSignal.timeout(PROBE_MS);
    const response = await fetch(`${localUrlOf(http)}/readyz`, { signal, redirect: "manual" });
    return readiness.safeParse(await response.json().catch(() => undefined)).data ?? "foreign";
  } catch (error) {
    return (error as Error).name === "TimeoutError" ? "silent" : "absent";
  }
}

export async function checkServer(config: Config): Promise<Finding[]> {
  if (config.http.port === 0) return [ok("http.port is 0, so there is no fixed address at which to look for a server")];
  const url = localUrlOf(config.http);
  const health = await fetchReadiness(config);
  if (health === "absent") return [warn(`Watchbill is not running at ${url}`, "Start it with `watchbill run`.")];
  if (health === "silent")
    return [fail(`${url} takes connections, and does not answer`, "Restart Watchbill, or change http.port.")];
  if (health === "foreign") return [fail(`Another program answers at ${url}`, "Stop it, or change http.port.")];
  const { ready, role, leader, store, platforms } = health;
  if (store !== "ok") return [fail(`The server at ${url} cannot use its store`, store)];
  if (role === "standby" && leader) return [ok(`The server at ${url} stands by for ${leader.address}`)];
  if (!ready) return [fail(`The server at ${url} is not ready`, "If it has not just started, read its log.")];
  return [
    ok(`The server at ${url} is ready`),
    ...[...config.platforms].map(([name, { platform }]) => {
      const { state, reason = "Read its log." } = platforms[name] ?? {};
      if (state === "up") return ok(`It hears ${platform.title}`);
      if (state === "down") return fail(`It cannot hear ${platform.title}`, reason);
      return state
        ? warn(`It is still catching up on ${platform.title}`, "Run the check again in a minute.")
        : warn(`It runs without ${platform.title}`, "Send it SIGHUP, so that it reads the config again.");
    }),
  ];
}
