import { z } from "zod";
import { handleField, type Infer, instantField } from "../ledger/schema-fields.ts";
import { DAY } from "../time/duration.ts";

export const VERDICTS = ["pending", "approved", "denied", "expired"] as const;
export type Verdict = (typeof VERDICTS)[number];

/** How long a request waits for its page to leave. Quiet hours are always shorter. */
export const LONGEST_WAIT_FOR_PAGE = DAY;

/** The part of an incident of kind `approval`. */
export const approvalSchema = z.object({
  agent: handleField,
  /** What is asked for. It never changes. */
  text: z.string(),
  /** The `filesKey` of the message that asked. */
  files: z.string().optional(),
  expiresAt: instantField,
  /** Set once its first page has left. Until then, `expiresAt` includes `LONGEST_WAIT_FOR_PAGE`. */
  paged: z.boolean().optional(),
  /** Only an owner's answer sets it. A request that ended in any other way has expired. */
  answer: z.enum(["approved", "denied"]).optional(),
  /** The owner's words beside the answer. */
  reason: z.string().optional(),
  /** It ended because its message was edited. */
  voided: z.boolean().optional(),
});
export type Approval = Infer<typeof approvalSchema>;
