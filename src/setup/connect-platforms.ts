import type { Finding } from "../../adapters/results.ts";
import { print } from "../system/terminal.ts";
import { type Discovery, otherListenerNotice } from "./discovery.ts";
import { checkPlatform } from "./doctor.ts";
import { anyFailed } from "./findings.ts";
import { chatSetupOf, GUIDED, type GuidedPlatform, type PlatformAccess } from "./init-plan.ts";
import { askOne, askSecret, askSome, askYes, showFindings, showLine, showSteps, untilEnter } from "./prompts.ts";

export async function askPlatforms(): Promise<GuidedPlatform[]> {
  const chosen = await askOne<GuidedPlatform[] | "several">("Where do your agents talk?", [
    ...GUIDED.map((platform) => ({ value: [platform], label: platform.title })),
    { value: "several", label: "On several of these" },
    { value: [], label: "In no chat", hint: "they use HTTP, MCP or the command line" },
  ]);
  if (chosen !== "several") return chosen;
  const options = GUIDED.map((platform) => ({ value: platform, label: platform.title }));
  return askSome("On which?", options, []);
}

async function askSecrets({ platform, secrets }: PlatformAccess): Promise<void> {
  for (const { variable, label } of platform.guide.secrets)
    secrets[variable] = await askSecret(`Paste the ${platform.title} ${label}`);
}

/** A fix that names a token's key in the config means nothing to somebody who has no config yet. */
function beforeConfig({ name, guide }: GuidedPlatform, finding: Finding): Finding {
  if (finding.status === "ok") return finding;
  const secret = guide.secrets.find(({ key }) => finding.cure.includes(`platforms.${name}.${key}`));
  return secret ? { ...finding, cure: `Copy the ${secret.label} again, whole, as in the steps above.` } : finding;
}

/** Asks for the platform's secrets until they work. False if the user skips the platform. */
export async function connectPlatform(access: PlatformAccess): Promise<boolean> {
  const { platform, secrets } = access;
  const { title, guide } = platform;
  const variables = guide.secrets.map(({ variable }) => variable);
  showSteps(`Make a ${title} bot for Watchbill`, guide.steps);
  // Printed without the prompts' left border, so that it can be copied whole.
  if (guide.paste) print(`\n${guide.paste}\n`);
  const known = variables.every((variable) => secrets[variable]);
  if (!known || !(await askYes(`Use the ${variables.join(" and ")} that you already have?`, true)))
    await askSecrets(access);
  for (;;) {
    showLine(`Asking ${title}…`, "step");
    const findings = await checkPlatform(platform, chatSetupOf(access));
    showFindings(findings.map((finding) => beforeConfig(platform, finding)));
    if (!anyFailed(findings)) return true;
    const next = await askOne("What now?", [
      { value: "paste", label: "Paste the token again" },
      { value: "check", label: "I have mended it: check again" },
      { value: "skip", label: `Go on without ${title}` },
    ]);
    if (next === "skip") return false;
    if (next === "paste") await askSecrets(access);
  }
}

/** Has the user invite the bot, and listens until the user says to stop. */
export async function runDiscovery(discovery: Discovery): Promise<void> {
  const { platform } = discovery.access;
  const invitation = await (await platform.load()).inviteSteps?.(chatSetupOf(discovery.access).settings);
  showSteps("Introduce it to the team", [
    ...(invitation ?? []),
    "Say something in each room: where the agents work, and where people will watch.",
    "Have each agent say something too.",
  ]);
  for (;;) {
    showLine("Press Enter when everybody has shown up below, or to type their ids instead.", "step");
    const show = (line: string, isWarning?: boolean): void => showLine(line, isWarning ? "warn" : "message", 0);
    if ((await untilEnter((entered) => discovery.listen(entered, show))) === "other-listener") {
      const cure = "Stop it and listen again, or go on with who is already known.";
      showLine(`${otherListenerNotice(platform.title)} ${cure}`, "warn");
      if (!(await askYes("Listen again?", false))) return;
    } else if (discovery.botsUnheardWarning) {
      showLine(discovery.botsUnheardWarning, "warn");
      if (!(await askYes("Listen again?", true))) return;
    } else return;
  }
}
