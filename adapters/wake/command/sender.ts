import { existsSync, mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import type { WakeSender } from "../port.ts";
import type { CommandSettings } from "./method.ts";
import { runWakeProgram } from "./process.ts";

/** A config can take a secret from a variable of any name, so only those known to be harmless are passed on. */
const INHERITED = new Set([
  ...["PATH", "HOME", "USER", "LOGNAME", "SHELL", "TERM", "TZ", "TMPDIR", "SYSTEMROOT", "USERPROFILE", "TEMP"],
  ...["LANG", "LC_ALL", "LC_COLLATE", "LC_CTYPE", "LC_MESSAGES", "LC_MONETARY", "LC_NUMERIC", "LC_TIME"],
  ...["XDG_CACHE_HOME", "XDG_CONFIG_DIRS", "XDG_CONFIG_HOME", "XDG_DATA_DIRS", "XDG_DATA_HOME", "XDG_STATE_HOME"],
  ...["XDG_CURRENT_DESKTOP", "XDG_RUNTIME_DIR", "XDG_SESSION_TYPE", "DBUS_SESSION_BUS_ADDRESS"],
]);

export function createCommandSender(
  settings: CommandSettings,
  directory: string,
  stopSignal: () => AbortSignal,
): WakeSender {
  const inherited = Object.entries(process.env).filter(([name]) => INHERITED.has(name.toUpperCase()));
  const [name = "", ...args] = settings.command;
  const base = resolve(directory, settings.cwd ?? ".");
  let scratch: string | undefined;
  // The config's folder holds `.env`, so the default is an empty folder. It is never removed: it may hold an agent's work.
  const folder = (): string => {
    if (settings.cwd !== undefined) return base;
    if (scratch === undefined || !existsSync(scratch)) scratch = mkdtempSync(join(tmpdir(), "watchbill-wake-"));
    return scratch;
  };
  return {
    send: (wake, attempt) =>
      runWakeProgram({
        name,
        file: basename(name) === name ? name : resolve(base, name),
        args,
        folder,
        timeoutSeconds: settings.timeoutSeconds,
        stop: stopSignal(),
        env: {
          ...Object.fromEntries(inherited),
          ...settings.env,
          WATCHBILL_TEAM: wake.team,
          WATCHBILL_AGENT: wake.agent,
          WATCHBILL_ABOUT: wake.about.join(" "),
          WATCHBILL_URGENT: wake.urgent ? "1" : "0",
          WATCHBILL_TEXT: wake.text,
          WATCHBILL_WAKE_ID: attempt.key,
        },
      }),
  };
}
