import { STATUS_CODES } from "node:http";
import type { Duplex } from "node:stream";
import type { FastifyError, FastifyReply } from "fastify";
import { InvalidRecord } from "../../protocols/ledger/validation.ts";
import type { Problem } from "../operations/problem.ts";
import { Unavailable } from "../store/unavailable.ts";
import type { Logger } from "../system/log.ts";

export const MAX_REQUEST_BYTES = 2 * 1024 * 1024;
export const REQUEST_TOO_LARGE = `The request is larger than the limit of ${MAX_REQUEST_BYTES / 1024 / 1024} MiB. Send less at once.`;
export const PROBLEM_TYPE = "application/problem+json";

function documentOf({ status, detail }: Problem): string {
  return JSON.stringify({ type: "about:blank", title: STATUS_CODES[status], status, detail });
}

/** Answers with an RFC 9457 problem document. */
export function sendProblem(reply: FastifyReply, problem: Problem): FastifyReply {
  if (problem.retryAfter !== undefined) reply.header("retry-after", problem.retryAfter);
  return reply.code(problem.status).type(PROBLEM_TYPE).send(documentOf(problem));
}

/** Logs a fault of our own, and gives what the caller is told of it. */
export function internalErrorProblem(error: unknown, log: Logger): Problem {
  log.error({ err: error }, "a request failed");
  if (error instanceof InvalidRecord) return { status: 500, detail: error.message };
  return { status: 500, detail: "Watchbill failed on this request. Its log has the cause." };
}

const DETAILS: Readonly<Record<string, string>> = {
  FST_ERR_CTP_BODY_TOO_LARGE: REQUEST_TOO_LARGE,
  FST_ERR_CTP_INVALID_MEDIA_TYPE: "The Content-Type cannot be read. Send application/json.",
  FST_ERR_BAD_URL: "The path is not a valid URL. Percent-encode it.",
  FST_ERR_MAX_PARAM_LENGTH: "A part of the path is too long. Check the id.",
};

/** Answers an error that Fastify raised or a handler threw. */
export function sendError(reply: FastifyReply, error: FastifyError, log: Logger): FastifyReply {
  if (error instanceof Unavailable) return sendProblem(reply, { status: 503, detail: error.message, retryAfter: 1 });
  const status = error.statusCode ?? 500;
  // Closing on a client that is still sending resets the connection, and it would never see the refusal.
  reply.removeHeader("connection");
  if (status >= 500) return sendProblem(reply, internalErrorProblem(error, log));
  return sendProblem(reply, { status, detail: DETAILS[error.code] ?? error.message });
}

const UNREADABLE: Readonly<Record<string, Problem>> = {
  HPE_HEADER_OVERFLOW: { status: 431, detail: "The request's headers are too large. Send fewer." },
  ERR_HTTP_REQUEST_TIMEOUT: { status: 408, detail: "The request took too long to arrive. Send it again." },
};
const NOT_HTTP: Problem = { status: 400, detail: "That is not valid HTTP. Use http://, not https://." };

/** Answers bytes that never became a request. */
export function refuseMalformedRequest(error: { code: string }, socket: Duplex): void {
  const problem = UNREADABLE[error.code] ?? NOT_HTTP;
  const body = documentOf(problem);
  const head = `HTTP/1.1 ${problem.status} ${STATUS_CODES[problem.status]}\r\nConnection: close`;
  if (socket.writable)
    socket.write(`${head}\r\nContent-Type: ${PROBLEM_TYPE}\r\nContent-Length: ${body.length}\r\n\r\n${body}`);
  socket.destroy();
}
