import { expect, test } from "vitest";
import { tokenOf } from "../server/test-server.ts";
import { CALLBACK, start } from "./oauth-server.ts";

const choicesIn = (text) => [...text.matchAll(/name="agent" value="(\w+)"/g)].map(([, agent]) => agent);

test("a browser signs in, comes back, and is offered only its owner's agents that have an inbox", async () => {
  const server = await start();
  const { request } = await server.asking({ client_name: "<img src=x>\u202e Helper" });
  const asked = await server.page(request);
  expect(asked.text).not.toContain("juno");
  const cookieOf = ({ headers }) => ({ cookie: headers.getSetCookie()[0].split(";")[0] });
  const back = await server.submit("/sign-in", { token: (await server.as("lead").login()).url }, cookieOf(asked));
  expect(back.answer).toEqual(request);

  const { text, headers } = await server.call(back.headers.get("location"), { headers: cookieOf(back) });
  expect(choicesIn(text)).toEqual(["sage", "juno"]);
  expect(text).toContain("To choose mute, add <code>hosted: true</code>");
  expect(text).toContain("&#60;img src=x&#62; Helper");
  expect(text).toContain("<strong>assistant.example</strong>");
  expect(text).toContain(`${CALLBACK}?error=access_denied&#38;state=`);
  expect(headers.get("content-security-policy")).toContain("frame-ancestors 'none'");

  const idle = await server.page(request, await server.session("idle"));
  expect(idle.text).toContain("You own no agent yet");
  expect(idle.text).not.toContain("<form");
});

test("only an owner's own browser, on our page, can approve, and only as its own agent", async () => {
  const server = await start();
  const { request } = await server.asking({ redirect_uris: [`${CALLBACK}?tenant=7`] });
  const session = await server.session();
  const approve = (agent, headers) => server.submit("/oauth/authorize", { ...request, agent }, headers);
  for (const agent of ["rival", "mute", "lead", "nobody", ""]) expect((await approve(agent, session)).status).toBe(403);
  const foreign = [{ origin: "https://assistant.example" }, { origin: "null" }, { "sec-fetch-site": "same-site" }];
  for (const headers of foreign) expect((await approve("sage", { ...session, ...headers })).status).toBe(403);
  expect((await approve("sage", { authorization: `Bearer ${tokenOf("juno")}` })).text).toContain("Sign in to connect");
  expect((await server.page({ ...request, agent: "sage" }, session)).answer).toEqual({});
  expect((await server.as("lead").grants()).grants).toEqual([]);

  const { status, answer } = await approve("sage", { ...session, origin: server.url });
  expect(status).toEqual(303);
  expect(answer).toEqual({ tenant: "7", code: expect.any(String), state: "a b&c", iss: server.url });
});

test("an unknown client or another redirect address is never redirected to", async () => {
  const server = await start();
  const { request } = await server.asking();
  const session = await server.session();
  const addresses = [`${CALLBACK}/`, `${CALLBACK}?a=b`, CALLBACK.replace("example", "example:8443"), ""];
  const changes = [...addresses.map((uri) => ({ redirect_uri: uri })), { client_id: `${server.url}/client.json` }];
  for (const change of changes) {
    const fields = { ...request, ...change, agent: "sage" };
    for (const { status, headers } of [
      await server.page(fields, session),
      await server.submit("/oauth/authorize", fields, session),
    ]) {
      expect(status).toEqual(400);
      expect(headers.get("location")).toEqual(null);
    }
  }
  expect((await server.page([...Object.entries(request), ["state", "again"]], session)).status).toBe(400);
});

test("any other fault goes back to the client, once an owner is signed in", async () => {
  const server = await start();
  const { request } = await server.asking();
  const session = await server.session();
  const faults = [
    [{ code_challenge: "" }, "invalid_request"],
    [{ code_challenge_method: "plain" }, "invalid_request"],
    [{ code_challenge_method: "" }, "invalid_request"],
    [{ response_type: "token" }, "unsupported_response_type"],
    [{ resource: "https://elsewhere.example/mcp" }, "invalid_target"],
  ];
  for (const [change, error] of faults) {
    const fields = { ...request, ...change, agent: "sage" };
    expect((await server.page(fields)).answer).toEqual({});
    expect((await server.page(fields, session)).answer).toMatchObject({ error, state: "a b&c", iss: server.url });
    expect((await server.submit("/oauth/authorize", fields, session)).answer.error).toBe(error);
  }
  expect((await server.as("lead").grants()).grants).toEqual([]);
});
