import type { Statement } from "./statement.ts";

const ONLY_A_STATE =
  /^(?:granted|given|received|obtained|approved|denied|expired|pending|none|not (?:needed|required))(?:\W*$| (?:by|from)\b| ?[(,])/i;

/** Whether a statement is a request for approval. A line of a report, such as `APPROVAL: not needed`, asks for nothing. */
export const asksForApproval = ({ type, subject }: Statement): boolean =>
  type === "approval" && !ONLY_A_STATE.test(subject);
