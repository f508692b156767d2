import { resolve } from "node:path";
import type { Finding } from "../../adapters/results.ts";
import type { Config } from "../config/config.ts";
import { localUrlOf } from "../config/urls.ts";
import { envFileBeside } from "../config/variables.ts";
import { checkStore } from "../store/open.ts";
import type { ConfigDraft } from "./config-draft.ts";
import { checkPlatform } from "./doctor.ts";
import { ok, runCheck, USUAL_TIMEOUT_SECONDS, warn } from "./findings.ts";
import type { SavedConfig } from "./save-config.ts";
import { checkTeam } from "./team-checks.ts";
import { sendTestPages } from "./test-sends.ts";

export function describeSaving(file: string, { variables }: ConfigDraft, { backup }: SavedConfig): Finding[] {
  const shadowed = Object.keys(variables).filter(
    (name) => (process.env[name]?.trim() || variables[name]) !== variables[name],
  );
  return [
    ok(`Wrote ${file}${backup ? `, and kept the old one as ${backup}` : ""}`),
    ok(`The secrets are in ${envFileBeside(file)}, which only you can read`),
    ...shadowed.map((name) => warn(`This shell has another ${name}, which wins over the .env`, `Run: unset ${name}`)),
  ];
}

/** What is wrong with a new config, or else one line to say that nothing is. */
export async function checkNewConfig(config: Config): Promise<Finding[]> {
  const findings = await Promise.all([
    checkTeam(config),
    runCheck("The store", USUAL_TIMEOUT_SECONDS, () => checkStore({ location: config.store, team: config.team.name })),
    ...[...config.platforms.values()].map(({ platform, setup }) => checkPlatform(platform, setup)),
  ]);
  const issues = findings.flat().filter(({ status }) => status !== "ok");
  return issues.length > 0 ? issues : [ok(`All ${findings.flat().length} checks passed`)];
}

/** Sends the test pages. With nobody to page it reports nothing, since the checks already report that. */
export async function sendFirstPages(config: Config): Promise<Finding[]> {
  return (await sendTestPages(config, USUAL_TIMEOUT_SECONDS)).filter(({ status }) => status !== "warn");
}

export function nextSteps(file: string, { team, http }: Config, { tokens }: ConfigDraft): string[] {
  const quoted = /^[\w./-]+$/.test(file) ? file : `'${file.replaceAll("'", "'\\''")}'`;
  const command = (words: string): string =>
    `\`watchbill ${words}${resolve(file) === resolve("watchbill.yaml") ? "" : ` --config ${quoted}`}\``;
  const [first] = team.agents.keys();
  const [owner] = team.owners.keys();
  const outside = [...tokens].filter(([handle]) => team.agents.has(handle));
  return [
    `Start the referee: ${command("run")}. If it is running already, restart it.`,
    ...(first ? [`Give each agent its instructions: ${command(`brief ${first}`)} prints them.`] : []),
    ...outside.map(
      ([handle, variable]) =>
        `Give ${handle} WATCHBILL_URL=${localUrlOf(http)} and, as WATCHBILL_TOKEN, the ${variable} in .env.`,
    ),
    `Open the dashboard: ${command(`login ${owner}`)} prints a link.`,
    `Once the agents have spoken, ${command("doctor")} shows who has been heard.`,
  ];
}
