import { expect, onTestFinished, test, vi } from "vitest";
import { startReceiver } from "../../fakes/receiver.ts";
import { startTestServer, tokenOf } from "./test-server.ts";

const PUBLIC = "https://ops.example";
const FROM_NTFY = { origin: "https://ntfy.example" };

async function paged() {
  const ntfy = await startReceiver();
  onTestFinished(ntfy.close);
  const owners = { lead: { token: tokenOf("lead"), pagers: [{ type: "ntfy", topic: "pages", url: ntfy.url }] } };
  const server = await startTestServer({ owners, http: { port: 0, publicUrl: PUBLIC } });
  const link = (page: number) =>
    vi.waitFor(() => ntfy.requests[page].json.actions[0].url.replace(PUBLIC, server.url), 20_000);
  const status = async () => (await server.lead.incidents()).incidents.map((each) => each.status);
  return { ...server, link, status };
}

test("a page on another site, as ntfy's web app is, may press the link and read the answer", async () => {
  const { juno, link, status, url } = await paged();
  await juno.post({ text: "[SOS: the disk is full]" });
  const press = async (to: string, method = "POST") => {
    const response = await fetch(to, { method, headers: FROM_NTFY });
    return { status: response.status, readableBy: response.headers.get("access-control-allow-origin") };
  };
  expect(await press(`${url}/acknowledge?token=wrong`)).toEqual({ status: 403, readableBy: "*" });
  expect(await press(`${url}/v1/incidents/I1/acknowledge`)).toEqual({ status: 403, readableBy: null });
  expect(await press(await link(0), "OPTIONS")).toEqual({ status: 204, readableBy: "*" });
  expect(await status()).toEqual(["open"]);
  expect(await press(await link(0))).toEqual({ status: 200, readableBy: "*" });
  expect(await status()).toEqual(["acknowledged"]);
});

test("a link does not acknowledge a fault that joined after its page, and says so", async () => {
  const { juno, link, status } = await paged();
  const press = async (page: number) => (await fetch(await link(page), { method: "POST" })).status;
  await juno.post({ text: "[HANDLING: vacuum]\n[ESCALATE: T1 needs a bigger disk]" });
  expect(await press(0)).toBe(200);
  await juno.post({ text: "[ESCALATE: T1 has deleted customer rows]" });
  await link(1);
  expect(await press(0)).toBe(409);
  expect(await status()).toEqual(["open"]);
  expect(await press(1)).toBe(200);
  expect(await status()).toEqual(["acknowledged"]);
});
