/** One pattern that matches any of these, in any letter case. */
export const anyOf = (...parts: string[]): RegExp => new RegExp(parts.join("|"), "i");

export const WARNING_MARK = /⚠|❌|⛔|🚫|✗|✖|■|❗|🛑|⏱|🔑|🔐|🔌|:(?:warning|x|no_entry|no_entry_sign|stopwatch):/;
export const WAIT_MARK = /⏳|⌛|⚡|⏩|↪|⏸|🔄|🕒|🧹|🗜|📦|📬|↻|:(?:hourglass\w*|zap|fast_forward):/;
