import { afterEach, expect, test, vi } from "vitest";
import { maskSecrets } from "../../../protocols/core/secrets.ts";
import { DAY, MINUTE } from "../../../protocols/time/duration.ts";
import { MOST_GRANTS_PER_AGENT } from "../../../src/auth/oauth-grants.ts";
import { runProgram } from "../../../src/cli/program.ts";
import { tokenOf } from "../server/test-server.ts";
import { AGENTS, CALLBACK, node, start } from "./oauth-server.ts";

afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

const errorOf = async (answer) => (await answer).body.error;

test("a code with anything wrong beside it is refused, and still serves its own client", async () => {
  const server = await start();
  const good = await server.approved();
  const { client_id } = (await server.register()).body;
  const wrong = [
    [{ code_verifier: "x".repeat(43) }, "invalid_grant"],
    [{ code_verifier: "" }, "invalid_grant"],
    [{ redirect_uri: `${CALLBACK}/other` }, "invalid_request"],
    [{ resource: "https://elsewhere.example/mcp" }, "invalid_target"],
    [{ resource: `${server.url}/v1` }, "invalid_target"],
    [{ client_id }, "invalid_grant"],
    [{ client_id: "no\0body" }, "invalid_client"],
    [{ grant_type: "client_credentials" }, "unsupported_grant_type"],
    [{ grant_type: "refresh_token", refresh_token: good.code }, "invalid_grant"],
  ];
  for (const [change, error] of wrong) expect(await errorOf(server.token({ ...good, ...change }))).toBe(error);
  const { body, headers } = await server.token({ ...good, resource: `${server.url}/mcp/` });
  expect(headers.get("cache-control")).toBe("no-store");
  expect(await server.statusWith(body.access_token)).toBe(200);
});

test("a code that is used again is refused, and takes its tokens with it", async () => {
  const server = await start();
  const good = await server.approved();
  const { body } = await server.token(good);
  expect(await errorOf(server.token({ ...good, code_verifier: "x".repeat(43) }))).toBe("invalid_grant");
  expect(await server.statusWith(body.access_token)).toBe(200);
  expect(await errorOf(server.token(good))).toBe("invalid_grant");
  expect(await server.statusWith(body.access_token)).toBe(401);
  expect(await errorOf(server.refresh({ ...good, ...body }))).toBe("invalid_grant");
  expect((await server.as("lead").why({ id: "sage" })).entries.at(-1).detail).toContain("used twice");
});

test("of twenty racing uses of a code, one wins", async () => {
  const server = await start();
  const good = await server.approved();
  const answers = await Promise.all(Array.from({ length: 20 }, () => server.token(good)));
  expect(answers.map(({ status }) => status).sort()).toEqual([200, ...Array(19).fill(400)]);
});

test("parallel refreshes all work, and the same token ends the grant once its hour is over", async () => {
  const server = await start();
  const first = await server.signedIn();
  vi.setSystemTime(Date.now() + 61 * MINUTE);
  expect(await server.statusWith(first.access_token)).toBe(401);
  const answers = await Promise.all([server.refresh(first), server.refresh(first), server.refresh(first)]);
  for (const { body } of answers) expect(await server.statusWith(body.access_token)).toBe(200);
  vi.setSystemTime(Date.now() + 59 * MINUTE);
  const late = { ...first, ...(await server.refresh(first)).body };
  expect(await server.statusWith(late.access_token)).toBe(200);
  vi.setSystemTime(Date.now() + 2 * MINUTE);
  expect(await errorOf(server.refresh(first))).toBe("invalid_grant");
  expect(await server.statusWith(late.access_token)).toBe(401);
  expect(await errorOf(server.refresh(late))).toBe("invalid_grant");
});

test("a refresh that the store could not commit can be sent again", async () => {
  const server = await start();
  const tokens = await server.signedIn();
  server.store.failing = "commit";
  expect(await server.refresh(tokens)).toMatchObject({ status: 503, body: { error: "temporarily_unavailable" } });
  server.store.failing = undefined;
  await vi.waitFor(() => server.as("lead").grants(), { timeout: 10_000 });
  expect((await server.refresh(tokens)).status).toBe(200);
});

test("a code lasts minutes, and a grant lasts while it is used", async () => {
  const server = await start();
  const [late, tokens] = [await server.approved(), await server.signedIn()];
  vi.setSystemTime(Date.now() + 6 * MINUTE);
  expect(await errorOf(server.token(late))).toBe("invalid_grant");
  let latest = tokens;
  for (const [days, status] of [
    [80, 200],
    [80, 200],
    [91, 400],
  ]) {
    vi.setSystemTime(Date.now() + days * DAY);
    const answer = await server.refresh(latest);
    expect(answer.status).toBe(status);
    latest = { ...latest, ...answer.body };
  }
  expect((await server.as("lead").grants()).grants).toEqual([]);
});

test("only an access token is good, only at /mcp, and from no site but its client's", async () => {
  const server = await start();
  const { access_token, refresh_token } = await server.signedIn();
  expect(await server.statusWith(refresh_token)).toBe(401);
  expect(await server.statusWith((await server.approved()).code)).toBe(401);
  expect((await server.call("/v1/whoami", { headers: { authorization: `Bearer ${access_token}` } })).status).toBe(401);
  const [own, other] = [{ origin: new URL(CALLBACK).origin }, { origin: "https://elsewhere.example" }];
  expect(await server.statusWith(access_token, own)).toBe(200);
  expect(await server.statusWith(access_token, other)).toBe(403);
  expect(await server.statusWith(tokenOf("juno"), own)).toBe(403);
  expect(await server.statusWith(undefined, { ...own, ...(await server.session()) })).toBe(401);
});

