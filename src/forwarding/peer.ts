import type { request } from "node:http";
import { json } from "node:stream/consumers";
import type { Node } from "../../adapters/store/port.ts";
import type { Call, Outcome } from "../operations/perform.ts";
import type { Errand } from "./errands.ts";

/** Where a node takes other nodes' calls. */
export const PEER_PATH = "/peer";

export const SECRET_HEADER = "watchbill-peer";
/** The Host that the client named, on a request that is passed on whole. */
export const HOST_HEADER = "watchbill-host";

/** An `import` of these would load `fetch` too. */
export const clientFor = ({ address }: Node): { request: typeof request } =>
  address.startsWith("https:") ? process.getBuiltinModule("https") : process.getBuiltinModule("http");

export type Job = Call | Errand;

export interface Passed {
  readonly call: Job;
  /** Set where the call must not be applied twice. It is the same for each try. */
  readonly key?: string | undefined;
}

/** What one try came to: the caller's answer, or why another try is called for. */
export type Try = Outcome | { readonly again: string };

export const READY_WITHIN_MS = 1000;

/** Whether a node is running and either leads or knows that its store has failed. */
export async function answers(node: Node): Promise<boolean> {
  return !("again" in (await askLeader(node, undefined, READY_WITHIN_MS)));
}

/** Gives a leader a call, or without one asks whether it would take one. Never rejects. */
export function askLeader(
  leader: Node,
  passed: Passed | undefined,
  timeoutMs: number,
  cut?: AbortSignal,
): Promise<Try> {
  const failure = (cause: string): Try => ({
    again: `The leader at ${leader.address} did not answer (${cause}). If this lasts, check its http.host and http.advertiseUrl.`,
  });
  return new Promise<Try>((resolve, reject) => {
    const options = {
      method: passed ? "POST" : "GET",
      headers: { [SECRET_HEADER]: leader.secret, "content-type": "application/json" },
      timeout: timeoutMs,
      signal: cut,
    };
    const body = passed && JSON.stringify(passed);
    const request = clientFor(leader).request(leader.address + PEER_PATH, options, (response) => {
      if (response.statusCode === 200) (json(response) as Promise<Try>).then(resolve, reject);
      else resolve(failure(`something else there said ${response.resume().statusCode}`));
    });
    request.on("timeout", () => request.destroy(new Error("timed out")));
    request.on("error", reject).end(body);
  }).catch(({ code, name, message }: NodeJS.ErrnoException) =>
    // A parser's message quotes what it was given.
    failure(code ?? (name === "Error" ? message : name)),
  );
}
