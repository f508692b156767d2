import { expect, test } from "vitest";
import { start } from "./oauth-server.ts";

const APP = "cursor://anysphere.cursor-mcp/oauth/callback";

async function signInAt(server, registered: string[], redirect_uri: string) {
  const { request, redemption } = await server.asking({ redirect_uris: registered });
  const session = await server.session();
  const page = await server.page({ ...request, redirect_uri }, session);
  const { headers, answer } = await server.submit(
    "/oauth/authorize",
    { ...request, redirect_uri, agent: "sage" },
    session,
  );
  const { body } = await server.token({ ...redemption, redirect_uri, code: answer.code ?? "" });
  return { page, sentTo: headers.get("location")?.split("?")[0], token: body.access_token };
}

test.each([
  ["http://127.0.0.1:4000/cb", "http://127.0.0.1:51234/cb"],
  ["http://localhost/cb", "http://localhost:51234/cb"],
  ["http://[::1]:4000/cb", "http://[::1]:51234/cb"],
  ["com.example.app:/cb", "com.example.app:/cb"],
])("a client that registered %s, beside an app's scheme, signs in at %s", async (registered, asked) => {
  const server = await start();
  const { sentTo, token } = await signInAt(server, [APP, registered], asked);
  expect({ sentTo, status: await server.statusWith(token) }).toEqual({ sentTo: asked, status: 200 });
});

test("nothing but a loopback port may differ", async () => {
  const server = await start();
  for (const asked of [
    "http://127.0.0.1:5000/other",
    "http://localhost:4000/cb",
    "http://127.0.0.1:5000@assistant.example/cb",
    "http://127.0.0.1.assistant.example/cb",
    "http://127.0.0.1:99999/cb",
    `${APP}/other`,
  ]) {
    const { page, sentTo } = await signInAt(server, [APP, "http://127.0.0.1:4000/cb"], asked);
    expect({ asked, status: page.status, sentTo }).toEqual({ asked, status: 400, sentTo: undefined });
  }
});

test("the consent page names an app by its scheme, and the grant lets in no page without an origin", async () => {
  const server = await start();
  const { page, token } = await signInAt(server, [APP], APP);
  expect(page.text).toContain("<strong>cursor:</strong>, an app on this device");
  expect(page.headers.get("content-security-policy")).toContain("form-action 'self' * cursor:");
  expect(await server.statusWith(token, { origin: "null" })).toBe(403);
});

test.each(["javascript://x/%0aalert(1)", "data:/text", "file:///cb", "ftp://a.example/cb", "http://a.example/cb"])(
  "%s cannot be registered",
  async (uri) => {
    const server = await start();
    expect((await server.register({ redirect_uris: [uri] })).body.error).toBe("invalid_redirect_uri");
  },
);
