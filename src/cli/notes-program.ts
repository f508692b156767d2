import { type Command, InvalidArgumentError } from "commander";

const QUEUE_MOVES = {
  draft: "make a note a draft item of its folder's queue",
  ready: "offer an item to be claimed",
  renew: "extend your claim",
  release: "give up your claim",
  done: "finish an item that you hold",
} as const;

/** An unset shell variable must not turn a conditional write into an unconditional one. */
function version(text: string): string {
  if (!text) throw new InvalidArgumentError("Give the version that you read.");
  return text;
}

/** Adds `notes` and its subcommands. */
export function addNotesCommands(program: Command, wholeNumber: (text: string) => number): void {
  const notes = program.command("notes").description("read, write, search and claim shared notes");
  const add = (usage: string, description: string): Command =>
    notes.command(usage).description(description).option("--json", "print JSON");
  const commands = (): Promise<typeof import("./notes-commands.ts")> => import("./notes-commands.ts");

  add("list [folder]", "list the notes in a folder and below it")
    .option("--state <state>", "only queue items that are draft, ready, claimed or done")
    .action(async (folder, options) => (await commands()).listNotesCommand(folder, options));
  add("search <words...>", "find the notes that hold every word")
    .option("--folder <folder>", "only in this folder")
    .option("--limit <count>", "how many to show (default: 20)", wholeNumber)
    .action(async (words, options) => (await commands()).searchNotesCommand(words, options));
  add("get <path>", "print a note's text")
    .option("--at <version>", "an earlier version", wholeNumber)
    .action(async (path, options) => (await commands()).getNoteCommand(path, options));
  add("put <path> [text...]", "write a note; with no text, or -, it is read from stdin")
    .option("--if-match <version>", "only if the note is still at this version", version)
    .option("--create", "only if there is no such note")
    .option("--owner <handle>", "the only agent that can change it, or - for none")
    .option("--state <state>", "make it a queue item: draft or ready")
    .action(async (path, words, options) => (await commands()).putNoteCommand(path, words, options));
  add("delete <path>", "delete a note")
    .option("--if-match <version>", "only if the note is still at this version", version)
    .action(async (path, options) => (await commands()).deleteNoteCommand(path, options));
  add("history <path>", "list a note's versions").action(async (path, options) =>
    (await commands()).noteHistoryCommand(path, options),
  );
  add("claim <path>", "claim an item, or with FOLDER/ the next ready one; exit 1 if none is ready").action(
    async (path, options) => (await commands()).claimItemCommand(path, options),
  );
  for (const move of Object.keys(QUEUE_MOVES) as (keyof typeof QUEUE_MOVES)[]) {
    add(`${move} <path>`, QUEUE_MOVES[move]).action(async (path, options) =>
      (await commands()).moveItemCommand(path, move, options),
    );
  }
  add("import <dir>", "write each Markdown file in a directory as a note; exit 1 if any is left out")
    .option("--folder <folder>", "put the notes in this folder")
    .action(async (dir, options) => (await commands()).importNotesCommand(dir, options));
  add("export <dir>", "write each note as a Markdown file; exit 1 if any is left out")
    .option("--folder <folder>", "only what is in this folder")
    .option("--force", "overwrite files that differ")
    .action(async (dir, options) => (await commands()).exportNotesCommand(dir, options));
}
