import {
  type CallToolResult,
  type Tool as ListedTool,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  type ServerContext,
} from "@modelcontextprotocol/server";
import { z } from "zod";
import { parseFileId } from "../../protocols/core/files.ts";
import { isRefusal } from "../../protocols/core/refusal.ts";
import type { CallApi } from "../operations/catalogue.ts";
import type { OpenFile } from "../operations/files.ts";
import { readInput } from "../operations/input.ts";
import { WatchbillError } from "../operations/problem.ts";
import { VERSION } from "../system/version.ts";
import { fileContent } from "./file-content.ts";
import { INSTRUCTIONS, TOOLS } from "./tools.ts";

const LISTED = [...TOOLS].map(([name, { description, input, annotations }]) => {
  const { type, properties, required } = z.toJSONSchema(input);
  const inputSchema = { type, properties, ...(required && { required }) };
  return { name, description, inputSchema, annotations } as ListedTool;
});

const NO_SUCH_TOOL = `No such tool. The tools are ${[...TOOLS.keys()].join(", ")}.`;

const textResult = (text: string): CallToolResult => ({ content: [{ type: "text", text }] });
const errorResult = (text: string): CallToolResult => ({ ...textResult(text), isError: true });

/** What a connected agent's session adds to the server. */
export interface SessionOptions {
  /** A first line for the instructions. */
  readonly notice?: string | undefined;
  /** An experimental capability to declare. */
  readonly capability?: string | undefined;
  /** Says why a call with this `_meta` is refused, if it is. */
  readonly refuse?: (meta: Readonly<Record<string, unknown>>) => string | undefined;
}

/**
 * The tools on the SDK's server. It holds no state, and `callerFor` says how each call reaches the referee, and as whom.
 */
export function createMcpServer(
  callerFor: (context: ServerContext) => { call: CallApi; openFile: OpenFile },
  { notice, capability, refuse }: SessionOptions = {},
): Server {
  const capabilities = { tools: {}, ...(capability && { experimental: { [capability]: {} } }) };
  const options = { capabilities, instructions: notice ? `${notice}\n${INSTRUCTIONS}` : INSTRUCTIONS };
  const server = new Server({ name: "watchbill", version: VERSION }, options);
  server.setRequestHandler("tools/list", () => ({ tools: LISTED }));
  server.setRequestHandler("tools/call", async ({ params }, context) => {
    const tool = TOOLS.get(params.name);
    if (!tool) throw new ProtocolError(ProtocolErrorCode.InvalidParams, NO_SUCH_TOOL);
    const refusal = refuse?.(params._meta ?? {});
    if (refusal) return errorResult(refusal);
    const input = readInput(tool.input, params.arguments ?? {});
    if (isRefusal(input)) return errorResult(input.message);
    try {
      const { call, openFile } = callerFor(context);
      const file = params.name === "look_up" ? parseFileId(String(input.id)) : undefined;
      if (file) return await fileContent(openFile, file, context.mcpReq.signal);
      return textResult((await tool.run(call, input, context.mcpReq.signal)).join("\n"));
    } catch (error) {
      if (error instanceof WatchbillError) return errorResult(error.message);
      throw error;
    }
  });
  return server;
}
