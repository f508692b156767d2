import type { RuleContext } from "../../protocols/context/rule-context.ts";
import type { Team } from "../../protocols/core/team.ts";
import type { StoredRecord, TableSpec } from "../../protocols/ledger/table.ts";
import type { Engine } from "./engine.ts";

/** Runs `tidy` once under each config, if `table` has open records. Returns a function that stops this. */
export function tidyUnderEachConfig(
  engine: Engine,
  table: TableSpec<StoredRecord>,
  tidy: (ctx: RuleContext) => void,
): () => void {
  let tidiedFor: Team | undefined;
  return engine.onCommit(({ team, records }) => {
    if (team === tidiedFor) return;
    tidiedFor = team;
    if (records.table(table).size === 0) return;
    engine.decide(tidy).catch(() => {
      tidiedFor = undefined;
    });
  });
}
