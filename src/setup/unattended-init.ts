import { existsSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import type { Config } from "../config/config.ts";
import { formatTable, print } from "../system/terminal.ts";
import { draftConfig } from "./config-draft.ts";
import { Discovery, otherListenerNotice, suggestHandle } from "./discovery.ts";
import { checkPlatform } from "./doctor.ts";
import { anyFailed } from "./findings.ts";
import {
  applyBasics,
  applyRoster,
  type InitFlags,
  PLATFORM_CHOICES,
  platformAccessFrom,
  platformsIn,
} from "./init-flags.ts";
import { blankPlan, chatSetupOf, earlierConfig, formatPlace, type InitPlan, type PlatformAccess } from "./init-plan.ts";
import { checkNewConfig, describeSaving, nextSteps, sendFirstPages } from "./post-init-checks.ts";
import { printFindings } from "./print-findings.ts";
import { readOpenRecords, storeOf } from "./read-store.ts";
import { replacedVariables, saveConfig } from "./save-config.ts";

const LONGEST_LISTEN_SECONDS = 3600;

function requireSecrets({ platform, secrets }: PlatformAccess): void {
  const missing = platform.guide.secrets.find(({ variable }) => !secrets[variable]);
  if (!missing) return;
  const { label, variable } = missing;
  throw new Error(`The ${platform.title} ${label} is missing. Set ${variable}, or add --token ${variable}=….`);
}

async function requireWorking(access: PlatformAccess): Promise<void> {
  for (const finding of await checkPlatform(access.platform, chatSetupOf(access)))
    if (finding.status === "fail") throw new Error(`${finding.what}. Nothing was written. Cure: ${finding.cure}`);
}

/** Prints the messages that arrive, and then the flags that would put them in a config. The user chooses whom to trust. */
async function listen(plan: InitPlan, file: string, earlier: Config | undefined, seconds: number): Promise<void> {
  const records = await readOpenRecords(storeOf(plan, file));
  const flags = await Promise.all(
    plan.platforms.map(async (access) => {
      const { platform } = access;
      const discovery = new Discovery(access, earlier, records);
      const result = await discovery.listen(setTimeout(seconds * 1000), print);
      if (result === "other-listener") print(otherListenerNotice(platform.title));
      if (discovery.botsUnheardWarning) print(discovery.botsUnheardWarning);
      const rooms = discovery.places().map(({ address, label, room }) => {
        const flag = room?.mirror ? "mirror" : "room";
        return [`--${flag} NAME,${platform.name}=${formatPlace(platform, address)}`, `# ${label}`];
      });
      const members = discovery.accounts().map((found) => {
        const flag = found.bot ? "agent" : "owner";
        return [
          `--${flag} ${suggestHandle(found)},${platform.name}=${found.account}`,
          `# ${found.name}, ${found.source}`,
        ];
      });
      return [...rooms, ...members];
    }),
  );
  const rows = flags.flat();
  print(rows.length > 0 ? `\nRun init again with those that belong:\n${formatTable(rows)}` : "Nothing was heard.");
}

/** Sets up from the flags alone, and gives the exit code. It throws one line where it has written nothing. */
export async function initFromFlags(flags: InitFlags): Promise<number> {
  const file = flags.config;
  if (existsSync(file) && !flags.force && flags.listen === undefined)
    throw new Error(`${file} is already there. Add --force to replace it, or name another with --config.`);
  const platforms = platformsIn(flags);
  if (!platforms)
    throw new Error(`--platform is missing. Give ${PLATFORM_CHOICES}, or run init in a terminal with no flags.`);
  const earlier = earlierConfig(file);
  const plan = blankPlan(file, earlier);
  applyBasics(plan, flags);
  plan.platforms.push(...platformAccessFrom(flags, platforms, earlier));
  plan.platforms.forEach(requireSecrets);

  if (flags.listen !== undefined) {
    if (flags.listen > LONGEST_LISTEN_SECONDS)
      throw new Error(`--listen takes up to ${LONGEST_LISTEN_SECONDS} seconds.`);
    await Promise.all(plan.platforms.map(requireWorking));
    await listen(plan, file, earlier, flags.listen);
    return 0;
  }

  applyRoster(plan, flags);
  const draft = draftConfig(plan, file);
  const [taken] = replacedVariables(draft, file);
  if (taken && !flags.force) throw new Error(`The .env already has another ${taken}. Add --force to replace it.`);
  if (!flags.offline) await Promise.all(plan.platforms.map(requireWorking));
  const saved = saveConfig(draft, file);
  printFindings("Files", describeSaving(file, draft, saved));
  const findings = flags.offline
    ? []
    : [...(await checkNewConfig(saved.config)), ...(flags.testPage ? await sendFirstPages(saved.config) : [])];
  if (findings.length > 0) printFindings("Checks", findings);
  print(["Next", ...nextSteps(file, saved.config, draft).map((step, i) => `  ${i + 1}. ${step}`)].join("\n"));
  return anyFailed(findings) ? 1 : 0;
}
