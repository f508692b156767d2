import { Server } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { type ClientOptions, createHttpCaller, createHttpFileOpener } from "../client/http-client.ts";
import { createMcpServer, type SessionOptions } from "../mcp/server.ts";
import { VERSION } from "../system/version.ts";

/** Serves until stdin ends. The referee need not be up yet: until it is, each tool call says so. */
export function mcpCommand(options: () => ClientOptions = () => ({}), session?: SessionOptions): void {
  const connect = () => ({ call: createHttpCaller(options()), openFile: createHttpFileOpener(options()) });
  // A missing token must stop the start, and not only fail each call.
  connect();
  serveStdio(() => createMcpServer(connect, session));
}

/** A server that exited would show as an error in the user's session. */
export function serveNoTools(instructions?: string): void {
  serveStdio(() => {
    const server = new Server(
      { name: "watchbill", version: VERSION },
      { capabilities: { tools: {} }, ...(instructions && { instructions }) },
    );
    server.setRequestHandler("tools/list", () => ({ tools: [] }));
    return server;
  });
}
