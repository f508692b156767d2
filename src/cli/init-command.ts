import { constants } from "node:os";
import type { InitFlags } from "../setup/init-flags.ts";
import { exitAfterFlush } from "../setup/print-findings.ts";

export async function initCommand(flags: InitFlags): Promise<void> {
  // With a handler, a signal waits for the event loop, and so cannot land between the writes.
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const)
    process.on(signal, () => process.exit(128 + constants.signals[signal]));
  const { yes, offline, listen, room, mirror, owner, agent } = flags;
  const scripted = [yes, offline, listen, room, mirror, owner, agent].some((flag) => flag !== undefined);
  exitAfterFlush(
    process.stdin.isTTY && process.stdout.isTTY && !scripted
      ? await (await import("../setup/interactive-init.ts")).initInteractively(flags)
      : await (await import("../setup/unattended-init.ts")).initFromFlags(flags),
  );
}
