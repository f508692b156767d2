import { once } from "node:events";
import { get } from "node:http";
import { expect, onTestFinished, test, vi } from "vitest";
import { MINUTE } from "../../../protocols/time/duration.ts";
import { MOST_UNAPPROVED_CLIENTS } from "../../../src/auth/oauth-grants.ts";
import { OAUTH_PATHS } from "../../../src/oauth/metadata.ts";
import { AGENTS, configOf, node, settings, start } from "./oauth-server.ts";

test.each([undefined, "http://office.example"])("with the public URL %s, nothing is served", async (publicUrl) => {
  const http = { port: 0, publicUrl };
  const server = await start({ http, agents: { juno: AGENTS.juno } });
  for (const path of [
    OAUTH_PATHS.resourceMetadata,
    `${OAUTH_PATHS.resourceMetadata}/mcp`,
    OAUTH_PATHS.serverMetadata,
    OAUTH_PATHS.authorize,
  ]) {
    expect((await server.call(path)).status).toBe(404);
  }
  for (const path of [OAUTH_PATHS.register, OAUTH_PATHS.token, OAUTH_PATHS.revoke, OAUTH_PATHS.authorize]) {
    expect((await server.submit(path, {})).status).toBe(404);
  }
  expect((await server.mcp()).headers.get("www-authenticate")).toBe('Bearer realm="watchbill"');
  expect(await server.statusWith(undefined, { origin: "https://assistant.example" })).toBe(403);
  const hosted = await settings({ http });
  expect(() => configOf(hosted)).toThrow(/agents\.sage\.hosted.*http\.publicUrl/);
});

test("behind a proxy with a path, discovery names the public URL, and the Host is still checked", async () => {
  const issuer = "https://ops.example/bill";
  const server = await start({ http: { port: 0, publicUrl: issuer } });
  expect((await server.mcp("stale")).headers.get("www-authenticate")).toBe(
    `Bearer realm="watchbill", resource_metadata="${issuer}/.well-known/oauth-protected-resource/mcp", error="invalid_token"`,
  );
  const { body } = await server.call(`${OAUTH_PATHS.resourceMetadata}/mcp`);
  expect(body).toMatchObject({ resource: `${issuer}/mcp`, authorization_servers: [issuer] });
  expect((await server.call(`${OAUTH_PATHS.serverMetadata}/bill`)).body).toMatchObject({
    issuer,
    token_endpoint: `${issuer}/oauth/token`,
    code_challenge_methods_supported: ["S256"],
  });
  const statusFor = async (host) => {
    const headers = { host, origin: "https://assistant.example" };
    const [response] = await once(get(server.url + OAUTH_PATHS.serverMetadata, { headers }), "response");
    return response.resume().statusCode;
  };
  expect(await statusFor("ops.example")).toEqual(200);
  expect(await statusFor("elsewhere.example")).toEqual(403);
});

test("a registration that is unsafe, unreadable or too large is refused", async () => {
  const server = await start();
  const unsafe = [
    "http://assistant.example/cb",
    "http://localhost.assistant.example/cb",
    "http://localhost:1@assistant.example/cb",
    "https://known.example@assistant.example/cb",
    "https://assistant.example/cb#part",
    "https://*.assistant.example/cb",
    "https://аssistant.example/cb",
    "javascript:void(0)",
    "https://",
    `https://assistant.example/${"a".repeat(600)}`,
  ];
  for (const uris of [[], ...unsafe.map((uri) => [uri])]) {
    expect((await server.register({ redirect_uris: uris })).body.error).toBe("invalid_redirect_uri");
  }
  for (const more of [{ grant_types: ["client_credentials"] }, { token_endpoint_auth_method: "private_key_jwt" }]) {
    expect((await server.register(more)).body.error).toBe("invalid_client_metadata");
  }
  expect((await server.submit(OAUTH_PATHS.register, { a: "b" })).body.error).toBe("invalid_client_metadata");
  expect((await server.register({ client_name: "a".repeat(20_000) })).status).toBe(413);
  expect((await server.register({ redirect_uris: ["http://localhost:6274/cb", "http://[::1]/"] })).status).toBe(201);
});

test("registrations cannot fill the store, or push out a client that is approved or about to be", async () => {
  const server = await start();
  const approved = await server.signedIn();
  const { request } = await server.asking();
  for (let i = 1; i < MOST_UNAPPROVED_CLIENTS; i++) await server.register();
  const standby = await node({ ...server.entries, http: { ...server.entries.http, port: 0 } }, server.disk);
  const rows = () => [...server.disk.rows.keys()].filter((key) => /^.\/(oauth|answer)/.test(key)).length;
  const full = rows();
  const refused = await standby.register();
  expect(refused.status).toEqual(429);
  expect(Number(refused.headers.get("retry-after")) > 0).toEqual(true);
  expect((await server.page(request)).status).toBe(200);

  vi.setSystemTime(Date.now() + 11 * MINUTE);
  onTestFinished(() => vi.useRealTimers());
  expect((await server.register()).status).toBe(201);
  expect(rows()).toBe(full);
  expect((await server.page(request)).status).toBe(400);
  expect((await server.refresh(approved)).status).toBe(200);
});
