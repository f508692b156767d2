import { type ClientOptions, createHttpCaller } from "../client/http-client.ts";
import { localUrlOf } from "../config/urls.ts";
import type { CallApi } from "../operations/catalogue.ts";
import { printResult } from "../system/terminal.ts";
import type { ConfigChoice } from "./program.ts";

/** The config's server, and the token of `owner`, or else of the first owner who has one. */
async function fromConfig(file: string, owner: string | undefined): Promise<ClientOptions> {
  const { loadConfig } = await import("../config/load.ts");
  const { team, tokens, http } = loadConfig(file, { secrets: "optional" });
  const held = [...tokens].filter(([, handle]) => team.owners.has(handle));
  const [token] = held.find(([, handle]) => handle === owner) ?? held[0] ?? [];
  const cure = "Send /login to the bot in a direct message, or give an owner a `token` in the config and reload it.";
  if (!token) throw new Error(`No owner's token is set. ${cure}`);
  if (http.port === 0 && !process.env.WATCHBILL_URL)
    throw new Error("http.port is 0, so the config does not say where the server is. Set WATCHBILL_URL.");
  return { token, url: process.env.WATCHBILL_URL || localUrlOf(http) };
}

/** Asks the running server as an owner: by `WATCHBILL_TOKEN` where there is no `--config`, or else by the config. */
export async function connectAsOwner(options: ConfigChoice, owner?: string): Promise<CallApi> {
  const byToken = process.env.WATCHBILL_TOKEN && !options.configGiven;
  return createHttpCaller(byToken ? {} : await fromConfig(options.config, owner));
}

export async function loginCommand(
  typed: string | undefined,
  options: ConfigChoice & { json?: boolean },
): Promise<void> {
  const owner = typed?.replace(/^@/, "").toLowerCase();
  const link = await (await connectAsOwner(options, owner))("login", { owner });
  const words = `Open this within 10 minutes to sign in as ${link.owner}. It works once.\n\n${link.url}`;
  printResult(link, options.json, () => words);
}
