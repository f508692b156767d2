import type { StoredRecord, TableSpec } from "../protocols/ledger/table.ts";
import { SIGNING_KEYS } from "./auth/acknowledge-link.ts";
import { OAUTH_TABLES } from "./auth/oauth-records.ts";
import { SIGN_IN_TOKENS } from "./auth/sign-in-tokens.ts";
import { CURSORS } from "./engine/cursors.ts";
import { FORWARDED_RESULTS } from "./forwarding/idempotency.ts";
import { OUTBOX_TABLES } from "./outbox/sent-records.ts";
import { SWEEP_PROGRESS } from "./retention/sweep.ts";

/** The tables that the application keeps beside those of the rules. A table's open records load only if it is here. */
export const APPLICATION_TABLES: readonly TableSpec<StoredRecord>[] = [
  CURSORS,
  SWEEP_PROGRESS,
  FORWARDED_RESULTS,
  SIGN_IN_TOKENS,
  SIGNING_KEYS,
  ...OAUTH_TABLES,
  ...OUTBOX_TABLES,
];
