import type { RuntimeKind } from "../port.ts";

export const claudeCode: RuntimeKind = {
  name: "claude-code",
  title: "Claude Code",
  program: "claude",
  install: "Install it with `npm install -g @anthropic-ai/claude-code`.",
  cure: "Check that `claude -p hello` answers in the agent's folder, and sign in if it does not. If you change a key, connect again. Restart any session that was open there before you connected.",
  load: async () => (await import("./runtime.ts")).claudeCodeRuntime,
};
