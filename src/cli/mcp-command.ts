import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { type ClientOptions, createHttpCaller, createHttpFileOpener } from "../client/http-client.ts";
import { createMcpServer } from "../mcp/server.ts";

/** Serves until stdin ends. The referee need not be up yet: until it is, each tool call says so. */
export function mcpCommand(options: () => ClientOptions = () => ({})): void {
  const connect = () => ({ call: createHttpCaller(options()), openFile: createHttpFileOpener(options()) });
  // A missing token must stop the start, and not only fail each call.
  connect();
  serveStdio(() => createMcpServer(connect));
}
