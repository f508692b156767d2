import type { FakeGateway } from "./discord-gateway.ts";

export interface User {
  readonly id: string;
  readonly username: string;
  readonly bot?: boolean;
}

export interface Channel {
  id: string;
  type: number;
  name?: string;
  guild_id?: string;
  parent_id?: string;
  recipients?: User[];
  last_message_id?: string | null;
  thread_metadata?: { archived: boolean; locked: boolean; archive_timestamp: string };
  permission_overwrites?: { id: string; type: number; allow: string; deny: string }[];
}

export interface Message {
  id: string;
  channel_id: string;
  author: User;
  type: number;
  content: string;
  timestamp: string;
  edited_timestamp: string | null;
  flags: number;
  pinned: boolean;
  mentions: User[];
  components: { components?: { label?: string; custom_id?: string }[] }[];
  message_reference?: { type?: number; channel_id?: string; message_id?: string } | undefined;
}

/** A message, and what the API would not show of it. */
export interface Stored {
  readonly message: Message;
  /** The user ids that it pinged, and "everyone" or "role" for a broadcast. */
  notified: string[];
  readonly reactions: Set<string>;
}

const BITS = {
  react: 1n << 6n,
  view: 1n << 10n,
  send: 1n << 11n,
  history: 1n << 16n,
  threads: 1n << 38n,
  pin: 1n << 51n,
};
export type Permission = keyof typeof BITS;

const INTENT = { guilds: 1, guildMessages: 1 << 9, directMessages: 1 << 12 };

/** One Discord server, with the bot in it, and what people do there. */
export class FakeServer {
  readonly guild = "900000000000000001";
  readonly bot: User = { id: "900000000000000002", username: "watchbill", bot: true };
  /** A text channel that is there from the start. */
  readonly channel = "900000000000000003";
  readonly users = new Map<string, User>([[this.bot.id, this.bot]]);
  readonly channels = new Map<string, Channel>();
  readonly roles: { id: string; name: string; permissions: string; tags?: { bot_id: string } }[] = [
    { id: this.guild, name: "@everyone", permissions: String(Object.values(BITS).reduce((a, b) => a | b)) },
  ];
  /** Oldest first. */
  readonly stored = new Map<string, Stored>();
  /** Added to the clock: set it below zero to make things in the past. */
  clockOffsetMs = 0;
  gateway!: FakeGateway;
  #lastId = 0n;

  constructor() {
    this.channels.set(this.channel, { id: this.channel, type: 0, name: "team", guild_id: this.guild });
  }

  now(): number {
    return Date.now() + this.clockOffsetMs;
  }

