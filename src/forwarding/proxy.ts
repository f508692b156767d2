import type { IncomingMessage, ServerResponse } from "node:http";
import { pipeline } from "node:stream";
import type { ClusterNode } from "../../adapters/store/port.ts";
import { HOST_HEADER, httpClientFor, SECRET_HEADER } from "./peer-client.ts";

const ANSWER_WITHIN_MS = 10_000;

/** These describe one connection, and not the message. */
const HOP_BY_HOP = new Set(["connection", "keep-alive", "upgrade", "expect", "host"]);

const endToEnd = ({ headers }: IncomingMessage): IncomingMessage["headers"] =>
  Object.fromEntries(Object.entries(headers).filter(([name]) => !HOP_BY_HOP.has(name)));

/**
 * Gives the leader a whole request, once, and streams its answer back until that ends or `signal` aborts. Resolves to
 * whether an answer began. `begin` is called just before it does.
 */
export function proxyRequest(
  leader: ClusterNode,
  request: IncomingMessage,
  begin: () => ServerResponse,
  signal: AbortSignal,
): Promise<boolean> {
  const base = new URL(leader.address);
  const path = base.pathname.replace(/\/$/, "") + request.url;
  const headers = { ...endToEnd(request), [SECRET_HEADER]: leader.secret, [HOST_HEADER]: request.headers.host };
  return new Promise((resolve) => {
    let begun = false;
    const options = { method: request.method, path, headers, timeout: ANSWER_WITHIN_MS, signal: signal };
    const onward = httpClientFor(leader).request(base, options, (answer) => {
      begun = true;
      // A stream of events may be silent for long.
      onward.setTimeout(0);
      const response = begin().writeHead(answer.statusCode ?? 502, endToEnd(answer));
      response.flushHeaders();
      pipeline(answer, response, () => resolve(true));
    });
    onward.on("timeout", () => onward.destroy(new Error("timed out"))).on("error", () => resolve(begun));
    request.pipe(onward);
  });
}
