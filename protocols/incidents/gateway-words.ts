import { lastGatewayLine } from "../context/availability.ts";
import { fieldLines } from "../context/formatting.ts";
import type { RuleContext } from "../context/rule-context.ts";
import type { Handle } from "../core/team.ts";
import { mayRead, PUBLIC } from "../visibility/readers.ts";

/** The gateway's last line, which is most often the cause. */
export function gatewayWords(ctx: RuleContext, handle: Handle): string[] {
  const line = lastGatewayLine(ctx, handle);
  if (!line) return [];
  const label = line.repeated
    ? "It gives every message the same answer"
    : line.kind === "error"
      ? "Its gateway's last error"
      : "It may be in a long or stuck run. Its gateway's last line";
  // Naming a private message keeps its words from those who may not read it.
  const source = mayRead(ctx, PUBLIC, line.message) ? "" : ` (${line.message})`;
  return fieldLines({ [label + source]: line.text });
}
