import type { TestContext } from "vitest";
import { listen, sendJson } from "../fakes/loopback.ts";
import { type Entry, FORMATS, type Output, type ToolCall, USAGE } from "./model-formats.ts";

/** One call to the model, in the same shape for every API. */
export interface ModelCall {
  /** When it arrived, as `Date.now()`. */
  at: number;
  entries: Entry[];
  /** The whole conversation, with the system prompt. */
  text: string;
  /** What came after the model's last output: the new prompt, or the results of its tool call. */
  latest: string;
  /** Whether this call continues a turn, with the result of a tool call. */
  afterTool: boolean;
  /** The tools on offer. Add `input` to one to call it. */
  tools: Omit<ToolCall, "input">[];
  /** The request as it was sent. */
  body: object;
}

/** Gives text, text and a tool call, or an HTTP error such as `{ status: 401 }`. */
export type Script = (call: ModelCall) => Answer | Promise<Answer>;
type Answer = string | Output | { status: number };

const toolsOf = (tools = [], namespace?: string) =>
  tools.flatMap((tool) =>
    tool.type === "namespace"
      ? toolsOf(tool.tools, tool.name)
      : [{ tool: tool.function?.name ?? tool.name ?? tool.type, namespace }],
  );

function readCall(entries: Entry[], body): ModelCall {
  const latest = entries.slice(entries.findLastIndex(({ role }) => role === "assistant") + 1);
  const joined = (some: Entry[]) => some.map(({ text }) => text).join("\n");
  return {
    at: Date.now(),
    entries,
    text: joined(entries),
    latest: joined(latest),
    afterTool: latest.some(({ role }) => role === "tool"),
    tools: toolsOf(body.tools),
    body,
  };
}

function errorOf(status: number) {
  const cause =
    status === 401
      ? { type: "authentication_error", code: "invalid_api_key", message: "Invalid API key" }
      : { type: "api_error", message: `The scripted model answered ${status}` };
  return { type: "error", error: cause };
}

/**
 * A scripted model on loopback, for Anthropic's messages and OpenAI's chat completions and responses. Assign to `script`
 * to change its answers. `calls` holds every call but those that count tokens. It stops when the test ends.
 */
export async function startModel({ onTestFinished }: Pick<TestContext, "onTestFinished">, script: Script) {
  const { url, close } = await listen(async (request, response, text) => {
    const path = request.url.split("?")[0];
    if (path === "/v1/messages/count_tokens") return sendJson(response, 200, { input_tokens: USAGE.input });
    const format = request.method === "POST" && FORMATS[path];
    if (!format) return sendJson(response, 404, errorOf(404));

    const body = JSON.parse(text);
    const call = readCall(format.entries(body), body);
    model.calls.push(call);
    const answer = await model.script(call);
    const output = typeof answer === "string" ? { text: answer } : answer;
    if ("status" in output) return sendJson(response, output.status, errorOf(output.status));

    const { whole, events } = format.answer(output, body.model);
    if (!body.stream) return sendJson(response, 200, whole);
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of events) {
      if (event.type) response.write(`event: ${event.type}\n`);
      response.write(`data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`);
    }
    response.end();
  });
  onTestFinished(close);
  const model = { url, script, calls: [] as ModelCall[] };
  return model;
}
