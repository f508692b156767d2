import { execFileSync, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** Ignored by Git. Delete it to install everything again. */
const CACHE = fileURLToPath(new URL("../../.cache/real", import.meta.url));

/** Passes its errors on, so that a failed install fails the tests with the installer's own words. */
const install = (command: string, args: string[]) => execFileSync(command, args, { stdio: ["ignore", "ignore", 2] });

/**
 * The path of a program from conda-forge, installed on first use. Without micromamba it says so and gives null: pass
 * that to `describe.skipIf`.
 */
export function condaProgram(name: string, version: string): string | null {
  const prefix = join(CACHE, `${name}-${version}`);
  const program = join(prefix, "bin", name);
  if (existsSync(program)) return program;
  if (spawnSync("micromamba", ["--version"]).error) {
    process.stderr.write(`Skipping the tests that need ${name}: micromamba, which installs it, is not on the path.\n`);
    return null;
  }
  install("micromamba", [
    "create",
    "-y",
    "-p",
    prefix,
    "--override-channels",
    "-c",
    "conda-forge",
    `${name}=${version}`,
  ]);
  return program;
}

/** The folder of exactly this version of an npm package, installed on first use, apart from our own dependencies. */
export function npmPackage(name: string, version: string): string {
  const prefix = join(CACHE, `${name}-${version}`);
  const folder = join(prefix, "node_modules", name);
  if (!existsSync(folder)) install("npm", ["install", "--prefix", prefix, "--ignore-scripts", `${name}@${version}`]);
  return folder;
}
