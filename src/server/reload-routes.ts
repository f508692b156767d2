import { hash } from "node:crypto";
import { configDigest } from "../config/digest.ts";
import { loadConfig } from "../config/load.ts";
import { renewConnections } from "../connections/renew.ts";
import type { Engine } from "../engine/engine.ts";
import { bearerTokenOf } from "../http/authentication.ts";
import type { RouteGroup } from "../http/context.ts";
import { sendProblem } from "../http/problems.ts";
import type { Logger } from "../system/log.ts";
import { yieldIfDue } from "../system/slices.ts";

/** Reads the config again. If it is refused, the old one stays, and this gives the cause. */
export async function reloadConfig(engine: Engine, log: Logger, file: string): Promise<string | undefined> {
  try {
    await yieldIfDue();
    const config = loadConfig(file);
    // Reading it is one long step, and applying it is another.
    await yieldIfDue();
    await engine.reload(config);
  } catch (error) {
    const cause = (error as Error).message;
    log.error({ cause }, "Refused the new config, and kept the old one");
    return cause;
  }
  await renewConnections(engine.config, log);
  log.info("Reloaded the config");
  return undefined;
}

function knowsFiles(token: string | undefined, file: string): boolean {
  try {
    return token !== undefined && hash("sha256", token) === hash("sha256", configDigest(file));
  } catch {
    return false;
  }
}

/**
 * Where `watchbill connect` has this node read its config again. The token is the digest of the files, since no owner
 * need have a token. It also proves that the caller and the server mean the same files.
 */
export const reloadRoutes: RouteGroup = (app, { engine, log }) => {
  app.post("/reload", async (request, reply) => {
    const { file } = engine.config;
    if (!knowsFiles(bearerTokenOf(request), file))
      return sendProblem(reply, { status: 401, detail: "This path is for `watchbill connect`. Send SIGHUP instead." });
    const refusal = await reloadConfig(engine, log, file);
    return refusal ? sendProblem(reply, { status: 409, detail: refusal }) : { reloaded: true };
  });
};
