import type { Message } from "grammy/types";
import type { ChatFile } from "../../../protocols/core/chat-event.ts";
import { download, fileIsGone } from "../download.ts";
import { type FileResult, TOO_LARGE } from "../port.ts";
import { createApiCall } from "./client.ts";
import type { TelegramSettings } from "./platform.ts";

interface Media {
  readonly file_id?: string;
  readonly file_unique_id?: string;
  readonly file_name?: string;
  readonly mime_type?: string;
  readonly file_size?: number;
}

/** The fields that carry a file, with a name and a type for where Telegram gives none. A sticker is not a file. */
const KINDS = [
  ["photo", "photo.jpg", "image/jpeg"],
  ["animation", "animation.mp4", "video/mp4"],
  ["document", "file", undefined],
  ["video", "video.mp4", "video/mp4"],
  ["video_note", "video.mp4", "video/mp4"],
  ["audio", "audio.mp3", "audio/mpeg"],
  ["voice", "voice.ogg", "audio/ogg"],
  ["voice_note", "voice.ogg", "audio/ogg"],
] as const;

/** A message, or a block or a list item of a rich message. */
type Carrier = { readonly [Kind in (typeof KINDS)[number][0]]?: Media | readonly Media[] } & {
  readonly blocks?: readonly Carrier[];
  readonly items?: readonly Carrier[];
};

function filesIn(carrier: Carrier): ChatFile[] {
  const own = KINDS.flatMap(([kind, name, type]): ChatFile | [] => {
    // A photo comes in several sizes, the largest last.
    const media = [carrier[kind] ?? []].flat().at(-1) ?? {};
    const { file_id: id, file_unique_id: stableId, file_name, mime_type, file_size: size } = media;
    return id ? { id, stableId, name: file_name ?? name, type: mime_type ?? type, size } : [];
  });
  // An animation is given again as a document.
  return [...own.slice(0, 1), ...[...(carrier.blocks ?? []), ...(carrier.items ?? [])].flatMap(filesIn)];
}

export function readFiles(message: Message): ChatFile[] | undefined {
  const files = [message, message.rich_message ?? {}].flatMap((carrier) => filesIn(carrier as Carrier));
  return files.length > 0 ? files : undefined;
}

/** A file's path lasts about an hour, so it is asked for each time. */
export async function openFile(settings: TelegramSettings, { id }: ChatFile, signal: AbortSignal): Promise<FileResult> {
  const found = await createApiCall(settings)("getFile", { file_id: id }, signal);
  if (!found.ok && /too big/i.test(found.what)) return TOO_LARGE;
  if (!found.ok) return /file_id/i.test(found.what) ? fileIsGone("Telegram") : found;
  const path = found.result.file_path;
  if (!path) return fileIsGone("Telegram");
  if (path.startsWith("/")) {
    const reason = "The Bot API server at apiRoot runs with --local, so it serves no files. Open the file in the chat.";
    return { ok: false, kind: "permanent", reason };
  }
  const root = settings.apiRoot ?? "https://api.telegram.org";
  const url = `${root}/file/bot${settings.token}/${path}`;
  return download({ service: "Telegram", url, origins: [new URL(root).origin] }, signal);
}
