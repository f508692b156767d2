import { Command, CommanderError, InvalidArgumentError, Option } from "commander";
import { VERSION } from "../system/version.ts";
import { addNotesCommands } from "./notes-program.ts";

/** Which config a command reads, and whether the user named it on the command line. */
export interface ConfigChoice {
  readonly config: string;
  readonly configGiven: boolean;
}

function wholeNumber(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError("Give a whole number.");
  return Number(text);
}

const repeated = (text: string, earlier: string[] = []): string[] => [...earlier, text];
const handles = (text: string, earlier: string[] = []): string[] => earlier.concat(text.match(/[^,\s]+/g) ?? []);

const JSON_FLAG = ["--json", "print JSON"] as const;

/** Each command loads its module only when it runs. */
function addCommands(program: Command): void {
  const add = (usage: string, description: string, parent = program): Command =>
    parent.command(usage).description(description);
  const withConfig = <Options>(options: Options): Options & ConfigChoice => ({
    ...options,
    config: program.opts().config,
    configGiven: program.getOptionValueSource("config") === "cli",
  });
  const port = new Option("--port <port>", "with --serve; by default any free one").argParser(wholeNumber);

  program.commandsGroup("The referee:");
  add("run", "run the referee")
    .option("--observe", "record and show, but send nothing")
    .option("--starter", "write a starter config if there is none")
    .action(async (options) => (await import("./run-command.ts")).runCommand(withConfig(options)));
  add("demo", "play a scripted day through the real rules")
    .option("--serve", "serve the dashboard, filled with a day that is still going on")
    .addOption(port.implies({ serve: true }))
    .option(...JSON_FLAG)
    .action(async (options) =>
      options.serve
        ? (await import("./demo-serve-command.ts")).serveDemoCommand(options)
        : (await import("./replay-command.ts")).demoCommand(options),
    );
  add("parse", "show what the referee reads in a message on stdin")
    .option("--jsonl", 'read {"text"} lines, and print a result a line')
    .option(...JSON_FLAG)
    .action(async (options) => (await import("./parse-command.ts")).parseCommand(withConfig(options)));
  add("replay <file>", "run a transcript on a virtual clock, with no store and no network")
    .option("--until <time>", "run the clock on to this time")
    .option(...JSON_FLAG)
    .action(async (file, options) => (await import("./replay-command.ts")).replayCommand(file, withConfig(options)));

  program.commandsGroup("What is going on:");
  add("login [owner]", "print a one-time link that signs an owner in to the dashboard")
    .option(...JSON_FLAG)
    .action(async (owner, options) => (await import("./login-command.ts")).loginCommand(owner, withConfig(options)));
  add("board", "show what needs an owner, and each agent's state and tasks")
    .option(...JSON_FLAG)
    .action(async (options) => (await import("./status-commands.ts")).boardCommand(withConfig(options)));
  add("tasks", "list tasks, open and closed")
    .option("--open", "only open tasks")
    .addOption(new Option("--closed", "only closed tasks").conflicts("open"))
    .option("--search <words>", "only tasks with these words, whatever their case and accents")
    .option("--since <time>", "only tasks closed, or else made, since a time ago such as 36h, or a date")
    .option("--assignee <handle>", "only this member's tasks")
    .option(...JSON_FLAG)
    .action(async (options) => (await import("./status-commands.ts")).tasksCommand(withConfig(options)));
  add("report", "show each agent's record: work done, responses, stalls, standups, pages, turns and tokens")
    .option("--since <time>", "a time ago such as 36h, a date, or a date and time (default: 7 days before the end)")
    .option("--until <time>", "the same, for the end of the period; by default now")
    .option(...JSON_FLAG)
    .action(async (options) => (await import("./report-command.ts")).reportCommand(withConfig(options)));
  add("why <id>", "explain a task, incident, ruling, message, thread or member")
    .option(...JSON_FLAG)
    .action(async (id, options) => (await import("./status-commands.ts")).whyCommand(id, withConfig(options)));
  add("export", "write tasks, standups, notes and messages as tables for PostgreSQL or a spreadsheet")
    .option("--out <dir>", "where to write them", "./watchbill-export")
    .addOption(new Option("--format <format>", "the files' format").choices(["jsonl", "csv"]).default("jsonl"))
    .option(...JSON_FLAG)
    .action(async (options) => (await import("./export-command.ts")).exportCommand(withConfig(options)));

  program.commandsGroup("For agents, through WATCHBILL_URL and WATCHBILL_TOKEN:");
  add("acp <command...>", "run an ACP agent as a member: watchbill acp --as atlas -- claude-agent-acp")
    .option("--as <agent>", "take the token and the server from the config, and add the agent if it is new")
    .option("--owner <handle>", "the owner of a new agent, if the team has several")
    .option("--cwd <folder>", "where the agent works (default: here, or workspaces/AGENT in the config's folder)")
    .option("--mode <id>", "the agent's permission mode (default: the one that asks first)")
    .action(async (command, options) => (await import("./acp-command.ts")).acpCommand(command, withConfig(options)));
  add("post [text...]", "post a message; with no text, or -, it is read from stdin")
    .option("--room <name>", "the room, if not the default one")
    .option("--to <handles>", "recipients besides those that the text names", handles)
    .option("--thread <name>", "the thread; its first entry opens it")
    .option("--reply-to <id>", "the message that this answers")
    .option("--next <handle>", "whose turn it is next in the thread, or owner")
    .option("--key <key>", "an idempotency key, which makes a retry safe")
    .option(...JSON_FLAG)
    .action(async (text, options) => (await import("./agent-commands.ts")).postCommand(text, options));
  add("ask <text...>", "ask your owner for approval, and wait: exit 0 if approved, 1 if denied or expired, 2 on error")
    .option(...JSON_FLAG)
    .action(async (text, options) => (await import("./ask-command.ts")).askCommand(text, options));
  add("inbox", "show unread mail, oldest first, and mark nothing")
    .option("--limit <count>", "how many messages to show (default: 50)", wholeNumber)
    .option("--after <id>", "start after this message")
    .option("--wait <seconds>", "wait up to 60 seconds for mail", wholeNumber)
    .option("--check", "only count: exit 0 with mail, 1 with none, 2 on error")
    .option(...JSON_FLAG)
    .action(async (options) => (await import("./inbox-command.ts")).inboxCommand(options));
  add("file <url>", "write a file of a chat message to standard output").action(async (url) =>
    (await import("./file-command.ts")).fileCommand(url),
  );
  add("read <ids...>", "mark messages read")
    .option(...JSON_FLAG)
    .action(async (ids, options) => (await import("./agent-commands.ts")).markReadCommand(ids, options));
  add("heartbeat", "give a sign of life; with --current, it is a standup too")
    .option("--current <text>", "what you are working on")
    .option("--check <result>", "your latest check: pass, fail or pending")
    .option("--blocked <text>", "what holds you up")
    .option("--next <text>", "what you will do next")
    .option(...JSON_FLAG)
    .action(async (options) => (await import("./agent-commands.ts")).heartbeatCommand(options));
  addNotesCommands(program, wholeNumber);
  add("mcp", "serve MCP over stdio, in front of the running server").action(async () =>
    (await import("./mcp-command.ts")).mcpCommand(),
  );

  program.commandsGroup("Keeping the data:");
  add("backup [file]", "write all of the team's data to one file, whether or not the server runs")
    .option("--out <file>", "another way to name the file")
    .option("--force", "replace an earlier backup of that name")
    .option(...JSON_FLAG)
    .action(async (file, options) => (await import("./backup-commands.ts")).backupCommand(file, withConfig(options)));
  add("restore <file>", "fill the config's store from a backup, with the server stopped")
    .option("--replace", "discard what the store holds")
    .option("--resume", "nothing has run since the backup: send what was waiting, and leave no gap in the ids")
    .option("--hold", "send nothing that was waiting, not even pages: list it as undeliverable")
    .option("--keep-damaged", "restore damaged records as they are, to repair them afterwards")
    .option("--keep-grants", "keep hosted assistants signed in, even any revoked since the backup")
    .option(...JSON_FLAG)
    .action(async (file, options) => (await import("./backup-commands.ts")).restoreCommand(file, withConfig(options)));
  add("repair <key>", "print a stored record that is damaged, or with the server stopped, replace or remove it")
    .option("--with <file>", "replace it with the JSON in this file")
    .option("--remove", "remove it from the store")
    .action(async (key, options) => (await import("./backup-commands.ts")).repairCommand(key, withConfig(options)));

  program.commandsGroup("Reviews:");
  const pack = add("pack", "make or check a read-only snapshot for a reviewing agent");
  add("create <folders...>", "copy folders, without their secrets, into a new review pack", pack)
    .requiredOption("--out <folder>", "where the pack goes; nothing may be there yet")
    .option("--include <glob>", "pack only what matches; may be repeated", repeated)
    .option("--exclude <glob>", "leave out what matches; may be repeated", repeated)
    .option("--group <name>", "let this group read the pack, and no other user")
    .option("--protect <path>", "a path that the reviewer must not be able to read; may be repeated", repeated)
    .option(...JSON_FLAG)
    .action(async (folders, options) =>
      (await import("./pack-commands.ts")).createPackCommand(folders, withConfig(options)),
    );
  add("verify <pack>", "as the reviewer, check a pack and this user's access; exit 1 on a failed check", pack)
    .option("--strict", "fail where a check is not proven")
    .option("--protect <path>", "a further path that must not be readable; may be repeated", repeated)
    .option("--manifest-sha256 <hash>", "the manifest's hash, as pack create gave it")
    .option(...JSON_FLAG)
    .action(async (out, options) => (await import("./pack-commands.ts")).verifyPackCommand(out, options));

  program.commandsGroup("Setting up:");
  add("init", "write a config and its .env: guided in a terminal, or else from flags")
    .option("--platform <names>", "the chat platforms, with commas between, or none", handles)
    .option("--token <[VARIABLE=]token>", "a platform's token, if it is not in the environment or the .env", repeated)
    .option("--api-root <[platform=]url>", "a self-hosted server or a proxy, in place of the platform's API", repeated)
    .option("--room <name[=place]>", "a room where agents work; or NAME,PLATFORM=PLACE,…", repeated)
    .option("--mirror <name[=place]>", "a room that people watch, written likewise", repeated)
    .option("--owner <handle[=id]>", "a person to page; or HANDLE,PLATFORM=ID,…", repeated)
    .option("--agent <handle[=id]>", "an agent, written likewise; add ,owner=HANDLE and ,domains=A,B", repeated)
    .option("--team <name>", "the team's name (default: the folder's)")
    .option("--timezone <zone>", "an IANA zone (default: this machine's)")
    .option("--store <location>", "a SQLite file or a Redis URL (default: ./watchbill.db)")
    .option("--port <port>", "where the API and the dashboard listen (default: 8470)", wholeNumber)
    .option("--standups <every>", "how often agents owe a standup, such as 30m (default: off)")
    .option("--listen <seconds>", "only listen, and print the places and ids heard, as flags", wholeNumber)
    .option("--yes", "ask nothing, even in a terminal")
    .option("--force", "replace a config that is there, keeping a copy")
    .option("--offline", "write the files, and contact nothing")
    .option("--no-test-page", "send no test page")
    .action(async (options) => (await import("./init-command.ts")).initCommand(withConfig(options)));
  add(
    "connect <runtime> <agent>",
    "set up claude-code, codex or openclaw as an agent, and test it; exit 1 if that fails",
  )
    .option("--owner <handle>", "who answers for a new agent (default: the only owner)")
    .option("--folder <path>", "where the agent works (default: here, or workspaces/AGENT in the config's folder)")
    .option("--dry-run", "only show what would change")
    .option("--remove", "undo it")
    .option("--timeout <seconds>", "how long the test handoff may take (default: 120)", wholeNumber)
    .option(...JSON_FLAG)
    .action(async (runtime, agent, options) =>
      (await import("./connect-command.ts")).connectCommand(runtime, agent, withConfig(options)),
    );
  // What `connect` has a runtime or the server start. Nobody types it.
  program
    .command("connected <job> <file>", { hidden: true })
    .action(async (job, file) => (await import("./connected-command.ts")).connectedCommand(job, file));
  add("doctor", "check everything that can be wrong, and give each cure; exit 1 on a failed check")
    .option("--test-page", "really page each owner, through chat and pagers")
    .option("--test-wake", "really wake each agent")
    .option("--test-handoff [agents...]", "hand these agents, or all, a task that they must answer")
    .option("--timeout <seconds>", "how long a check may take (default: 30, or 120 for a handoff)", wholeNumber)
    .option(...JSON_FLAG)
    .action(async (options) => (await import("./doctor-command.ts")).doctorCommand(withConfig(options)));
  add("grants", "list the hosted MCP clients that are signed in")
    .option("--revoke <id>", "sign one out")
    .option(...JSON_FLAG)
    .action(async (options) => (await import("./grants-command.ts")).grantsCommand(withConfig(options)));
  add("brief <agent>", "print an agent's instructions as a SKILL.md")
    .option(...JSON_FLAG)
    .action(async (agent, options) => (await import("./brief-command.ts")).briefCommand(agent, withConfig(options)));
}

/** Every command and its options. A mistake of usage is thrown, not printed. */
export function createProgram(): Command {
  const defaultConfig = process.env.WATCHBILL_CONFIG || "./watchbill.yaml";
  const program = new Command("watchbill")
    .description("A referee for AI agents in group chats.")
    .version(VERSION)
    .addOption(new Option("-c, --config <file>", "the config").default(defaultConfig))
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: () => {}, writeErr: () => {} })
    .exitOverride();
  addCommands(program);
  return program;
}

/** Runs the command that `words` name. Any failure, of usage too, is thrown with one line that says what to do. */
export async function runProgram(words: readonly string[]): Promise<void> {
  const program = createProgram();
  if (words.length === 0) return program.outputHelp();
  try {
    await program.parseAsync(words, { from: "user" });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode === 0) return;
    const cause = error.code === "commander.help" ? "name a command" : error.message.replace(/^error: |\.$/g, "");
    const command = program.commands.find((each) => each.name() === program.args[0]);
    throw new Error(`${cause}. See \`watchbill ${command ? `${command.name()} ` : ""}--help\`.`);
  }
}
