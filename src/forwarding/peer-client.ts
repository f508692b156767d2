import type { request } from "node:http";
import { json } from "node:stream/consumers";
import type { ClusterNode } from "../../adapters/store/port.ts";
import type { OperationCall, OperationResult } from "../operations/perform.ts";
import type { InternalCall } from "./internal-calls.ts";

/** Where a node takes other nodes' calls. */
export const PEER_PATH = "/peer";

export const SECRET_HEADER = "watchbill-peer";

/** These modules are loaded on first use, because an `import` of them would load `fetch` too. */
const httpClientFor = ({ address }: ClusterNode): { request: typeof request } =>
  address.startsWith("https:") ? process.getBuiltinModule("https") : process.getBuiltinModule("http");

export type LeaderCall = OperationCall | InternalCall;

export interface ForwardedCall {
  readonly call: LeaderCall;
  /** Set where the call must not be applied twice. It is the same for each try. */
  readonly key?: string | undefined;
}

/** The result of one try: the caller's answer, or the reason to try again. */
export type ForwardResult = OperationResult | { readonly again: string };

export const READY_WITHIN_MS = 1000;

/** Whether a node is running and either leads or knows that its store has failed. */
export async function isResponding(node: ClusterNode): Promise<boolean> {
  return !("again" in (await sendToLeader(node, undefined, READY_WITHIN_MS)));
}

/** Gives a leader a call, or without one asks whether it would take one. Never rejects. */
export function sendToLeader(
  leader: ClusterNode,
  forwarded: ForwardedCall | undefined,
  timeoutMs: number,
  signal?: AbortSignal,
): Promise<ForwardResult> {
  const failure = (cause: string): ForwardResult => ({
    again: `The leader at ${leader.address} did not answer (${cause}). If this lasts, check its http.host and http.advertiseUrl.`,
  });
  return new Promise<ForwardResult>((resolve, reject) => {
    const options = {
      method: forwarded ? "POST" : "GET",
      headers: { [SECRET_HEADER]: leader.secret, "content-type": "application/json" },
      timeout: timeoutMs,
      signal,
    };
    const body = forwarded && JSON.stringify(forwarded);
    const request = httpClientFor(leader).request(leader.address + PEER_PATH, options, (response) => {
      if (response.statusCode === 200) (json(response) as Promise<ForwardResult>).then(resolve, reject);
      else resolve(failure(`something else there said ${response.resume().statusCode}`));
    });
    request.on("timeout", () => request.destroy(new Error("timed out")));
    request.on("error", reject).end(body);
  }).catch(({ code, name, message }: NodeJS.ErrnoException) =>
    // A JSON parser's message would quote the answer, so only its name is given.
    failure(code ?? (name === "Error" ? message : name)),
  );
}
