import { expect, test } from "vitest";
import { postMessage } from "../../../protocols/messages/api-post.ts";
import { recordUsage } from "../../../protocols/statistics/activity.ts";
import { DAY, MINUTE } from "../../../protocols/time/duration.ts";
import { DESKTOP, expectAccessible, inChromium, PHONE, shows, startTeam } from "./chromium.ts";

const handoff = (title, priority = "P2") => ({ text: `@atlas HANDOFF:\n- Task: ${title}\n- Priority: ${priority}` });

/** Three days ago juno did 51 chores. Today, in Tokyo, atlas answered a P1 late and handed it on, and finished T53. */
async function prepare(site) {
  const [lead, juno, atlas] = ["lead", "juno", "atlas"].map((handle) => site.as(handle));
  site.ahead = Date.parse("2027-03-01T00:51:00Z") - Date.now();
  await site.engine.decide((ctx) => {
    for (let n = 1; n <= 51; n++) postMessage(ctx, "juno", { text: `[DONE: new: chore${n}x]` });
  });
  site.ahead += 3 * DAY;
  await juno.post(handoff("Stop the leak", "P1"));
  for (let step = 0; step < 16; step++) {
    site.ahead += MINUTE / 2;
    await site.engine.decide((ctx) => recordUsage(ctx, "atlas", { turns: 1, tokens: 100 }));
  }
  for (const text of ["[HANDLING: T52]", "@juno HANDOFF:\n- Task: T52"]) await atlas.post({ text });
  await juno.post({ text: "[HANDLING: T52]" });
  await juno.post(handoff("Réserver le Café"));
  await atlas.post({ text: "[DONE: T53 booked]" });
  await atlas.heartbeat({ current: "indexing", blocked: "none" });
  await lead.post({ thread: "menú", to: ["atlas"], text: "what is for lunch" });
  await lead.closeThread({ id: "menú" });
}

inChromium(() => {
  test.for([
    { name: "on a phone", size: PHONE },
    { name: "on a desktop, by keyboard", size: DESKTOP },
  ])("the past is searched, reported and opened $name", async ({ size }, context) => {
    const settings = { standups: { every: "1h" } };
    const { site, page, panel, button, tab, lead } = await startTeam(context, prepare, { ...size, settings });
    const drawer = page.getByRole("dialog");
    /** After another key, a press does not count as the second half of a double one. */
    const click = async (control) => {
      await control.hover();
      await page.keyboard.press("Shift");
      await control.click();
    };
    const use = (control) =>
      size === PHONE ? click(control) : page.keyboard.press("Shift").then(() => control.press("Enter"));
    const rows = () => page.locator(".past h3").allInnerTexts();
    const expectRows = (titles) => context.expect.poll(rows, { timeout: 20_000 }).toEqual(titles);

    for (const [name, least] of size === PHONE ? Object.entries({ "T52: 8 min": 24, indexing: 44 }) : [])
      expect((await page.getByRole("button", { name }).last().boundingBox()).width).toBeGreaterThanOrEqual(least);
    await click(panel("Response times").getByRole("button", { name: "T52: 8 min" }));
    await shows(drawer, "Stop the leak");
    await page.goBack();
    await click(panel("Standups").getByRole("button", { name: "10:00 · given · indexing" }));
    await shows(drawer, "atlas gave the standup for 10:00");
    await page.keyboard.press("Escape");
    await use(panel("Agents").getByRole("link", { name: "unread" }).last());
    await shows(drawer.getByRole("region", { name: "Unread" }), "what is for lunch");
    await shows(drawer.locator(".timeline"), /finished T53/);
    await expectAccessible(page);
    await use(tab("Its finished tasks"));
    await expectRows(["Réserver le Café"]);

    await page.getByLabel("Agent").selectOption("juno");
    await shows(page, "chore51x");
    await use(button("Older"));
    await expectRows(["chore1x"]);
    await page.getByLabel("Agent").selectOption("");
    await page.getByLabel("From").fill("2027-03-04");
    await expectRows(["Réserver le Café"]);
    await page.getByLabel("Search history").fill("MENU");
    await shows(page, "No finished task matches.");
    await use(tab("Closed threads"));
    await expectRows(["menú"]);
    await page.getByLabel("Search history").fill("LEAK");
    await use(tab("Resolved incidents"));
    await expectRows([expect.stringContaining("atlas has not answered T52")]);
    await expectAccessible(page);
    await use(page.locator(".past h3 button"));
    await shows(drawer, "I1 is resolved");

    const address = `${site.url}/#/history/incidents?since=2027-03-04&q=LEAK&open=I1`;
    expect(page.url()).toBe(address);
    await page.context().clearCookies();
    await page.reload();
    await shows(page, "Owners sign in with a link");
    await page.goto((await lead.login()).url);
    await button("Sign in").click();
    await shows(drawer, "I1 is resolved");
    await page.reload();
    await shows(drawer, "I1 is resolved");
    expect({ url: page.url(), q: await page.getByLabel("Search history").inputValue() }).toEqual({
      url: address,
      q: "LEAK",
    });
    await page.keyboard.press("Escape");

    await use(tab("Report"));
    const record = (handle) => page.getByRole("article", { name: handle });
    await shows(record("atlas"), "1,600");
    expect((await record("atlas").locator(".figures").innerText()).replace(/\s+/g, " ")).toBe(
      "Done 1 Answered on time 1 of 2 Limits missed 1 Stalls 0 Standups kept 1 of 1 Pages caused 1 Turns 16 Tokens 1,600",
    );
    await expectAccessible(page);
    await click(record("juno").getByRole("link", { name: "1 Mar: 51" }));
    await shows(panel("Done"), "chore51x");
    await page.goBack();
    await use(record("atlas").getByRole("link", { name: "Answered on time" }));
    await expectRows(["Réserver le Café", "Stop the leak"]);
    await shows(panel("Responses"), "took 8 min, of 5 min allowed");
  });
});
