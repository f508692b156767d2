import { readFile } from "node:fs/promises";
import type { StoreSetup } from "../../adapters/store/port.ts";
import { pluralize } from "../../protocols/context/formatting.ts";
import { loadConfig } from "../config/load.ts";
import { backUp } from "../maintenance/backup.ts";
import { withFileErrors } from "../maintenance/file-errors.ts";
import { readRawRecord, repairRecord } from "../maintenance/repair.ts";
import { type RestoreOptions, restore } from "../maintenance/restore.ts";
import { checkpointFile } from "../store/checkpoint.ts";
import { escapeUnprintable, print, printError, printResult } from "../system/terminal.ts";

interface Options {
  readonly config: string;
  readonly json?: boolean;
}

type BackupOptions = Options & { out?: string; force?: boolean };
type RepairOptions = Options & { with?: string; remove?: boolean };

const FIND_AND_REPAIR = "`watchbill doctor` lists such records, and `watchbill repair` corrects them.";

/** What is printed can be edited and given back, so no character of it is dropped. */
const printStored = (json: string): void => print(escapeUnprintable(json));

function storeOf({ config }: Options): StoreSetup & { directory: string } {
  const { store, team, directory } = loadConfig(config, { secrets: "optional" });
  return { location: store, team: team.name, directory };
}

export async function backupCommand(named: string | undefined, options: BackupOptions): Promise<void> {
  const [file, another] = [named, options.out].filter(Boolean);
  if (!file || another) throw new Error("Name one file to write, as in `watchbill backup team.backup`.");
  const made = await backUp(storeOf(options), file, options);
  const words = `Backed up ${pluralize(made.records, "record")} of ${made.team} to ${file}.`;
  printResult({ file, ...made }, options.json, () => words);
  if (made.damaged) printError(`The store, and so the backup, holds ${made.damaged}. ${FIND_AND_REPAIR}`);
}

export async function restoreCommand(file: string, options: Options & RestoreOptions): Promise<void> {
  const setup = storeOf(options);
  const restored = await restore(setup, file, { ...options, checkpointFile: checkpointFile(setup, setup.directory) });
  printResult(restored, options.json, ({ records, team, takenAt, waiting, held, signedOut, nextTask }) => {
    const keep = "If none was revoked since, you can restore with --replace --keep-grants";
    const lines = [
      `Restored ${pluralize(records, "record")} of ${team}, as of ${takenAt}. The next task will be ${nextTask}.`,
      held > 0 && `Waiting to be sent then, and now held as undeliverable for an owner to retry or dismiss: ${held}.`,
      waiting > held && `Waiting to be sent then, and going out at the next start: ${waiting - held}.`,
      signedOut > 0 && `Hosted assistants that must sign in again: ${signedOut}. ${keep}.`,
    ];
    return lines.filter(Boolean).join("\n");
  });
  if (restored.damaged) printError(`The store now holds ${restored.damaged}. ${FIND_AND_REPAIR}`);
}

export async function repairCommand(key: string, options: RepairOptions): Promise<void> {
  const { with: file, remove } = options;
  if (file !== undefined && remove) throw new Error("Give either --with or --remove.");
  const setup = storeOf(options);
  if (file === undefined && !remove) return printStored(await readRawRecord(setup, key));
  const json = file === undefined ? null : (await withFileErrors("read", file, () => readFile(file, "utf8"))).trim();
  const before = await repairRecord(setup, key, json);
  print(`${remove ? "Removed" : "Replaced"} ${key}. It was:`);
  printStored(before);
}
