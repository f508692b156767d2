import { describe } from "vitest";
import { testUnattendedRuns } from "./connected.ts";
import { skipRuntimes } from "./programs.ts";

describe.skipIf(skipRuntimes)("Claude Code", () => {
  testUnattendedRuns("claude-code", "claude", ".claude.json");
});
