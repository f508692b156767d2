import { hash, randomBytes } from "node:crypto";
import { onTestFinished } from "vitest";
import { stringify } from "yaml";
import { createClient } from "../../../src/client/client.ts";
import { readConfig } from "../../../src/config/load.ts";
import { Engine } from "../../../src/engine/engine.ts";
import { serveHttp } from "../../../src/server/http-server.ts";
import { systemClock } from "../../../src/system/clock.ts";
import { createLog } from "../../../src/system/log.ts";
import { APPLICATION_TABLES } from "../../../src/tables.ts";
import { freePort } from "../../fakes/free-port.ts";
import { Disk, MemoryStore } from "../../fakes/memory-store.ts";
import { tokenOf } from "../server/test-server.ts";

/** Nothing follows a redirect to it. */
export const CALLBACK = "https://assistant.example/callback";

export const AGENTS = {
  sage: { owner: "lead", hosted: true },
  juno: { owner: "lead", token: tokenOf("juno") },
  mute: { owner: "lead" },
  rival: { owner: "second", hosted: true },
};

export async function settings(more = {}) {
  const port = await freePort();
  const owners = { lead: { token: tokenOf("lead") }, second: { token: tokenOf("second") }, idle: {} };
  const http = { port, publicUrl: `http://127.0.0.1:${port}` };
  return { standups: false, digest: false, http, rooms: { work: {} }, owners, agents: AGENTS, ...more };
}

export const configOf = (entries) => readConfig(stringify(entries), "/nowhere/watchbill.yaml", { env: {} });

/** The real engine and web server, on a store in memory that other nodes can share. */
export async function node(entries, disk = new Disk()) {
  const logged: string[] = [];
  const log = createLog({ level: "debug", stream: { write: (line) => logged.push(line) } });
  const store = new MemoryStore(disk, systemClock, true);
  const engine = new Engine({
    tables: APPLICATION_TABLES,
    config: configOf(entries),
    store,
    log,
    clock: { ...systemClock, now: () => Date.now() },
  });
  const { url, close } = await serveHttp(engine, log);
  await engine.start(url);
  const stop = () => close().then(() => engine.stop());
  onTestFinished(stop);
  const reload = (changes) => engine.reload(configOf({ ...entries, ...changes }));
  return { url, engine, entries, disk, store, logged, stop, reload, ...callsTo(url) };
}

export const start = async (more = {}) => node(await settings(more));

/** What a client and an owner's browser send, step by step. */
export function callsTo(url) {
  const as = (handle) => createClient({ url, token: tokenOf(handle) });
  async function call(path, init = {}) {
    const response = await fetch(url + path, { redirect: "manual", ...init });
    const text = await response.text();
    const { status, headers } = response;
    const body = headers.get("content-type")?.includes("json") ? JSON.parse(text) : undefined;
    const answer = Object.fromEntries(URL.parse(headers.get("location"), url)?.searchParams ?? []);
    return { status, headers, text, body, answer };
  }
  const submit = (path, fields, headers = {}) =>
    call(path, { method: "POST", headers, body: new URLSearchParams(fields) });
  const register = (more = {}) => {
    const metadata = { client_name: "Helper", redirect_uris: [CALLBACK], token_endpoint_auth_method: "none", ...more };
    return call("/oauth/register", { method: "POST", body: JSON.stringify(metadata) });
  };
  async function session(owner = "lead") {
    const { headers } = await submit("/sign-in", { token: (await as("lead").login({ owner })).url });
    return { cookie: headers.get("set-cookie").split(";")[0] };
  }
  /** A new client's authorization request, and what it will send with the code. */
  async function asking(metadata = {}) {
    const { client_id, client_secret } = (await register(metadata)).body;
    const code_verifier = randomBytes(32).toString("base64url");
    const common = { client_id, redirect_uri: metadata.redirect_uris?.[0] ?? CALLBACK };
    const pkce = { code_challenge: hash("sha256", code_verifier, "base64url"), code_challenge_method: "S256" };
    const request = { ...common, ...pkce, response_type: "code", state: "a b&c" };
    return { request, client_secret, redemption: { ...common, grant_type: "authorization_code", code_verifier } };
  }
  const page = (request, headers = {}) => call(`/oauth/authorize?${new URLSearchParams(request)}`, { headers });
  const token = (fields, headers = {}) => submit("/oauth/token", fields, headers);
  async function approved(agent = "sage") {
    const { request, redemption } = await asking();
    const { answer } = await submit("/oauth/authorize", { ...request, agent }, await session());
    return { ...redemption, code: answer.code };
  }
  async function signedIn(agent = "sage") {
    const redemption = await approved(agent);
    return { ...(await token(redemption)).body, client_id: redemption.client_id };
  }
  const refresh = ({ client_id, refresh_token }, more = {}) =>
    token({ grant_type: "refresh_token", client_id, refresh_token, ...more });
  const mcp = (secret, headers = {}) =>
    call("/mcp", {
      method: "POST",
      headers: { ...(secret && { authorization: `Bearer ${secret}` }), ...headers },
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "check_in" } }),
    });
  const statusWith = async (secret, headers = {}) => (await mcp(secret, headers)).status;
  return { as, call, submit, register, session, asking, page, token, approved, signedIn, refresh, mcp, statusWith };
}
