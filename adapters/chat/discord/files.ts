import { type APIAttachment, type APIMessage, Routes } from "discord-api-types/v10";
import type { ChatFile } from "../../../protocols/core/chat-event.ts";
import { download, fileIsGone, fileOrigins } from "../download.ts";
import type { FileResult } from "../port.ts";
import { DiscordApi } from "./client.ts";
import type { DiscordSettings } from "./platform.ts";
import { formatRef, parseRef } from "./ref.ts";

const FILE_HOSTS = ["https://cdn.discordapp.com", "https://media.discordapp.net"];

type Carrier = Pick<APIMessage, "id" | "channel_id"> & Partial<APIMessage>;

/** A forwarded message has its files in a snapshot. */
function attachmentsOf({ attachments = [], message_snapshots: snapshots = [] }: Carrier): APIAttachment[] {
  return [...attachments, ...snapshots.flatMap(({ message }) => message.attachments ?? [])];
}

const fileIdOf = ({ channel_id, id }: Carrier, file: APIAttachment): string =>
  `${formatRef(channel_id, id)}/${file.id}`;

export function readFiles(message: Carrier): ChatFile[] | undefined {
  const files = attachmentsOf(message).map((file) => ({
    id: fileIdOf(message, file),
    name: file.filename,
    type: file.content_type,
    size: file.size,
  }));
  return files.length > 0 ? files : undefined;
}

/** A file's signed address expires, so none is stored. Reading the message gives a new one, which needs no token. */
export async function openFile(settings: DiscordSettings, { id }: ChatFile, signal: AbortSignal): Promise<FileResult> {
  const { channel, message } = parseRef(id);
  const read = new DiscordApi(settings).readWithRetry(signal);
  const found = await read<APIMessage>(Routes.channelMessage(channel, message));
  if (!found.ok) return found;
  const url = attachmentsOf(found.body).find((file) => fileIdOf(found.body, file) === id)?.url;
  if (!url) return fileIsGone("Discord");
  return download({ service: "Discord", url, origins: fileOrigins(FILE_HOSTS, settings.apiRoot) }, signal);
}
