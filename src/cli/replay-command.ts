import { loadConfig } from "../config/load.ts";
import { readTextFile } from "../config/text-file.ts";
import { AN_INSTANT, readInstant, readTranscript, strangerWarnings } from "../replay/transcript.ts";
import { printError } from "../system/terminal.ts";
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
  // Last, so that a long story does not scroll them out of sight.
  for (const warning of strangerWarnings(lines, team)) printError(`${file}: ${warning}`);
}
