import { dirname, resolve } from "node:path";
import { DEFAULT_RULES } from "../../protocols/core/rule-defaults.ts";
import type { Team } from "../../protocols/core/team.ts";
import { AdapterSettings } from "./adapter-settings.ts";
import { Checker } from "./checker.ts";
import type { Config } from "./config.ts";
import { readDocument } from "./document.ts";
import { ConfigError } from "./error.ts";
import { readRooms } from "./rooms.ts";
import { RosterReader } from "./roster.ts";
import { readRoutines } from "./routines.ts";
import { type ConfigOutline, deadManSchema, outlineSchema } from "./schema.ts";
import { readStore } from "./store-location.ts";
import { readTextFile } from "./text-file.ts";
import { type Variables, variableLookupFor } from "./variables.ts";

const DIGEST_AT = 8 * 60;

export interface LoadOptions {
  /** With "optional", an unset variable is no error. The team is whole, but the adapters must not be started. */
  readonly secrets?: "required" | "optional" | undefined;
  /** Stands in for the process's environment. */
  readonly env?: Variables | undefined;
}

function buildConfig(entries: ConfigOutline, file: string, checker: Checker): Config {
  const directory = dirname(file);
  const adapters = new AdapterSettings(checker);
  const { owners, agents, tokens } = new RosterReader(entries, checker, adapters);
  const { rooms, defaultRoom, addresses } = readRooms(entries, checker);
  const platforms = adapters.platforms(entries.platforms, addresses, [...owners.values(), ...agents.values()]);
  const { store, secrets: passwords } = readStore(entries.store, directory, checker);
  const { http, limits, digest } = entries;
  const deadMan =
    entries.deadMan === undefined ? undefined : checker.parse(deadManSchema, entries.deadMan, ["deadMan"]);
  // Whoever has the monitor's URL can stop it from raising the alarm.
  const secrets = [...tokens.keys(), ...adapters.secrets, ...passwords, deadMan?.url ?? ""];
  const overrides = Object.entries(entries.rules).filter(([, value]) => value !== undefined);
  const team: Team = {
    name: entries.team,
    timezone: entries.timezone,
    rules: { ...DEFAULT_RULES, ...Object.fromEntries(overrides) },
    agents,
    owners,
    rooms,
    defaultRoom,
    routines: readRoutines(entries, { owners, agents }, checker),
    gatewayLines: entries.gatewayLines,
    dashboardUrl: http.publicUrl,
    digestAt: digest === true ? DIGEST_AT : digest === false ? undefined : digest,
    secrets: [...new Set(secrets)].filter((secret) => secret !== "" && !checker.document.isUnset(secret)),
  };
  const { wakes, pagers } = adapters;
  const houseRules = entries.houseRules || undefined;
  return { file, directory, team, store, http, limits, platforms, tokens, wakes, pagers, deadMan, houseRules };
}

/** Reads a config from its text. `file` names it in errors, and places its `.env` and its relative paths. */
export function readConfig(source: string, file: string, options: LoadOptions = {}): Config {
  const document = readDocument(source, file, variableLookupFor(file, options.env ?? process.env));
  const checker = new Checker(document, file);
  const entries = checker.parse(outlineSchema, document.value, []);
  const config = entries && buildConfig(entries, resolve(file), checker);
  checker.throwIfInvalid(options.secrets === "optional" ? [] : document.unset);
  // Nothing is wrong, but the outline itself needs a variable, as where one stands for a whole section.
  if (!config) throw new ConfigError(file, document.unset);
  return config;
}

/** Reads a config file, or throws a `ConfigError`. */
export function loadConfig(file: string, options: LoadOptions = {}): Config {
  const source = readTextFile(file);
  if (source !== undefined) return readConfig(source, file, options);
  const cure = "Create one with watchbill init, or name another with --config";
  throw new ConfigError(file, [{ line: 1, cause: "there is no such config file", cure }]);
}
