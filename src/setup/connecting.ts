import type { Finding } from "../../adapters/outcome.ts";
import { print } from "../cli/output.ts";
import { checkPlatform } from "./checkup.ts";
import { anyFailed } from "./findings.ts";
import { GUIDED, type Guided, type Link, setupOf } from "./plan.ts";
import { askOne, askSecret, askSome, askYes, tell, tellFindings, tellSteps, untilEnter } from "./prompts.ts";
import { rivalNotice, type Survey } from "./survey.ts";

export async function askPlatforms(): Promise<Guided[]> {
  const chosen = await askOne<Guided[] | "several">("Where do your agents talk?", [
    ...GUIDED.map((platform) => ({ value: [platform], label: platform.title })),
    { value: "several", label: "On several of these" },
    { value: [], label: "In no chat", hint: "they use HTTP, MCP or the command line" },
  ]);
  if (chosen !== "several") return chosen;
  const options = GUIDED.map((platform) => ({ value: platform, label: platform.title }));
  return askSome("On which?", options, []);
}

async function askSecrets({ platform, secrets }: Link): Promise<void> {
  for (const { variable, label } of platform.guide.secrets)
    secrets[variable] = await askSecret(`Paste the ${platform.title} ${label}`);
}

/** A cure that names a token's key in the config means nothing to somebody who has no config yet. */
function beforeConfig({ name, guide }: Guided, finding: Finding): Finding {
  if (finding.status === "ok") return finding;
  const secret = guide.secrets.find(({ key }) => finding.cure.includes(`platforms.${name}.${key}`));
  return secret ? { ...finding, cure: `Copy the ${secret.label} again, whole, as in the steps above.` } : finding;
}

/** Asks for the link's secrets until they work. False if the user gives the platform up. */
export async function connect(link: Link): Promise<boolean> {
  const { platform, secrets } = link;
  const { title, guide } = platform;
  const variables = guide.secrets.map(({ variable }) => variable);
  tellSteps(`Make a ${title} bot for Watchbill`, guide.steps);
  // With no line down its left, so that it can be copied whole.
  if (guide.paste) print(`\n${guide.paste}\n`);
  const known = variables.every((variable) => secrets[variable]);
  if (!known || !(await askYes(`Use the ${variables.join(" and ")} that you already have?`, true)))
    await askSecrets(link);
  for (;;) {
    tell(`Asking ${title}…`, "step");
    const findings = await checkPlatform(platform, setupOf(link));
    tellFindings(findings.map((finding) => beforeConfig(platform, finding)));
    if (!anyFailed(findings)) return true;
    const next = await askOne("What now?", [
      { value: "paste", label: "Paste the token again" },
      { value: "check", label: "I have mended it: check again" },
      { value: "skip", label: `Go on without ${title}` },
    ]);
    if (next === "skip") return false;
    if (next === "paste") await askSecrets(link);
  }
}

/** Has the user bring the bot in, and listens until they have heard enough. */
export async function listenTo(survey: Survey): Promise<void> {
  const { platform } = survey.link;
  const invitation = await (await platform.load()).invitation?.(setupOf(survey.link).settings);
  tellSteps("Introduce it to the team", [
    ...(invitation ?? []),
    "Say something in each room: where the agents work, and where people will watch.",
    "Have each agent say something too.",
  ]);
  for (;;) {
    tell("Press Enter when everybody has shown up below, or to type their ids instead.", "step");
    const show = (line: string, trouble?: boolean): void => tell(line, trouble ? "warn" : "message", 0);
    if ((await untilEnter((entered) => survey.listen(entered, show))) === "rival") {
      tell(`${rivalNotice(platform.title)} Stop it and listen again, or go on with who is already known.`, "warn");
      if (!(await askYes("Listen again?", false))) return;
    } else if (survey.deafnessWarning) {
      tell(survey.deafnessWarning, "warn");
      if (!(await askYes("Listen again?", true))) return;
    } else return;
  }
}
