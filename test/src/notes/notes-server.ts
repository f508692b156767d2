import { onTestFinished } from "vitest";
import { bearer, SignInServer, tokenOf } from "../server/sign-in-server.ts";

export const RACERS = Array.from({ length: 20 }, (_, i) => `racer${i}`);

const agents = Object.fromEntries(
  ["juno", "atlas", ...RACERS].map((handle) => [handle, { owner: "lead", token: tokenOf(handle) }]),
);

/** A running server, with a client for the agents juno and atlas and the owner lead. */
export async function startNotesServer(more = {}) {
  const server = await new SignInServer().start({ agents, ...more });
  onTestFinished(() => server.stop());
  const http = async (as, method, path, body = undefined, headers = {}) => {
    const init = { method, headers: { ...bearer(as), ...headers }, body: body && JSON.stringify(body) };
    const response = await fetch(server.url + path, init);
    return { status: response.status, etag: response.headers.get("etag"), body: await response.json() };
  };
  return { site: server, http, juno: server.as("juno"), atlas: server.as("atlas"), lead: server.as("lead") };
}

export const pathsOf = ({ notes }) => notes.map(({ path }) => path);
