import type { Config } from "../config/config.ts";
import { normalizeName } from "../config/roster.ts";
import { webUrl } from "../config/value-schemas.ts";
import { variableLookupFor } from "../config/variables.ts";
import {
  GUIDED,
  type GuidedPlatform,
  type InitPlan,
  type PlatformAccess,
  readPlace,
  secretError,
  splitList,
} from "./init-plan.ts";

export interface InitFlags {
  readonly config: string;
  readonly team?: string;
  readonly timezone?: string;
  readonly store?: string;
  readonly port?: number;
  readonly standups?: string;
  readonly platform?: readonly string[];
  readonly token?: readonly string[];
  readonly apiRoot?: readonly string[];
  readonly room?: readonly string[];
  readonly mirror?: readonly string[];
  readonly owner?: readonly string[];
  readonly agent?: readonly string[];
  readonly listen?: number;
  readonly yes?: boolean;
  readonly force?: boolean;
  readonly offline?: boolean;
  readonly testPage: boolean;
}

const NONE = "none";
export const PLATFORM_CHOICES = [...GUIDED.map(({ name }) => name), NONE].join(", ");

function refuse(message: string): never {
  throw new Error(message);
}

export function applyBasics(plan: InitPlan, flags: InitFlags): void {
  plan.team = flags.team?.trim() ?? plan.team;
  plan.timezone = flags.timezone ?? plan.timezone;
  plan.store = flags.store ?? plan.store;
  plan.port = flags.port ?? plan.port;
  if (flags.standups !== undefined) plan.standups = /^(off|false|no)$/i.test(flags.standups) ? false : flags.standups;
}

/** The platforms that `--platform` names, or nothing without that flag. */
export function platformsIn({ platform: typed }: InitFlags): GuidedPlatform[] | undefined {
  if (!typed) return undefined;
  return [...new Set(typed.map((name) => name.toLowerCase()))]
    .filter((name) => name !== NONE)
    .map((name) => GUIDED.find((each) => each.name === name) ?? refuse(`--platform takes ${PLATFORM_CHOICES}.`));
}

/** Values typed as `KEY=VALUE`, or bare where only one key is possible. No error quotes one, as it may be a secret. */
function parseKeyValues(flag: string, typed: readonly string[] = [], keys: readonly string[]): Map<string, string> {
  return new Map(
    typed.map((entry) => {
      const key = keys.find((each) => entry.startsWith(`${each}=`));
      if (key) return [key, entry.slice(key.length + 1).trim()];
      if (keys.length === 1) return [keys[0] as string, entry.trim()];
      if (keys.length === 0) refuse(`${flag} has no platform to go with. Name one with --platform.`);
      const forms = keys.map((each) => `${flag} ${each}=…`).join(" or ");
      return refuse(`${flag} could mean several things. Write ${forms}.`);
    }),
  );
}

/** How to reach each platform, with the secrets that a flag, the environment or the `.env` gives. */
export function platformAccessFrom(
  flags: InitFlags,
  platforms: readonly GuidedPlatform[],
  earlier: Config | undefined,
): PlatformAccess[] {
  const variablesOf = ({ guide }: GuidedPlatform): string[] => guide.secrets.map(({ variable }) => variable);
  const tokens = parseKeyValues("--token", flags.token, platforms.flatMap(variablesOf));
  const names = platforms.map(({ name }) => name);
  const roots = parseKeyValues("--api-root", flags.apiRoot, names);
  if ([...roots.values()].some((root) => !webUrl.safeParse(root).success))
    refuse("--api-root is not a URL. Give one that starts with http:// or https://.");
  const known = variableLookupFor(flags.config, process.env);
  return platforms.map((platform) => {
    const secrets: Record<string, string> = {};
    for (const variable of variablesOf(platform)) {
      const secret = tokens.get(variable) ?? known(variable);
      const error = secret !== undefined && secretError(secret);
      if (error) refuse(`${variable} cannot be a token. ${error}`);
      if (secret) secrets[variable] = secret;
    }
    const before = earlier?.platforms.get(platform.name)?.setup.settings as { apiRoot?: string } | undefined;
    return { platform, secrets, apiRoot: roots.get(platform.name) ?? before?.apiRoot };
  });
}

