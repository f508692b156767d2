/** The answer to a button press that is not stored yet. It may never be, so it must not look like a success. */
export const NOT_STORED_YET =
  "Not recorded yet: Watchbill cannot write to its store. It keeps trying. If nothing changes, press again later.";

/** The answer to a button press for which the rules gave none. That happens only when a rule has a bug. */
export const NOT_APPLIED = "That did not work, and nothing has changed. Try the command, or the dashboard.";
