import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { postMessage } from "../../../protocols/messages/api-post.ts";
import { GRANTS } from "../../../src/auth/oauth-records.ts";
import { freePort } from "../../fakes/free-port.ts";
import { startReceiver } from "../../fakes/receiver.ts";
import { callsTo } from "../oauth/oauth-server.ts";
import { SignInServer, settings } from "../server/sign-in-server.ts";
import { DESKTOP, expectAccessible, inChromium, PHONE, shows, startTeam, visit } from "./chromium.ts";

/** Longer than the time in which the page takes a second press for part of a double click. */
const pauseLikeAPerson = () => sleep(650);
/** Has the page fetch its data now, and not in two seconds. */
const refresh = (page) => page.evaluate(() => document.dispatchEvent(new Event("visibilitychange")));
const inboxOf = async (agent) => (await agent.inbox()).messages.map(({ text }) => text);
const statuses = async (lead) => (await lead.incidents()).incidents.map(({ status }) => status);

async function centreOf(control) {
  await control.scrollIntoViewIfNeeded();
  const { x, y, width, height } = await control.boundingBox();
  return [x + width / 2, y + height / 2];
}

async function expectAt(control, [, y]) {
  const box = await control.boundingBox();
  expect(Math.abs(box.y + box.height / 2 - y)).toBeLessThanOrEqual(1);
}

/** Waits until the words are on the screen, with nothing over them. */
const showsInSight = (page, words) =>
  page.waitForFunction((words) => {
    const isOnTop = (element) => {
      const { left, top } = element.getBoundingClientRect();
      return element.contains(document.elementFromPoint(left + 2, top + 2));
    };
    return [...document.querySelectorAll("h3, [role=alert] span")].some(
      (each) => each.textContent.includes(words) && isOnTop(each),
    );
  }, words);

const twoAlarms = async (site) => {
  await site.as("juno").post({ text: "[SOS: the disk is full]" });
  await site.as("atlas").post({ text: "[SOS: the site is down]" });
};

