/** An expected "no" from a rule or operation. Nothing has changed. `message` says why, and what to do, in one line. */
export interface Refusal {
  readonly refused: "invalid" | "forbidden" | "not-found" | "conflict" | "stale" | "too-large";
  readonly message: string;
}

export function refuse(refused: Refusal["refused"], message: string): Refusal {
  return { refused, message };
}

export function isRefusal(value: unknown): value is Refusal {
  return typeof value === "object" && value !== null && "refused" in value;
}
