import type { User } from "grammy/types";
import type { Handle } from "../../../protocols/core/team.ts";
import { BoundedMap } from "../bounded-map.ts";
import { handlesByAccount } from "../members.ts";
import type { Cursors, Destination } from "../port.ts";
import { HEARS_BOTS } from "./bot-to-bot.ts";
import type { TelegramAddress, TelegramSetup } from "./platform.ts";
import { parseRef } from "./ref.ts";

const MIGRATED = "migrated:";

/** The team's rooms and members as Telegram knows them. A group keeps its rooms when an upgrade changes its id. */
export class Directory {
  /** The latest messages that came with no text, by chat and id. An edit that gives one a caption is its first version. */
  readonly textless = new BoundedMap<true>(1000);
  readonly #rooms: TelegramSetup["rooms"];
  readonly #handles: ReadonlyMap<string, readonly Handle[]>;
  readonly #usernames = new Map<string, string>();
  readonly #migrations = new Map<number, number>();
  readonly #newest = new Map<number, number>();
  #proof: Cursors = {};

  constructor({ rooms, members }: TelegramSetup) {
    this.#rooms = rooms;
    this.#handles = handlesByAccount(members);
  }

  /** The id that the chat has now. */
  currentChatId(chat: number): number {
    return this.#migrations.get(chat) ?? chat;
  }

  /** Records a group's upgrade, unless no room is in that group. */
  migrate(from: number, to: number): void {
    if ([...this.#rooms.values()].some(({ chat }) => chat === from || chat === to)) this.#migrations.set(from, to);
  }

  get cursors(): Cursors {
    const migrations = [...this.#migrations].map(([from, to]) => [MIGRATED + from, String(to)]);
    return { ...Object.fromEntries(migrations), ...this.#proof };
  }

  /** Records the proof that our bot, with this id, receives other bots' messages. */
  recordBotToBot(bot: number): void {
    this.#proof = { [HEARS_BOTS]: String(bot) };
  }

  restore(cursors: Cursors): void {
    for (const [key, to] of Object.entries(cursors))
      if (key.startsWith(MIGRATED)) this.migrate(Number(key.slice(MIGRATED.length)), Number(to));
  }

  roomAt({ chat, topic }: TelegramAddress): string | undefined {
    for (const [room, address] of this.#rooms)
      if (address.topic === topic && this.currentChatId(address.chat) === this.currentChatId(chat)) return room;
    return undefined;
  }

  /** The configured or received address of the destination. Its chat may have migrated since. */
  address(to: Destination): TelegramAddress | undefined {
    if (to.type === "room") return this.#rooms.get(to.room);
    return to.type === "direct" ? { chat: Number(to.account) } : parseRef(to.ref);
  }

  /** Records a message's id, if a room is in its chat. */
  recordMessageId(chat: number, message: number): void {
    if ([...this.#rooms.values()].some((room) => this.currentChatId(room.chat) === chat))
      this.#newest.set(chat, Math.max(message, this.newestMessageId(chat)));
  }

  /** The highest message id that has been received from the chat. */
  newestMessageId(chat: number): number {
    return this.#newest.get(chat) ?? 0;
  }

  handles(account: string): readonly Handle[] {
    return this.#handles.get(account) ?? [];
  }

  /** Keeps a member's username, and nobody else's. */
  rememberUsername({ id, username }: User): void {
    if (username && this.#handles.has(String(id))) this.#usernames.set(String(id), username);
  }

  username(account: string): string | undefined {
    return this.#usernames.get(account);
  }
}
