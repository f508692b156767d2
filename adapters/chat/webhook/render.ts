import { type Text, toPlainText } from "../../../protocols/core/text.ts";
import { toIso } from "../../../protocols/time/instant.ts";
import type { Outgoing } from "../port.ts";
import { splitText } from "../split.ts";

/** A message as the gateway gets it: `text` for one that shows no styles, `spans` for one that does. */
export function render({ text, buttons = [], relay, silent = false }: Outgoing): object {
  const mentioned = text.flatMap((span) =>
    typeof span !== "string" && span.type === "mention" && span.account ? [span.account] : [],
  );
  return {
    text: toPlainText(text),
    spans: text.map((span) => {
      if (typeof span === "string") return { type: "text", text: span };
      if (span.type === "time") return { ...span, at: toIso(span.at) };
      return span.type === "mention" ? { ...span, text: toPlainText([span]) } : span;
    }),
    notify: [...new Set(mentioned)],
    buttons,
    relay,
    silent,
  };
}

export function split(text: Text, lead: Text | undefined, limit: number): Text[] {
  return splitText(text, { limit, lead, measure: (span) => toPlainText([span]).length });
}