interface FlagEntry {
  readonly name: string;
  readonly fields: ReadonlyMap<string, string>;
  /** The value given for each platform. */
  readonly on: readonly (readonly [GuidedPlatform, string])[];
}

/** Reads `NAME[=VALUE][,KEY=VALUE…]`. The first value is that of the only platform. */
function parseEntry(flag: string, typed: string, plan: InitPlan, ownKeys: readonly string[] = []): FlagEntry {
  const platforms = plan.platforms.map(({ platform }) => platform);
  const keys = [...platforms.map(({ name }) => name), ...ownKeys];
  const [[name, value] = [""], ...rest] = typed
    .split(/,\s*(?=[\w-]+=)/)
    .map((part) => part.split(/=(.*)/s, 2).map((half) => half.trim()));
  const fields = new Map(rest.map(([key = "", each = ""]) => [key.toLowerCase(), each]));
  const [only] = platforms.length === 1 ? platforms : [];
  if (value !== undefined) {
    if (!only)
      refuse(`${flag} ${name} must name its platform, as in ${name},PLATFORM=${value}, and so must --platform.`);
    fields.set(only.name, value);
  }
  const unknown = [...fields.keys()].find((key) => !keys.includes(key));
  const cure = keys.length > 0 ? `Use ${keys.join(", ")}, or add` : "Add";
  if (unknown) refuse(`${flag} ${name} has the unknown key ${unknown}. ${cure} it to --platform.`);
  const on = platforms.flatMap((platform) => {
    const given = fields.get(platform.name);
    return given === undefined ? [] : [[platform, given] as const];
  });
  return { name: name ?? "", fields, on };
}

function put<Value>(map: Map<string, Value>, flag: string, name: string, value: Value): void {
  if (map.has(name)) refuse(`${flag} ${name} is given twice. Give it once, with a PLATFORM=… for each platform.`);
  map.set(name, value);
}

const accountsOf = ({ on }: FlagEntry): Record<string, string> =>
  Object.fromEntries(on.map(([platform, account]) => [platform.name, account]));

/** Adds the rooms and members that the flags name. Throws one line where one is missing or cannot be read. */
export function applyRoster(plan: InitPlan, flags: InitFlags): void {
  for (const kind of ["room", "mirror"] as const)
    for (const typed of flags[kind] ?? []) {
      const { name, on } = parseEntry(`--${kind}`, typed, plan);
      const places = on.map(([platform, place]) => [
        platform.name,
        readPlace(platform, place) ??
          refuse(`--${kind} ${name} is not at a ${platform.title} place. Give ${platform.guide.place.hint}.`),
      ]);
      put(plan.rooms, `--${kind}`, name, { mirror: kind === "mirror", places: Object.fromEntries(places) });
    }
  if (!flags.owner) refuse("--owner is missing. Add --owner HANDLE=ID, or --owner HANDLE for one outside the chat.");
  for (const typed of flags.owner) {
    const entry = parseEntry("--owner", typed, plan);
    put(plan.owners, "--owner", normalizeName(entry.name), { accounts: accountsOf(entry) });
  }
  const [sole] = plan.owners.size === 1 ? plan.owners.keys() : [];
  for (const typed of flags.agent ?? []) {
    const entry = parseEntry("--agent", typed, plan, ["owner", "domains"]);
    const owner = entry.fields.get("owner") ?? sole;
    if (owner === undefined) refuse(`--agent ${entry.name} could have several owners. Add ,owner=HANDLE to it.`);
    const domains = splitList(entry.fields.get("domains") ?? "");
    const agent = { owner: normalizeName(owner), domains, accounts: accountsOf(entry) };
    put(plan.agents, "--agent", normalizeName(entry.name), agent);
  }
  const members = [...plan.owners.values(), ...plan.agents.values()];
  for (const { platform } of plan.platforms) {
    const used = [...plan.rooms.values()].some(({ places }) => platform.name in places);
    if (used || members.some(({ accounts }) => platform.name in accounts)) continue;
    const cure = `Add --room work,${platform.name}=PLACE. --listen 60 finds the places and ids.`;
    refuse(`Nothing is on ${platform.title}. ${cure}`);
  }
}
