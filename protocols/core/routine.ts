/** A task that the config asks for on a schedule. */
export interface Routine {
  /** In lower case. */
  readonly name: string;
  /** Five fields, read in the team's time zone. */
  readonly cron: string;
  readonly to: string;
  readonly from: string;
  readonly task: string;
  readonly priority: `P${1 | 2 | 3 | 4 | 5}`;
  readonly context?: string | undefined;
  /** As in a handoff. It is read again at each firing. */
  readonly deadline?: string | undefined;
}
