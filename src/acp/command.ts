import { statSync } from "node:fs";
import { resolve } from "node:path";
import { findProgram, isProgram } from "../connect/target.ts";

/** A bare word such as `acp` is a subcommand, even if a folder has that name. */
function withFullPath(argument: string): string {
  const [, option = "", value = ""] = /^(--?[\w-]+=)?(.*)$/s.exec(argument) ?? [];
  if (value === "" || value.startsWith("-")) return argument;
  try {
    return statSync(value).isFile() || /^\.|\//.test(value) ? option + resolve(value) : argument;
  } catch {
    return argument;
  }
}

/**
 * The agent's command with full paths, since it starts in the agent's folder and was typed in this one. It throws if
 * there is no such program.
 */
export function resolveCommand([name = "", ...args]: readonly string[]): string[] {
  const program = name.includes("/") ? [resolve(name)].find(isProgram) : findProgram({ program: name });
  if (program) return [program, ...args.map(withFullPath)];
  const cure = name.includes("/") ? `${resolve(name)} is there, and may be run` : "it is installed, and on the PATH";
  throw new Error(`${name} cannot be started. Check that ${cure}.`);
}
