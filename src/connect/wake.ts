import type { TurnResult } from "../../adapters/runtimes/port.ts";
import { maskSecrets } from "../../protocols/core/secrets.ts";
import { createHttpCaller } from "../client/http-client.ts";
import { briefFileNotice, readConnection } from "../connections/connection-file.ts";
import { wakeOpenSession } from "./open-sessions.ts";
import { runtimeNamed } from "./target.ts";
import { innerFoldersOf } from "./work-folder.ts";

const SECRET_VARIABLE = /token|secret|password|key/i;

/** Has a connected agent take one turn: in an open session, or else unattended. Throws the cause if the turn fails. */
export async function wakeConnectedAgent(file: string, text: string): Promise<void> {
  const connection = readConnection(file);
  const { name, runtime, token, turnEnv = {} } = connection;
  const rules = briefFileNotice(connection) ?? `The skill ${name} has the team's rules.`;
  const prompt = `${text} Call check_in on the MCP server ${name} (search for that tool if it is not loaded), act on what it gives, and mark it read. ${rules}`;
  const { runTurn, wakeSession } = await runtimeNamed(runtime).load();
  if (!runTurn) throw new Error("This runtime has a wake of its own. Run `watchbill connect` again.");
  const env = { ...process.env, ...turnEnv };
  const request = { ...connection, env, prompt, innerFolders: innerFoldersOf(file, connection) };
  const inSession = await (wakeSession ? wakeSession(request) : wakeOpenSession(file, prompt));
  const { failure, tokens }: TurnResult = inSession ?? (await runTurn(request));
  const secrets = Object.entries(turnEnv).flatMap(
    ([variable, value]) => (SECRET_VARIABLE.test(variable) && value) || [],
  );
  const cause = failure && maskSecrets(`${runtimeNamed(runtime).title} ${failure}`, [token, ...secrets]);
  // A report that is lost must not turn a turn that worked into a failed wake, which would be run again.
  await createHttpCaller(connection)("reportWakeTurn", {
    failure: cause?.slice(0, 1000),
    tokens,
    continues: inSession && true,
  }).catch(() => undefined);
  if (cause) throw new Error(cause);
}
