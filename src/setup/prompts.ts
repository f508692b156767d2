import { createInterface } from "node:readline";
import { confirm, isCancel, log, multiselect, type Option, password, select, text } from "@clack/prompts";
import type { Finding } from "../../adapters/results.ts";
import { oneLine } from "../system/terminal.ts";
import { secretError } from "./init-plan.ts";
import { findingLines, wrapLine } from "./print-findings.ts";

/** The columns that the prompts' left border takes. */
const MARGIN = 4;

/** Ctrl-C or Escape at a prompt ends the process as an interrupt does. */
async function exitIfCancelled<Value>(prompt: Promise<Value | symbol>): Promise<Value> {
  const answer = await prompt;
  return isCancel(answer) ? process.exit(130) : (answer as Value);
}

interface Question {
  /** What Enter alone answers. */
  readonly usual?: string;
  readonly hint?: string;
  readonly fault?: (answer: string) => string | undefined;
}

export async function askText(message: string, { usual = "", hint = usual, fault }: Question = {}): Promise<string> {
  const read = (typed: string | undefined): string => oneLine(typed ?? "") || usual;
  const validate = (typed: string | undefined): string | undefined => fault?.(read(typed));
  return read(await exitIfCancelled<string>(text({ message, placeholder: hint, defaultValue: usual, validate })));
}

export async function askSecret(message: string): Promise<string> {
  const validate = (typed = ""): string | undefined => secretError(typed.trim());
  return (await exitIfCancelled<string>(password({ message, validate, clearOnError: true }))).trim();
}

export const askYes = (message: string, initialValue: boolean): Promise<boolean> =>
  exitIfCancelled<boolean>(confirm({ message, initialValue }));

/** The first option is the usual answer. */
export const askOne = <Value>(message: string, options: Option<Value>[]): Promise<Value> =>
  exitIfCancelled<Value>(select({ message, options }));

export const askSome = <Value>(message: string, options: Option<Value>[], initialValues: Value[]): Promise<Value[]> =>
  exitIfCancelled<Value[]>(multiselect({ message, options, initialValues, required: false }));

/** Runs `work` with a promise that Enter resolves. The terminal stays in line mode, so that `work` can print. */
export async function untilEnter<Result>(work: (entered: Promise<unknown>) => Promise<Result>): Promise<Result> {
  const lines = createInterface({ input: process.stdin, terminal: false });
  try {
    return await work(new Promise((resolve) => lines.once("line", resolve).once("close", () => resolve(""))));
  } finally {
    lines.close();
  }
}

export function showLine(line: string, kind: "message" | "info" | "warn" | "step" = "message", spacing = 1): void {
  log[kind](wrapLine(line, MARGIN).join("\n"), { spacing });
}

export function showSteps(title: string, steps: readonly string[]): void {
  log.info([title, ...steps.flatMap((step, i) => wrapLine(`${i + 1}. ${step}`, MARGIN, "   "))].join("\n"));
}

export function showFindings(findings: readonly Finding[]): void {
  if (findings.length > 0) log.message(findingLines(findings));
}
