/** For a presser whose press is waiting for the store. It may never be stored, so it must not look like a success. */
export const NOT_STORED_YET =
  "Not recorded yet: Watchbill cannot write to its store. It keeps trying. If nothing changes, press again later.";

/** For a presser whose press the referee took without an answer, which happens only when a rule has a bug. */
export const NOT_APPLIED = "That did not work, and nothing has changed. Try the command, or the dashboard.";
