import type { CallApi, Input, Output } from "../operations/catalogue.ts";

/** Every note of a listing, fetched a page at a time. */
export async function* eachNote(
  call: CallApi,
  listing: Input<"notes">,
): AsyncGenerator<Output<"notes">["notes"][number]> {
  let after: string | undefined;
  do {
    const page = await call("notes", { ...listing, after, limit: 1000 });
    yield* page.notes;
    after = page.next ?? undefined;
  } while (after);
}

/** What an import or an export did. */
export interface TransferReport {
  created: number;
  updated: number;
  unchanged: number;
  readonly leftOut: { readonly path: string; readonly reason: string }[];
  /** The imported files in which a secret was masked, if there are any. */
  masked?: { readonly path: string; readonly warning: string }[];
}

export const emptyReport = (): TransferReport => ({ created: 0, updated: 0, unchanged: 0, leftOut: [] });

/** A folder as the start of its notes' paths. */
export const folderPrefix = (folder: string | undefined): string =>
  folder ? folder.normalize().replace(/\/?$/, "/") : "";

export const fileErrorCode = (error: unknown): string => String((error as NodeJS.ErrnoException).code);
