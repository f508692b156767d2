import type {
  RequestPermissionRequest,
  RequestPermissionResponse,
  SessionUpdate,
  ToolCallUpdate,
} from "@agentclientprotocol/sdk/unstable";
import type { ToolRequest, TurnListener } from "./port.ts";

const CANCELLED: RequestPermissionResponse = { outcome: { outcome: "cancelled" } };

function toolRequestOf({ title, name, kind, locations, content, rawInput }: ToolCallUpdate): ToolRequest {
  const diffs =
    content?.flatMap((each) => (each.type === "diff" ? { path: each.path, newText: each.newText } : [])) ?? [];
  const paths = [...new Set([...(locations ?? []), ...diffs].map(({ path }) => path))];
  const facts = diffs.length > 0 ? diffs : paths.length > 0 ? paths : undefined;
  return {
    tool: name ?? kind ?? "tool",
    title: title ?? name ?? kind ?? "a tool that the agent did not name",
    edits: kind === "edit" && paths.length > 0 ? paths : undefined,
    input: rawInput ?? facts,
  };
}

/** Passes one turn's updates and permission requests to its listener. */
export class TurnEvents {
  readonly #listener: TurnListener;
  readonly #over: AbortSignal;
  /** A permission request may leave out what earlier updates said of its call. */
  readonly #calls = new Map<string, ToolCallUpdate>();
  #messageId: string | undefined;

  /** `over` aborts when the turn is cancelled or has ended. */
  constructor(listener: TurnListener, over: AbortSignal) {
    this.#listener = listener;
    this.#over = over;
  }

  receive(update: SessionUpdate): void {
    switch (update.sessionUpdate) {
      case "agent_message_chunk": {
        const { content, messageId } = update;
        if (messageId && this.#messageId && messageId !== this.#messageId) this.#listener.onText("\n\n");
        this.#messageId = messageId ?? this.#messageId;
        if (content.type === "text") this.#listener.onText(content.text);
        return;
      }
      case "tool_call":
      case "tool_call_update":
        this.#remember(update);
        if (update.status === "completed" || update.status === "failed") this.#calls.delete(update.toolCallId);
        return this.#listener.onTool(update.sessionUpdate === "tool_call");
      case "agent_thought_chunk":
        return this.#listener.onThought();
      case "plan":
      case "plan_update":
      case "subagent_update":
        return this.#listener.onTool(false);
    }
  }

  /** Only the options for one call are ever chosen, and never those for always. */
  async answer(
    { toolCall, options }: RequestPermissionRequest,
    withdrawn: AbortSignal,
  ): Promise<RequestPermissionResponse> {
    const [allow, reject] = ["allow_once", "reject_once"].map((kind) => options.find((each) => each.kind === kind));
    const signal = AbortSignal.any([this.#over, withdrawn]);
    const isAllowed = allow && (await this.#listener.askPermission(toolRequestOf(this.#remember(toolCall)), signal));
    const chosen = isAllowed ? allow : reject;
    return chosen && !signal.aborted ? { outcome: { outcome: "selected", optionId: chosen.optionId } } : CANCELLED;
  }

  #remember(update: ToolCallUpdate): ToolCallUpdate {
    const given = Object.entries(update).filter(([, value]) => value !== undefined && value !== null);
    const call = { ...this.#calls.get(update.toolCallId), ...Object.fromEntries(given), toolCallId: update.toolCallId };
    this.#calls.set(call.toolCallId, call);
    return call;
  }
}
