import { type Finding, fail, ok } from "../../adapters/results.ts";
import type { Config } from "../config/config.ts";
import { configDigest } from "../config/digest.ts";
import { localUrlOf } from "../config/urls.ts";
import { fetchReadiness } from "../setup/server-checks.ts";

/** Has the config's server read the config again. Gives undefined if no server runs. */
export async function reloadServer(config: Config): Promise<Finding | undefined> {
  const url = localUrlOf(config.http);
  const health = await fetchReadiness(config);
  if (health === "absent") return undefined;
  if (typeof health === "string")
    return fail(`The program at ${url} does not answer as Watchbill does`, "Stop it, or change http.port.");
  const headers = { authorization: `Bearer ${configDigest(config.file)}` };
  const answer = await fetch(`${url}/reload`, { method: "POST", headers, redirect: "manual" });
  if (answer.ok) return ok(`The server at ${url} has read the config again`);
  if (answer.status === 409)
    return fail(`The server at ${url} refused the new config`, ((await answer.json()) as { detail: string }).detail);
  const cure = `If it is another team's, change http.port. Otherwise restart it with ${config.file} and its .env.`;
  return fail(`The server at ${url} does not run from these files`, cure);
}
