import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import axe from "axe-core";
import { type Browser, chromium, type Page } from "playwright-core";
import { afterAll, beforeAll, describe, expect } from "vitest";
import { SignInServer } from "../server/sign-in-server.ts";

/** The headless shell comes first. It draws pages as the whole browser does, and builds no window around each. */
const executablePath = ["chromium-headless-shell", "chromium"]
  .flatMap((program) => (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, program)))
  .find(existsSync);
const NO_BROWSER = "Neither `chromium-headless-shell` nor `chromium` is on the PATH.";
const skipped = !executablePath && !process.env.CI;
if (skipped) process.stderr.write(`Skipping the dashboard's browser tests. ${NO_BROWSER}\n`);

export const PHONE = { viewport: { width: 360, height: 740 } };
export const DESKTOP = { viewport: { width: 1280, height: 800 } };

let browser: Browser;

/** Declares a file's browser tests. They run at the same time and share one browser. */
export function inChromium(declareTests: () => void): void {
  describe.skipIf(skipped)("in Chromium", { concurrent: true }, () => {
    beforeAll(async () => {
      if (!executablePath) throw new Error(NO_BROWSER);
      browser = await chromium.launch({ executablePath, args: ["--disable-gpu"] });
    });
    afterAll(() => browser?.close());
    declareTests();
  });
}

/** A page at `url`. The test fails on an exception, a breach of the CSP, or a request to another server. */
export async function visit({ onTestFinished }, url: string, options = {}) {
  const context = await browser.newContext({ timezoneId: "America/Denver", ...DESKTOP, ...options });
  const page = await context.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (line) => /Content.Security/.test(line.text()) && faults.push(line.text()));
  page.on("request", (request) => new URL(request.url()).origin === new URL(url).origin || faults.push(request.url()));
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  await page.goto(url);
  const within = (role) => (name) => page.getByRole(role, { name, exact: true });
  return { page, panel: within("region"), button: within("button"), tab: within("link") };
}

/** A page signed in by `link`. `options` are those of a Playwright context, such as `PHONE`. */
export async function signIn(context, link: string, options = {}) {
  const visited = await visit(context, link, options);
  await visited.button("Sign in").click();
  await visited.panel("Needs you").waitFor();
  return visited;
}

/** A server with a team, and a page signed in as `lead`. `prepare` runs before the page opens. */
export async function startTeam(
  context,
  prepare = async (_site: SignInServer) => {},
  { settings = {}, ...options } = {},
) {
  const site = await new SignInServer().start({ rules: { openPerSender: 20_000, openPerTeam: 20_000 }, ...settings });
  context.onTestFinished(() => site.stop());
  await prepare(site);
  const { url: link } = await site.as("lead").login();
  const members = { lead: site.as("lead"), juno: site.as("juno"), atlas: site.as("atlas") };
  return { site, link, ...members, ...(await signIn(context, link, options)) };
}

export const shows = (place, text) => place.getByText(text).first().waitFor();

/** Runs axe-core: every rule, or only those named. Gives one line for each element with a serious or critical fault. */
function seriousFaults(page: Page, runOnly?: string[]): Promise<string[]> {
  return page.evaluate(async (runOnly) => {
    const { violations } = await window.axe.run({ runOnly, resultTypes: ["violations"], preload: false });
    return violations
      .filter(({ impact }) => impact === "serious" || impact === "critical")
      .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`));
  }, runOnly);
}

/**
 * Fails if the page as it stands scrolls sideways, or if axe-core finds anything serious in light or in dark.
 * It takes about 0.3 s, so call it once for each screen.
 */
export async function expectAccessible(page: Page): Promise<void> {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  await page.emulateMedia({ colorScheme: "dark" });
  const dark = await seriousFaults(page, ["color-contrast", "link-in-text-block"]);
  await page.emulateMedia({ colorScheme: "light" });
  const light = await seriousFaults(page);
  const overflow = await page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
  expect({ light, dark, overflow }).toEqual({ light: [], dark: [], overflow: 0 });
}
