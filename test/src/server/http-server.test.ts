import { once } from "node:events";
import { request } from "node:http";
import { connect } from "node:net";
import { text as readAll } from "node:stream/consumers";
import { expect, test, vi } from "vitest";
import { StoreError } from "../../../adapters/store/port.ts";
import { ROUTES } from "../../../src/operations/routes.ts";
import { serveHttp } from "../../../src/server/http-server.ts";
import { FakeTelegram } from "../../fakes/telegram.ts";
import { handoff, refusal, startTestServer, TEAM, tokenOf } from "./test-server.ts";

const JUNO = { authorization: `Bearer ${tokenOf("juno")}` };

/** Not `fetch`, which cannot set a Host. */
async function call(url: string, line: string, headers: object = JUNO, body?: string | Buffer) {
  const [method, path] = line.split(" ");
  const [response] = await once(request(url, { method, path, headers }).end(body), "response");
  return { status: response.statusCode, headers: response.headers, body: JSON.parse(await readAll(response)) };
}

const problem = (status: number, detail: RegExp) => ({
  status,
  headers: { "content-type": expect.stringMatching(/^application\/problem\+json/) },
  body: { type: "about:blank", title: expect.any(String), status, detail: expect.stringMatching(detail) },
});

test("every path under /v1, and /mcp, needs a token, and a wrong one is not repeated back", async () => {
  const { url } = await startTestServer();
  const lines = [...Object.values(ROUTES).map((route) => route.join(" ")), "POST /mcp", "GET /mcp", "GET /v1/nothing"];
  for (const line of lines)
    expect(await call(url, line, {}), line).toMatchObject(problem(401, /Authorization: Bearer/));
  for (const token of [`${tokenOf("juno")}x`, tokenOf("juno").slice(0, -1), "constructor"]) {
    const answer = await call(url, "GET /v1/inbox", { authorization: `Bearer ${token}` });
    expect(answer).toMatchObject(problem(401, /not one of this team's/));
    expect(answer.headers["www-authenticate"]).toMatch(/^Bearer .*invalid_token/);
    expect(JSON.stringify(answer)).not.toContain(token);
  }
  expect((await call(url, "GET /v1/whoami", { authorization: `bearer  ${tokenOf("juno")}` })).status).toBe(200);
});

test("tokens follow a reload of the config", async () => {
  const { engine, configure, juno, as } = await startTestServer();
  await juno.whoami();
  await engine.reload(configure({ agents: { ...TEAM.agents, juno: { owner: "lead", token: tokenOf("fresh") } } }));
  expect((await refusal(juno.whoami())).status).toBe(401);
  expect((await as("fresh").whoami()).handle).toBe("juno");
});

test("a body is JSON whatever it is called, and Idempotency-Key makes a retry safe", async () => {
  const { url } = await startTestServer();
  const body = JSON.stringify({ text: handoff("atlas", "renew the cert") });
  const types = ["application/x-www-form-urlencoded", "application/json; charset=utf-8", "text/plain", undefined];
  for (const type of types) {
    const headers = { ...JUNO, "idempotency-key": "k", ...(type && { "content-type": type }) };
    expect(await call(url, "POST /v1/messages", headers, `\ufeff${body}`)).toMatchObject({
      status: 200,
      body: { id: "M1" },
    });
  }
  expect((await call(url, "POST /v1/heartbeat", { ...JUNO, "content-type": "application/json" })).status).toBe(200);
  const listing = request(`${url}/mcp`, {
    method: "POST",
    headers: { ...JUNO, accept: "application/json, text/event-stream" },
  });
  const [listed] = await once(listing.end('{"jsonrpc":"2.0","id":1,"method":"tools/list"}'), "response");
  expect(await readAll(listed)).toContain("check_in");
  expect((await call(url, "GET /v1/tasks?limit=1000&after=&open=true")).body.tasks).toHaveLength(1);
});

test("every error is a problem document with its cause", async () => {
  const { url, juno } = await startTestServer({ limits: { postsPerMinute: 1 } });
  const post = (body: string | Buffer) => call(url, "POST /v1/messages", JUNO, body);
  expect(await post("text=hello")).toMatchObject(problem(400, /not JSON.*curl -d/));
  expect(await post(Buffer.from('{"text":"\xe9"}', "latin1"))).toMatchObject(problem(400, /UTF-8/));
  for (const body of ["[]", "null", '"hello"']) expect(await post(body)).toMatchObject(problem(400, /JSON object/));
  expect(await post('{"__proto__":{"text":"x"}}')).toMatchObject(problem(400, /text/));
  expect(await post(JSON.stringify({ text: "a".repeat(65_537) }))).toMatchObject(problem(413, /64 KiB/));
  expect(await post(JSON.stringify({ text: "a".repeat(8 << 20) }))).toMatchObject(problem(413, /2 MiB/));
  expect(await call(url, "GET /v1/inbox?limit=many")).toMatchObject(problem(400, /`limit` is wrong/));
  expect(await call(url, "GET /v1/inbox?agent=atlas")).toMatchObject(problem(400, /no field "agent"/));
  expect(await call(url, "GET /v1/why/%zz")).toMatchObject(problem(400, /Percent-encode/));
  for (const path of ["/v1/nothing", "/nothing"])
    expect(await call(url, `GET ${path}`)).toMatchObject(problem(404, /openapi/));
  expect(await call(url, "GET /v1/messages?x=1")).toMatchObject(problem(405, /only POST/));
  expect(await call(url, "GET /mcp")).toMatchObject(problem(405, /POST/));
  expect(await call(url, "GET /healthz", { cookie: "c".repeat(20_000) })).toMatchObject(problem(431, /headers/));
  await juno.post({ text: "the only one" });
  const limited = await post('{"text":"one more"}');
  expect(limited).toMatchObject(problem(429, /1 posts? a minute/));
  expect(limited.headers["retry-after"]).toMatch(/^\d+$/);
  const socket = connect(Number(new URL(url).port), "127.0.0.1").end("hello\r\n\r\n");
  expect(await readAll(socket)).toMatch(/^HTTP\/1.1 400 .*problem\+json.*not valid HTTP/s);
});

test("a fault of our own is logged, and its words are kept from the caller", async () => {
  const { url, engine, logged } = await startTestServer();
  vi.spyOn(engine, "decide").mockRejectedValueOnce(new Error("inner detail"));
  const answer = await call(url, "GET /v1/board");
  expect(answer).toMatchObject(problem(500, /^Watchbill failed on this request/));
  expect(logged.join()).toContain("inner detail");
});

test("a foreign Host or Origin is refused with the cure, and configured names are served", async () => {
  const http = {
    port: 0,
    publicUrl: "https://bill.example.com/x",
    advertiseUrl: "http://node-a:8470",
    allowedHosts: ["Inner.lan"],
  };
  const { url } = await startTestServer({ http });
  for (const host of ["localhost:1", "[::1]:8470", "127.0.0.1", "BILL.example.com", "node-a:8470", "inner.lan:80"]) {
    expect((await call(url, "GET /v1/whoami", { ...JUNO, host, origin: `http://${host}` })).status, host).toBe(200);
  }
  for (const line of ["GET /v1/whoami", "POST /mcp", "GET /healthz", "GET /nothing"]) {
    for (const host of ["other.example", "localhost.other.example", "localhost:1@other.example"]) {
      expect(await call(url, line, { ...JUNO, host })).toMatchObject(problem(403, /Host.*http\.allowedHosts/));
    }
    for (const origin of ["https://other.example", "null", "http://localhost@other.example"]) {
      expect(await call(url, line, { ...JUNO, origin })).toMatchObject(problem(403, /Origin.*http\.allowedHosts/));
    }
  }
});

test("while the store cannot commit, a post gets 503 and an inbox is an error; then it recovers", async () => {
  const { url, store, juno, atlas } = await startTestServer();
  const full = new StoreError("The disk is full. Free some space.");
  const broken = [vi.spyOn(store, "commit").mockRejectedValue(full), vi.spyOn(store, "range").mockRejectedValue(full)];
  const answer = await call(url, "POST /v1/messages", JUNO, '{"text":"@atlas lost?"}');
  expect(answer).toMatchObject(problem(503, /./));
  expect(answer.headers["retry-after"]).toBe("1");
  expect((await refusal(atlas.inbox())).status).toBe(503);
  expect(await call(url, "GET /readyz", {})).toMatchObject({
    status: 503,
    body: { ready: false, store: full.message },
  });
  expect((await call(url, "GET /healthz", {})).status).toBe(200);
  for (const spy of broken) spy.mockRestore();
  await vi.waitFor(() => juno.post({ text: "@atlas kept" }), 10_000);
  expect((await atlas.inbox()).messages.map(({ text }) => text)).toEqual(["@atlas kept"]);
});

test("it is ready while a platform is down, and says which", async ({ onTestFinished }) => {
  const telegram = await FakeTelegram.start();
  onTestFinished(telegram.close);
  telegram.revokeToken();
  const rooms = { work: { telegram: { chat: FakeTelegram.FORUM, topic: 2 } } };
  const { url } = await startTestServer({ platforms: { telegram: telegram.settings }, rooms });
  const down = { status: 200, body: { ready: true, platforms: { telegram: { state: "down" } } } };
  await vi.waitFor(async () => expect(await call(url, "GET /readyz", {})).toMatchObject(down), 10_000);
});

test("/openapi.json describes every operation", async () => {
  const { url } = await startTestServer();
  const { paths } = (await call(url, "GET /openapi.json", {})).body;
  const described = Object.values(paths).flatMap((methods) => Object.values(methods).map((each) => each.operationId));
  expect(described.toSorted()).toEqual([...Object.keys(ROUTES), "file"].toSorted());
  expect(paths["/v1/messages"].post).toMatchObject({
    parameters: [{ name: "idempotency-key", in: "header", required: false }],
    requestBody: { content: { "application/json": { schema: { required: ["text"] } } } },
  });
  expect(paths["/v1/inbox"].get.parameters).toMatchObject([
    { name: "limit", in: "query", required: false, schema: { type: "integer", default: 50 } },
    { name: "after" },
    { name: "wait", schema: { type: "number", minimum: 0 } },
  ]);
  const { parameters, responses } = paths["/v1/tasks/{id}"].get;
  expect(parameters).toMatchObject([{ name: "id", in: "path", required: true }]);
  expect(responses[200].content["application/json"].schema.required).toContain("respondBy");
});

test("a port that is in use is one line with the cure", async () => {
  const { url, engine, log } = await startTestServer();
  const port = Number(new URL(url).port);
  vi.spyOn(engine, "config", "get").mockReturnValue({ ...engine.config, http: { ...engine.config.http, port } });
  await expect(serveHttp(engine, log)).rejects.toThrow(/^Port \d+ on 127.0.0.1 is in use.*http\.port in the config\.$/);
});
