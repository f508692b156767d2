import type { ChatModule } from "../../adapters/chat/port.ts";
import type { Config } from "../config/config.ts";
import type { Senders } from "../outbox/senders.ts";

/** A config with the code of its adapters loaded, and nothing yet connected. */
export interface LoadedAdapters extends Omit<Senders, "chats"> {
  readonly modules: ReadonlyMap<string, ChatModule>;
}

async function loadEach<Setup, Loaded>(
  setups: ReadonlyMap<string, Setup>,
  load: (setup: Setup) => Promise<Loaded>,
): Promise<Map<string, Loaded>> {
  return new Map(await Promise.all([...setups].map(async ([name, setup]) => [name, await load(setup)] as const)));
}

export async function loadAdapters(config: Config, stopSignal: () => AbortSignal): Promise<LoadedAdapters> {
  const [modules, wakeSenders, pagers] = await Promise.all([
    loadEach(config.platforms, ({ platform }) => platform.load()),
    loadEach(config.wakes, ({ method, settings }) => method.load(settings, config.directory, stopSignal)),
    loadEach(config.pagers, (entries) => {
      // Named by type and not by position, so that a waiting alert keeps its pager when another is added.
      const named = entries.map((entry, i) => {
        const earlier = entries.slice(0, i).filter(({ kind }) => kind.type === entry.kind.type).length;
        return [earlier > 0 ? `${entry.kind.type} ${earlier + 1}` : entry.kind.type, entry] as const;
      });
      return loadEach(new Map(named), ({ kind, settings }) => kind.load(settings));
    }),
  ]);
  return { config, modules, wakeSenders, pagers };
}

/** Throws where `next` differs from `current` in something that only a restart can change. */
export function checkReloadable(current: Config, next: Config): void {
  const fixed = {
    store: current.store === next.store,
    team: current.team.name === next.team.name,
    "http.host": current.http.host === next.http.host,
    "http.port": current.http.port === next.http.port,
    "http.advertiseUrl": current.http.advertiseUrl === next.http.advertiseUrl,
  };
  const changed = Object.entries(fixed).find(([, same]) => !same)?.[0];
  if (changed) throw new Error(`\`${changed}\` cannot change while Watchbill runs. Change it back, or restart.`);
}
