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
  return { ...server, link, status, ntfy };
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

test("a pager is told where to answer, since it takes no reply", async () => {
  const { juno, link, ntfy } = await paged();
  await juno.post({ text: "[SOS: the disk is full]" });
  await link(0);
  await juno.askApproval({ text: "refund the order" });
  await link(1);
  expect(ntfy.requests.map(({ json }) => json.message.split("\n").at(-1))).toEqual([
    "Resolve it on the dashboard, or in chat with /resolve I1 and your ruling",
    "Answer on the dashboard, or in chat with /approve I2 or /deny I2. It expires in 1 h, which is a no",
  ]);
});

test("a link's page shows what its page showed, and then what has become of it", async () => {
  const { juno, lead, link } = await paged();
  const read = async () => (await fetch(await link(0))).text();
  await juno.post({ text: "[HANDLING: vacuum]\n[ESCALATE: T1 needs a <b>bigger</b> disk]\n- Impact: uploads fail" });
  const first = await read();
  expect(first).toContain("needs a &#60;b&#62;bigger");
  expect(first).toContain("uploads fail");
  expect(first).toContain("<button>Acknowledge");
  await juno.post({ text: "[ESCALATE: T1 has deleted customer rows]" });
  const changed = await read();
  expect(changed).toContain("It has changed since this page.");
  expect(changed).not.toMatch(/customer rows|<button/);
  await lead.resolve({ id: "I1", ruling: "buy the largest" });
  const resolved = await read();
  expect(resolved).toContain("It is resolved.");
  expect(resolved).not.toMatch(/buy the largest|<button/);
});
