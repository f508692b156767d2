import { isUtf8 } from "node:buffer";

export const isMarkdown = (name: string): boolean => /\.(?:md|markdown)$/i.test(name);

/** The file that a note is exported to. Each is Markdown by name, so that no note can become a script or a setting. */
export const fileNameOf = (path: string): string => (isMarkdown(path) ? path : `${path}.md`);

/** The text without a byte order mark or CRLFs. */
export const normalizeText = (text: string): string => text.replace(/^\ufeff+/, "").replace(/\r+\n/g, "\n");

/** The text, or undefined where the bytes are not UTF-8. */
export const decodeUtf8 = (bytes: Buffer): string | undefined =>
  isUtf8(bytes) ? new TextDecoder().decode(bytes) : undefined;
