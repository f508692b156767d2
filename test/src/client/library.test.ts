import { expect, test } from "vitest";
import { createClient, createParser, parse, WatchbillError } from "../../../src/index.ts";
import { listen } from "../../fakes/loopback.ts";
import { refusal } from "../server/test-server.ts";

const TOKEN = "a-token-that-must-never-be-shown";

test("the parser takes a roster of handles or of entries with aliases", () => {
  const text = "[June]: @Atlas HANDOFF:\n- Task: renew the cert";
  const reading = createParser([{ handle: "juno", aliases: ["June"] }, "@Atlas"])(text);
  expect(reading).toMatchObject({ speaker: "juno", statements: [{ type: "handoff", to: ["atlas"] }] });
  expect(parse("[DONE: the backup]").statements).toMatchObject([{ type: "done", subject: "the backup" }]);
});

test("the client keeps a proxy's path, and encodes what goes into its own", async ({ onTestFinished }) => {
  const server = await listen((request, response) => void response.end(JSON.stringify({ url: request.url })));
  onTestFinished(server.close);
  const client = createClient({ url: `${server.url}/bill/`, token: TOKEN });
  expect(await client.thread({ id: "a/b?c", limit: 2 })).toEqual({ url: "/bill/v1/threads/a%2Fb%3Fc?limit=2" });
});

test("what is not Watchbill's answer is an error, never an empty inbox", async ({ onTestFinished }) => {
  const answers = [
    (response) => response.end("<html>hello</html>"),
    (response) => response.writeHead(502).end("Bad Gateway"),
    (response) => response.writeHead(200, { "content-length": 99 }).write("{", () => response.destroy()),
    () => {},
  ];
  const server = await listen((_request, response) => void answers.shift()(response));
  onTestFinished(server.close);
  const failure = (timeoutMs?: number) => refusal(createClient({ url: server.url, token: TOKEN, timeoutMs }).inbox());
  expect((await failure()).message).toMatch(/answered 200, and not as Watchbill does/);
  expect((await failure()).status).toBe(502);
  expect((await failure()).message).toMatch(/No answer.*ECONNRESET/);
  const silent = await failure(20);
  expect(silent).toBeInstanceOf(WatchbillError);
  expect(silent).toMatchObject({ status: 0, message: expect.stringMatching(/timed out/) });
});

test("a bad address or a missing token is named, and not repeated", () => {
  expect(() => createClient({ url: TOKEN, token: TOKEN })).toThrow(/^The server's address is not a URL/);
  expect(() => createClient({ url: "localhost:8470", token: TOKEN })).toThrow(/WATCHBILL_URL/);
  expect(() => createClient({ token: " " })).toThrow(/WATCHBILL_TOKEN/);
});
