import { randomUUID } from "node:crypto";

/** A tool call. `tool` is the name as the request offers it. */
export type ToolCall = { tool: string; input: object; namespace?: string };
/** What the model says in one call. */
export type Output = { text?: string; call?: ToolCall };
/** One entry of the conversation. The result of a tool call has the role "tool" in every API. */
export type Entry = { role: string; text: string };

/** What every answer reports as spent. */
export const USAGE = { input: 100, output: 10 };

const id = (prefix: string) => `${prefix}_${randomUUID().replaceAll("-", "")}`;
/** Two pieces, so that a client has to join them. */
const pieces = (text: string) => [[...text].slice(0, 3).join(""), [...text].slice(3).join("")];

function textOf(content): string {
  if (Array.isArray(content)) return content.map(textOf).join("\n");
  return typeof content === "string" ? content : content ? textOf(content.text ?? content.content) : "";
}

const anthropic = {
  entries: ({ system, messages }): Entry[] => [
    { role: "system", text: textOf(system) },
    ...messages.map(({ role, content }) => ({
      role: Array.isArray(content) && content.some(({ type }) => type === "tool_result") ? "tool" : role,
      text: textOf(content),
    })),
  ],
  answer({ text, call }: Output, model: string) {
    const content = [
      ...(text === undefined ? [] : [{ type: "text", text }]),
      ...(call ? [{ type: "tool_use", id: id("toolu"), name: call.tool, input: call.input }] : []),
    ];
    const usage = { input_tokens: USAGE.input, output_tokens: USAGE.output };
    const stop = { stop_reason: call ? "tool_use" : "end_turn", stop_sequence: null };
    const whole = { id: id("msg"), type: "message", role: "assistant", model, content, ...stop, usage };
    const blocks = content.flatMap((block, index) => {
      const [empty, deltas] =
        block.type === "text"
          ? [{ text: "" }, pieces(text).map((piece) => ({ type: "text_delta", text: piece }))]
          : [{ input: {} }, [{ type: "input_json_delta", partial_json: JSON.stringify(call.input) }]];
      return [
        { type: "content_block_start", index, content_block: { ...block, ...empty } },
        ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
        { type: "content_block_stop", index },
      ];
    });
    const start = { type: "message_start", message: { ...whole, content: [], stop_reason: null } };
    return {
      whole,
      events: [start, ...blocks, { type: "message_delta", delta: stop, usage }, { type: "message_stop" }],
    };
  },
};

const chatCompletions = {
  entries: ({ messages }): Entry[] => messages.map(({ role, content }) => ({ role, text: textOf(content) })),
  answer({ text, call }: Output, model: string) {
    const head = { id: id("chatcmpl"), created: Math.floor(Date.now() / 1000), model };
    const usage = {
      prompt_tokens: USAGE.input,
      completion_tokens: USAGE.output,
      total_tokens: USAGE.input + USAGE.output,
    };
    const called = call && { name: call.tool, arguments: JSON.stringify(call.input) };
    const tool_calls = call && [{ index: 0, id: id("call"), type: "function", function: called }];
    const finish_reason = call ? "tool_calls" : "stop";
    const message = { role: "assistant", content: text ?? null, tool_calls };
    const chunk = (choice: object) => ({
      ...head,
      object: "chat.completion.chunk",
      choices: [{ index: 0, ...choice }],
    });
    const deltas = [
      { role: "assistant" },
      ...(text === undefined ? [] : pieces(text).map((content) => ({ content }))),
      ...(call ? [{ tool_calls }] : []),
    ];
    return {
      whole: { ...head, object: "chat.completion", choices: [{ index: 0, message, finish_reason }], usage },
      events: [...deltas.map((delta) => chunk({ delta })), { ...chunk({ delta: {}, finish_reason }), usage }, "[DONE]"],
    };
  },
};

const responses = {
  entries: ({ instructions, input }): Entry[] => [
    { role: "system", text: textOf(instructions) },
    ...input.map((item) =>
      item.type?.endsWith("_output")
        ? { role: "tool", text: textOf(item.output) }
        : { role: item.role ?? "assistant", text: textOf(item.content) },
    ),
  ],
  answer({ text, call }: Output, model: string) {
    const content = [{ type: "output_text", text, annotations: [] }];
    const called = call && { name: call.tool, namespace: call.namespace, arguments: JSON.stringify(call.input) };
    const output = [
      ...(text === undefined ? [] : [{ type: "message", id: id("msg"), role: "assistant", content }]),
      ...(call ? [{ type: "function_call", id: id("fc"), call_id: id("call"), ...called }] : []),
    ];
    const usage = { input_tokens: USAGE.input, output_tokens: USAGE.output, total_tokens: USAGE.input + USAGE.output };
    const whole = { id: id("resp"), object: "response", model, status: "completed", output, usage };
    const items = output.flatMap((item, output_index) => {
      const isText = item.type === "message";
      const place = { item_id: item.id, output_index, content_index: 0 };
      return [
        { type: "response.output_item.added", output_index, item: isText ? { ...item, content: [] } : item },
        ...(isText ? pieces(text).map((delta) => ({ type: "response.output_text.delta", ...place, delta })) : []),
        { type: "response.output_item.done", output_index, item },
      ];
    });
    const created = { type: "response.created", response: { ...whole, status: "in_progress", output: [] } };
    return { whole, events: [created, ...items, { type: "response.completed", response: whole }] };
  },
};

/** For each path: how to read its conversation, and how to write an answer, both whole and as stream events. */
export const FORMATS = {
  "/v1/messages": anthropic,
  "/v1/chat/completions": chatCompletions,
  "/v1/responses": responses,
};
