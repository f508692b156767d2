import { hash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { addressForPeers } from "../../../src/forwarding/peer-address.ts";
import { freePort } from "../../fakes/free-port.ts";
import { redisMissing, startRedis } from "../../fakes/redis-server.ts";
import { handoff, refusal, startTestServer, tokenOf } from "../server/test-server.ts";

const eventually = (check) => vi.waitFor(check, { timeout: 20_000, interval: 20 });

test.each([
  ["127.0.0.1", ["169.254.1.1", "192.0.2.7"], "127.0.0.1"],
  ["0.0.0.0", ["2001:db8::7", "169.254.1.1", "192.0.2.7"], "192.0.2.7"],
  ["0.0.0.0", ["2001:db8::7"], "127.0.0.1"],
  ["::", ["fe80::1", "2001:db8::7"], "[2001:db8::7]"],
])("a node on %s with the addresses %j tells others %s", (host, addresses, told) => {
  const eth0 = addresses.map((address) => ({
    address,
    family: address.includes(":") ? "IPv6" : "IPv4",
    internal: false,
  }));
  const interfaces = { lo: [{ address: "127.0.0.1", family: "IPv4", internal: true }], eth0 };
  expect(addressForPeers(host, "http://127.0.0.1:8470", interfaces)).toBe(`http://${told}:8470`);
});

describe.skipIf(redisMissing)("a standby", () => {
  let redis: Awaited<ReturnType<typeof startRedis>>;
  let teams = 0;
  beforeAll(async () => {
    redis = await startRedis();
  });
  afterAll(() => redis.stop());

  async function pair(http = {}, advertiseUrl?: string, port?: number) {
    const node = async (own) =>
      startTestServer({ team, store: redis.url, http: { port: await freePort(), ...http, ...own } });
    const team = `team${++teams}`;
    const leader = await node({ advertiseUrl, ...(port && { port }) });
    return { team, leader, standby: await node({}) };
  }

  /** Stands between the nodes. `meddle` sees each call after the leader has answered it, and may have the answer lost. */
  async function wire(meddle) {
    const port = await freePort();
    const open = new Set();
    const server = createServer(async (request, response) => {
      const gone = new AbortController();
      open.add(request);
      response.on("close", () => open.delete(request) && gone.abort());
      const body = (await text(request)) || undefined;
      const headers = { "watchbill-peer": request.headers["watchbill-peer"] };
      const init = { method: request.method, headers, body, signal: gone.signal };
      const answer = await fetch(`http://127.0.0.1:${port}${request.url}`, init).then((got) => got.text(), String);
      if (body && meddle(JSON.parse(body).call) === "lose") response.destroy();
      else response.end(answer);
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close().closeAllConnections());
    return { open, ...(await pair({}, `http://127.0.0.1:${server.address().port}`, port)) };
  }

  const mcp = async (url, token, name, input) => {
    const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: input } });
    return (await fetch(`${url}/mcp`, { method: "POST", headers: { authorization: `Bearer ${token}` }, body })).json();
  };

  test("answers posts, refusals, long polls, notes and MCP, and is ready", async () => {
    const { leader, standby } = await pair();
    const poll = standby.atlas.inbox({ wait: 30 });
    await standby.juno.post({ text: handoff("atlas", "renew the cert") });
    expect((await poll).messages).toMatchObject([{ id: "M1", from: "juno" }]);
    expect(await refusal(standby.juno.acknowledge({ id: "I1" }))).toMatchObject({ status: 403 });
    await standby.juno.putNote({ path: "runbook.md", text: "rotate the keys" });
    expect((await standby.vega.notes({ q: "rotate" })).notes).toMatchObject([{ path: "runbook.md" }]);
    await mcp(standby.url, tokenOf("atlas"), "post", { text: "[DONE: T1]" });
    expect(await leader.lead.task({ id: "T1" })).toMatchObject({ status: "done" });

    const ready = await fetch(`${standby.url}/readyz`);
    const said = await ready.text();
    expect(ready.status).toEqual(200);
    expect(JSON.parse(said)).toMatchObject({ role: "standby", leader: { address: leader.url } });
    expect(said).not.toContain(leader.engine.secret);
  });

  test("gives the leader's answer to odd input", async () => {
    const { leader, standby } = await pair();
    await leader.juno.post({ text: "@atlas hello" });
    const deep = (depth, core = "") => "[".repeat(depth) + core + "]".repeat(depth);
    const bodies = [
      `{"text": ${deep(100_000)}}`,
      deep(100_000),
      '{"text": "hi", "room": 1e999}',
      "null",
      '{"text": 5}',
    ];
    const calls = [
      ...["90", "10.5", "1e3", "-1", "abc", "Infinity", "", "1&wait=2"].map((wait) => [`inbox?wait=${wait}`]),
      ...bodies.map((body) => ["messages", body]),
      ["check-in", '{"wait": 1e999}'],
      ["check-in", `{"limit": ${deep(100_000, "1")}}`],
    ];
    for (const [path, body] of calls) {
      const init = { method: body ? "POST" : "GET", headers: { authorization: `Bearer ${tokenOf("atlas")}` }, body };
      const ask = ({ url }) =>
        fetch(`${url}/v1/${path}`, init).then(async (answer) => ({
          path,
          status: answer.status,
          body: await answer.json(),
        }));
      expect(await ask(standby)).toEqual(await ask(leader));
    }
  });

  test.each([90, 10.5])("passes on wait=%d as the leader reads it", async (wait) => {
    const passed = [];
    const { leader, standby, open } = await wire((call) => passed.push(call.input.wait));
    const poll = standby.atlas.inbox({ wait });
    await eventually(() => expect(open.size).toBe(1));
    await leader.juno.post({ text: "@atlas hello" });
    expect((await poll).messages).toMatchObject([{ id: "M1" }]);
    expect(passed).toEqual([Math.min(wait, 60)]);
  });

  test("applies a call once though its answer is lost, and stores no secret of that answer", async () => {
    let calls = 0;
    const { team, standby } = await wire(() => (++calls % 2 ? "lose" : "pass"));
    expect(await standby.juno.post({ text: "hello atlas" })).toMatchObject({ id: "M1" });
    expect(await standby.juno.post({ text: "hello atlas" })).toMatchObject({ id: "M2" });
    expect(await standby.juno.putNote({ path: "a.md", text: "one" })).toMatchObject({ version: 1 });
    expect(await standby.juno.deleteNote({ path: "a.md" })).toMatchObject({ version: 1 });
    const link = new URL((await standby.lead.login({})).url).searchParams.get("token");
    expect(calls).toBe(10);
    expect(String(await redis.call("HVALS", `watchbill:{${team}}:records`))).not.toContain(link);
  });

  test("signs an owner in once though the answer is lost, and stores nothing for a wrong link", async () => {
    let lose = false;
    const { team, leader, standby } = await wire(() => {
      if (!lose) return "pass";
      lose = false;
      return "lose";
    });
    const post = (path, token) =>
      fetch(`${standby.url}${path}?token=${token}`, {
        method: "POST",
        body: new URLSearchParams({ token }),
        redirect: "manual",
      });
    const link = new URL((await leader.lead.login({})).url).searchParams.get("token");
    expect((await post("/sign-in", "wrong")).status).toBe(403);
    expect((await post("/acknowledge", "wrong")).status).toBe(403);
    const storedKeys = async () => String(await redis.call("HKEYS", `watchbill:{${team}}:records`));
    expect(await storedKeys()).not.toContain("c/answer/");

    expect(await (await fetch(`${standby.url}/sign-in?token=${link}`)).text()).toContain("<strong>lead</strong>");
    lose = true;
    const cookie = (await post("/sign-in", link)).headers.getSetCookie()[0].split(";")[0];
    expect(await (await fetch(`${leader.url}/v1/whoami`, { headers: { cookie } })).json()).toMatchObject({
      handle: "lead",
    });
    expect(await storedKeys()).toContain("c/answer/");
    expect((await post("/sign-in", link)).status).toBe(403);
  });

  test("drops a long poll when its client leaves, and answers one when it stops", async () => {
    const { standby, open } = await wire(() => "pass");
    const leaving = new AbortController();
    const left = refusal(standby.juno.inbox({ wait: 60 }, leaving.signal));
    await eventually(() => expect(open.size).toBe(1));
    leaving.abort();
    await left;
    await eventually(() => expect(open.size).toBe(0));

    const poll = standby.juno.inbox({ wait: 60 });
    await eventually(() => expect(open.size).toBe(1));
    await standby.http.close();
    expect(await poll).toEqual({ messages: [], remaining: 0 });
  });

  test("takes no call without the leader's secret, and passes on nothing that a node has passed", async () => {
    const { leader, standby } = await pair();
    const body = JSON.stringify({ call: { operation: "post", caller: "lead", input: { text: "hello" } } });
    const pass = ({ url }, secret) =>
      fetch(`${url}/peer`, { method: "POST", headers: { "watchbill-peer": secret }, body });
    for (const secret of ["", tokenOf("lead"), standby.engine.secret])
      expect((await pass(leader, secret)).status).toBe(403);
    expect(await (await pass(standby, standby.engine.secret)).json()).toHaveProperty("again");
    expect(await leader.juno.post({ text: "first" })).toMatchObject({ id: "M1" });
  });

  test("is not ready while the leader's address leads nowhere, and says what to check", async () => {
    const { standby } = await pair({}, `http://127.0.0.1:${await freePort()}`);
    const ready = await fetch(`${standby.url}/readyz`);
    expect(ready.status).toEqual(503);
    expect((await ready.json()).reason).toEqual(expect.stringContaining("http.advertiseUrl"));
  });

  test("signs an owner in, and takes a hosted client through OAuth to a post", async () => {
    const publicUrl = "https://watchbill.test";
    const { standby } = await pair({ publicUrl });
    const form = (path, fields, headers = {}) =>
      fetch(standby.url + path, { method: "POST", body: new URLSearchParams(fields), headers, redirect: "manual" });
    const signedIn = await form("/sign-in", { token: (await standby.lead.login({})).url }, { origin: standby.url });
    const cookie = signedIn.headers.getSetCookie()[0].split(";")[0];
    const whoami = () => fetch(`${standby.url}/v1/whoami`, { headers: { cookie } });
    expect(await (await whoami()).json()).toMatchObject({ handle: "lead" });

    const paths = await (await fetch(`${standby.url}/.well-known/oauth-authorization-server`)).json();
    const at = (name) => paths[`${name}_endpoint`].slice(publicUrl.length);
    const redirect_uri = "https://client.test/back";
    const asked = { redirect_uris: [redirect_uri], token_endpoint_auth_method: "none" };
    const init = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(asked) };
    const { client_id } = await (await fetch(standby.url + at("registration"), init)).json();
    const code_verifier = "v".repeat(43);
    const proof = { code_challenge: hash("sha256", code_verifier, "base64url"), code_challenge_method: "S256" };
    const terms = { client_id, redirect_uri, response_type: "code", agent: "juno", ...proof };
    const code = new URL((await form(at("authorization"), terms, { cookie })).headers.get("location")).searchParams.get(
      "code",
    );
    const exchange = { grant_type: "authorization_code", client_id, redirect_uri, code, code_verifier };
    const { access_token } = await (await form(at("token"), exchange)).json();
    await mcp(standby.url, access_token, "post", { text: handoff("atlas", "renew the cert") });
    expect(await standby.lead.task({ id: "T1" })).toMatchObject({ from: "juno" });

    await form("/sign-out", {}, { cookie });
    expect((await whoami()).status).toBe(401);
  });
});
