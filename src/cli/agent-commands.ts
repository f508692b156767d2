import { text as readAll } from "node:stream/consumers";
import { createHttpCaller } from "../client/http-client.ts";
import type { Input, Output } from "../operations/catalogue.ts";
import { oneLine, printResult } from "../system/terminal.ts";

type Flags<Fields> = Fields & { readonly json?: boolean };

function receiptText({ id, to, about, tasks, notes, repeat }: Output<"post">): string {
  const stored = `${id} ${repeat ? "was already stored" : "stored"}${to.length > 0 ? ` for ${to.join(", ")}` : ""}.`;
  const taskLines = tasks.map((task) => {
    const due = task.status === "offered" && task.respondBy ? `, response due ${task.respondBy}` : "";
    return `${task.id} ${task.priority} ${task.status} (${task.assignee ?? "unclaimed"}${due}): ${oneLine(task.title)}`;
  });
  const others = about.filter((each) => !tasks.some((task) => task.id === each));
  return [stored, ...taskLines, ...(others.length > 0 ? [`See ${others.join(", ")}.`] : []), ...notes].join("\n");
}

export async function postCommand(
  words: readonly string[],
  options: Flags<Omit<Input<"post">, "text">>,
): Promise<void> {
  const { json, ...draft } = options;
  const call = createHttpCaller();
  const given = words.join(" ");
  if (words.length === 0 && process.stdin.isTTY) throw new Error("There is no text. Give it in quotes, or pipe it in.");
  const text = words.length === 0 || given === "-" ? (await readAll(process.stdin)).trimEnd() : given;
  printResult(await call("post", { ...draft, text }), json, receiptText);
}

export async function markReadCommand(words: readonly string[], { json }: Flags<object>): Promise<void> {
  const ids = words.flatMap((word) => word.split(/[,\s]+/)).filter(Boolean);
  printResult(await createHttpCaller()("markRead", { ids }), json, ({ read }) => `${read.length} marked read.`);
}

export async function heartbeatCommand({ json, ...standup }: Flags<Input<"heartbeat">>): Promise<void> {
  printResult(await createHttpCaller()("heartbeat", standup), json, ({ notes = [] }) => notes.join("\n"));
}
