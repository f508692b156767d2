import { statSync } from "node:fs";
import type { Finding } from "../../adapters/results.ts";
import { type Agent, type Member, mirrorRooms, type Owner } from "../../protocols/core/team.ts";
import type { Config } from "../config/config.ts";
import { envFileBeside } from "../config/variables.ts";
import { isTracked } from "../system/git.ts";
import { fail, ok, warn } from "./findings.ts";

export function checkEnvFile(file: string): Finding[] {
  const envFile = envFileBeside(file);
  const stats = statSync(envFile, { throwIfNoEntry: false });
  if (!stats?.isFile()) return [];
  if (isTracked(envFile))
    return [fail(`Git tracks ${envFile}`, "Run `git rm --cached` on it, and replace each secret that was committed.")];
  // Windows has no such modes.
  if (process.platform === "win32") return [];
  const cure = `Run: chmod 600 ${envFile}`;
  if (stats.mode & 0o002) return [fail(`Any user of this machine can change ${envFile}`, cure)];
  if (stats.mode & 0o077) return [warn(`Other users can read the secrets in ${envFile}`, cure)];
  return [ok(`${envFile} is private`)];
}

/** The titles of the configured platforms on which the member has an account. */
function chatsOf({ platforms }: Config, { accounts }: Member): string[] {
  return [...platforms].flatMap(([name, { platform }]) => (accounts[name] === undefined ? [] : platform.title));
}

function checkOwner(config: Config, owner: Owner): Finding {
  const { handle, hasToken } = owner;
  const ways = [...chatsOf(config, owner), ...(config.pagers.get(handle) ?? []).map(({ kind }) => kind.type)];
  if (ways.length > 0) return ok(`Owner ${handle} is paged through ${new Intl.ListFormat("en-GB").format(ways)}`);
  const cure = `Under owners.${handle}, add their account on a configured platform, or \`pagers\` (docs/pagers.md).`;
  return hasToken
    ? warn(`Owner ${handle} cannot be paged, and sees incidents only by looking`, cure)
    : fail(`Owner ${handle} cannot be paged`, cure);
}

function checkCanPost(config: Config, { handle, accounts, hasToken, standups, wakesPerHour }: Agent): Finding[] {
  const inRoom = [...config.platforms].some(
    ([name, { setup }]) => accounts[name] !== undefined && setup.rooms.size > 0,
  );
  if (inRoom || hasToken) return [];
  const cure = `Under agents.${handle}, add a \`token\`, or its account on a platform that has a room.`;
  // One that owes standups will be declared down, and one with a wake method will be woken for nothing.
  return [(standups || wakesPerHour ? fail : warn)(`Agent ${handle} has no way to speak`, cure)];
}

function checkMirror({ team }: Config): Finding {
  const mirrors = mirrorRooms(team);
  const cure = "Add a room with `mirror: true`, in a place that the owners read.";
  if (mirrors.length === 0) return warn("There is no mirror room, so people get no board and no digest", cure);
  const names = mirrors.map(({ name }) => name).join(", ");
  const inChat = [...team.rooms.values()].filter(({ platforms }) => platforms.length > 0);
  return inChat.length > 0 && !inChat.some(({ mirror }) => mirror)
    ? warn(`No mirror room is in a chat, so the board is not either`, `Give the room ${names} a place on a platform.`)
    : ok(`People can follow the team in ${names}`);
}

/** What the config alone shows to be missing. */
export function checkTeam(config: Config): Finding[] {
  const { owners, agents } = config.team;
  const mute = [...agents.values()].flatMap((agent) => checkCanPost(config, agent));
  const accounts =
    agents.size === 0
      ? warn("There is no agent", "Add one under `agents`, or run `watchbill init`.")
      : ok("Every agent has a way to speak");
  return [
    ...[...owners.values()].map((owner) => checkOwner(config, owner)),
    ...(mute.length > 0 ? mute : [accounts]),
    checkMirror(config),
  ];
}
