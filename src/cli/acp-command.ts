import { existsSync } from "node:fs";
import { maskSecrets } from "../../protocols/core/secrets.ts";
import { resolveCommand } from "../acp/command.ts";
import { checkedFolder, secretValuesOf, withoutSecrets, workFolderOf } from "../acp/environment.ts";
import { type Access, joinAs, reloadConfig, undoJoin } from "../acp/join.ts";
import { NeverStarted, Runner } from "../acp/runner.ts";
import { ServerLink } from "../acp/server-link.ts";
import { loadAcpAdapter } from "../adapters.ts";
import { createHttpCaller } from "../client/http-client.ts";
import type { Config } from "../config/config.ts";
import { loadConfig } from "../config/load.ts";
import { privatePathsOf } from "../connections/private-paths.ts";
import { oneLine, print } from "../system/terminal.ts";
import type { ConfigChoice } from "./program.ts";

interface AcpOptions extends ConfigChoice {
  readonly as?: string;
  readonly owner?: string;
  readonly cwd?: string;
  readonly mode?: string;
}

/** The team's config, if this machine has it. It says which variables and files hold secrets. */
const configOf = ({ config: file, configGiven }: AcpOptions): Config | undefined =>
  configGiven || existsSync(file) ? loadConfig(file, { secrets: "optional" }) : undefined;

/** The server and the token: from the config with `--as`, and otherwise from the environment. */
async function accessOf(options: AcpOptions): Promise<Access> {
  const { as, owner, config: file } = options;
  if (as !== undefined) return joinAs(file, as, owner, print);
  if (owner !== undefined) throw new Error("--owner is for a new agent. Name that agent with --as.");
  const { WATCHBILL_URL: url, WATCHBILL_TOKEN: token } = process.env;
  if (!token)
    throw new Error("Say which agent this is: give --as AGENT in the config's folder, or set WATCHBILL_TOKEN.");
  return { url, token, config: configOf(options) };
}

/** Runs an ACP agent as a member of the team, until it is told to stop. */
export async function acpCommand(typed: readonly string[], options: AcpOptions): Promise<void> {
  // These can fail, so they come before any change to the config.
  const command = resolveCommand(typed);
  const given = options.cwd === undefined ? undefined : checkedFolder(options.cwd, configOf(options));
  const { url, token, config, added } = await accessOf(options);
  const env = { ...withoutSecrets(process.env, config), WATCHBILL_URL: url, WATCHBILL_TOKEN: token };
  const secrets = secretValuesOf(env);
  const mask = (text: string): string => maskSecrets(text, secrets);
  const log = (line: string): void => print(oneLine(mask(line)));
  const server = new ServerLink(createHttpCaller({ url, token }), log);
  if (options.as !== undefined && !(await server.knowsToken())) await reloadConfig(options.config);
  const runner = new Runner({
    server,
    startAgent: await loadAcpAdapter(),
    setupFor: (handle) => ({
      command,
      env,
      folder: given ?? workFolderOf(config, handle),
      privatePaths: config ? privatePathsOf(config) : [],
      mode: options.mode,
    }),
    log,
    mask,
  });
  // A second signal ends this process at once, and its watchdog then ends the agent.
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => runner.stop());
  await runner.run().catch(async (error) => {
    if (added && error instanceof NeverStarted)
      await undoJoin(options.config, added, log).catch(({ message }: Error) => log(message));
    throw error;
  });
}
