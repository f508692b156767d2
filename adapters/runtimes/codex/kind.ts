import type { RuntimeKind } from "../port.ts";

export const codex: RuntimeKind = {
  name: "codex",
  title: "Codex",
  program: "codex",
  install: "Install it with `npm install -g @openai/codex`.",
  cure: "Check that `codex exec hello` answers in the agent's folder, and run `codex login` if it does not. If you change a key, connect again.",
  load: async () => (await import("./runtime.ts")).codexRuntime,
};
