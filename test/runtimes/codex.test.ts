import { describe } from "vitest";
import { testUnattendedRuns } from "./connected.ts";
import { skipRuntimes } from "./programs.ts";

describe.skipIf(skipRuntimes)("Codex", () => {
  testUnattendedRuns("codex", "codex", ".codex/config.toml");
});
