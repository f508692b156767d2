import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { createHttpCaller, createHttpFileOpener } from "../client/http-client.ts";
import { createMcpServer } from "../mcp/server.ts";

/** Serves until stdin ends. The referee need not be up yet: until it is, each tool call says so. */
export function mcpCommand(): void {
  const server = { call: createHttpCaller(), openFile: createHttpFileOpener() };
  serveStdio(() => createMcpServer(() => server));
}
