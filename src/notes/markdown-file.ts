import { isUtf8 } from "node:buffer";

export const isMarkdown = (name: string): boolean => /\.(?:md|markdown)$/i.test(name);

/** The file that a note is exported to. Each is Markdown by name, so that no note can become a script or a setting. */
export const fileOf = (path: string): string => (isMarkdown(path) ? path : `${path}.md`);

/** The text without a byte order mark or CRLFs. */
export const clean = (text: string): string => text.replace(/^\ufeff+/, "").replace(/\r+\n/g, "\n");

/** The text, or undefined where the bytes are not UTF-8. */
export const decode = (bytes: Buffer): string | undefined =>
  isUtf8(bytes) ? new TextDecoder().decode(bytes) : undefined;

/** What an import or an export did. */
export interface Transfer {
  created: number;
  updated: number;
  unchanged: number;
  readonly leftOut: { readonly path: string; readonly reason: string }[];
  /** The imported files in which a secret was masked, if there are any. */
  masked?: { readonly path: string; readonly warning: string }[];
}

export const newTransfer = (): Transfer => ({ created: 0, updated: 0, unchanged: 0, leftOut: [] });

/** A folder as the start of its notes' paths. */
export const prefixOf = (folder: string | undefined): string => (folder ? folder.normalize().replace(/\/?$/, "/") : "");

export const codeOf = (error: unknown): string => String((error as NodeJS.ErrnoException).code);
