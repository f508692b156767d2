import type { Destination } from "../../adapters/chat/port.ts";
import type { CallResult } from "../../adapters/results.ts";
import { signText } from "../../protocols/context/formatting.ts";
import { type Handle, mirrorRooms } from "../../protocols/core/team.ts";
import type { OutagePage } from "../../protocols/recovery/store-outage.ts";
import type { LoadedAdapters } from "./load-adapters.ts";

/** One call to an adapter. `key` is the same for each try. */
export type PageCall = (key: string) => Promise<CallResult>;

function chatCalls(adapters: LoadedAdapters, platform: string, to: Destination, page: OutagePage): PageCall[] {
  const setup = adapters.config.platforms.get(platform)?.setup;
  const chat = setup && adapters.modules.get(platform)?.connect(setup);
  if (!chat || chat.isTodoList) return [];
  return chat.split(signText([page.text])).map((text) => (key) => chat.send(to, { text }, { key }));
}

/**
 * The calls that bring a page to each owner's accounts and pagers and to the mirrors, by recipient. `alertIds` name this
 * outage's pages so far, the latest last. The owners in `away` are left out.
 */
export function outageCallsFor(
  adapters: LoadedAdapters,
  page: OutagePage,
  alertIds: readonly string[],
  away: readonly Handle[] = [],
): Map<string, PageCall[]> {
  const { team } = adapters.config;
  const calls = new Map<string, PageCall[]>();
  for (const { handle: owner, accounts } of team.owners.values()) {
    if (away.includes(owner)) continue;
    for (const [platform, account] of Object.entries(accounts))
      calls.set(`${owner} on ${platform}`, chatCalls(adapters, platform, { type: "direct", account }, page));
    for (const [name, pager] of adapters.pagers.get(owner) ?? []) {
      const alert =
        (action: "trigger" | "resolve", incidents: string[]): PageCall =>
        (key) =>
          pager.alert({ action, team: team.name, owner, incidents, urgent: !page.over, text: page.text }, { key });
      // Some pagers show nothing for a resolution, so the end is also sent as an alert that is not urgent.
      const resolutions = page.over ? alertIds.map((id) => alert("resolve", [id])) : [];
      calls.set(`${owner}'s pager ${name}`, [alert("trigger", alertIds.slice(-1)), ...resolutions]);
    }
  }
  for (const { name: room, platforms } of mirrorRooms(team))
    for (const platform of platforms)
      calls.set(`the room ${room} on ${platform}`, chatCalls(adapters, platform, { type: "room", room }, page));
  return calls;
}
