import type { RouteGroup } from "../http/context.ts";
import { createOversizePostHook } from "../http/oversize-post.ts";
import { sendProblem } from "../http/problems.ts";
import type { McpEndpoint } from "../mcp/endpoint.ts";
import { createMcpAuthHook } from "../oauth/mcp-auth.ts";

/** MCP at /mcp. If no agent had a token at the start, the SDK is loaded by the first request for it. */
export const mcpRoutes: RouteGroup = (app, context) => {
  let endpoint: Promise<McpEndpoint> | undefined;
  const preParsing = createOversizePostHook(context, /[{,]\s*"name"\s*:\s*"post"/);
  const options = { onRequest: createMcpAuthHook(context), preParsing, config: { ownOriginCheck: true } };
  app.all("/mcp", options, async (request, reply) => {
    if (request.method !== "POST") {
      const detail = "This MCP server keeps no sessions and opens no streams. Use POST.";
      return sendProblem(reply.header("allow", "POST"), { status: 405, detail });
    }
    endpoint ??= import("../mcp/endpoint.ts").then(({ openEndpoint }) => openEndpoint(context));
    return (await endpoint).serve(request, reply);
  });
  app.addHook("onClose", async () => (await endpoint)?.close());
};
