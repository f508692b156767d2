import { isDeepStrictEqual } from "node:util";
import type { Platform } from "../../adapters/chat/port.ts";
import type { Room } from "../../protocols/core/team.ts";
import { PLATFORMS } from "../adapters.ts";
import type { Checker } from "./checker.ts";
import { type ConfigOutline, platformEntry } from "./schema.ts";
import { quoteSafely } from "./suggestion.ts";

const ROOM_NAME = /^[\p{L}\p{N}][\p{L}\p{N}\p{M}_. -]{0,63}$/u;
const USUAL_ROOMS: ConfigOutline["rooms"] = { work: { mirror: false } };

export interface RoomsConfig {
  readonly rooms: ReadonlyMap<string, Room>;
  readonly defaultRoom: string;
  /** Each platform's address for the rooms that are on it. */
  readonly addresses: ReadonlyMap<Platform, ReadonlyMap<string, unknown>>;
}

export function readRooms(outline: ConfigOutline, checker: Checker): RoomsConfig {
  const rooms = new Map<string, Room>();
  const addresses = new Map<Platform, Map<string, unknown>>();

  function place(name: string, platform: Platform, typed: unknown): void {
    const path = ["rooms", name, platform.name];
    if (platformEntry(outline.platforms, platform) === undefined) {
      const cause = `the room ${name} is on ${platform.title}, which is not configured`;
      checker.report(path, cause, `Add platforms.${platform.name}, or take the room off it`);
    }
    const address = checker.parse(platform.address, typed, path);
    if (address === undefined) return;
    const known = addresses.get(platform) ?? new Map<string, unknown>();
    const wanted = withoutUndefined(address);
    const duplicate = [...known].find(([, other]) => isDeepStrictEqual(withoutUndefined(other), wanted));
    if (duplicate) {
      const cause = `the rooms ${duplicate[0]} and ${name} are at the same place on ${platform.title}`;
      checker.report(path, cause, "Give each room its own, or make them one room");
    }
    addresses.set(platform, known.set(name, address));
  }

  // An object lists keys such as "2027" first, but the default room goes by the order in the file.
  const offset = (name: string): number => checker.document.position(["rooms", name]).offset;
  const entries = Object.entries(Object.keys(outline.rooms).length > 0 ? outline.rooms : USUAL_ROOMS);
  for (const [name, entry] of entries.sort(([a], [b]) => offset(a) - offset(b))) {
    if (!ROOM_NAME.test(name)) {
      checker.report(["rooms", name], `${quoteSafely(name)} cannot name a room`, "Use letters, digits, - and _");
    }
    const platforms = PLATFORMS.filter((platform) => platformEntry(entry, platform) !== undefined);
    for (const platform of platforms) place(name, platform, platformEntry(entry, platform));
    const mirror = entry.mirror === true ? "decisions" : entry.mirror;
    rooms.set(name, { name, mirror, platforms: platforms.map((platform) => platform.name) });
  }
  const first = [...rooms.values()].find((room) => !room.mirror);
  if (!first) checker.report(["rooms"], "every room is a mirror", "Add a room for the agents to work in");
  return { rooms, defaultRoom: first?.name ?? "", addresses };
}

/** An address without its undefined keys, which mean the same as absent ones. */
function withoutUndefined(address: unknown): unknown {
  return JSON.parse(JSON.stringify(address));
}
