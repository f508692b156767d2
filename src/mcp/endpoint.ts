import { toNodeHandler } from "@modelcontextprotocol/node";
import {
  classifyInboundRequest,
  createMcpHandler,
  type JSONRPCRequest,
  type Server,
  SUPPORTED_PROTOCOL_VERSIONS,
} from "@modelcontextprotocol/server";
import type { FastifyReply, FastifyRequest } from "fastify";
import type { HttpContext } from "../http/context.ts";
import { baseUrlFor, fileOpenerFor, withFileUrls } from "../http/files.ts";
import { internalErrorProblem, sendProblem } from "../http/problems.ts";
import { createCaller, type Perform } from "../operations/perform.ts";
import { withCallerRecheck } from "../operations/recheck-caller.ts";
import { createMcpServer } from "./server.ts";
import { SharedTransport } from "./shared-transport.ts";

export interface McpEndpoint {
  /** Answers an authenticated POST. */
  serve(request: FastifyRequest, reply: FastifyReply): Promise<FastifyReply>;
  close(): Promise<void>;
}

type RequestFacts = Pick<FastifyRequest, "caller" | "isStillCaller"> & { readonly base: string };

const MOST_IDLE_SERVERS = 64;

/** Whether this is a tool call in a revision that opens with `initialize`. It needs nothing from that handshake. */
function isPlainCall({ body, headers }: FastifyRequest): boolean {
  const version = headers["mcp-protocol-version"] as string | undefined;
  if (version !== undefined && !SUPPORTED_PROTOCOL_VERSIONS.includes(version)) return false;
  const { method, id } = (body ?? {}) as Partial<JSONRPCRequest>;
  return (
    method === "tools/call" &&
    id !== undefined &&
    classifyInboundRequest({ httpMethod: "POST", body }).kind === "legacy"
  );
}

/**
 * Streamable HTTP without sessions, so that any node can answer and a restart breaks no client. Every request is answered
 * by a server from `createMcpServer`. The SDK's handler is the general way to it, and two shortcuts save CPU time:
 * - Tool calls in revisions with `initialize` skip the handler and share one server, which halves their cost.
 * - The handler reuses servers for later revisions, which keep no state in one. That saves about a quarter.
 */
export async function openEndpoint(context: HttpContext): Promise<McpEndpoint> {
  const { perform, log } = context;
  const logged: Perform = (call, cancelled) =>
    perform(call, cancelled).catch((error) => ({ problem: internalErrorProblem(error, log) }));
  const create = (): Server =>
    createMcpServer(({ http }) => {
      const { caller, isStillCaller, base } = (http?.authInfo?.extra ?? {}) as RequestFacts;
      const call = createCaller(caller, withCallerRecheck(withFileUrls(logged, base), isStillCaller));
      return { call, openFile: fileOpenerFor(context, caller) };
    });

  const transport = new SharedTransport();
  await create().connect(transport);

  const idleServers: Server[] = [];
  const handler = createMcpHandler(({ era }) => {
    if (era === "legacy") return create();
    const server = idleServers.pop() ?? create();
    server.onclose = () => void (idleServers.length < MOST_IDLE_SERVERS && idleServers.push(server));
    return server;
  });
  const handle = toNodeHandler(handler);

  return {
    async serve(request, reply) {
      if (request.body === undefined) return sendProblem(reply, { status: 400, detail: "Send a JSON-RPC message." });
      const { caller, isStillCaller } = request;
      const extra: RequestFacts = { caller, isStillCaller, base: baseUrlFor(context, request) };
      const auth = { token: "", clientId: caller, scopes: [], extra };
      if (isPlainCall(request)) {
        const cancel = transport.exchange(request.body as JSONRPCRequest, auth, (answer) => reply.send(answer));
        reply.raw.once("close", cancel);
      } else {
        const { method, url } = request;
        // The body has been read as JSON, whatever the client called it.
        request.raw.headers["content-type"] = "application/json";
        await handle(Object.assign(request.raw, { method, url, auth }), reply.hijack().raw, request.body);
      }
      return reply;
    },
    async close() {
      await handler.close();
      await transport.close();
    },
  };
}
