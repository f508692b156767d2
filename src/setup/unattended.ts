import { existsSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { print, table } from "../cli/output.ts";
import type { Config } from "../config/config.ts";
import { checkNew, describeSaving, nextSteps, pageNew } from "./aftercare.ts";
import { checkPlatform } from "./checkup.ts";
import { draftOf } from "./draft.ts";
import { anyFailed } from "./findings.ts";
import { applyBasics, applyRoster, type InitFlags, linksFrom, PLATFORM_CHOICES, platformsIn } from "./flags.ts";
import { recall, storeOf } from "./memory.ts";
import { blankPlan, earlierConfig, type Link, type Plan, setupOf, spellPlace } from "./plan.ts";
import { printFindings } from "./report.ts";
import { displaced, save } from "./saving.ts";
import { handleFor, rivalNotice, Survey } from "./survey.ts";

const LONGEST_LISTEN_SECONDS = 3600;

function requireSecrets({ platform, secrets }: Link): void {
  const missing = platform.guide.secrets.find(({ variable }) => !secrets[variable]);
  if (!missing) return;
  const { label, variable } = missing;
  throw new Error(`The ${platform.title} ${label} is missing. Set ${variable}, or add --token ${variable}=….`);
}

async function requireWorking(link: Link): Promise<void> {
  for (const finding of await checkPlatform(link.platform, setupOf(link)))
    if (finding.status === "fail") throw new Error(`${finding.what}. Nothing was written. Cure: ${finding.cure}`);
}

/** Prints what it hears, and then the flags that would put it in a config. Whom to trust is the user's to say. */
async function listen(plan: Plan, file: string, earlier: Config | undefined, seconds: number): Promise<void> {
  const records = await recall(storeOf(plan, file));
  const flags = await Promise.all(
    plan.links.map(async (link) => {
      const { platform } = link;
      const survey = new Survey(link, earlier, records);
      if ((await survey.listen(setTimeout(seconds * 1000), print)) === "rival") print(rivalNotice(platform.title));
      if (survey.deafnessWarning) print(survey.deafnessWarning);
      return [
        ...survey
          .spots()
          .map(({ address, label, room }) => [
            `--${room?.mirror ? "mirror" : "room"} NAME,${platform.name}=${spellPlace(platform, address)}`,
            `# ${label}`,
          ]),
        ...survey
          .voices()
          .map((voice) => [
            `--${voice.bot ? "agent" : "owner"} ${handleFor(voice)},${platform.name}=${voice.account}`,
            `# ${voice.name}, ${voice.source}`,
          ]),
      ];
    }),
  );
  const rows = flags.flat();
  print(rows.length > 0 ? `\nRun init again with those that belong:\n${table(rows)}` : "Nothing was heard.");
}

/** Sets up from the flags alone, and gives the exit code. It throws one line where it has written nothing. */
export async function setUpByFlags(flags: InitFlags): Promise<number> {
  const file = flags.config;
  if (existsSync(file) && !flags.force && flags.listen === undefined)
    throw new Error(`${file} is already there. Add --force to replace it, or name another with --config.`);
  const platforms = platformsIn(flags);
  if (!platforms)
    throw new Error(`--platform is missing. Give ${PLATFORM_CHOICES}, or run init in a terminal with no flags.`);
  const earlier = earlierConfig(file);
  const plan = blankPlan(file, earlier);
  applyBasics(plan, flags);
  plan.links.push(...linksFrom(flags, platforms, earlier));
  plan.links.forEach(requireSecrets);

  if (flags.listen !== undefined) {
    if (flags.listen > LONGEST_LISTEN_SECONDS)
      throw new Error(`--listen takes up to ${LONGEST_LISTEN_SECONDS} seconds.`);
    await Promise.all(plan.links.map(requireWorking));
    await listen(plan, file, earlier, flags.listen);
    return 0;
  }

  applyRoster(plan, flags);
  const draft = draftOf(plan, file);
  const [taken] = displaced(draft, file);
  if (taken && !flags.force) throw new Error(`The .env already has another ${taken}. Add --force to replace it.`);
  if (!flags.offline) await Promise.all(plan.links.map(requireWorking));
  const saved = save(draft, file);
  printFindings("Files", describeSaving(file, draft, saved));
  const findings = flags.offline
    ? []
    : [...(await checkNew(saved.config)), ...(flags.testPage ? await pageNew(saved.config) : [])];
  if (findings.length > 0) printFindings("Checks", findings);
  print(["Next", ...nextSteps(file, saved.config, draft).map((step, i) => `  ${i + 1}. ${step}`)].join("\n"));
  return anyFailed(findings) ? 1 : 0;
}
