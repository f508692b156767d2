import type { ChatSetup, Platform } from "../../adapters/chat/port.ts";
import type { Finding } from "../../adapters/results.ts";
import { maskSecrets } from "../../protocols/core/secrets.ts";
import type { Config } from "../config/config.ts";
import { ConfigError } from "../config/error.ts";
import { loadConfig } from "../config/load.ts";
import { checkStoredRecords } from "../maintenance/check-records.ts";
import { checkStore } from "../store/open.ts";
import { anyFailed, type FindingSection, fail, ok, runCheck, USUAL_TIMEOUT_SECONDS } from "./findings.ts";
import { readOpenRecords } from "./read-store.ts";
import { checkRecords } from "./record-checks.ts";
import { checkServer } from "./server-checks.ts";
import { checkEnvFile, checkTeam } from "./team-checks.ts";
import { sendTestPages, sendTestWakes } from "./test-sends.ts";

export interface DoctorOptions {
  readonly testPage?: boolean;
  readonly testWake?: boolean;
  /** For each check, in seconds. */
  readonly timeout?: number;
  /** The checks of the agents themselves, which call the running server. */
  readonly checkAgents?: (config: Config) => Promise<Finding[]>;
}

function maskFindings(findings: readonly Finding[], secrets: readonly string[]): Finding[] {
  return findings.map((each) => ({
    ...each,
    what: maskSecrets(each.what, secrets),
    ...(each.status !== "ok" && { cure: maskSecrets(each.cure, secrets) }),
  }));
}

export async function checkPlatform(
  platform: Platform,
  setup: ChatSetup,
  seconds = USUAL_TIMEOUT_SECONDS,
): Promise<Finding[]> {
  const findings = await runCheck(platform.title, seconds, async () => (await platform.load()).check(setup));
  return maskFindings(findings, platform.secrets(setup.settings));
}

/** Runs at once every check that a config allows. */
async function runChecks(config: Config, options: DoctorOptions): Promise<FindingSection[]> {
  const { timeout: seconds = USUAL_TIMEOUT_SECONDS } = options;
  const store = { location: config.store, team: config.team.name };
  const section = async (title: string, findings: Finding[] | Promise<Finding[]>): Promise<FindingSection> => ({
    title,
    findings: maskFindings(await findings, config.team.secrets),
  });
  const storeFindings = runCheck("The store", seconds, () => checkStore(store));
  // A test handoff can end a fault that the server and the records would still show, so they are read after it.
  const agentFindings = Promise.resolve(options.checkAgents?.(config) ?? []);
  const serverFindings = agentFindings.then(() => runCheck("The server", seconds, () => checkServer(config)));
  const history = async (): Promise<Finding[]> => {
    await agentFindings;
    const usable = !anyFailed(await storeFindings);
    return runCheck("The store's records", seconds, async () => {
      const records = await readOpenRecords(store);
      return records || usable ? checkRecords(config, records) : [];
    });
  };
  const storeSection = async (): Promise<Finding[]> => {
    const found = await storeFindings;
    return anyFailed(found) ? found : [...found, ...(await checkStoredRecords(store))];
  };
  const sections = await Promise.all([
    section("Team", checkTeam(config)),
    section("Store", storeSection()),
    ...[...config.platforms.values()].map(({ platform, setup }) =>
      section(platform.title, checkPlatform(platform, setup, seconds)),
    ),
    section("Traffic", history()),
    section("Server", serverFindings),
    section("Agents", agentFindings),
    section("Test page", options.testPage ? sendTestPages(config, seconds) : []),
    section("Test wake", options.testWake ? sendTestWakes(config, seconds) : []),
  ]);
  return sections.filter(({ findings }) => findings.length > 0);
}

/** Checks all that can be wrong with a set-up. It writes nothing, takes no events, and sends only the tests asked for. */
export async function runDoctor(file: string, options: DoctorOptions): Promise<FindingSection[]> {
  let config: Config;
  try {
    config = loadConfig(file);
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    const failure = fail("The config cannot be used, so nothing else was checked", error.message);
    return [{ title: "Config", findings: [failure] }];
  }
  const findings = [ok(`${file} is valid`), ...checkEnvFile(file)];
  return [{ title: "Config", findings }, ...(await runChecks(config, options))];
}
