import { styleText } from "node:util";
import { type Logger, pino } from "pino";
import { maskSecrets } from "../../protocols/core/secrets.ts";
import { INCIDENT_KINDS } from "../../protocols/records/incident-kinds.ts";
import { type JournalEntry, subjectOf } from "../../protocols/records/journal.ts";

export type { Logger };

const LEVELS = ["trace", "debug", "info", "warn", "error", "fatal", "silent"];
const NO_SECRETS: readonly string[] = [];

interface LogSetup {
  /** What must never be written, whatever an error holds. */
  readonly secrets?: () => readonly string[];
  readonly stream?: { readonly isTTY?: boolean; hasColors?(): boolean; write(line: string): unknown };
  readonly level?: string | undefined;
}

interface LogLine {
  readonly level: string;
  readonly time: string;
  readonly msg?: string;
  readonly cause?: string;
  readonly err?: { readonly stack?: string };
}

function formatForTerminal(json: string, colours: boolean): string {
  const { level, time, msg = "", cause, err, ...fields } = JSON.parse(json) as LogLine;
  const paint = (style: "dim" | "yellow" | "red", text: string): string => (colours ? styleText(style, text) : text);
  const words = [paint("dim", new Date(time).toTimeString().slice(0, 8))];
  if (level !== "info") words.push(paint(level === "warn" ? "yellow" : level === "debug" ? "dim" : "red", level));
  words.push(cause ? `${msg}: ${cause}` : msg);
  for (const [name, value] of Object.entries(fields))
    words.push(paint("dim", `${name}=${typeof value === "string" ? value : JSON.stringify(value)}`));
  return `${words.join(" ")}${err?.stack ? `\n${err.stack}` : ""}\n`;
}

/** Logs to stderr: short lines in a terminal, JSON elsewhere. The level comes from WATCHBILL_LOG_LEVEL. */
export function createLog(setup: LogSetup = {}): Logger {
  const { secrets = () => NO_SECRETS, stream = process.stderr, level: asked = process.env.WATCHBILL_LOG_LEVEL } = setup;
  const level = asked?.trim().toLowerCase() || "info";
  if (!LEVELS.includes(level)) throw new Error(`WATCHBILL_LOG_LEVEL must be one of ${LEVELS.join(", ")}.`);
  const write = (json: string): void => {
    const hide = (_: string, value: unknown): unknown =>
      typeof value === "string" ? maskSecrets(value, secrets()) : value;
    // Each value is masked by itself, so that the line stays valid JSON.
    const masked = `${JSON.stringify(JSON.parse(json), hide)}\n`;
    stream.write(stream.isTTY ? formatForTerminal(masked, stream.hasColors?.() ?? false) : masked);
  };
  return pino(
    {
      level,
      base: null,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      // Client libraries attach whole requests, bodies included, to their errors.
      serializers: { err: (error: unknown) => ({ stack: error instanceof Error ? error.stack : String(error) }) },
    },
    { write },
  );
}

const INCIDENT_OPENED_REASONS = new Set(INCIDENT_KINDS.map((kind) => `incident.${kind}`));
const NOTABLE = /^(incident|page|ruling|platform)\./;

/** Logs each entry's reason and subject. Its detail may hold users' words, and stays in the store. */
export function logJournal(log: Logger, entries: readonly JournalEntry[]): void {
  const routine = log.isLevelEnabled("debug");
  for (const entry of entries) {
    const level = INCIDENT_OPENED_REASONS.has(entry.reason) ? "warn" : NOTABLE.test(entry.reason) ? "info" : "debug";
    if (routine || level !== "debug") log[level]({ subject: subjectOf(entry) }, entry.reason);
  }
}
