import { existsSync } from "node:fs";
import type { Handle } from "../../protocols/core/team.ts";
import { ignoreTeamFiles } from "../config/git-ignore.ts";
import { loadConfig } from "../config/load.ts";
import { writeStarter } from "../config/starter.ts";
import { renewConnections } from "../connections/renew.ts";
import { reloadConfig } from "../server/reload-routes.ts";
import { serve } from "../server/serve.ts";
import { print } from "../system/terminal.ts";

interface RunOptions {
  readonly config: string;
  readonly observe?: boolean;
  readonly starter?: boolean;
}

function welcomeText(file: string, url: string, tokens: Record<Handle, string>): string {
  const curl = `curl -H 'Authorization: Bearer ${tokens.juno}'`;
  const handoff = JSON.stringify({ text: "@atlas HANDOFF:\n- Task: renew the TLS certificate\n- Priority: P2" });
  return `
Wrote ${file}, with fresh tokens in the .env beside it.

In another terminal, have juno hand atlas a first task:

  ${curl} -H 'Content-Type: application/json' -d '${handoff}' ${url}/v1/messages

Then see it, with its clock running:

  ${curl} ${url}/v1/tasks

For the dashboard, run \`watchbill login\` in this folder (in a clone, \`npm run login\`), and open its link.
`;
}

/** Runs the referee until SIGINT or SIGTERM, and then ends the process. SIGHUP reloads the config. */
export async function runCommand({ config: file, observe = false, starter = false }: RunOptions): Promise<void> {
  // A log that cannot be written, to a full disk or a closed pipe, must not stop the paging.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => undefined);
  // `npm start` passes on a Ctrl-C that we also get from the terminal, so a second signal must not cut the stop short.
  const signalled = new Promise((resolve) => process.on("SIGINT", resolve).on("SIGTERM", resolve));

  const tokens = starter && !existsSync(file) ? writeStarter(file).tokens : undefined;
  const config = loadConfig(file);
  // This comes last, since the store may first have to make its folder.
  const starting = serve(config, { observe }).finally(() => ignoreTeamFiles(config));
  const started = starting.catch(() => undefined);
  process.on("SIGHUP", () => started.then((server) => server && reloadConfig(server.engine, server.log, file)));
  const server = await starting;
  await renewConnections(server.engine.config, server.log);
  if (tokens) print(welcomeText(file, server.url, tokens));

  server.log.info({ signal: await signalled }, "Stopping");
  await server.stop();
  // A call that outlasted the stop may still hold a socket.
  process.exit(0);
}
