import { existsSync } from "node:fs";
import { cancel, intro, outro } from "@clack/prompts";
import { pluralize } from "../../protocols/context/formatting.ts";
import type { Config } from "../config/config.ts";
import { checkStore } from "../store/open.ts";
import { assignAgents, assignOwners, assignRooms } from "./assign-roles.ts";
import { draftConfig } from "./config-draft.ts";
import { askPlatforms, connectPlatform, runDiscovery } from "./connect-platforms.ts";
import { Discovery } from "./discovery.ts";
import { anyFailed } from "./findings.ts";
import { applyBasics, type InitFlags, platformAccessFrom, platformsIn } from "./init-flags.ts";
import { blankPlan, configErrorOf, earlierConfig, type InitPlan } from "./init-plan.ts";
import { checkNewConfig, describeSaving, nextSteps, sendFirstPages } from "./post-init-checks.ts";
import { askText, askYes, showFindings, showLine, showSteps } from "./prompts.ts";
import { readOpenRecords, storeOf } from "./read-store.ts";
import { replacedVariables, saveConfig } from "./save-config.ts";

const UNCHANGED = "Nothing was written.";

async function askBasics(plan: InitPlan, flags: InitFlags): Promise<void> {
  const ask = async (key: "team" | "timezone" | "store", question: string): Promise<void> => {
    plan[key] = await askText(question, { usual: plan[key], fault: (answer) => configErrorOf({ [key]: answer }) });
  };
  if (flags.team === undefined) await ask("team", "Your team's name");
  if (flags.timezone === undefined) await ask("timezone", "Its time zone, for deadlines and quiet hours");
  // A store that is already there belongs to one name.
  for (;;) {
    const findings = await checkStore(storeOf(plan, flags.config));
    if (!anyFailed(findings)) return;
    showFindings(findings);
    if (!(await askYes("Change the team's name or the store?", true))) return;
    await ask("team", "Your team's name");
    const store = await askText("A file for the store", {
      hint: "Enter keeps it",
      fault: (typed) => (typed ? configErrorOf({ store: typed }) : undefined),
    });
    plan.store = store || plan.store;
  }
}

async function askPlan(flags: InitFlags): Promise<InitPlan> {
  const earlier = earlierConfig(flags.config);
  const plan = blankPlan(flags.config, earlier);
  applyBasics(plan, flags);
  // A bad flag must not wait until every question has been answered.
  const { team, timezone, port, standups } = plan;
  const fault = configErrorOf({ team, timezone, http: { port }, standups: standups && { every: standups } });
  if (fault) throw new Error(fault);
  const platforms = platformsIn(flags);
  await askBasics(plan, flags);
  const records = await readOpenRecords(storeOf(plan, flags.config));
  const discoveries: Discovery[] = [];
  for (const access of platformAccessFrom(flags, platforms ?? (await askPlatforms()), earlier)) {
    if (!(await connectPlatform(access))) continue;
    const discovery = new Discovery(access, earlier, records);
    plan.platforms.push(access);
    discoveries.push(discovery);
    await runDiscovery(discovery);
    await assignRooms(plan, discovery);
  }
  await assignOwners(plan, discoveries);
  await assignAgents(plan, discoveries, earlier?.team);
  const question = "Expect a standup from each agent every 30 minutes? Silence then pages its owner.";
  if (flags.standups === undefined && plan.agents.size > 0 && (await askYes(question, false))) plan.standups = "30m";
  return plan;
}

/** Checks and pages until everything passes, or the user leaves it for later. */
async function verifySetup(config: Config, testPage: boolean): Promise<boolean> {
  for (let paged = !testPage; ; ) {
    showLine("Checking the set-up…", "step");
    const checks = await checkNewConfig(config);
    const pages = paged ? [] : await sendFirstPages(config);
    paged = !anyFailed(pages);
    showFindings([...checks, ...pages]);
    if (paged && !anyFailed(checks)) return true;
    if (!(await askYes("Check again, once you have mended that?", true))) return false;
  }
}

/** Guides a user at a terminal from nothing to a test page, and gives the exit code. */
export async function initInteractively(flags: InitFlags): Promise<number> {
  const file = flags.config;
  let exitMessage = UNCHANGED;
  process.on("exit", (code) => {
    if (code === 130) cancel(`Stopped. ${exitMessage}`);
  });
  intro("Watchbill: a referee for your agents");
  showLine("This takes about five minutes. Enter accepts a suggestion, and nothing is written until the end.");
  if (existsSync(file) && !flags.force) {
    showLine(
      `${file} is already there. Its rooms and chat accounts will be offered again. All else in it, such as wakes and rules, will be only in a copy beside it.`,
      "warn",
    );
    if (!(await askYes("Replace it?", false))) {
      outro(UNCHANGED);
      return 0;
    }
  }
  const plan = await askPlan(flags);
  const draft = draftConfig(plan, file);
  const taken = replacedVariables(draft, file);
  if (taken.length > 0)
    showLine(`The .env already has another ${taken.join(" and ")}, which this will replace.`, "warn");
  const members = `${pluralize(plan.owners.size, "owner")} and ${pluralize(plan.agents.size, "agent")}`;
  if (!(await askYes(`Write ${file} and .env, with ${members}?`, true))) {
    outro(UNCHANGED);
    return 0;
  }
  const saved = saveConfig(draft, file);
  exitMessage = "The config is written, and `watchbill doctor` checks it.";
  showFindings(describeSaving(file, draft, saved));
  const passed = await verifySetup(saved.config, flags.testPage);
  showSteps("Next", nextSteps(file, saved.config, draft));
  outro(passed ? "All set." : "Mend what failed, then run `watchbill doctor --test-page`.");
  return passed ? 0 : 1;
}
