import { styleText } from "node:util";
import type { Finding } from "../../adapters/results.ts";
import { oneLine } from "../system/terminal.ts";

const MARKS = { ok: ["green", "ok  "], warn: ["yellow", "warn"], fail: ["red", "FAIL"] } as const;

/** Breaks a line at spaces to fit the terminal, with `indent` before each further part. A link stays whole. */
export function wrapLine(line: string, margin: number, indent = ""): string[] {
  const width = Math.max((process.stdout.columns || Number.POSITIVE_INFINITY) - margin, 30);
  const lines: string[] = [];
  for (const word of oneLine(line).split(" ")) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + 1 + word.length <= width) lines[lines.length - 1] = `${last} ${word}`;
    else lines.push(last === undefined ? word : indent + word);
  }
  return lines;
}

/** Each finding and its fix, as lines with no control characters except the colour of the mark. */
export function findingLines(findings: readonly Finding[]): string[] {
  const coloured = process.stdout.isTTY && process.stdout.hasColors();
  return findings.flatMap((finding) => {
    const [colour, mark] = MARKS[finding.status];
    const cure = finding.status === "ok" ? [] : wrapLine(`Cure: ${finding.cure}`, 10);
    return [...wrapLine(finding.what, 10), ...cure].map((line, i) =>
      i > 0 ? `      ${line}` : `${coloured ? styleText(colour, mark) : mark}  ${line}`,
    );
  });
}

export function printFindings(title: string, findings: readonly Finding[]): void {
  process.stdout.write(`${[title, ...findingLines(findings)].join("\n  ")}\n\n`);
}

/** Ends the process once its output is out: a check that timed out may still hold a socket. */
export function exitAfterFlush(code: number): void {
  process.stdout.write("", () => process.exit(code));
}
