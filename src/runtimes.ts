import { claudeCode } from "../adapters/runtimes/claude-code/kind.ts";
import { codex } from "../adapters/runtimes/codex/kind.ts";
import { openclawKind } from "../adapters/runtimes/openclaw/kind.ts";
import type { RuntimeKind } from "../adapters/runtimes/port.ts";

/** Apart from the other adapters, so that the command which each wake starts does not load their schemas. */
export const RUNTIMES: readonly RuntimeKind[] = [claudeCode, codex, openclawKind];
