import type { WebClient } from "@slack/web-api";
import type { ChatPlace, ChatSender } from "../../../protocols/core/chat-event.ts";
import { BoundedMap } from "../bounded-map.ts";
import { handlesByAccount } from "../members.ts";
import { isTransientError } from "./errors.ts";
import type { SlackMessage } from "./message.ts";
import type { MentionResolver } from "./mrkdwn.ts";
import type { SlackSetup } from "./platform.ts";
import type { MessageRef } from "./ref.ts";

/** How many strangers, and how many channels, are remembered. One that was forgotten is learnt again. */
export const MOST_REMEMBERED = 1000;

export const isBotId = (account: string): boolean => account.startsWith("B");

type Author = Pick<SlackMessage, "user" | "bot_id" | "username" | "bot_profile">;

/** Maps Slack's ids to members and rooms. Only `identify` must succeed: the other look-ups add detail. */
export class Directory {
  readonly #setup: SlackSetup;
  readonly #rooms = new Map<string, string>();
  readonly #handles: ReadonlyMap<string, readonly string[]>;
  readonly #owners = new Set<string>();
  /** A bot's user id from its bot id, and the reverse. A member's are kept, since a message may carry only one. */
  readonly #memberPairs = new Map<string, string>();
  readonly #strangerPairs = new BoundedMap<string>(2 * MOST_REMEMBERED);
  readonly #profiles: BoundedMap<{ username: string | undefined; name: string | undefined }>;
  readonly #titles = new BoundedMap<string | undefined>(MOST_REMEMBERED);
  /** Holds only members. Catching up reads these channels, so none may be forgotten. */
  readonly #directs = new Map<string, string>();
  #self: { user?: string | undefined; bot?: string | undefined; name?: string | undefined } = {};
  #workspace = "https://slack.com";

  constructor(setup: SlackSetup) {
    this.#setup = setup;
    for (const [room, { channel }] of setup.rooms) this.#rooms.set(channel, room);
    this.#handles = handlesByAccount(setup.members);
    this.#profiles = new BoundedMap(setup.members.length + MOST_REMEMBERED);
    for (const { account, role } of setup.members) if (role === "owner") this.#owners.add(account);
  }

  /** Learns our own ids. Rejects if the bot token does not work. */
  async identify(web: WebClient): Promise<void> {
    const { user_id, bot_id, user, url } = await web.auth.test();
    this.#self = { user: user_id, bot: bot_id, name: user };
    if (url) this.#workspace = url.replace(/\/$/, "");
  }

  /** Learns the agents' other ids and the owners' direct channels, where they are not yet known. */
  async lookUpMembers(web: WebClient): Promise<void> {
    await Promise.allSettled(
      this.#setup.members.map(({ account, role }) =>
        role === "owner" ? this.directChannel(web, account) : this.#lookUp(web, account),
      ),
    );
  }

  /** Learns the names of a message's sender and channel. */
  async lookUpNames(web: WebClient, channel: string, user: string | undefined): Promise<void> {
    const title = async (): Promise<void> => {
      if (!this.#titles.has(channel))
        this.#titles.set(channel, (await web.conversations.info({ channel })).channel?.name);
    };
    await Promise.allSettled([title(), user && this.#lookUp(web, user)]);
  }

  async #lookUp(web: WebClient, account: string): Promise<void> {
    const user = await this.userOf(web, account);
    if (!user || this.#profiles.has(user)) return;
    const found = (await web.users.info({ user })).user;
    this.#profiles.set(user, { username: found?.name, name: found?.real_name });
    this.#pair(user, found?.profile?.bot_id);
  }

  #pair(user: string | undefined, bot: string | undefined): void {
    if (!user || !bot || this.#pairedId(user) || this.#pairedId(bot)) return;
    const pairs = this.#handles.has(user) || this.#handles.has(bot) ? this.#memberPairs : this.#strangerPairs;
    pairs.set(user, bot).set(bot, user);
  }

  #pairedId(id: string): string | undefined {
    return this.#memberPairs.get(id) ?? this.#strangerPairs.get(id);
  }

  /** The id by which an account can be mentioned. An incoming webhook has none. */
  async userOf(web: WebClient, account: string): Promise<string | undefined> {
    if (!isBotId(account)) return account;
    if (!this.#pairedId(account)) {
      const found = await web.bots.info({ bot: account }).catch(() => undefined);
      this.#pair(found?.bot?.user_id, account);
    }
    return this.#pairedId(account);
  }

  /** The channel of our direct messages with an account. Failing that, its user id, which posting also takes. */
  async directChannel(web: WebClient, account: string): Promise<string> {
    const known = this.#directs.get(account);
    if (known) return known;
    const user = (await this.userOf(web, account)) ?? account;
    const opened = await web.conversations.open({ users: user }).catch((error: unknown) => {
      if (isTransientError(error)) throw error;
    });
    if (opened?.channel?.id) this.#directs.set(account, opened.channel.id);
    return opened?.channel?.id ?? user;
  }

  get directChannels(): Iterable<string> {
    return this.#directs.values();
  }

  get ownMention(): string {
    return `@${this.#self.name ?? "watchbill"}`;
  }

  isOurs({ user, bot_id }: Author): boolean {
    return (user !== undefined && user === this.#self.user) || (bot_id !== undefined && bot_id === this.#self.bot);
  }

  isMember({ account, otherAccounts = [] }: ChatSender): boolean {
    return [account, ...otherAccounts].some((id) => this.#handles.has(id));
  }

  sender(author: Author): ChatSender | undefined {
    const bot = author.bot_id;
    // An app that posts with an owner's token carries both ids. It is the app that speaks, not the owner.
    const stated = bot && this.#owners.has(author.user ?? "") ? undefined : author.user;
    this.#pair(stated, bot);
    const user = stated ?? (bot && this.#pairedId(bot));
    const [account, ...otherAccounts] = (bot && this.#handles.has(bot) ? [bot, user] : [user, bot]).filter(
      (id): id is string => Boolean(id),
    );
    if (!account) return undefined;
    const profile = this.#profiles.get(user ?? "");
    const name = profile?.name ?? author.bot_profile?.name ?? author.username;
    return { account, otherAccounts, username: profile?.username, name, bot: Boolean(bot) };
  }

  /** The id, and the bot id or user id that goes with it. */
  accountsOf(id: string): string[] {
    const paired = this.#pairedId(id);
    return paired ? [id, paired] : [id];
  }

  /** A shared account stands for each of its agents. */
  readonly mentions: MentionResolver = (id, label) => {
    const handles = this.#handles.get(id) ?? this.#handles.get(this.#pairedId(id) ?? "");
    if (handles) return handles.map((handle) => `@${handle}`).join(" ");
    return id === this.#self.user ? this.ownMention : `@${label || id}`;
  };

  place({ channel, root }: MessageRef, channelType: string | undefined): ChatPlace {
    const room = this.#rooms.get(channel);
    const direct = room === undefined && (channelType ? channelType === "im" : channel.startsWith("D"));
    return { room, direct, thread: root, address: { channel }, title: this.#titles.get(channel) };
  }

  link({ channel, ts, root }: MessageRef): string {
    const thread = root ? `?thread_ts=${root}&cid=${channel}` : "";
    return `${this.#workspace}/archives/${channel}/p${ts.replace(".", "")}${thread}`;
  }
}
