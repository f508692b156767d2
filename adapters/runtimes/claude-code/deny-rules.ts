import type { ConnectTarget } from "../port.ts";

type Secrets = Pick<ConnectTarget, "privatePaths">;

/** Two slashes start an absolute path, which is read as a line of a `.gitignore`. */
export const denyRulesFor = ({ privatePaths }: Secrets): string[] =>
  privatePaths.map((path) => `Read(/${path.replace(/[[\]*?\\]/g, "\\$&")})`);

/** Settings for one run. Claude Code adds their rules to those of the user's own settings. */
export const runSettingsFor = (secrets: Secrets): object => ({ permissions: { deny: denyRulesFor(secrets) } });

/** Set to a connection's name in a run that was started with those settings. Its MCP server inherits it. */
export const RULES_GIVEN = "WATCHBILL_RULES_GIVEN";
