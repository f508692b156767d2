import { fileFacts } from "../../protocols/core/files.ts";
import { createHttpCaller } from "../client/http-client.ts";
import type { Entry } from "../operations/message-view.ts";
import { oneLine, printResult } from "../system/terminal.ts";

interface InboxOptions {
  readonly limit?: number;
  readonly after?: string;
  readonly wait?: number;
  readonly check?: boolean;
  readonly json?: boolean;
}

/** Every line of the text starts with a bar, so that none can look like a heading. */
function entryText({
  id,
  role,
  from,
  at,
  room,
  thread,
  replyTo,
  about,
  superseded,
  text,
  attachments = [],
}: Entry): string {
  const facts = [
    `${role} ${from}`,
    at,
    room && `room ${room}`,
    thread && `thread ${JSON.stringify(thread)}`,
    replyTo && `re ${replyTo}`,
    superseded && `superseded: leave ${superseded.join(" ")}`,
  ];
  const heading = [id, ...facts, about?.join(" ")].filter(Boolean).join(" · ");
  const lines = text === "" ? [] : text.split(/\r\n|[\n\r\u0085\u2028\u2029]/).map((line) => `  | ${line}`);
  const files = attachments.map((file) => `  file ${JSON.stringify(file.name)} (${fileFacts(file)}) ${file.url}`);
  return [oneLine(heading), ...lines, ...files].join("\n");
}

export async function inboxCommand({ check, json, ...page }: InboxOptions): Promise<void> {
  const inbox = await createHttpCaller()("inbox", check ? { ...page, limit: 0 } : page);
  if (check) {
    const unread = inbox.messages.length + inbox.remaining;
    process.exitCode = unread > 0 ? 0 : 1;
    // Cron mails whatever a job prints, so an empty inbox prints nothing.
    return printResult({ unread }, json, () => (unread > 0 ? `${unread} unread` : ""));
  }
  printResult(inbox, json, ({ messages, remaining }) => {
    const more = remaining > 0 ? [`${remaining} more unread.`] : [];
    return [...messages.map(entryText), ...more].join("\n\n") || "No mail.";
  });
}
