import { text as readAll } from "node:stream/consumers";
import { afterAll, beforeAll, expect, test } from "vitest";
import { issueSignInLink } from "../../../src/auth/sign-in-tokens.ts";
import { serveDemo } from "../../../src/demo/server.ts";
import { DESKTOP, expectAccessible, inChromium, PHONE, shows, signIn } from "./chromium.ts";

/** What each panel of the first screen must show. */
const PANELS = {
  "Needs you": ["disk is full", "no progress", "[DISAGREE: keep the daily", "asks for approval", "orion is down"],
  Undeliverable: ["answered 404", "may not post", "Retry all"],
  Tasks: ["to respond"],
  Agents: [/\d\/20 wakes/, /\d\/120 turns/, "the API key is invalid"],
  Routines: ["Check last night's backup"],
  Cover: ["ops-lead covers for web-lead"],
  "Response times": [/\d limits? missed/],
  "Hosted assistants": ["Desk assistant"],
};

/** The other screens, by their addresses. */
const SCREENS = {
  "tasks?new=1": "waits for T",
  "threads/launch-date": "vega: read",
  "notes/runbooks%2Fdeploy.md?versions=1&version=1": "This is version 1",
  "history/incidents?q=refund": "after 40 days",
  "report?since=30d": /^\d+(\.\d+)?[KM]$/,
  "rooms/support": "upload-errors.log",
};

inChromium(() => {
  let demo: Awaited<ReturnType<typeof serveDemo>>;
  beforeAll(async () => {
    demo = await serveDemo(0);
  }, 120_000);
  afterAll(() => demo?.stop());

  test("the demo's past weeks leave nothing open", async () => {
    const kinds = await demo.engine.read(({ records }) => [...records.incidents.all()].map(({ kind }) => kind));
    expect(kinds.sort()).toEqual(["agent-down", "approval", "escalation", "sos", "stalled"]);
  });

  test.for([
    { name: "phone", size: PHONE },
    { name: "desktop", size: DESKTOP },
  ])("the demo shows every feature on a $name, and axe-core finds nothing serious", async ({ size }, context) => {
    const link = await demo.engine.decide((ctx) => issueSignInLink(ctx, demo.url, "ops-lead"));
    const { page, panel, tab } = await signIn(context, link, { ...size, colorScheme: "dark" });
    for (const [name, texts] of Object.entries(PANELS)) for (const text of texts) await shows(panel(name), text);
    await panel("Standups").getByRole("button", { name: "missed" }).first().waitFor();
    const background = await page.evaluate(() => getComputedStyle(document.documentElement).backgroundColor);
    expect(background).toBe("rgb(20, 23, 28)");
    await expectAccessible(page);
    for (const [address, text] of Object.entries(SCREENS)) {
      await page.evaluate((to) => location.assign(`#/${to}`), address);
      await shows(page.getByRole("main"), text);
      // The tests of each screen check it on a phone.
      if (size === DESKTOP) await expectAccessible(page);
    }
    const [download] = await Promise.all([page.waitForEvent("download"), tab("upload-errors.log").press("Enter")]);
    expect(await readAll(await download.createReadStream())).toContain("no space left on device");
  });
});
