import type { RuntimeKind } from "../port.ts";

export const openclawKind: RuntimeKind = {
  name: "openclaw",
  title: "OpenClaw",
  program: "openclaw",
  hasOwnFolders: true,
  install: "Install it with `npm install -g openclaw`, on the same machine as Watchbill.",
  cure: "Start its gateway with `openclaw gateway run`, or restart it. `openclaw logs` says why a run failed, and `openclaw models status` checks the model's key.",
  load: async () => (await import("./runtime.ts")).openclawRuntime,
};
