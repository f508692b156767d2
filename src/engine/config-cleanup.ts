import type { RuleContext } from "../../protocols/context/rule-context.ts";
import type { Team } from "../../protocols/core/team.ts";
import type { StoredRecord, TableSpec } from "../../protocols/ledger/table.ts";
import type { Engine } from "./engine.ts";

/** Runs `cleanUp` once under each config, if `table` has open records. Returns a function that stops this. */
export function cleanUpOnConfigChange(
  engine: Engine,
  table: TableSpec<StoredRecord>,
  cleanUp: (ctx: RuleContext) => void,
): () => void {
  let cleanedFor: Team | undefined;
  return engine.onCommit(({ team, records }) => {
    if (team === cleanedFor) return;
    cleanedFor = team;
    if (records.table(table).size === 0) return;
    engine.decide(cleanUp).catch(() => {
      cleanedFor = undefined;
    });
  });
}
