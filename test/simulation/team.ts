import { DEFAULT_RULES } from "../../protocols/core/rule-defaults.ts";
import { SECOND, type SeededRandom } from "./random.ts";

export const MIRROR = "humans";
export const WORK_ROOMS = ["work", "side"];

/** Short, so that a minute of traffic sees every clock run out. */
const BRISK = {
  respondP1: 8 * SECOND,
  respondP2: 20 * SECOND,
  blockedP2: 15 * SECOND,
  stallP1: 16 * SECOND,
  claimRace: 5 * SECOND,
  pingEvery: 10 * SECOND,
  pageOthersAfter: 10 * SECOND,
  pageAllEvery: 15 * SECOND,
  sosPageEvery: 5 * SECOND,
  parkAfter: 20 * SECOND,
  snoozeByDefault: 15 * SECOND,
  outageGrace: 10 * SECOND,
  approvalExpires: 20 * SECOND,
  wakeCovers: 10 * SECOND,
  boardEvery: 5 * SECOND,
};

const byHandle = (members) => new Map(members.map((each) => [each.handle, each]));

/** A team on these platforms. Each member has a token, or an account somewhere, or both. */
export function randomTeam(random: SeededRandom, platforms: string[]) {
  const identity = (handle: string) => {
    const on = platforms.filter(() => random.odds(0.7));
    const accounts = Object.fromEntries(on.map((platform) => [platform, `${handle}@${platform}`]));
    return { handle, accounts, hasToken: on.length === 0 || random.odds(0.5) };
  };
  const owners = ["lead", "mara"].slice(0, random.between(1, 2)).map((handle) => ({
    ...identity(handle),
    role: "owner",
    hasPager: random.odds(0.5),
    quietHours: random.odds(0.2) ? { from: 22 * 60, to: 8 * 60 } : undefined,
  }));
  const agents = ["juno", "atlas", "vega", "orion", "lyra"].slice(0, random.between(2, 5)).map((handle) => ({
    ...identity(handle),
    role: "agent",
    owner: random.pick(owners).handle,
    aliases: [],
    domains: random.odds(0.4) ? ["deploy"] : [],
    reportOnly: random.odds(0.05),
    wakesPerHour: random.odds(0.5) ? 60 : undefined,
    standups: random.odds(0.2) ? { every: 1800 * SECOND, onlyWithTask: false } : undefined,
  }));
  const rooms = [
    { name: "work", mirror: false, platforms },
    { name: "side", mirror: false, platforms: platforms.filter(() => random.odds(0.6)) },
    { name: MIRROR, mirror: random.pick(["decisions", "work"]), platforms: platforms.slice(0, random.between(1, 2)) },
  ];
  return {
    name: "acme",
    timezone: random.pick(["UTC", "Europe/London", "Asia/Kolkata"]),
    rules: { ...DEFAULT_RULES, ...BRISK, settle: random.pick([50, 2000]), pageAllTimes: random.between(0, 2) },
    owners: byHandle(owners),
    agents: byHandle(agents),
    rooms: new Map(rooms.map((room) => [room.name, room])),
    defaultRoom: "work",
    digestAt: random.odds(0.5) ? 8 * 60 : undefined,
    secrets: [],
  };
}
