import { createHash } from "node:crypto";
import type { GoogleTask } from "./client.ts";

/** A task, read as a message. Whatever it does not give is empty. */
export interface TaskMessage {
  readonly from: string;
  readonly to: string;
  readonly date: string;
  readonly thread: string;
  readonly replyTo: string;
  /** The two sides of the title's direction marker. */
  readonly marker?: { readonly from: string; readonly to: string } | undefined;
  /** The title, after its marker. */
  readonly subject: string;
  readonly body: string;
  /** The delivery's key, on a task that we wrote. */
  readonly key?: string | undefined;
}

/** Matches the start of a header line, as people and models write one, and captures its name. */
export const HEADER =
  "[ \\t*_-]{0,8}(from|to|date|thread|(?:in[-_ ]?)?reply[-_ ]?to|via|subject|message[-_ ]?id)[ \\t*_]{0,4}[:：]";

const HEADER_LINE = new RegExp(`^${HEADER}(?:\\*\\*)?(.*)$`, "is");
const MARKER = /^\s*(?:re:\s*)?[[(【]([^\])】]{1,64}?)(?:[→⟶➔➜➝➞➡⇒▶]\ufe0f?|[-–—=]{0,2}>)([^\])】]{1,200})[\])】]:?/iu;
const NOTHING = /^\(?(?:none|null|n\/a|[-–—]*)\)?$/i;

/** The `Via` line's value. It is bound to the sender, so a reply that copies it is not mistaken for our own task. */
export function viaHeader(key: string, from: string): string {
  return `watchbill ${key} ${createHash("sha256").update(`${key} ${from}`).digest("hex").slice(0, 8)}`;
}

/** Headers end at the first blank or other line, and the first of each name counts. */
export function parseTask({ title, notes }: Pick<GoogleTask, "title" | "notes">): TaskMessage {
  const lines = notes.trim().split(/\r\n?|\n/);
  const headers = new Map<string, string>();
  let end = 0;
  for (const line of lines) {
    const [, typed, value = ""] = HEADER_LINE.exec(line) ?? [];
    if (typed === undefined) break;
    const name = typed.toLowerCase().replace(/^in|[-_ ]/g, "");
    if (!headers.has(name)) headers.set(name, NOTHING.test(value.trim()) ? "" : value.trim());
    end++;
  }
  const header = (name: string): string => headers.get(name) ?? "";
  const [marked = "", sender, recipients = ""] = MARKER.exec(title) ?? [];
  const from = header("from");
  const key = header("via").split(" ")[1] ?? "";
  return {
    from,
    to: header("to"),
    date: header("date"),
    thread: header("thread"),
    replyTo: header("replyto").match(/[\w=:-]+/)?.[0] ?? "",
    marker: sender === undefined ? undefined : { from: sender.trim(), to: recipients.trim() },
    subject: title.slice(marked.length).trim(),
    body: lines.slice(end).join("\n").trim(),
    key: header("via") === viaHeader(key, from) ? key : undefined,
  };
}
