/** The largest file that Watchbill passes on. */
export const MAX_FILE_BYTES = 20 * 1024 * 1024;

/** The most files that are listed for one message. */
export const MAX_FILES = 50;

export const UNKNOWN_TYPE = "application/octet-stream";

export function formatSize(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`;
  const [amount, unit] = bytes < 1024 * 1024 ? [bytes / 1024, "KiB"] : [bytes / 1024 / 1024, "MiB"];
  return `${Math.ceil(amount * 10) / 10} ${unit}`;
}

/** What a reader needs to know of a file besides its name, such as "image/png, 12 KiB". */
export function fileFacts({ type, size }: { type: string; size?: number | null | undefined }): string {
  if (size === undefined || size === null) return type;
  return `${type}, ${formatSize(size)}${size > MAX_FILE_BYTES ? ", too large to fetch" : ""}`;
}

/** One file of one message. Its id is written as `M12/1`. */
export interface FileId {
  readonly message: string;
  readonly number: number;
}

export const formatFileId = ({ message, number }: FileId): string => `${message}/${number}`;

export const filePath = ({ message, number }: FileId): string => `/v1/messages/${message}/files/${number}`;

/** Reads a file's id, or the end of its address. */
export function parseFileId(text: string): FileId | undefined {
  const [, message, number] = /(?:^|\/)(M\d{1,10})\/(?:files\/)?(\d{1,4})$/i.exec(text.trim()) ?? [];
  return message ? { message: message.toUpperCase(), number: Number(number) } : undefined;
}