test("a client with a secret must show it", async () => {
  const server = await start();
  const { request, redemption, client_secret } = await server.asking({ token_endpoint_auth_method: undefined });
  const { code } = (await server.submit("/oauth/authorize", { ...request, agent: "sage" }, await server.session()))
    .answer;
  for (const more of [{}, { client_secret: "guess" }]) {
    expect(await server.token({ ...redemption, code, ...more })).toMatchObject({ status: 401 });
  }
  const { body } = await server.token({ ...redemption, code, client_secret });
  expect(await errorOf(server.refresh({ ...redemption, ...body }))).toBe("invalid_client");

  const kept = JSON.stringify([...server.disk.rows]) + server.logged.join("");
  for (const secret of [code, client_secret, body.access_token, body.refresh_token]) {
    expect(kept).not.toContain(secret);
    expect(maskSecrets(`it is ${secret}`, [])).toBe("it is (secret)");
  }
});

test.each(["access_token", "refresh_token"])(
  "a client signs out with its %s, and no other client can",
  async (kind) => {
    const server = await start();
    const [mine, theirs] = [await server.signedIn(), await server.signedIn()];
    const revoke = async ({ client_id }, token) => (await server.submit("/oauth/revoke", { client_id, token })).status;
    expect(await revoke(theirs, mine[kind])).toEqual(400);
    expect(await revoke(mine, "unknown")).toEqual(200);
    expect(await server.statusWith(mine.access_token)).toBe(200);
    expect(await revoke(mine, mine[kind])).toBe(200);
    expect(await server.statusWith(mine.access_token)).toEqual(401);
    expect(await server.statusWith(theirs.access_token)).toEqual(200);
    expect(await errorOf(server.refresh(mine))).toBe("invalid_grant");
  },
);

test("an owner lists and revokes grants from the command line, and an agent cannot", async () => {
  const server = await start();
  const { access_token } = await server.signedIn();
  await expect(server.as("juno").revokeGrant({ id: "G1" })).rejects.toMatchObject({ status: 403 });
  vi.stubEnv("WATCHBILL_URL", server.url).stubEnv("WATCHBILL_TOKEN", tokenOf("lead"));
  const write = vi.spyOn(process.stdout, "write").mockReturnValue(true);
  const grants = (...words) => runProgram(["grants", ...words]).then(() => write.mock.lastCall[0]);
  expect(await grants()).toMatch(/^G1 +sage +lead +\S+Z +assistant\.example +Helper$/m);
  await expect(grants("--revoke", "G2")).rejects.toThrow("There is no grant G2");
  expect(await grants("--revoke", "g1")).toContain("G1 is revoked");
  expect(await grants()).toContain("No hosted client");
  expect(await server.statusWith(access_token)).toBe(401);
});

test.each([
  ["the agent is removed", { agents: { ...AGENTS, sage: undefined } }],
  ["the agent changes owner", { agents: { ...AGENTS, sage: { owner: "second", hosted: true } } }],
  ["the agent is no longer hosted", { agents: { ...AGENTS, sage: { owner: "lead" } } }],
  ["the public URL moves", { http: { publicUrl: "https://moved.example" } }],
])("tokens die for good when %s", async (_name, change) => {
  const server = await start();
  const tokens = await server.signedIn();
  await server.reload({ ...change, http: { ...server.entries.http, ...change.http } });
  expect(await server.statusWith(tokens.access_token)).toBe(401);
  await server.reload({});
  expect(await server.statusWith(tokens.access_token)).toBe(401);
  expect(await errorOf(server.refresh(tokens))).toBe("invalid_grant");
});

test("an agent's grants are bounded, and nothing else stays in memory", async () => {
  const server = await start();
  const oldest = await server.signedIn();
  for (let i = 0; i < MOST_GRANTS_PER_AGENT; i++) await server.signedIn();
  expect(await server.statusWith(oldest.access_token)).toBe(401);
  const open = [...server.disk.rows.keys()].filter((key) => key.startsWith("o/oauth"));
  expect(open).toHaveLength(MOST_GRANTS_PER_AGENT);
});

test("a standby registers, issues, checks and revokes, and tokens outlive the leader", async () => {
  const leader = await start();
  const standby = await node({ ...leader.entries, http: { ...leader.entries.http, port: 0 } }, leader.disk);
  const { request, redemption } = await standby.asking();
  const { answer } = await leader.submit("/oauth/authorize", { ...request, agent: "sage" }, await leader.session());
  const first = { ...redemption, ...(await standby.token({ ...redemption, code: answer.code })).body };
  expect((await standby.mcp(first.access_token)).body.result).not.toHaveProperty("isError");
  const other = await leader.signedIn();
  await standby.submit("/oauth/revoke", { client_id: other.client_id, token: other.access_token });
  expect(await leader.statusWith(other.access_token)).toBe(401);

  await leader.stop();
  const { body } = await standby.refresh(first);
  expect(await standby.statusWith(body.access_token)).toBe(200);
  await standby.submit("/oauth/revoke", { client_id: first.client_id, token: first.refresh_token });
  expect(await standby.statusWith(body.access_token)).toBe(401);
});
