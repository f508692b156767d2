import { describe, expect, test } from "vitest";
import { recordHeartbeat } from "../../../protocols/standups/standup.ts";
import { DAY } from "../../../protocols/time/duration.ts";
import { approveGrant } from "../../../src/auth/oauth-grants.ts";
import { freePort } from "../../fakes/free-port.ts";
import { GATEWAY_SECRET } from "../../fakes/gateway.ts";
import { startReceiver } from "../../fakes/receiver.ts";
import { settings, tokenOf } from "../server/sign-in-server.ts";
import { DESKTOP, expectAccessible, inChromium, PHONE, shows, startTeam, visit } from "./chromium.ts";

const long = (words: string, end: string) => `${`${words} `.repeat(30)}${end}`;

inChromium(() => {
  describe.each([
    { name: "on a phone", size: PHONE },
    { name: "on a desktop, by keyboard", size: DESKTOP },
  ])("$name", ({ size }) => {
    const isPhone = size === PHONE;

    async function start(context, prepare = async (_site) => {}, more = {}) {
      const team = await startTeam(context, prepare, { ...size, settings: more });
      const { page } = team;
      /** After another key, a press does not count as the second half of a double one. */
      const use = async (control) => {
        await control.hover();
        await page.keyboard.press("Shift");
        await (isPhone ? control.click() : control.press("Enter"));
      };
      const press = (name) => use(page.getByRole("button", { name, exact: true }).filter({ visible: true }).last());
      const follow = (name) => use(page.getByRole("link", { name }).last());
      // The small screen is the harder one. The demo's test checks the large one.
      const check = async () => isPhone && expectAccessible(page);
      return { ...team, use, press, follow, check };
    }

    test("notes are searched past 20 results and by path, restored, and made queue drafts", async (context) => {
      const path = "runbooks/deploy.md";
      const { page, panel, juno, press, follow, check } = await start(context, async (site) => {
        const notes = Array.from({ length: 23 }, (_, n) => ({ path: `logs/${n}.md`, text: "backup" }));
        await site.as("juno").importNotes({ notes });
        for (const text of ["Run make", "Run nothing"]) await site.as("juno").putNote({ path, text });
        await site.as("juno").deleteNote({ path: "logs/22.md" });
      });
      const listed = () => panel("Notes").getByRole("link").count();
      await follow("Notes");
      await page.getByLabel("Search notes").fill("backup");
      await expect.poll(listed, { timeout: 30_000 }).toBe(20);
      await press("Next page");
      await expect.poll(listed, { timeout: 30_000 }).toBe(2);
      await page.getByLabel("Search notes").fill("books/deploy.md");
      await expect.poll(listed, { timeout: 30_000 }).toBe(1);
      await follow(path);
      await press("Versions");
      await follow("Version 1");
      await shows(panel(path), "Run make");
      await check();
      await press("Restore");
      await shows(panel(path), "version 3 by lead");
      expect((await juno.note({ path })).text).toBe("Run make");
      await press("Undo");
      await shows(panel(path), "version 4 by lead");
      await press("Make a queue draft");
      await press("Mark ready");
      await shows(page, "It is now ready");
      expect(await juno.claimNext({ folder: "runbooks" })).toMatchObject({ path, text: "Run nothing" });

      await page.evaluate(() => location.assign("#/notes/logs%2F22.md?versions=1&version=1"));
      await shows(page, "Deleted by juno");
      await press("Restore");
      await shows(page, "Restored version 1");
      expect((await juno.note({ path: "logs/22.md" })).text).toBe("backup");

      await page.getByLabel("Path of a new note").fill("queue/faq.md");
      await press("New note");
      await press("Write it");
      await page.getByLabel("Text of queue/faq.md").fill("Write the FAQ");
      await press("Save as a queue draft");
      await shows(page, "Saved version 1");
      expect(await juno.note({ path: "queue/faq.md" })).toMatchObject({ state: "draft", text: "Write the FAQ" });
    });

    test("a task is made, drawers tell the whole story and lead back, and a message is answered", async (context) => {
      const { page, panel, atlas, juno, use, press, follow, check } = await start(context, async (site) => {
        await site.as("juno").post({ text: "[SOS: the disk is full]\n- Impact: uploads are failing" });
        await site.as("juno").post({ text: `[PROPOSAL: ${long("move to Postgres", "by June")}]` });
        await site.as("atlas").post({ text: `[DISAGREE: ${long("stay on SQLite", "for good")}]\n- Authority: yes` });
        for (let n = 1; n <= 53; n++) await site.as("lead").post({ thread: "plan", to: ["juno"], text: `step ${n}.` });
        await site.as("lead").closeThread({ id: "plan" });
      });
      const drawer = page.getByRole("dialog");
      const fact = (label) => drawer.locator(`dt:text-is("${label}") + dd`).innerText();
      const dispute = page.getByRole("article", { name: "I2" });
      expect(await dispute.innerText()).toMatch(/by June.*for good/s);
      const idLink = dispute.getByRole("button", { name: /^M\d/ }).last();
      const { width, height } = await idLink.boundingBox();
      if (isPhone) expect(Math.min(width, height)).toBeGreaterThanOrEqual(44);
      await use(idLink);
      await shows(drawer, /M\d from atlas/);
      await page.keyboard.press("Escape");

      await follow("New task");
      await page.locator("input:focus").waitFor();
      const why = long("the logs grow", "until Monday");
      for (const typed of ["Rotate the logs", "atlas", "P2", "in 3 hours"]) {
        await page.keyboard.type(typed);
        await page.keyboard.press("Tab");
      }
      await page.keyboard.insertText(why);
      await check();
      await page.keyboard.press("Control+Enter");
      await shows(page, "T1 is with atlas, as P2");
      expect((await atlas.inbox()).messages.at(-1).text).toMatch(/Rotate the logs.*Finish by.*until Monday/s);
      await press("Rotate the logs");
      expect(await fact("Context")).toBe(why);
      expect(await fact("Deadline")).toMatch(/\d\d:\d\d\s+(2 h 5\d min|3 h) left/);
      await atlas.post({ text: "[DONE: T1 freed 40 GB, see I1]" });
      expect(await fact("Outcome")).toContain("freed 40 GB");
      expect(await fact("Closed")).toContain("as done by atlas");
      await check();
      await use(drawer.locator("dd").getByRole("button", { name: "I1" }));
      await shows(drawer, "uploads are failing");
      await press("Back to T1");
      await shows(drawer, "is done");
      await use(drawer.locator("dd").getByRole("button", { name: "I1" }));
      await drawer.getByLabel("Ruling on I1").fill("buy a larger one");
      await use(drawer.getByRole("button", { name: "Resolve" }));
      expect(await fact("Ruling")).toContain("buy a larger one");
      await check();

      await follow("Room work");
      await shows(panel("work").locator("[aria-current=true]"), "the disk is full");
      await press("Reply to M1");
      await page.keyboard.insertText("Which disk?");
      await check();
      await page.keyboard.press("Control+Enter");
      await shows(page.getByRole("log"), "Which disk?");
      const reply = (await juno.inbox({ limit: 100 })).messages.at(-1);
      expect(reply).toMatchObject({ from: "lead", text: "Which disk?", replyTo: "M1" });

      await page.evaluate(() => location.assign("#/threads/plan"));
      await shows(panel("plan"), "step 53.");
      const leftBelow = (log) => log.scrollHeight - log.scrollTop - log.clientHeight;
      expect(await page.getByRole("log").evaluate(leftBelow)).toBeLessThan(2);
      await check();
      await press("Earlier");
      await shows(panel("plan"), "step 1.");
      expect(await page.getByRole("log").getByRole("article").count()).toBe(3);
    });

    test("undeliverable messages are paged, and retried or dismissed all at once", async (context) => {
      const chat = { refuses: true, got: [] };
      const gateway = await startReceiver(({ json: { type, data } }) => {
        if (type !== "message.send") return { status: 204 };
        if (chat.refuses) return { status: 400 };
        return { status: 200, body: JSON.stringify({ id: `p${chat.got.push(data.text)}` }) };
      });
      context.onTestFinished(gateway.close);
      const webhook = { url: gateway.url, secret: GATEWAY_SECRET, listen: await freePort() };
      /** Replies are never merged, so each is a delivery of its own. */
      const fail = async (lead, count) => {
        for (let n = 1; n <= count; n++)
          await lead.post({ text: `line ${n} of ${count}`, replyTo: n > 1 ? "M1" : undefined });
        await expect.poll(async () => (await lead.undeliverable()).deliveries.length, { timeout: 30_000 }).toBe(count);
      };
      const more = { platforms: { webhook }, rooms: { work: { webhook: { channel: "work" } } } };
      const { page, panel, lead, press, check } = await start(context, (site) => fail(site.as("lead"), 22), more);
      await press("Next page");
      await shows(panel("Undeliverable"), "line 22 of 22");
      chat.refuses = false;
      await press("Retry all");
      await shows(page, "Trying 22 deliveries again");
      await expect.poll(() => chat.got.join().match(/line \d+/g)?.length, { timeout: 30_000 }).toBe(22);

      chat.refuses = true;
      await fail(lead, 2);
      await page.reload();
      await press("Dismiss all");
      await check();
      expect((await lead.undeliverable()).deliveries).toHaveLength(2);
      await press("Yes, dismiss all");
      await shows(page, "Dismissed 2 deliveries");
      expect((await lead.undeliverable()).deliveries).toEqual([]);
    });

    test("routines, stalls, cover, assistants, long names and a pager's link are shown and used", async (context) => {
      const ntfy = await startReceiver();
      context.onTestFinished(ntfy.close);
      const port = await freePort();
      const publicUrl = `http://127.0.0.1:${port}`;
      const names = ["research-assistant-europe", "research-assistant-america"];
      const lead = { token: tokenOf("lead"), pagers: [{ type: "ntfy", topic: "pages", url: ntfy.url }] };
      const more = {
        http: { port, publicUrl },
        rules: { stallP1: "1m" },
        owners: { ...settings().owners, lead },
        agents: { ...settings().agents, ...Object.fromEntries(names.map((name) => [name, { owner: "lead" }])) },
        routines: { backups: { cron: "0 9 1 1 *", to: "atlas", task: "check the backup" } },
      };
      const prepare = async (site) => {
        await site.as("juno").post({ text: "@atlas HANDOFF:\n- Task: restart the relay\n- Priority: P1" });
        await site.as("atlas").post({ text: "[HANDLING: T1]" });
        for (let step = 0; step < 3; step++) {
          site.ahead += 35_000;
          await site.engine.decide(() => undefined);
        }
        await site.engine.decide((ctx) => {
          for (const name of names) recordHeartbeat(ctx, name, { current: "reading" });
          const client = { client: "c", clientName: "<Helper>", redirectUri: "https://helper.example/back" };
          const code = { id: "code", kind: "code", expiresAt: ctx.now + DAY } as const;
          approveGrant(ctx, { ...client, owner: "lead", agent: "juno", resource: `${publicUrl}/mcp`, code });
        });
      };
      const { site, page, panel, press, check } = await start(context, prepare, more);
      expect(await panel("Routines").innerText()).toMatch(
        /backups.*check the backup.*P3 for atlas\s+next 1 Jan 09:00/s,
      );
      await shows(panel("Tasks"), "stalled");
      await shows(page.getByRole("article", { name: "I1" }), "restart the relay");
      for (const name of names) {
        const heading = panel("Standups").getByRole("rowheader", { name });
        expect(await heading.evaluate((cell) => cell.scrollWidth - cell.clientWidth)).toBe(0);
      }

      const link = await visit(context, `${publicUrl}/acknowledge?token=cut-short`, size);
      await link.page.getByRole("heading", { name: "This link does not work" }).waitFor();
      await link.page.goto(ntfy.requests[0].json.actions[0].url);
      await link.page.getByRole("heading", { name: /I1.*restart the relay/ }).waitFor();
      if (isPhone) await expectAccessible(link.page);
      await link.button("Acknowledge").press("Enter");
      await link.page.getByRole("heading", { name: "Done" }).waitFor();
      expect(await site.as("lead").incident({ id: "I1" })).toMatchObject({ kind: "stalled", acknowledgedBy: "lead" });

      await press("Cover for me");
      await shows(panel("Cover"), "second covers for lead until");
      await shows(panel("Hosted assistants"), "helper.example");
      await press("Revoke G1, <Helper>");
      await check();
      expect((await site.as("lead").grants()).grants).toHaveLength(1);
      await press("Yes, revoke");
      await shows(page, "<Helper> is signed out");
      await press("End cover");
      await page.getByRole("button", { name: "End cover" }).waitFor({ state: "detached" });
      expect((await site.as("lead").grants()).grants).toEqual([]);
      expect((await site.as("lead").roster()).covers).toEqual([]);
    });
  });
});
