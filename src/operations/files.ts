import type { RuleContext } from "../../protocols/context/rule-context.ts";
import type { FileId } from "../../protocols/core/files.ts";
import { type Handle, memberOf } from "../../protocols/core/team.ts";
import { type Attachment, filesOf } from "../../protocols/records/attachment.ts";
import { isPartyTo } from "../../protocols/visibility/readers.ts";

/** A file on its way to a caller. `body` throws if the download breaks off. */
export interface OpenedFile {
  readonly name: string;
  readonly type: string;
  readonly size: number | undefined;
  readonly body: AsyncIterable<Uint8Array>;
}

/** Starts to fetch a file as one caller, until `signal` aborts. It throws a `WatchbillError` where that is refused. */
export type OpenFile = (id: FileId, signal: AbortSignal) => Promise<Pick<OpenedFile, "type" | "body">>;

/** Where a file is, if it exists and the caller may read its message through the API. */
export function findFile(
  ctx: RuleContext,
  { caller, message: id, number }: FileId & { readonly caller: Handle },
): { platform: string; file: Attachment } | null {
  const listed = ctx.records.messages.get(id);
  if (!listed || !memberOf(ctx.team, caller) || !isPartyTo(ctx, caller, listed)) return null;
  const message = listed.filesFrom ? ctx.records.messages.get(listed.filesFrom) : listed;
  // A file that an edit added to the chat message later was not passed on.
  if (!message?.chat || number > (listed.attachments?.length ?? 0)) return null;
  const file = filesOf(message).find((each) => each.number === number);
  return file ? { platform: message.chat.platform, file } : null;
}
