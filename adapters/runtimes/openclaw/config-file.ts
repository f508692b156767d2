import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parse as parseEnv } from "dotenv";
import JSON5 from "json5";
import type { Change, ConnectTarget, Environment } from "../port.ts";
import { isSection, type Path, Settings } from "./settings.ts";

/**
 * OpenClaw's settings as the user wrote them. `openclaw config get` cannot give those: it adds defaults, which
 * `--remove` must not write back, and it hides the hook token.
 */
export function readSettings(file: string): Settings {
  if (!existsSync(file)) throw new Error(`OpenClaw has no config at ${file}. Run \`openclaw onboard\` first.`);
  let root: unknown;
  try {
    root = JSON5.parse(readFileSync(file, "utf8"));
  } catch (error) {
    throw new Error(`${file} cannot be read: ${(error as Error).message}. Run \`openclaw doctor\`.`);
  }
  if (!isSection(root)) throw new Error(`${file} holds no settings. Run \`openclaw doctor\`.`);
  const settings = new Settings(root);
  if (settings.get(["agents", "list"]) !== undefined)
    throw new Error(`${file} has an older form of agent list. Run \`openclaw doctor --fix\` first.`);
  return settings;
}

/** A text setting, with each `${NAME}` filled in from where OpenClaw looks for it. */
export function resolveText(settings: Settings, path: Path, file: string, env: Environment): string | undefined {
  const text = settings.get(path);
  if (typeof text !== "string") return undefined;
  const envFile = join(dirname(file), ".env");
  const saved = existsSync(envFile) ? parseEnv(readFileSync(envFile)) : {};
  return text.replace(/\$\{([A-Z_][A-Z\d_]*)\}/g, (_, name: string) => {
    const value = env[name] || saved[name] || settings.first(["env", "vars", name], ["env", name]);
    if (typeof value === "string") return value;
    throw new Error(
      `OpenClaw's ${path.join(".")} needs the variable ${name}. Set it as the gateway has it, and try again.`,
    );
  });
}

/** Saves what has changed, with OpenClaw's own command. That checks it, and a running gateway then loads it. */
export function planSave({ run }: ConnectTarget, settings: Settings): Change[] {
  const { patch, paths } = settings.changes();
  if (paths.length === 0) return [];
  // The patch may hold the hook token, which other users could see in a command's arguments.
  const apply = async (): Promise<void> => void (await run(["config", "patch", "--stdin"], JSON.stringify(patch)));
  return [{ description: `Run \`openclaw config patch\`, for ${paths.join(", ")}`, apply }];
}
