import { loadConfig, readConfig } from "../config/load.ts";
import { readTextFile } from "../config/text-file.ts";
import { DEMO_CONFIG, DEMO_DAY, DEMO_HEADINGS } from "../demo/transcript.ts";
import { AN_INSTANT, readInstant, readTranscript, strangerWarnings } from "../replay/transcript.ts";
import { print, printError } from "../system/terminal.ts";
import { printReplay } from "./print-replay.ts";

const MOST_MIB = 256;

export function replayCommand(file: string, options: { config: string; until?: string; json?: boolean }): void {
  const until = options.until === undefined ? undefined : readInstant(options.until);
  if (options.until !== undefined && until === undefined) throw new Error(`--until must be ${AN_INSTANT}`);
  const { team } = loadConfig(options.config, { secrets: "optional" });
  const source = readTextFile(file, MOST_MIB);
  if (source === undefined) throw new Error(`${file}: there is no such transcript`);
  const lines = readTranscript(source, file, team);
  printReplay(team, lines, until, options);
  // Printed last, so that long output does not scroll them out of sight.
  for (const warning of strangerWarnings(lines, team)) printError(`${file}: ${warning}`);
}

export function demoCommand({ json }: { json?: boolean }): void {
  const { team } = readConfig(DEMO_CONFIG, "demo.yaml", { env: {} });
  const intro =
    "A day with three agents and two owners. Indented lines are Watchbill's, cut\nto their first line. A ✓ is its reaction, with the id that it recorded.";
  if (!json) print(intro);
  printReplay(team, DEMO_DAY, undefined, { json, headings: DEMO_HEADINGS });
}
