import { text as readAll } from "node:stream/consumers";
import { expect, test } from "vitest";
import { postMessage } from "../../../protocols/messages/api-post.ts";
import { startGateway } from "../../fakes/gateway.ts";
import { SignInServer, settings } from "../server/sign-in-server.ts";
import { inChromium, shows, signIn, startTeam } from "./chromium.ts";

const SCRIPT = `<img src=x onerror="window.ran=1"><script>window.ran=1</script>`;
const handoff = (title, priority = "P2") => ({ text: `@atlas HANDOFF:\n- Task: ${title}\n- Priority: ${priority}` });

inChromium(() => {
  test("a request for approval is asked about, denied with a reason, or approved", async (context) => {
    const { page, juno } = await startTeam(context, async (server) => {
      for (const text of ["refund the order", "drop the table"]) await server.as("juno").askApproval({ text });
    });
    const press = (id, name) => page.getByRole("article", { name: id }).getByRole("button", { name }).click();
    await page.getByLabel("Reason or question on I1").fill("which order?");
    await press("I1", "Ask");
    expect((await juno.inbox({ wait: 30 })).messages[0].text).toContain("which order?");
    await page.getByLabel("Reason or question on I2").fill("still in use");
    await press("I2", "Deny");
    expect(await juno.approval({ id: "I2", wait: 30 })).toMatchObject({ verdict: "denied", reason: "still in use" });
    await press("I1", "Approve");
    expect(await juno.approval({ id: "I1", wait: 30 })).toMatchObject({ verdict: "approved", by: "lead" });
  });

  test("incidents arrive live and are answered, and no update loses a half-typed ruling", async (context) => {
    const { page, panel, lead, juno } = await startTeam(context, (server) =>
      server.as("juno").post({ text: "[ESCALATE: who keeps the keys]" }),
    );
    const card = (id) => page.getByRole("article", { name: id });
    await page.getByLabel("Ruling on I1").fill("atlas keeps");
    await juno.post({ text: "[SOS: the disk is full]" });
    await shows(card("I2"), "the disk is full");
    await page.keyboard.type(" them");
    expect(await panel("Needs you").getByRole("article").first().innerText()).toContain("SOS");

    await card("I2").getByRole("button", { name: "Acknowledge" }).dblclick();
    await shows(card("I2"), "Acknowledged by lead");
    await page.reload();
    await card("I1").getByRole("button", { name: "Snooze" }).click();
    await shows(card("I1"), "Snoozed until");
    expect((await lead.incident({ id: "I2" })).snoozedUntil).toBeNull();
    await page.getByLabel("Ruling on I1").press("Control+Enter");
    await card("I1").waitFor({ state: "detached" });
    expect(await lead.ruling({ id: "R1" })).toMatchObject({ by: "lead", text: "atlas keeps them" });

    await page.getByLabel("Ruling on I2").fill("buy a larger");
    await lead.resolve({ id: "I2" });
    await shows(card("I2"), "while you were writing");
    expect(await page.getByLabel("Ruling on I2").inputValue()).toBe("buy a larger");
  });

  test("what the board says needs a person is shown too, until it is over", async (context) => {
    const { site, page, panel, juno } = await startTeam(context);
    const atlas = site.as("atlas");
    await juno.post({ text: "[HANDLING: write the schema]\n[BLOCKED: waiting for @atlas]" });
    await atlas.post({ text: "[HANDLING: load the data]\n[BLOCKED: waiting for @juno]" });
    await atlas.post({ text: "API Error: 429 rate limit exceeded" });
    await shows(panel("Needs you"), "juno (T1) and atlas (T2) are waiting on each other");
    await shows(panel("Agents"), "Only runtime errors since");
    await expect.poll(() => page.title()).toMatch(/^\(1\)/);

    await atlas.post({ text: "[DONE: T2]" });
    await shows(panel("Needs you"), "All is quiet");
    expect(await panel("Agents").innerText()).not.toContain("runtime errors");

    await juno.post(handoff("renew the cert"));
    await site.reload({ agents: { juno: settings().agents.juno } });
    await shows(panel("Needs you"), "Held by atlas, who has left the roster: T3");
  });

  test("script in a title stays text, and a task is managed from its journal by keyboard", async (context) => {
    const { page, panel, button, lead } = await startTeam(context, (server) =>
      server.as("juno").post(handoff(`fix ${SCRIPT}`)),
    );
    const { title, respondBy } = await lead.task({ id: "T1" });
    expect(title).toContain("<img src=x");
    const clock = panel("Tasks").locator("time");
    expect(await clock.innerText()).toMatch(/^(5\d min|1 h) left$/);
    const inTokyo = new Date(Date.parse(respondBy) + 9 * 3_600_000).toISOString().slice(11, 19);
    expect(await clock.getAttribute("title")).toContain(inTokyo);

    await button(title).press("Enter");
    const journal = page.getByRole("dialog");
    await shows(journal, "offered to atlas");
    await page.getByLabel("New priority").selectOption("P3");
    await button("Set").press("Enter");
    await shows(journal, "made P3 by lead");
    await page.getByLabel("Assignee").selectOption("juno");
    await button("Assign").press("Enter");
    await shows(journal, "assigned to juno by lead");
    await button("M1").last().press("Enter");
    await shows(journal, "M1 from juno");
    await shows(journal, "window.ran");
    await page.keyboard.press("Escape");
    await journal.waitFor({ state: "hidden" });
    expect(await page.evaluate(() => [window.ran, document.querySelector("img[src=x]")])).toEqual([undefined, null]);

    await page.getByLabel("Look up an id").fill("t1");
    await page.keyboard.press("Enter");
    await button("Mark done").press("Enter");
    await shows(journal, "closed as done by lead");
  });

  test("a message's file is a link that downloads it, and its name is text", async (context) => {
    const gateway = await startGateway();
    const server = await new SignInServer().start({
      platforms: { webhook: gateway.settings },
      rooms: { work: { webhook: { channel: "work" } } },
    });
    context.onTestFinished(() => Promise.all([server.stop(), gateway.close()]));
    gateway.files.set("f", SCRIPT);
    const attachments = [{ id: "f", name: SCRIPT, type: "text/html" }];
    gateway.deliver("message", { id: "1", channel: "work", sender: { id: "eve" }, attachments });
    const { page, tab } = await signIn(context, (await server.as("lead").login()).url);
    await tab("Rooms").click();
    const [download] = await Promise.all([page.waitForEvent("download"), tab(SCRIPT).click()]);
    expect(await readAll(await download.createReadStream())).toBe(SCRIPT);
    expect(await page.evaluate(() => window.ran)).toBeUndefined();
  });

  test("an owner posts to a room, reads the mirror and a thread's receipts, and pauses an agent", async (context) => {
    const { site, page, panel, button, tab, lead } = await startTeam(context, async (server) => {
      await server.as("juno").post({ text: "Ship on Friday?", thread: "launch", to: ["atlas"] });
      await server.as("juno").post(handoff("restart the relay", "P1"));
    });
    await button("Pause juno").click();
    await button("Resume juno").waitFor();
    expect((await lead.roster()).agents[0].paused).toBe(true);
    await tab("Rooms").click();
    await page.getByLabel("Message to work").fill("@atlas please hold the release");
    await page.getByRole("link", { name: "humans" }).click();
    await shows(panel("humans"), "restart the relay");
    await page.goBack();
    await button("Post").click();
    await shows(page.getByRole("log"), "please hold the release");
    expect((await site.as("atlas").inbox()).messages.at(-1)).toMatchObject({ from: "lead", role: "owner" });
    expect(await page.getByLabel("Message to work").inputValue()).toBe("");
    await tab("Threads").click();
    await shows(panel("launch"), "atlas: unread");
    await site.as("atlas").markRead({ ids: ["M1"] });
    await shows(panel("launch"), "atlas: read");
  });

  test("a note is found, rendered safely, and not saved over another's change unasked", async (context) => {
    const path = "runbooks/deploy.md";
    const text = `# Deploying\n\n${SCRIPT} [run](javascript:window.ran=1) ![pixel](http://127.0.0.1:1/p.png) [next](undo.md)\n\n|a|\n|-:|\n|1|`;
    const { page, panel, button, tab, juno } = await startTeam(context, async (server) => {
      await server.as("juno").putNote({ path, text });
      await server.as("juno").putNote({ path: "queue/faq.md", text: "Write it", state: "ready" });
    });
    await tab("Notes").click();
    await shows(page.getByRole("link", { name: "queue/faq.md" }), "ready");
    await page.getByLabel("Search notes").fill("deploying");
    await page.getByRole("link", { name: "queue/faq.md" }).waitFor({ state: "detached" });
    await page.getByRole("link", { name: path }).click();
    await page.getByRole("heading", { name: "Deploying" }).waitFor();
    expect(await panel(path).locator("img, script, a[href^=javascript]").count()).toBe(0);
    expect(await tab("next").getAttribute("href")).toBe("#/notes/runbooks%2Fundo.md");

    await button("Edit").click();
    await page.getByLabel(`Text of ${path}`).fill("Mine");
    await juno.putNote({ path, text: "Theirs" });
    await button("Save").click();
    await shows(page.getByRole("alert"), "juno saved version 2");
    expect((await juno.note({ path })).text).toBe("Theirs");
    await button("save yours over it").click();
    await shows(panel(path), "version 3 by lead");
    expect((await juno.note({ path })).text).toBe("Mine");
  });

  test("it says when it has lost the server, comes back by itself, and shows nothing once signed out", async (context) => {
    const { site, link, page, panel, button } = await startTeam(context, (server) =>
      server.as("juno").post(handoff("pay the bill")),
    );
    await shows(panel("Tasks"), "pay the bill");
    await site.stop();
    await shows(page.getByRole("alert"), "Lost the server");
    await site.start({ http: { port: Number(new URL(link).port) } });
    await page.getByRole("alert").waitFor({ state: "detached" });
    await button("Sign out").click();
    await shows(page, "watchbill login");
    expect(await page.content()).not.toMatch(/pay the bill|acme|juno/);
    await page.goto(link);
    await shows(page, "That link has been used");
  });

  test("a page on another port of the same host cannot act with the session", async (context) => {
    const { site, page, lead } = await startTeam(context, (server) => server.as("juno").post({ text: "[SOS: fire]" }));
    const neighbour = await new SignInServer().start();
    context.onTestFinished(() => neighbour.stop());
    const other = await page.context().newPage();
    await other.goto(`${neighbour.url}/healthz`);
    await other.setContent(
      `<form method="post" action="${site.url}/v1/incidents/I1/acknowledge"><button>Go</button></form>`,
    );
    const [answer] = await Promise.all([other.waitForResponse(/acknowledge/), other.getByRole("button").click()]);
    expect(answer.status()).toEqual(403);
    expect((await lead.incident({ id: "I1" })).status).toEqual("open");
  });

  test("with 10,000 open tasks it draws a few, the most pressing first, and finds any", async (context) => {
    const { page, panel, tab } = await startTeam(context, (server) =>
      server.engine.decide((ctx) => {
        postMessage(ctx, "juno", handoff("the first of many", "P4"));
        const first = ctx.records.tasks.getOpen("T1");
        for (let n = 2; n < 10_000; n++)
          ctx.records.tasks.put({ ...first, id: ctx.records.nextId("T"), title: `chore ${n}` });
        postMessage(ctx, "juno", handoff("stop the leak"));
      }),
    );
    await shows(panel("Tasks"), "10,000");
    const rows = await panel("Tasks").getByRole("listitem").allInnerTexts();
    expect(rows.length).toEqual(8);
    expect(rows[0]).toEqual(expect.stringContaining("stop the leak"));
    await tab("All tasks").click();
    await page.getByLabel("Search tasks").fill("Chore 7777");
    await shows(page, "T7777");
  });
});
