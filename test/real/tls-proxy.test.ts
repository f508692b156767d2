import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { listen } from "../fakes/loopback.ts";
import { startReceiver } from "../fakes/receiver.ts";
import { Deployment, tokenOf, until } from "../process/harness.ts";
import { callsTo } from "../src/oauth/oauth-server.ts";
import { missingPrograms, PUBLIC_HOST, startTlsProxy } from "./tls-proxy.ts";

const missing = missingPrograms("nginx", "openssl", "chromium");
if (missing.length > 0) process.stderr.write(`Skipping the TLS proxy tests. Not on the path: ${missing.join(", ")}.\n`);

const PROXIES = [
  ["that passes the Host on", { directives: "proxy_set_header Host $host;" }],
  ["that names its upstream as the Host, under a path", { path: "/bill" }],
] as const;

describe.skipIf(missing.length > 0).each(PROXIES)("in Chromium, behind nginx %s", (_name, proxy) => {
  let browser = null;
  beforeAll(async () => {
    browser = await chromium.launch({
      executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
      args: [`--host-resolver-rules=MAP ${PUBLIC_HOST} 127.0.0.1`, "--no-proxy-server"],
    });
  }, 60_000);
  afterAll(() => browser?.close());

  /** The test fails on an exception in a page, a breach of its CSP, or a request that leaves the public URL's path. */
  async function behindProxy(context) {
    const deployment = await Deployment.create(context);
    const publicUrl = await startTlsProxy(context, deployment.url, proxy);
    const pager = await startReceiver();
    const client = await listen((_request, response) => response.end("Connected"));
    deployment.configure({
      http: { port: deployment.port, publicUrl },
      rooms: { work: {} },
      owners: { lead: { token: tokenOf("lead"), pagers: [{ type: "ntfy", url: pager.url, topic: "pages" }] } },
      agents: { juno: { owner: "lead", token: tokenOf("juno") }, sage: { owner: "lead", hosted: true } },
    });
    await deployment.start();
    const profile = await browser.newContext({ ignoreHTTPSErrors: true });
    const page = await profile.newPage();
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (line) => /Content.Security/.test(line.text()) && faults.push(line.text()));
    page.on("request", (request) => {
      const url = request.url();
      if (![publicUrl, client.url].some((base) => url.startsWith(`${base}/`))) faults.push(url);
    });
    context.onTestFinished(async () => {
      await Promise.all([profile.close(), pager.close(), client.close()]);
      expect(faults).toEqual([]);
    });
    const link = async () => (await deployment.call("/v1/sign-in-links", { as: "lead", body: {} })).body.url;
    const press = (name: string) => page.getByRole("button", { name, exact: true }).click();
    return { deployment, publicUrl, pager, client, profile, page, link, press };
  }

  test("an owner signs in, acknowledges on the dashboard, and signs out", async (context) => {
    const { deployment, publicUrl, profile, page, link, press } = await behindProxy(context);
    await deployment.post("juno", "SOS: the database is down");
    await page.goto(await link());
    await press("Sign in");
    await page.getByRole("region", { name: "Needs you" }).getByText("the database is down").waitFor();
    expect(page.url()).toBe(`${publicUrl}/`);
    expect(await profile.cookies()).toMatchObject([{ secure: true, httpOnly: true, domain: PUBLIC_HOST }]);

    await press("Acknowledge");
    await until(async () => (await deployment.list("incidents"))[0].acknowledgedBy === "lead");
    await press("Sign out");
    await page.getByRole("heading", { name: "Sign in" }).waitFor();
    expect(await profile.cookies()).toEqual([]);
  });

  test("an owner signs in on the way to the consent page, and the assistant gets a token", async (context) => {
    const { deployment, publicUrl, client, page, link, press } = await behindProxy(context);
    const assistant = callsTo(deployment.url);
    const { request, redemption } = await assistant.asking({ redirect_uris: ["http://127.0.0.1/callback"] });
    const redirect_uri = `${client.url}/callback`;
    const { body: metadata } = await assistant.call("/.well-known/oauth-authorization-server");
    await page.goto(`${metadata.authorization_endpoint}?${new URLSearchParams({ ...request, redirect_uri })}`);
    await page.getByLabel("paste it here").fill(await link());
    await press("Sign in");
    await page.getByRole("radio", { name: "sage" }).check();
    await press("Connect");
    await page.getByText("Connected", { exact: true }).waitFor();

    const answer = Object.fromEntries(new URL(page.url()).searchParams);
    expect(answer).toMatchObject({ state: request.state, iss: publicUrl });
    const { body } = await assistant.token({ ...redemption, redirect_uri, code: answer.code });
    await deployment.post("juno", "@sage welcome aboard");
    expect((await assistant.mcp(body.access_token)).text).toContain("welcome aboard");
  });

  test("a page's link acknowledges only once its button is pressed", async (context) => {
    const { deployment, pager, page, press } = await behindProxy(context);
    await deployment.post("juno", "SOS: the database is down");
    const { json } = await until(() => pager.requests[0]);
    await page.goto(json.actions[0].url);
    expect(await deployment.list("incidents")).toMatchObject([{ status: "open" }]);
    await press("Acknowledge");
    await page.getByRole("heading", { name: "Done" }).waitFor();
    expect(await deployment.list("incidents")).toMatchObject([{ status: "acknowledged", acknowledgedBy: "lead" }]);
  });
});
