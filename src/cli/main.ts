#!/usr/bin/env node
import { maskSecrets } from "../../protocols/core/secrets.ts";
import { printError } from "../system/terminal.ts";

function report(error: unknown): void {
  printError(maskSecrets(error instanceof Error ? error.message : String(error), [process.env.WATCHBILL_TOKEN ?? ""]));
  process.exitCode = 2;
}

function fail(error: unknown): never {
  report(error);
  process.exit();
}

process.on("uncaughtException", fail);
// EPIPE only means that the reader, such as `head`, has stopped reading.
process.stdout.on("error", (error: NodeJS.ErrnoException) => error.code === "EPIPE" || report(error));

const words = process.argv.slice(2);
try {
  // Cron runs this line every minute, and loading the argument parser would take as long as the check.
  if (words.join(" ") === "inbox --check") await (await import("./inbox-command.ts")).inboxCommand({ check: true });
  else await (await import("./program.ts")).runProgram(words);
} catch (error) {
  fail(error);
}
