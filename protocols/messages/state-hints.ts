import type { MessageContext } from "../context/message-context.ts";
import type { Statement } from "../grammar/statement.ts";
import { hintAboutAlarms, hintAboutSecondSos, saysItGoesOn } from "./alarm-hints.ts";
import { hintAboutReplacedTask } from "./cancel-hints.ts";
import { hintAboutReturnedFault } from "./returned-fault.ts";
import { hintAboutOwnWork, hintAboutStandup } from "./work-news-hints.ts";

/** Code, quoted lines and long quotations, which are not the sender's own news. */
const SHOWN = /```.*?(?:```|$)|(?<=^|\n)>[^\n]*|"[^"\n]{30,400}"/gs;

const wordsOfReport = ({ subject, fields: { status } }: Statement): string =>
  status ? `${subject}: ${status}` : subject;

/**
 * Tells an agent, once, which tag its state calls for: where it writes prose or a REPORT while its SOS is open, while an
 * offer waits for it, or about work that it holds. This needs no phrase to be recognised, so it works in any language.
 */
export function hintByState(incoming: MessageContext): void {
  const { by, message, parsed } = incoming;
  const { statements, noise } = parsed;
  if (by.role !== "agent" || message.role === "shared" || (noise !== null && noise !== "ack")) return;
  const isProse = statements.length === 0;
  if (statements.some(({ type }) => type === "sos")) return hintAboutSecondSos(incoming);
  const reports = statements.filter(({ type }) => type === "report");
  const isNotOver = reports.some(({ subject }) => saysItGoesOn(subject));
  if (
    noise === null &&
    !isNotOver &&
    statements.every(({ type }) => type === "report" || type === "done" || type === "cancel")
  )
    hintAboutAlarms(incoming, isProse);
  if (noise === null && statements.length === reports.length) hintAboutReturnedFault(incoming);
  if (isProse) hintAboutOwnWork(incoming, incoming.text.slice(0, 1000).replace(SHOWN, " "), true);
  else if (reports.length > 0) hintAboutOwnWork(incoming, reports.map(wordsOfReport).join("\n"), false);
  else if (statements[0]?.type === "standup") hintAboutStandup(incoming, statements[0]);
  else if (statements[0]?.type === "handoff") hintAboutReplacedTask(incoming, statements[0]);
}
