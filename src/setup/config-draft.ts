import { randomBytes } from "node:crypto";
import { createRequire } from "node:module";
import { dirname, join, relative, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { stringify } from "yaml";
import type { Handle } from "../../protocols/core/team.ts";
import { readConfig } from "../config/load.ts";
import { variableLookupFor } from "../config/variables.ts";
import { configErrorIn, escapeVariables, type InitPlan } from "./init-plan.ts";

/** A config that loads, and the variables that it names. Neither is on disk yet. */
export interface ConfigDraft {
  readonly text: string;
  readonly variables: Readonly<Record<string, string>>;
  /** The variable that holds each member's token. */
  readonly tokens: ReadonlyMap<Handle, string>;
}

/** Any value on one line, where neither YAML nor the config's reader can take it for anything but data. */
function inlineYaml(value: unknown): string {
  if (typeof value === "string" && !/^\p{L}[\p{L}\p{N}_./-]*$/u.test(value))
    return escapeVariables(JSON.stringify(value));
  if (Array.isArray(value)) return `[${value.map(inlineYaml).join(", ")}]`;
  if (typeof value !== "object" || value === null) return stringify(value).trim();
  const entries = Object.entries(value).filter(([, each]) => each !== undefined);
  return `{ ${entries.map(([key, each]) => `${key}: ${inlineYaml(each)}`).join(", ")} }`;
}

const reference = (variable: string): string => `"\${${variable}}"`;

const perPlatform = (values: Readonly<Record<string, unknown>>): string[] =>
  Object.entries(values).map(([platform, value]) => `    ${platform}: ${inlineYaml(value)}`);

/** Where an editor finds the schema: by a relative path if the package is under the config's folder. */
function schemaFor(file: string): string {
  const root = dirname(createRequire(import.meta.url).resolve("watchbill/package.json"));
  const schema = join(root, "watchbill.schema.json");
  const near = relative(dirname(resolve(file)), schema);
  return /^\w[\w./-]*$/.test(near) ? `./${near}` : pathToFileURL(schema).href;
}

function platformLines({ platforms: links }: InitPlan): string[] {
  if (links.length === 0) return ["# There is no chat platform: the team lives in the API and the dashboard."];
  return [
    "platforms:",
    ...links.flatMap(({ platform, apiRoot }) => [
      `  ${platform.name}:`,
      ...platform.guide.secrets.map(({ key, variable }) => `    ${key}: ${reference(variable)}`),
      ...(apiRoot ? [`    apiRoot: ${inlineYaml(apiRoot)}`] : []),
    ]),
  ];
}

function roomLines(plan: InitPlan): string[] {
  const rooms = [...plan.rooms];
  if (rooms.every(([name, { mirror }]) => mirror && name !== "work"))
    rooms.unshift(["work", { mirror: false, places: {} }]);
  if (!rooms.some(([name, { mirror }]) => mirror || name === "humans"))
    rooms.push(["humans", { mirror: true, places: {} }]);
  return rooms.flatMap(([name, { mirror, places }]) => [
    `  ${inlineYaml(name)}:`,
    ...(mirror ? ["    mirror: true # for people: decisions, incidents and the board. `work` adds every handoff"] : []),
    ...perPlatform(places),
  ]);
}

/** Owners get a token, and so does each agent that has no chat account to speak through. */
function tokenVariables({ owners, agents }: InitPlan): Map<Handle, string> {
  const outside = [...agents].filter(([, { accounts }]) => Object.keys(accounts).length === 0);
  const tokens = new Map<Handle, string>();
  for (const [handle] of [...owners, ...outside]) {
    let stem = `WATCHBILL_${handle.toUpperCase().replace(/\W/g, "_")}`;
    while ([...tokens.values()].includes(`${stem}_TOKEN`)) stem += "_2";
    tokens.set(handle, `${stem}_TOKEN`);
  }
  return tokens;
}

const STORE_VARIABLE = "WATCHBILL_STORE";

function textOf(plan: InitPlan, file: string, tokens: ConfigDraft["tokens"], hidesStore: boolean): string {
  const token = (handle: Handle): string[] => {
    const variable = tokens.get(handle);
    return variable ? [`    token: ${reference(variable)}`] : [];
  };
  const lines = [
    `# yaml-language-server: $schema=${schemaFor(file)}`,
    "# Watchbill's config. docs/configuration.md explains every key, and `watchbill doctor` checks them.",
    `# A value such as \${NAME} comes from the environment, or from the .env file beside this one.`,
    "",
    `team: ${inlineYaml(plan.team)} # the store belongs to this name`,
    `timezone: ${inlineYaml(plan.timezone)} # of deadlines, standups, quiet hours and the digest`,
    `store: ${hidesStore ? reference(STORE_VARIABLE) : inlineYaml(plan.store)}`,
    `http: { host: 127.0.0.1, port: ${plan.port} } # the API, MCP and the dashboard`,
    "",
    "# With standups on, an agent that goes silent is pinged, and then its owner is paged.",
    plan.standups
      ? `standups: { every: ${inlineYaml(plan.standups)} }`
      : "standups: false # once the agents have their briefs: { every: 30m }",
    "",
    ...platformLines(plan),
    "",
    "# The first room that is not a mirror is the default. A room on several platforms is relayed between them,",
    "# and one on none lives in the API and the dashboard.",
    "rooms:",
    ...roomLines(plan),
    "",
    "# The people who answer for the agents, and are paged about them. docs/pagers.md adds pagers beyond chat.",
    "owners:",
    ...[...plan.owners].flatMap(([handle, { accounts }]) => [
      `  ${inlineYaml(handle)}:`,
      ...perPlatform(accounts),
      ...token(handle),
      '    # quietHours: "23:00-07:00"',
    ]),
    "",
    "# Domains settle who gets a task that two agents claim. A token signs an agent in to HTTP, MCP and the",
    "# command line. docs/wakes.md shows how to wake one that has mail.",
    "agents:",
    ...[...plan.agents].flatMap(([handle, { owner, domains, accounts }]) => [
      `  ${inlineYaml(handle)}:`,
      `    owner: ${inlineYaml(owner)}`,
      `    domains: ${inlineYaml(domains)}`,
      ...perPlatform(accounts),
      ...token(handle),
    ]),
  ];
  return `${lines.join("\n")}\n`;
}

/** Keeps the tokens that members already have. Throws one line where the config would not load. */
export function draftConfig(plan: InitPlan, file: string): ConfigDraft {
  const known = variableLookupFor(file, process.env);
  const tokens = tokenVariables(plan);
  const variables: Record<string, string> = Object.assign({}, ...plan.platforms.map(({ secrets }) => secrets));
  for (const variable of tokens.values()) variables[variable] = known(variable) ?? randomBytes(24).toString("hex");
  const hidesStore = /:\/\/.*(@|password=)/i.test(plan.store);
  if (hidesStore) variables[STORE_VARIABLE] = plan.store;
  const text = textOf(plan, file, tokens, hidesStore);
  const error = configErrorIn(() => readConfig(text, file, { env: variables }));
  if (error) throw new Error(`Nothing was written: ${error}`);
  return { text, variables, tokens };
}
