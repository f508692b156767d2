import type { Handle } from "../core/team.ts";
import type { StatementType } from "./tags.ts";

export { STATEMENT_TYPES, type StatementType } from "./tags.ts";

export interface Statement {
  readonly type: StatementType;
  /** Roster handles. Empty for `@all` or nobody, which makes a handoff an open offer. */
  readonly to: readonly Handle[];
  /** The tag's text, or a block's Task, Current or Issue, without markup. May be empty. */
  readonly subject: string;
  /**
   * Non-empty values by key. Known labels and their synonyms give `context`, `after`, `blockers`, `deadline`, `priority`
   * (`P1` to `P5`), `check` (`pass`, `fail` or `pending`), `blocked`, `next`, `parties`, `issue`, `attempted`,
   * `request`, `impact`, `action`, `review`, `evidence`, `recommendation`, `decision needed` and `authority`. Any other
   * label is kept in lower case. `resumed` is `yes` on a claim such as UNBLOCKED, whose text is a reason and not a title.
   * `unreadPriority` is a Priority that gives no level. `followUp` is `ongoing` or `worse` on an SOS that calls itself an update,
   * and `answer` on one that is headed as the answer to an SOS.
   * `failingTests` is `yes`, in place of a `check`, on a progress report that is a standup only by its fields.
   */
  readonly fields: Readonly<Record<string, string>>;
  /** The sender's prose above it, back to the previous statement's line, without markup. At most its last 500 characters. */
  readonly before?: string;
  /** The sender's prose from its end to the next statement, without markup or a form's fields. At most 3,000 characters. */
  readonly after?: string;
  /** The fenced code and the quoted lines that go with it, such as a command or its output. At most 3,000 characters. */
  readonly shown?: string;
  /** The words of its own sentence, if it is not a sentence by itself. It may then be only promised or mentioned. */
  readonly sentence?: { readonly before: string; readonly after: string };
  /** Set where the form leaves some doubt that a statement was meant, as in `Status: Complete` or `ALL CLEAR`. */
  readonly loose?: true;
  /** It is an item of a summary, so it may only tell how things stand. */
  readonly inSummary?: true;
}

/** Advice about something that was almost a statement. `text` is one short sentence for the sender, and never itself parses as a statement. */
export interface Hint {
  readonly reason:
    | "no-task"
    | "unknown-name"
    | "unclosed-tag"
    | "too-many-statements"
    | "unknown-tag"
    | "misplaced-tag"
    | "old-sos";
  readonly text: string;
}

/** An acknowledgement, a message such as `NO_REPLY` that stands for silence, or a gateway's error banner, busy line or tool progress. */
export const NOISES = ["ack", "silence", "error", "busy", "progress"] as const;
export type Noise = (typeof NOISES)[number];

export interface ParsedMessage {
  /** The member that the `[NAME]:` prefix names. It is a label, never an identity. */
  readonly speaker: Handle | null;
  readonly statements: readonly Statement[];
  readonly hints: readonly Hint[];
  /** Members that the sender's own words name, with or without `@`, outside quotes, code and the prefix. */
  readonly mentions: readonly Handle[];
  /** Whether the sender's own words hold `@all` or a synonym. */
  readonly everyone: boolean;
  /** Set only where the whole message, prefix and mentions aside, is noise. */
  readonly noise: Noise | null;
}

/** Every handle, alias and learnt username, in lower case and without `@`, and the member that it names. */
export type Names = ReadonlyMap<string, Handle>;
