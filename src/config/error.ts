/** Something wrong with a config. Neither sentence ends in a full stop, or holds a secret. */
export interface ConfigIssue {
  readonly line: number;
  readonly cause: string;
  readonly cure: string;
}

/** A config that cannot be used. The message is one line: `file:line: cause. cure`. */
export class ConfigError extends Error {
  override readonly name = "ConfigError";

  constructor(file: string, problems: readonly ConfigIssue[]) {
    const first = problems.slice(0, 1).map(({ line, cause, cure }) => `${file}:${line}: ${cause}. ${cure}.`);
    const more = problems.length > 1 ? ` (and ${problems.length - 1} more)` : "";
    super(`${first.join("")}${more}`.replace(/\s*[\p{Cc}\u2028\u2029]\s*/gu, " "));
  }
}
