import type { ZodType } from "zod";
import type { Handle } from "../../protocols/core/team.ts";
import type { Attempt, CallResult } from "../results.ts";

/** What a pager that keeps an alert for each incident needs to know of one. */
export interface IncidentAlert {
  /** How many pages about it have been tried on this pager. A trigger counts itself, and a retry does not count again. */
  readonly pages: number;
  /** One line about this incident alone. Absent once it is resolved. */
  readonly headline?: string | undefined;
  readonly urgent?: boolean | undefined;
}

export interface Alert {
  readonly action: "trigger" | "acknowledge" | "resolve";
  readonly team: string;
  readonly owner: Handle;
  /** One page can carry several incidents. An acknowledgement or a resolution names one. */
  readonly incidents: readonly string[];
  readonly perIncident?: Readonly<Record<string, IncidentAlert>> | undefined;
  readonly urgent: boolean;
  /** Plain text, whose first line can stand alone. */
  readonly text: string;
  /** A POST to this acknowledges the incidents as this owner. Absent without a public URL. */
  readonly acknowledgeUrl?: string | undefined;
}

export interface Pager {
  /** Never throws or retries. A pager that has nothing to do for an action succeeds. */
  alert(alert: Alert, attempt: Attempt): Promise<CallResult>;
}

/** What the config needs to know of a pager. Importing one must not import a client library. */
export interface PagerKind<Settings = unknown> {
  /** The `type` of an entry in an owner's `pagers`. */
  readonly type: string;
  /** A strict schema for every key but `type`. */
  readonly settings: ZodType<Settings>;
  /** Whether an alert stays open at the service until it is resolved, so that a test page must be resolved too. */
  readonly keepsAlertsOpen?: boolean;
  secrets(settings: Settings): string[];
  load(settings: Settings): Promise<Pager>;
}
