import { describe, expect, it } from "vitest";
import { ntfy } from "../../../adapters/pagers/ntfy/kind.ts";
import { pagerduty } from "../../../adapters/pagers/pagerduty/kind.ts";
import { webhook } from "../../../adapters/pagers/webhook/kind.ts";
import { expectSigned, httpContract, receiver, SECRET } from "../http/contract.ts";

const PAGE = { team: "acme", owner: "mara", incidents: ["I1"], urgent: true, text: "SOS from juno\nThe disk is full" };
const acknowledgeUrl = "http://127.0.0.1:1/ack/abc";

async function alert(kind, settings, changes = {}) {
  const pager = await kind.load(kind.settings.parse(settings));
  return pager.alert({ action: "trigger", ...PAGE, ...changes }, { key: "key-1" });
}

describe.each([
  ["ntfy", ntfy, (url) => ({ url, topic: "a-topic-hard-to-guess", token: "tk_access" })],
  ["pagerduty", pagerduty, (apiRoot) => ({ apiRoot, routingKey: "routing-key" })],
  ["webhook", webhook, (url) => ({ url, secret: SECRET })],
])("%s keeps the contract", (_name, kind, settingsAt) => {
  httpContract(kind, settingsAt, (settings) => alert(kind, settings));
});

describe("ntfy", () => {
  it.each(["", "/pages"])("posts to the root, given %j, with a button that acknowledges", async (typed) => {
    const { url, requests } = await receiver();
    await alert(ntfy, { url: url + typed, topic: "pages", token: "tk_1" }, { acknowledgeUrl });
    expect(requests).toMatchObject([{ path: "/", headers: { authorization: "Bearer tk_1" } }]);
    expect(requests[0].json).toEqual({
      topic: "pages",
      title: "Watchbill (acme) I1",
      message: PAGE.text,
      priority: 5,
      actions: [{ action: "http", label: "Acknowledge", url: acknowledgeUrl, method: "POST", clear: true }],
    });
  });

  it("sends a long page whole, in parts, with the button on the last", async () => {
    const { url, requests } = await receiver();
    const text = "🔥".repeat(1600);
    await alert(ntfy, { url, topic: "pages" }, { urgent: false, text, acknowledgeUrl });
    expect(requests.map(({ json }) => ({ priority: json.priority, button: json.actions?.[0].url }))).toEqual([
      { priority: 4, button: undefined },
      { priority: 2, button: undefined },
      { priority: 2, button: acknowledgeUrl },
    ]);
    expect(requests.map(({ json }) => json.message.replace(/…$/, "")).join("")).toBe(text);
    for (const { body } of requests) expect(Buffer.byteLength(body)).toBeLessThan(4000);
    expect(requests[0].headers.authorization).toBeUndefined();
  });

  it.each(["acknowledge", "resolve"])("does not buzz a phone to %s", async (action) => {
    const { url, requests } = await receiver();
    expect(await alert(ntfy, { url, topic: "pages" }, { action })).toEqual({ ok: true });
    expect(requests).toEqual([]);
  });
});

describe("pagerduty", () => {
  it("triggers each incident of a page, and acknowledges and resolves one under the same key", async () => {
    const { url, requests } = await receiver();
    const settings = { apiRoot: `${url}/`, routingKey: "R1" };
    await alert(pagerduty, settings, { incidents: ["I1", "I2"] });
    for (const action of ["acknowledge", "resolve"]) await alert(pagerduty, settings, { action, incidents: ["I2"] });
    expect(requests.map(({ path, json }) => [path, json.routing_key, json.event_action, json.dedup_key])).toEqual([
      ["/v2/enqueue", "R1", "trigger", "watchbill/acme/mara/I1"],
      ["/v2/enqueue", "R1", "trigger", "watchbill/acme/mara/I2"],
      ["/v2/enqueue", "R1", "acknowledge", "watchbill/acme/mara/I2"],
      ["/v2/enqueue", "R1", "resolve", "watchbill/acme/mara/I2"],
    ]);
    const payload = { summary: "SOS from juno", source: "watchbill/acme", severity: "critical" };
    expect(requests[0].json.payload).toMatchObject(payload);
  });

  it("fails if any incident of a page fails", async () => {
    const { url, answerNext } = await receiver();
    answerNext({ status: 202 }, { status: 429 });
    const outcome = await alert(pagerduty, { apiRoot: url, routingKey: "R1" }, { incidents: ["I1", "I2"] });
    expect(outcome).toMatchObject({ kind: "retry" });
  });

  it("sends a page with no incident, within the limit on a summary", async () => {
    const { url, requests } = await receiver();
    const changes = { incidents: [], urgent: false, text: "x".repeat(2000) };
    await alert(pagerduty, { apiRoot: `${url}/v2/enqueue`, routingKey: "R1" }, changes);
    expect(requests).toMatchObject([{ path: "/v2/enqueue", json: { payload: { severity: "warning" } } }]);
    expect(Buffer.byteLength(requests[0].json.payload.summary)).toBe(1024);
  });
});

it.each(["trigger", "acknowledge", "resolve"])("signs a webhook that says %s", async (action) => {
  const { url, requests } = await receiver();
  await alert(webhook, { url, secret: SECRET }, { action, acknowledgeUrl });
  expect(requests).toMatchObject([
    { headers: { "webhook-id": "key-1" }, json: { type: `page.${action}`, data: { ...PAGE, acknowledgeUrl } } },
  ]);
  expectSigned(requests[0]);
});
