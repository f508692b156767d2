import { type IdKind, kindOfId } from "../core/ids.ts";
import type { Records } from "./records.ts";

/** The table that holds the task, incident, ruling, topic or message with this id. */
export function tableOfId(records: Records, id: string): Records[`${Exclude<IdKind, "page">}s`] | undefined {
  const kind = kindOfId(id);
  return kind && kind !== "page" ? records[`${kind}s`] : undefined;
}
