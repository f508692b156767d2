import { createHttpCaller } from "../client/http-client.ts";
import type { Output } from "../operations/catalogue.ts";
import { formatTable, oneLine, printResult } from "../system/terminal.ts";
import type { ConfigChoice } from "./program.ts";
import type { ReadCall } from "./read-offline.ts";

export interface StatusOptions extends ConfigChoice {
  readonly json?: boolean;
}

/** Asks the running server where there is a token and no `--config`, and otherwise reads the config's store. */
export async function withReadAccess<T>(
  options: ConfigChoice,
  use: (call: ReadCall) => Promise<T>,
  withPast = false,
): Promise<T> {
  if (process.env.WATCHBILL_TOKEN && !options.configGiven) return use(createHttpCaller());
  const { loadConfig } = await import("../config/load.ts");
  const { readOffline } = await import("./read-offline.ts");
  return readOffline(loadConfig(options.config, { secrets: "optional" }), use, withPast);
}

export async function boardCommand(options: StatusOptions): Promise<void> {
  printResult(await withReadAccess(options, (call) => call("board", {})), options.json, ({ text }) => text);
}

function taskRow(task: Output<"task">): string[] {
  const due = (task.status === "offered" && task.respondBy) || task.deadline;
  const status = task.breached ? `${task.status}, breached` : task.status;
  return [task.id, task.priority, status, task.from, task.assignee ?? "-", due ?? "-", oneLine(task.title)];
}

interface TasksOptions extends StatusOptions {
  readonly open?: boolean;
  readonly closed?: boolean;
  readonly assignee?: string;
  readonly search?: string;
  readonly since?: string;
}

export async function tasksCommand(options: TasksOptions): Promise<void> {
  const { assignee, search: q, since } = options;
  const open = options.closed ? false : options.open;
  const tasks = await withReadAccess(options, async (call) => {
    const all: Output<"task">[] = [];
    let after: string | undefined;
    do {
      const page = await call("tasks", { open, assignee, q, since, after });
      all.push(...page.tasks);
      after = page.next ?? undefined;
    } while (after);
    return all;
  });
  const heading = ["ID", "PRIORITY", "STATUS", "FROM", "ASSIGNEE", "DUE", "TITLE"];
  printResult({ tasks }, options.json, () =>
    tasks.length > 0 ? formatTable([heading, ...tasks.map(taskRow)]) : "No tasks.",
  );
}

export async function whyCommand(id: string, options: StatusOptions): Promise<void> {
  printResult(await withReadAccess(options, (call) => call("why", { id })), options.json, ({ title, entries }) => {
    const rows = entries.map(({ at, by, message, detail }) => [at, by ?? "-", message ?? "-", oneLine(detail)]);
    return `${oneLine(title)}\n${rows.length > 0 ? formatTable(rows) : "Nothing more is recorded."}`;
  });
}
