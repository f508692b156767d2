import { describe, expect, test } from "vitest";
import { Deployment, tokenOf, until } from "../process/harness.ts";
import { ntfyProgram, startNtfy } from "./ntfy-server.ts";

const TOPIC = "pages";

async function pagedByNtfy(context, pager = {}) {
  const ntfy = await startNtfy(context);
  const deployment = await Deployment.create(context);
  const pagers = [{ type: "ntfy", url: ntfy.url, topic: TOPIC, token: ntfy.token, ...pager }];
  deployment.configure({
    http: { port: deployment.port, publicUrl: deployment.url },
    rooms: { work: {} },
    owners: { lead: { token: tokenOf("lead"), pagers } },
    agents: { juno: { owner: "lead", token: tokenOf("juno") } },
  });
  await deployment.start();
  return { ntfy, deployment, firstPage: () => until(async () => (await ntfy.notifications(TOPIC))[0]) };
}

describe.skipIf(!ntfyProgram)("with a real ntfy server", () => {
  test("an SOS is paged, and the notification's button acknowledges it", async (context) => {
    const { deployment, firstPage } = await pagedByNtfy(context);
    await deployment.post("juno", "SOS: the database is down");
    const page = await firstPage();
    expect(page).toMatchObject({
      title: "Watchbill (acme) I1",
      message: expect.stringContaining("the database is down"),
      priority: 5,
      actions: [{ action: "http", label: "Acknowledge", method: "POST", clear: true }],
    });
    expect(await deployment.list("incidents")).toMatchObject([{ id: "I1", status: "open" }]);

    const [{ url, method }] = page.actions;
    expect((await fetch(url, { method })).status).toBe(200);
    expect(await deployment.list("incidents")).toMatchObject([{ id: "I1", status: "acknowledged" }]);
  });

  test.for([
    ["emoji", "🔥".repeat(3000)],
    ["characters that JSON escapes", '"\\'.repeat(3000)],
  ])("a long SOS of %s arrives as text, with its button", async ([, filler], context) => {
    const { deployment, firstPage } = await pagedByNtfy(context);
    await deployment.post("juno", `SOS: the disk is full ${filler}`);
    const page = await firstPage();
    expect(page).toMatchObject({ message: expect.stringContaining("the disk is full"), actions: [{ action: "http" }] });
    expect(page.attachment).toBeUndefined();
  });

  test("a page that is sent while ntfy is down arrives when it is back", async (context) => {
    const { ntfy, deployment, firstPage } = await pagedByNtfy(context);
    await ntfy.kill();
    await deployment.post("juno", "SOS: the queue is stuck");
    await until(async () => (await deployment.call("/readyz")).body.outbox.waiting > 0);
    await ntfy.start();
    expect((await firstPage()).message).toContain("the queue is stuck");
  });

  test("a page that ntfy refuses is listed as undeliverable, with the cause", async (context) => {
    const { ntfy, deployment } = await pagedByNtfy(context, { token: `tk_${"x".repeat(29)}` });
    await deployment.post("juno", "SOS: the database is down");
    const listed = await until(
      async () => (await deployment.call("/v1/undeliverable", { as: "lead" })).body.deliveries[0],
    );
    expect(JSON.stringify(listed)).toMatch(/ntfy.*401/);
    expect(await ntfy.notifications(TOPIC)).toEqual([]);
  });
});
