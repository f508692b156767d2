import type { ChatFile } from "../../../protocols/core/chat-event.ts";
import { download, fileIsGone, fileOrigins } from "../download.ts";
import type { FileResult } from "../port.ts";
import { botClient } from "./client.ts";
import { codeOf, diagnose } from "./errors.ts";
import type { SlackFile, SlackMessage } from "./message.ts";
import type { SlackSettings } from "./platform.ts";

const FILE_HOSTS = ["https://files.slack.com", "https://files-origin.slack.com"];

/** Without the scope, Slack answers a download with its sign-in page, or a redirect to it. */
const SCOPE_CURE = "Check that the Slack app has the scope files:read: `watchbill doctor` says so.";

/** The sender of a file that is kept elsewhere chooses its address, so the token must not go there. */
function addressOf({ is_external, mode, url_private, url_private_download }: SlackFile): string | undefined {
  return is_external || mode === "external" ? undefined : (url_private_download ?? url_private);
}

/** A file's id is its lasting address. An event from a shared channel has only Slack's id, to be looked up later. */
export function readFiles({ files }: SlackMessage): ChatFile[] | undefined {
  return files?.flatMap((file): ChatFile | [] => {
    const id = addressOf(file)?.split("?")[0] ?? file.id;
    // A deleted file leaves a tombstone in its place.
    return id && file.mode !== "tombstone"
      ? { id, stableId: file.id, name: file.name ?? file.title, type: file.mimetype, size: file.size }
      : [];
  });
}

async function lookUp(settings: SlackSettings, id: string, signal: AbortSignal): Promise<string | FileResult> {
  try {
    const { file = {} } = await botClient(settings, signal).files.info({ file: id });
    const reason = "This file is kept outside Slack, and Watchbill asks no other host. Open it in the chat.";
    return addressOf(file) ?? { ok: false, kind: "permanent", reason };
  } catch (error) {
    if (["file_not_found", "file_deleted"].includes(codeOf(error) ?? "")) return fileIsGone("Slack");
    const { kind, cause, cure = "" } = diagnose(error, "botToken");
    return { ok: false, kind, reason: `${cause}. ${cure}`.trim() };
  }
}

export async function openFile(settings: SlackSettings, file: ChatFile, signal: AbortSignal): Promise<FileResult> {
  const url = URL.canParse(file.id) ? file.id : await lookUp(settings, file.id, signal);
  if (typeof url !== "string") return url;
  return download(
    {
      service: "Slack",
      url,
      origins: fileOrigins(FILE_HOSTS, settings.apiRoot),
      request: { headers: { authorization: `Bearer ${settings.botToken}` } },
      cure: SCOPE_CURE,
      refusesWithPage: file.type !== "text/html",
    },
    signal,
  );
}
