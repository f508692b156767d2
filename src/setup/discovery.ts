import type { ChatListener, ConnectionState } from "../../adapters/chat/port.ts";
import { truncate } from "../../protocols/context/formatting.ts";
import type { ChatMessage } from "../../protocols/core/chat-event.ts";
import { maskSecrets } from "../../protocols/core/secrets.ts";
import type { Records } from "../../protocols/records/records.ts";
import type { Config } from "../config/config.ts";
import { oneLine } from "../system/terminal.ts";
import { ONLY_ADDRESSED } from "./findings.ts";
import { type Address, chatSetupOf, formatPlace, type PlatformAccess } from "./init-plan.ts";
import { fetchReadiness } from "./server-checks.ts";

/** An account that could be a member. */
export interface FoundAccount {
  readonly account: string;
  readonly name: string;
  readonly bot: boolean;
  /** How it is known, in words. */
  readonly source: string;
  /** Whether it is very likely a member: a bot that spoke just now, a person who wrote to ours, or one already. */
  readonly likely: boolean;
}

export interface FoundPlace {
  readonly address: Address;
  readonly label: string;
  /** The room that an earlier config has there. */
  readonly room?: { readonly name: string; readonly mirror: boolean };
}

type ListenResult = "done" | "other-listener";

const shorten = (name: string, most = 40): string => truncate(oneLine(name), most);

/** The places and accounts known on one platform: from listening, an earlier config and the store's strangers. */
export class Discovery {
  readonly access: PlatformAccess;
  readonly #messages = new Map<string, ChatMessage>();
  readonly #cursors: Record<string, string> = {};
  readonly #earlier: Config | undefined;
  readonly #records: Records | undefined;

  constructor(access: PlatformAccess, earlier: Config | undefined, records: Records | undefined) {
    this.access = access;
    this.#earlier = earlier;
    this.#records = records;
  }

  /**
   * Listens until `done` resolves, and takes no event from a running server. Stops as soon as another program turns
   * out to be listening as the same bot. `show` gets a line for each new pair of sender and place.
   */
  async listen(done: Promise<unknown>, show: (line: string, isWarning?: boolean) => void): Promise<ListenResult> {
    const { platform, secrets } = this.access;
    const server = this.#earlier && (await fetchReadiness(this.#earlier));
    if (typeof server === "object" && platform.name in server.platforms) return "other-listener";
    const adapter = (await platform.load()).connect({ ...chatSetupOf(this.access), discovering: true });
    const shown = new Set<string>();
    const once = (key: string, line: string, isWarning?: boolean): void => {
      if (!shown.has(key)) show(line, isWarning);
      shown.add(key);
    };
    const receive = (message: ChatMessage): undefined => {
      const { ref, place, sender, text } = message;
      this.#messages.set(ref, message);
      const where = place.direct ? "a direct message" : shorten(place.title ?? formatPlace(platform, place.address));
      const kind = sender.unverified ? "unverified" : sender.bot ? "bot" : "person";
      const who = `${shorten(sender.username ?? sender.name ?? sender.account)} (${kind})`;
      const words = shorten(maskSecrets(text, Object.values(secrets)), 30);
      once(`${sender.account} ${kind} ${formatPlace(platform, place.address)}`, `Heard ${who} in ${where}: ${words}`);
    };
    try {
      return await new Promise((resolve) => {
        void done.then(() => resolve("done"));
        const connection = (state: ConnectionState): void => {
          if (state.up) once("up", `Listening to ${platform.title}…`);
          else if (state.otherListener) resolve("other-listener");
          else once(state.reason, state.reason, true);
        };
        const commit: ChatListener["commit"] = async (events, cursors) => {
          Object.assign(this.#cursors, cursors);
          return events.map((each) => (each.type === "message" ? receive(each) : undefined));
        };
        adapter.start({ commit, connection }, {});
      });
    } finally {
      await adapter.stop();
    }
  }

  /** What to tell the user where some messages arrived, but nothing proves that agents' messages will. */
  get botsUnheardWarning(): string | undefined {
    const { platform } = this.access;
    const anyBot = [...this.#messages.values()].some(({ sender }) => sender.bot);
    const proved = platform.hasHeardBots?.(chatSetupOf(this.access).settings, this.#cursors) ?? anyBot;
    if (this.#messages.size === 0 || proved) return undefined;
    const what = anyBot ? ONLY_ADDRESSED : "No bot has been heard";
    return `${what}. ${platform.guide.noBotsCure ?? "Have an agent say something in a room."}`;
  }

  /** Places where bots spoke come first, since the first is the likeliest work room. */
  places(): FoundPlace[] {
    const { platform } = this.access;
    const places = new Map<string, FoundPlace>();
    for (const [name, known] of this.#earlier?.platforms.get(platform.name)?.setup.rooms ?? []) {
      const address = known as Address;
      const room = { name, mirror: Boolean(this.#earlier?.team.rooms.get(name)?.mirror) };
      const spelt = formatPlace(platform, address);
      places.set(spelt, { address, room, label: `${name} (${spelt})` });
    }
    const messages = [...this.#messages.values()].sort((a, b) => Number(b.sender.bot) - Number(a.sender.bot));
    for (const { place } of messages) {
      const { address, title, direct } = place;
      const spelt = formatPlace(platform, address);
      if (!direct && !places.has(spelt))
        places.set(spelt, { address, label: title ? `${shorten(title)} (${spelt})` : spelt });
    }
    return [...places.values()];
  }

  accounts(): FoundAccount[] {
    const { name: platform } = this.access.platform;
    const accounts = new Map<string, FoundAccount>();
    const add = (found: FoundAccount): void => {
      const first = accounts.get(found.account) ?? { ...found, name: shorten(found.name) || found.account };
      accounts.set(found.account, { ...first, likely: first.likely || found.likely });
    };
    for (const { handle, role, account } of this.#earlier?.platforms.get(platform)?.setup.members ?? [])
      add({ account, name: handle, bot: role === "agent", source: "in the old config", likely: true });
    for (const { sender, place } of this.#messages.values()) {
      const { account, otherAccounts = [], username, name = "", bot, unverified } = sender;
      if (unverified || otherAccounts.some((other) => accounts.has(other))) continue;
      add({ account, name: username ?? name, bot, source: "heard just now", likely: bot || place.direct });
    }
    for (const stranger of this.#records?.strangers.all() ?? [])
      if (stranger.platform === platform) add({ ...stranger, source: "remembered by the store", likely: false });
    return [...accounts.values()];
  }
}

/** A handle that suits an account's name. */
export function suggestHandle({ name, bot }: FoundAccount): string {
  const words = (bot ? name.replace(/(?<=.)[_ -]?bot$/i, "") : name).normalize("NFC").toLowerCase();
  return words.match(/[\p{L}\p{N}]+/gu)?.join("-") ?? (bot ? "agent" : "lead");
}

export const otherListenerNotice = (title: string): string =>
  `A running Watchbill, or another program, is already listening as this ${title} bot. Its messages are left to it, so listening is off.`;
