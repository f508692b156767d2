import type { Row } from "../../adapters/store/port.ts";
import { OPEN } from "../../protocols/ledger/table.ts";
import { SIGNING_KEYS } from "../auth/acknowledge-link.ts";
import { GRANTS } from "../auth/oauth-records.ts";
import { SIGN_IN_TOKENS } from "../auth/sign-in-tokens.ts";

const rowsOf = (...tables: { readonly name: string }[]): ((row: Row) => boolean) => {
  const prefixes = tables.map(({ name }) => `${OPEN}${name}/`);
  return ([key]) => prefixes.some((prefix) => key.startsWith(prefix));
};

/**
 * What lets somebody act as an owner is neither backed up nor restored. A session may have been ended since. The key
 * would let a backup's reader silence pages, and an old link acknowledge whichever incident gets its id next.
 */
export const isOwnerCredential = rowsOf(SIGN_IN_TOKENS, SIGNING_KEYS);

/** A hosted assistant's sign-in, without which its tokens are worth nothing. */
export const isGrantRow = rowsOf(GRANTS);
