import { Client, StreamableHTTPClientTransport, UnauthorizedError } from "@modelcontextprotocol/client";
import { expect, onTestFinished, test, vi } from "vitest";
import { HOUR } from "../../../protocols/time/duration.ts";
import { startTestServer, tokenOf } from "../server/test-server.ts";
import { CALLBACK, callsTo, settings } from "./oauth-server.ts";

function memoryProvider(method) {
  const kept = {};
  const keeps = (name) => (value) => {
    kept[name] = value;
  };
  return {
    kept,
    sdkLogger: { warn() {} },
    redirectUrl: CALLBACK,
    clientMetadata: {
      client_name: "Helper",
      redirect_uris: [CALLBACK],
      token_endpoint_auth_method: method,
      scope: "all",
    },
    state: () => "some state",
    clientInformation: () => kept.client,
    saveClientInformation: keeps("client"),
    tokens: () => kept.tokens,
    saveTokens: keeps("tokens"),
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: keeps("verifier"),
    discoveryState: () => kept.discovery,
    saveDiscoveryState: keeps("discovery"),
    redirectToAuthorization: keeps("url"),
    invalidateCredentials: (name) => keeps(name)(undefined),
  };
}

test.each([
  ["none", "legacy"],
  ["client_secret_post", { pin: "2026-07-28" }],
  ["client_secret_basic", "legacy"],
])("the official client (%s, %j) signs in, calls tools, refreshes, and is revoked", async (method, mode) => {
  const { url, juno, lead } = await startTestServer(await settings());
  const server = callsTo(url);
  const authProvider = memoryProvider(method);
  const { kept } = authProvider;
  const transport = () => new StreamableHTTPClientTransport(new URL("/mcp", url), { authProvider });
  const newClient = () => new Client({ name: "test", version: "1" }, { versionNegotiation: { mode } });

  const first = transport();
  await expect(newClient().connect(first)).rejects.toThrow(UnauthorizedError);
  const request = Object.fromEntries(kept.url.searchParams);
  const { headers } = await server.submit(kept.url.pathname, { ...request, agent: "sage" }, await server.session());
  await first.finishAuth(new URL(headers.get("location")).searchParams);

  const client = newClient();
  await client.connect(transport());
  onTestFinished(() => client.close());
  const use = async (name, input = {}) => (await client.callTool({ name, arguments: input })).content[0].text;
  await juno.post({ text: "@sage which plan is cheaper?" });
  expect(await use("check_in")).toContain("which plan is cheaper?");

  const before = kept.tokens;
  vi.setSystemTime(Date.now() + 2 * HOUR);
  onTestFinished(() => vi.useRealTimers());
  await use("post", { text: "@juno the yearly plan is cheaper by a fifth" });
  expect((await juno.inbox()).messages).toMatchObject([{ from: "sage" }]);
  expect(kept.tokens.refresh_token).not.toBe(before.refresh_token);
  expect(await server.statusWith(before.access_token)).toBe(401);

  await lead.revokeGrant({ id: "G1" });
  await expect(use("check_in")).rejects.toThrow(UnauthorizedError);
  expect(await server.statusWith(tokenOf("juno"))).toBe(200);
});
