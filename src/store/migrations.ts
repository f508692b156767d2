/** A record as an earlier format stored it. It has not been checked, so a step tests each field that it uses. */
type OldRecord = Readonly<Record<string, unknown>>;

/**
 * Converts the records of one table, open and closed, one at a time. It returns the record that it was given where there
 * is nothing to change, and that includes a record that is already converted. It keeps the id, and whether it is open.
 */
export interface MigrationStep {
  /** The table's name in the old format. */
  readonly table: string;
  convert(record: OldRecord): OldRecord;
}

/** Such as `T23`, `#t4 and T5.` or `task T23`. */
const ONLY_TASK_IDS = /^(?=.*T\d)(?:[\s,;:&+#.]|and|tasks?|T\d+)*$/is;

/**
 * The steps from each format to the next, in order. Steps name tables and fields in their own words and import no
 * rules, so that later changes to the code do not change what they do.
 */
export const MIGRATIONS: Readonly<Record<number, readonly MigrationStep[]>> = {
  1: [
    {
      // Format 1 stored the subject of `[DONE: T23]` as the task's outcome.
      table: "task",
      convert: (task) =>
        typeof task.outcome === "string" && ONLY_TASK_IDS.test(task.outcome) ? { ...task, outcome: undefined } : task,
    },
    {
      // The migration counts the pages that got through, so a repeat must not count again.
      table: "incident",
      convert: (incident) =>
        incident.delivered && incident.status !== "resolved" && !incident.pageCounted
          ? { ...incident, pageCounted: true }
          : incident,
    },
  ],
};