  nextId(): string {
    const id = BigInt(this.now() - 1_420_070_400_000) << 22n;
    this.#lastId = id > this.#lastId ? id : this.#lastId + 1n;
    return String(this.#lastId);
  }

  /** Adds a member. A bot gets a managed role. */
  addUser(username: string, { bot = false, id = this.nextId() } = {}): User {
    const user = { id, username, ...(bot ? { bot } : {}) };
    this.users.set(id, user);
    if (bot) {
      const role = { id: this.nextId(), name: `${username} app`, permissions: "0", tags: { bot_id: id } };
      this.roles.push(role);
      this.gateway.dispatch("GUILD_ROLE_CREATE", { guild_id: this.guild, role }, INTENT.guilds);
    }
    return user;
  }

  addChannel(name: string, { forum = false, id = this.nextId() } = {}): string {
    this.channels.set(id, { id, type: forum ? 15 : 0, name, guild_id: this.guild });
    this.gateway.dispatch("CHANNEL_CREATE", this.channels.get(id) as Channel, INTENT.guilds);
    return id;
  }

  /** Adds a thread or a forum post. With `announce: false`, the gateway says nothing of it. A `secret` one is private, with the bot in it. */
  addThread(name: string, { parent = this.channel, announce = true, secret = false } = {}): string {
    const id = this.nextId();
    this.channels.set(id, { id, type: secret ? 12 : 11, name, guild_id: this.guild, parent_id: parent });
    this.archive(id, { archived: false });
    if (announce) this.gateway.dispatch("THREAD_CREATE", this.channels.get(id) as Channel, INTENT.guilds);
    return id;
  }

  archive(thread: string, { archived = true, locked = false } = {}): void {
    const archive_timestamp = new Date(this.now()).toISOString();
    (this.channels.get(thread) as Channel).thread_metadata = { archived, locked, archive_timestamp };
  }

  threads(archived: boolean): Channel[] {
    return [...this.channels.values()].filter((channel) => channel.thread_metadata?.archived === archived);
  }

  /** The id of the bot's direct channel with a user. */
  direct(user: User): string {
    const id = [...this.channels.values()].find((each) => each.recipients?.[0]?.id === user.id)?.id ?? this.nextId();
    if (!this.channels.has(id)) this.channels.set(id, { id, type: 1, recipients: [user] });
    return id;
  }

  /** Takes permissions from the bot in a channel and its threads. With none named, it has them all again. */
  deny(channel: string, ...permissions: Permission[]): void {
    const deny = String(permissions.reduce((bits, name) => bits | BITS[name], 0n));
    (this.channels.get(channel) as Channel).permission_overwrites = [{ id: this.bot.id, type: 1, allow: "0", deny }];
    this.gateway.dispatch("CHANNEL_UPDATE", this.channels.get(channel) as Channel, INTENT.guilds);
  }

  may(channel: Channel, permission: Permission): boolean {
    const overwrites = this.channels.get(channel.parent_id ?? channel.id)?.permission_overwrites;
    return !(BigInt(overwrites?.find(({ id }) => id === this.bot.id)?.deny ?? 0) & BITS[permission]);
  }

  /** Posts a message, and returns its id. Any other field given, such as `embeds` or `webhook_id`, goes into it. */
  say(
    author: User,
    content: string,
    {
      channel = this.channel,
      replyTo,
      ...fields
    }: { channel?: string; replyTo?: string | undefined; [field: string]: unknown } = {},
  ): string {
    const place = this.channels.get(channel) as Channel;
    const { nonce, ...kept } = fields;
    const message: Message = {
      ...{ id: this.nextId(), channel_id: channel, author, content, type: replyTo ? 19 : 0 },
      ...{ timestamp: new Date(this.now()).toISOString(), edited_timestamp: null, flags: 0, pinned: false },
      ...{ mentions: this.mentioned(content), embeds: [], attachments: [], components: [] },
      message_reference: replyTo ? { type: 0, channel_id: channel, message_id: replyTo } : undefined,
      ...kept,
    };
    this.stored.set(message.id, { message, notified: [], reactions: new Set() });
    place.last_message_id = message.id;
    if (place.thread_metadata?.archived) this.archive(channel, { archived: false });
    this.#announce("MESSAGE_CREATE", message, { nonce });
    return message.id;
  }

  /** Edits a message. Pass `edited_timestamp: null` for an update that is no edit, such as an unfurl. */
  edit(id: string, content: string, fields: object = {}): void {
    const edited_timestamp = new Date(this.now()).toISOString();
    const changes = { content, mentions: this.mentioned(content), edited_timestamp, ...fields };
    this.#announce("MESSAGE_UPDATE", Object.assign(this.get(id).message, changes));
  }

  /** A pin or a link preview: the whole message comes as an update, with the time of its last real edit. */
  update(id: string, fields: object): void {
    this.#announce("MESSAGE_UPDATE", Object.assign(this.get(id).message, fields));
  }

  redeliver(id: string): void {
    this.#announce("MESSAGE_CREATE", this.get(id).message);
  }

  get(id: string): Stored {
    const found = this.stored.get(id);
    if (!found) throw new Error(`The fake Discord has no message ${id}`);
    return found;
  }

  /** The bot's messages, oldest first. `directTo` is the user id, for a direct message. */
  get posts(): (Message & { notified: string[]; directTo: string | undefined })[] {
    return [...this.stored.values()]
      .filter(({ message }) => message.author.id === this.bot.id)
      .map(({ message, notified }) => {
        return { ...message, notified, directTo: this.channels.get(message.channel_id)?.recipients?.[0]?.id };
      });
  }

  mentioned(content: string): User[] {
    return [...content.matchAll(/<@!?(\d+)>/g)].flatMap(([, id]) => this.users.get(id as string) ?? []);
  }

  #announce(event: string, message: Message, extra: object = {}): void {
    const channel = this.channels.get(message.channel_id) as Channel;
    if (!this.may(channel, "view")) return;
    const intent = channel.guild_id ? INTENT.guildMessages : INTENT.directMessages;
    this.gateway.dispatch(event, { ...message, ...extra, guild_id: channel.guild_id }, intent);
  }
}
