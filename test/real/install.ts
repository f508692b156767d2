import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** Ignored by Git. Delete it to install everything again. */
const CACHE = fileURLToPath(new URL("../../.cache/real", import.meta.url));

/** Passes its errors on, so that a failed install fails the tests with the installer's own words. */
export const install = (command: string, args: string[], env = process.env) =>
  execFileSync(command, args, { env, stdio: ["ignore", "ignore", 2] });

const isInstalled = (prefix: string) => existsSync(join(prefix, ".installed"));
/** Written last, so that an install that was interrupted runs again. */
const markInstalled = (prefix: string) => writeFileSync(join(prefix, ".installed"), "");

/**
 * The path of a program from conda-forge, installed on first use. Without micromamba it says so and gives null: pass
 * that to `describe.skipIf`.
 */
export function condaProgram(name: string, version: string, { cache = CACHE, command = name } = {}): string | null {
  const prefix = join(cache, `${name}-${version}`);
  const program = join(prefix, "bin", command);
  if (isInstalled(prefix)) return program;
  if (spawnSync("micromamba", ["--version"]).error) {
    process.stderr.write(`Skipping the tests that need ${name}: micromamba, which installs it, is not on the path.\n`);
    return null;
  }
  const env = { ...process.env, CONDA_PKGS_DIRS: join(cache, "downloads/conda"), MAMBA_REGISTER_ENVS: "false" };
  const source = ["--override-channels", "-c", "conda-forge"];
  install("micromamba", ["create", "-y", "-p", prefix, ...source, `${name}=${version}`], env);
  markInstalled(prefix);
  return program;
}

/**
 * The folder of exactly this version of an npm package, installed on first use, apart from our own dependencies.
 * `path` chooses the Node that installs it. No install script runs, unless `finish` runs one.
 */
export function npmPackage(
  name: string,
  version: string,
  { cache = CACHE, path = process.env.PATH, finish = (_prefix: string) => {} } = {},
): string {
  const prefix = join(cache, `${name}-${version}`);
  if (!isInstalled(prefix)) {
    const env = { ...process.env, PATH: path, npm_config_cache: join(cache, "downloads/npm") };
    install("npm", ["install", "--prefix", prefix, "--ignore-scripts", `${name}@${version}`], env);
    finish(prefix);
    markInstalled(prefix);
  }
  return join(prefix, "node_modules", name);
}