inChromium(() => {
  describe.each([
    { name: "by finger, on a phone", size: { ...PHONE, hasTouch: true } },
    { name: "by mouse, on a desktop", size: DESKTOP },
  ])("$name", ({ size }) => {
    async function start(context, prepare, more = {}) {
      const team = await startTeam(context, prepare, { ...size, settings: more });
      const { page } = team;
      const pressAt = ([x, y]) => (size.hasTouch ? page.touchscreen.tap(x, y) : page.mouse.click(x, y));
      const press = (control) => (size.hasTouch ? control.tap() : control.click());
      const card = (id) => page.getByRole("article", { name: id, exact: true });
      const on = (id, name) => card(id).getByRole("button", { name, exact: true });
      return { ...team, press, pressAt, card, on };
    }

    test("Resolve acts on one incident, keeps the next away from the hand, and is undone", async (context) => {
      const { page, button, lead, juno, atlas, press, pressAt, card, on } = await start(context, twoAlarms);
      await page.getByLabel("Ruling on I1").fill("Buy a disk.\nA large one.");
      const point = await centreOf(on("I1", "Resolve"));
      await pressAt(point);
      await shows(page, "I1 is no longer listed");
      await pressAt(point);
      expect((await card("I2").boundingBox()).y).toBeGreaterThan(point[1]);
      await expectAccessible(page);

      await press(button("Undo"));
      await shows(page, "Reopened I1");
      expect(await page.getByLabel("Ruling on I1").inputValue()).toBe("Buy a disk.\nA large one.");
      expect(await page.getByText("no longer listed").count()).toBe(0);
      expect({ statuses: await statuses(lead), juno: await inboxOf(juno), atlas: await inboxOf(atlas) }).toEqual({
        statuses: ["open", "open"],
        juno: [expect.stringContaining("Buy a disk.\nA large one."), expect.stringContaining("R1 is withdrawn")],
        atlas: [],
      });
    });

    test("a new SOS moves nothing under a hand, and is in sight on any screen", async (context) => {
      const { page, tab, juno, atlas, press, on } = await start(context, (site) =>
        site.as("juno").post({ text: "[ESCALATE: who keeps the keys]" }),
      );
      await press(page.getByLabel("Ruling on I1"));
      const point = await centreOf(on("I1", "Resolve"));
      await atlas.post({ text: "[SOS: the site is down]" });
      await refresh(page);
      await showsInSight(page, "the site is down");
      await expectAt(on("I1", "Resolve"), point);

      await press(tab("Notes"));
      await juno.post({ text: "[SOS: the disk is full]" });
      await refresh(page);
      await shows(page.getByRole("alert"), /2 new|the disk is full/);
      await pauseLikeAPerson();
      await press(page.getByRole("alert").getByRole("button", { name: /^Open/ }));
      await page.getByRole("dialog").getByRole("button", { name: "Acknowledge" }).waitFor();
    });

    test("among 60 incidents, one that is acknowledged stays until it is ruled on", async (context) => {
      const { page, lead, press, card, on } = await start(context, (site) =>
        site.engine.decide((ctx) => {
          postMessage(ctx, "juno", { text: "[ESCALATE: who keeps the keys]" });
          const first = ctx.records.incidents.getOpen("I1");
          for (let n = 2; n <= 60; n++)
            ctx.records.incidents.put({ ...first, id: ctx.records.nextId("I"), cause: `${n}` });
        }),
      );
      const point = await centreOf(on("I2", "Acknowledge"));
      await press(on("I2", "Acknowledge"));
      await shows(card("I2"), "Acknowledged by lead");
      await expectAt(on("I2", "Acknowledge"), point);
      await page.reload();
      await page.getByLabel("Ruling on I2", { exact: true }).fill("atlas does");
      await press(on("I2", "Resolve"));
      await shows(page, "Resolved I2");
      expect(await lead.ruling({ id: "R1" })).toMatchObject({ incident: "I2", text: "atlas does" });

      const undone = [];
      page.on("request", (request) => request.method() === "POST" && undone.push(request.url()));
      await page.getByLabel("Snooze I3 for", { exact: true }).press("Control+z");
      await page.getByRole("link", { name: "see all 59 incidents" }).press("Enter");
      await shows(page.locator(".past"), "I60");
      await page.keyboard.press("Control+z");
      await page.getByLabel("To", { exact: true }).fill("2030-01-01");
      await page.getByLabel("From", { exact: true }).fill("2030-01-05");
      await shows(page, "From is later than To.");
      expect(undone).toEqual([]);
    });

    test("a failed command stays with its text, and a closed thread is reopened", async (context) => {
      const { page, button, tab, atlas, press } = await start(context, (site) =>
        site.as("juno").post({ text: "Ship on Friday?", thread: "launch", to: ["atlas"] }),
      );
      await press(tab("Threads"));
      await page.clock.install();
      await page.getByLabel("Message to launch").fill("/done T9");
      await press(button("Post"));
      await shows(page.getByRole("alert"), "There is no task T9");
      await page.clock.fastForward("01:00");
      expect(await page.getByRole("status").innerText()).not.toContain("Posted");

      await press(button("Close thread"));
      await shows(page, "A message reopens it");
      await press(button("Undo"));
      await button("Close thread").waitFor();
      expect((await inboxOf(atlas)).slice(1)).toEqual([
        "lead has closed the thread “launch”.",
        "lead has reopened the thread “launch”.",
      ]);
      expect(await page.getByLabel("Message to launch").inputValue()).toBe("/done T9");
      await press(page.getByRole("alert").getByRole("button", { name: "Dismiss" }));
      await page.getByRole("alert").waitFor({ state: "detached" });

      await page.getByLabel("Message to launch").press("Control+Enter");
      await shows(page.getByRole("alert"), "There is no task T9");
      await page.getByLabel("Message to launch").fill("Yes, on Friday");
      await page.getByLabel("Message to launch").press("Control+Enter");
      await shows(page.getByRole("status"), "Posted");
      expect(await page.getByRole("alert").count()).toBe(0);
    });

    test("Pause all and Dismiss act once, Retry rings no paused agent, and Resume all leaves one paused", async (context) => {
      const rings = [];
      const bell = await startReceiver(({ json }) => {
        rings.push(json);
        return { status: 404 };
      });
      context.onTestFinished(bell.close);
      const wake = { type: "webhook", url: bell.url, secret: `whsec_${"a".repeat(32)}` };
      const { juno, atlas } = settings().agents;
      const failed = async (lead) => (await lead.undeliverable()).deliveries.map(({ to }) => to[0]).sort();
      const prepare = async (site) => {
        await site.as("lead").post({ text: "@juno @atlas please look at the logs" });
        await context.expect.poll(() => failed(site.as("lead"))).toEqual(["atlas", "juno"]);
        await site.as("lead").command({ command: "/pause atlas" });
      };
      const agents = { juno: { ...juno, wake }, atlas: { ...atlas, wake } };
      const { page, panel, button, lead, press, pressAt } = await start(context, prepare, { agents });
      const paused = async () => (await lead.roster()).agents.filter((each) => each.paused).map(({ handle }) => handle);

      const point = await centreOf(button("Dismiss").first());
      await pressAt(point);
      await shows(panel("Undeliverable"), "no longer listed");
      await pressAt(point);
      await press(button("Undo"));
      await shows(page, "Put back 1 delivery");
      expect(await failed(lead)).toEqual(["atlas", "juno"]);

      await press(panel("Undeliverable").getByRole("article").filter({ hasText: "atlas" }).getByText("Retry"));
      await context.expect
        .poll(async () => (await lead.why({ id: "atlas" })).entries.at(-1).detail)
        .toMatch(/is paused/);
      expect(rings).toHaveLength(2);
      const done = (await lead.why({ id: "lead" })).entries.filter(({ reason }) => reason.startsWith("delivery."));
      expect(done.map(({ reason }) => reason)).toEqual(["delivery.dismissed", "delivery.restored", "delivery.retried"]);

      const [x, y] = await centreOf(button("Pause all"));
      await page.mouse.move(x, y);
      await page.mouse.down();
      await page.mouse.up();
      await button("Resume all").waitFor();
      await page.mouse.down({ clickCount: 2 });
      await page.mouse.up({ clickCount: 2 });
      await pauseLikeAPerson();
      expect(await paused()).toEqual(["juno", "atlas"]);
      await press(button("Resume all"));
      await shows(page, "atlas stays paused");
      expect(await paused()).toEqual(["atlas"]);
    });
  });

  test("by keyboard, a held Enter acts once, the focus keeps its place, and Ctrl-Z undoes", async (context) => {
    const { page, button, lead, atlas } = await startTeam(context, async (site) => {
      await twoAlarms(site);
      await site.as("juno").post({ text: "@atlas HANDOFF:\n- Task: renew the cert\n- Priority: P2" });
    });
    async function holdEnter(control, until) {
      await control.focus();
      await page.keyboard.down("Enter");
      await until();
      for (let n = 0; n < 5; n++) await page.keyboard.down("Enter");
      await page.keyboard.up("Enter");
    }
    await holdEnter(button("Resolve").first(), () => shows(page, "I1 is no longer listed"));
    await page.keyboard.press("Tab");
    expect(await page.locator(":focus").innerText()).toBe("I2");
    await holdEnter(button("Pause juno"), () => button("Resume juno").waitFor());

    const before = await lead.task({ id: "T1" });
    await holdEnter(button("renew the cert"), () => button("Assign").waitFor());
    await button("Assign").press("Enter");
    expect(await lead.task({ id: "T1" })).toEqual(before);
    await holdEnter(button("Cancel task"), () => button("Reopen").waitFor());
    await page.keyboard.press("Control+z");
    await shows(page.getByRole("dialog"), "Reopened T1");
    expect({
      incidents: await statuses(lead),
      juno: (await lead.roster()).agents[0].paused,
      atlas: (await inboxOf(atlas)).slice(1),
    }).toEqual({
      incidents: ["resolved", "open"],
      juno: true,
      atlas: [expect.stringContaining("cancelled"), expect.stringContaining("reopened T1")],
    });
  });

  test("a press is dropped if its button has just moved under a finger, or changed under the pointer", async (context) => {
    const { page, button, lead, atlas } = await startTeam(
      context,
      (site) => site.as("juno").post({ text: "[ESCALATE: who keeps the keys]" }),
      { hasTouch: true },
    );
    const sent = [];
    page.on("request", (request) => request.method() === "POST" && sent.push(request.url()));
    /** Presses, as soon as `selector` appears, whatever is then at the point. */
    const pressOnArrival = (selector, [x, y], pointerType) =>
      page.evaluate(
        async ({ selector, x, y, pointerType }) => {
          const changes = { subtree: true, childList: true, attributes: true };
          while (!document.querySelector(selector))
            await new Promise((resolve) => new MutationObserver(resolve).observe(document.body, changes));
          const target = document.elementFromPoint(x, y);
          const init = { bubbles: true, cancelable: true, clientX: x, clientY: y, detail: 1, pointerType };
          target.dispatchEvent(new PointerEvent("pointerdown", init));
          return {
            on: target.closest("[aria-label]").ariaLabel,
            taken: target.dispatchEvent(new PointerEvent("click", init)),
          };
        },
        { selector, x, y, pointerType },
      );
    const tapped = pressOnArrival('[aria-label="I2"]', await centreOf(button("Resolve")), "touch");
    await atlas.post({ text: "[SOS: the site is down]" });
    await refresh(page);
    expect(await tapped).toEqual({ on: "I2", taken: false });

    const point = await centreOf(button("Pause all"));
    await page.mouse.move(...point);
    const pressed = pressOnArrival('[aria-label="Resume all"]', point, "mouse");
    await lead.command({ command: "/pause" });
    await refresh(page);
    expect({ ...(await pressed), sent }).toEqual({ on: "Resume all", taken: false, sent: [] });
  });

  test.for([PHONE, DESKTOP])("Sign in and Connect, pressed twice, are sent once at %j", async (size, context) => {
    const port = await freePort();
    const http = { port, publicUrl: `http://127.0.0.1:${port}` };
    const site = await new SignInServer().start({ http, agents: { sage: { owner: "lead", hosted: true } } });
    context.onTestFinished(() => site.stop());
    const { page, panel } = await visit(context, (await site.as("lead").login()).url, size);
    /** The second press comes while the first answer is on its way. */
    const submitTwice = () =>
      page.evaluate(() => {
        const events = [];
        addEventListener("submit", (event) => events.push(event));
        for (const _ of [1, 2]) document.querySelector("button").click();
        return events.filter((event) => !event.defaultPrevented).length;
      });
    expect(await submitTwice()).toBe(1);
    await panel("Needs you").waitFor();

    const { request } = await callsTo(site.url).asking({ redirect_uris: [`${site.url}/healthz`] });
    await page.goto(`${site.url}/oauth/authorize?${new URLSearchParams(request)}`);
    await page.getByLabel("sage", { exact: true }).check();
    expect(await submitTwice()).toBe(1);
    await page.waitForURL(/healthz\?code=/);
    expect(await site.engine.read(({ records }) => records.table(GRANTS).size)).toBe(1);
  });
});
