/** An expected "no" from a rule or operation. Nothing has changed. `message` says why, and what to do, in one line. */
export interface Refusal {
  readonly refused: "invalid" | "forbidden" | "not-found" | "conflict" | "stale" | "too-large";
  readonly message: string;
}

/** A statement's rule returns this if it changed nothing and told the sender why. An edit of the statement is then applied. */
export const REFUSED = Symbol("refused");
/** What a statement's rule returns: the id of the record that it made, `REFUSED`, or nothing. */
export type StatementResult = string | typeof REFUSED | undefined;

export function refuse(refused: Refusal["refused"], message: string): Refusal {
  return { refused, message };
}

export function isRefusal(value: unknown): value is Refusal {
  return typeof value === "object" && value !== null && "refused" in value;
}
