import { basename, dirname, resolve } from "node:path";
import type { ChatSetup, Platform, SetupGuide } from "../../adapters/chat/port.ts";
import type { ChatPlace } from "../../protocols/core/chat-event.ts";
import type { Handle } from "../../protocols/core/team.ts";
import { PLATFORMS } from "../adapters.ts";
import type { Config } from "../config/config.ts";
import { ConfigError } from "../config/error.ts";
import { loadConfig, readConfig } from "../config/load.ts";
import { localZone } from "../config/value-schemas.ts";
import { oneLine } from "../system/terminal.ts";

export type GuidedPlatform = Platform & { readonly guide: SetupGuide };
export type Address = ChatPlace["address"];

export const GUIDED = PLATFORMS.filter((platform): platform is GuidedPlatform => platform.guide !== undefined);

/** How to reach one platform. */
export interface PlatformAccess {
  readonly platform: GuidedPlatform;
  /** By the name of their variables. */
  readonly secrets: Record<string, string>;
  readonly apiRoot: string | undefined;
}

/** All that `init` has learnt. Places and accounts go by the platform's name. */
export interface InitPlan {
  team: string;
  timezone: string;
  store: string;
  port: number;
  /** How often they are due, or false. */
  standups: string | false;
  readonly platforms: PlatformAccess[];
  readonly rooms: Map<string, { readonly mirror: boolean; readonly places: Record<string, Address> }>;
  readonly owners: Map<Handle, { readonly accounts: Record<string, string> }>;
  readonly agents: Map<
    Handle,
    { readonly owner: Handle; readonly domains: readonly string[]; readonly accounts: Record<string, string> }
  >;
}

/** The config that is already there, if it can be read at all. */
export function earlierConfig(file: string): Config | undefined {
  try {
    return loadConfig(file, { secrets: "optional" });
  } catch (error) {
    if (error instanceof ConfigError) return undefined;
    throw error;
  }
}

/** An empty plan. A store belongs to a team's name, so both carry over from an earlier config. */
export function blankPlan(file: string, earlier: Config | undefined): InitPlan {
  const folder = dirname(resolve(file));
  return {
    team: earlier?.team.name ?? (oneLine(basename(folder)).slice(0, 64) || "team"),
    timezone: earlier?.team.timezone ?? localZone(),
    store: earlier?.store.replace(`${folder}/`, "./") ?? "./watchbill.db",
    port: earlier?.http.port ?? 8470,
    standups: false,
    platforms: [],
    rooms: new Map(),
    owners: new Map(),
    agents: new Map(),
  };
}

/** A config error without its file and line, for a config that is not yet on disk. */
export function configErrorIn(read: () => unknown): string | undefined {
  try {
    read();
    return undefined;
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    return error.message.replace(/^.*?:\d+: /, "").replace(/ \(and \d+ more\)$/, "");
  }
}

/** Keeps the config's reader from taking text for a variable. */
export const escapeVariables = (text: string): string => text.replaceAll("${", () => "$${");

/** The smallest config that has these keys. */
export const minimalConfig = (keys: object): string =>
  escapeVariables(JSON.stringify({ owners: { lead: {} }, ...keys }));

/** Why a config would refuse these keys, if it would. */
export function configErrorOf(keys: object): string | undefined {
  return configErrorIn(() => readConfig(minimalConfig(keys), "config", { env: {} }));
}

export function secretError(secret: string): string | undefined {
  return /^[!-&(-[\]-~]+$/.test(secret) ? undefined : "A token is one word, with no spaces or quotes. Copy it again.";
}

/** The platform's settings as an adapter takes them, with no rooms and no members. */
export function chatSetupOf({ platform, secrets, apiRoot }: PlatformAccess): ChatSetup {
  const entries = platform.guide.secrets.map(({ key, variable }) => [key, secrets[variable]]);
  const settings = platform.settings.parse({ ...Object.fromEntries(entries), apiRoot });
  return { settings, rooms: new Map(), members: [] };
}

/** An address as a user types it. */
export function formatPlace({ guide }: GuidedPlatform, address: Address): string {
  return guide.place.keys.flatMap((key) => address[key] ?? []).join("/");
}

/** The address that was typed, as a config holds it, or nothing if it is not one. */
export function readPlace(platform: GuidedPlatform, typed: string): Address | undefined {
  const { keys } = platform.guide.place;
  const parts = typed.trim().split("/");
  if (parts.length > keys.length) return undefined;
  const address = platform.address.safeParse(Object.fromEntries(parts.map((part, i) => [keys[i], part]))).data;
  return address as Address | undefined;
}

export const splitList = (typed: string): string[] => typed.split(",").map(oneLine).filter(Boolean);
