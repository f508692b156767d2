/** The state and the Web API methods of the fake Slack. `slack.ts` serves them. */

// biome-ignore lint/suspicious/noExplicitAny: Slack's payloads are free-form JSON.
export type Json = Record<string, any>;
export type SlackMessage = Json & { ts: string; channel: string; text: string };

/** An `ok: false` answer. */
export class Refusal extends Error {}

export const SELF = { user: "U0WATCHBILL", bot: "B0WATCHBILL" };

const refuse = (code: string): never => {
  throw new Refusal(code);
};
const parsed = (value: unknown) => (typeof value === "string" ? JSON.parse(value) : value);
const flag = (value: unknown) => ["true", "1"].includes(String(value));

function checkBlocks(blocks: Json[] | undefined) {
  const all = JSON.stringify(blocks ?? []);
  if (all.length > 13_200) refuse("msg_blocks_too_long");
  const ids = blocks?.flatMap((block) =>
    block.type === "actions" ? block.elements.map((e: Json) => e.action_id) : [],
  );
  const empty = all.includes('"text":""') || all.includes('"elements":[]');
  const oversized = blocks?.some((block) => block.type === "section" && block.text?.text.length > 3000);
  const parts = (type: string) => (blocks ?? []).filter((block) => block.type === type).map(({ elements }) => elements);
  const badButtons = parts("actions").some(
    (row) => row.length > 25 || row.some((b: Json) => [...b.text.text].length > 75 || b.value?.length > 2000),
  );
  const badCode = parts("rich_text")
    .flat()
    .some(
      (part) =>
        part.type === "rich_text_preformatted" && part.elements.some((e: Json) => !/^(text|link)$/.test(e.type)),
    );
  if (badButtons || badCode) refuse("invalid_blocks");
  if (empty || oversized || (blocks?.length ?? 0) > 50 || new Set(ids).size !== (ids?.length ?? 0))
    refuse("invalid_blocks");
}

export class Workspace {
  /** Every message, oldest first. */
  readonly messages: SlackMessage[] = [];
  readonly channels = new Map<string, { name: string; member: boolean; archived?: boolean; user?: string }>();
  readonly users = new Map<string, { name: string; bot?: string | undefined; deleted?: boolean }>();
  readonly ephemerals: Json[] = [];
  /** The most messages in a page of history, whatever the caller asks for. */
  pageSize = 999;
  /** Called with each event that the app is subscribed to. */
  onEvent: (event: Json) => void = () => {};
  readonly #byTs = new Map<string, SlackMessage>();
  #micros = 0;

  nextTs() {
    this.#micros = Math.max(this.#micros + 1, Date.now() * 1000);
    return (this.#micros / 1e6).toFixed(6);
  }

  message(ts: string) {
    return this.#byTs.get(ts) ?? refuse("message_not_found");
  }

  /** The id of the app's direct channel with a user. */
  direct(user: string) {
    if (!this.users.has(user)) refuse("user_not_found");
    const id = `D${user.slice(1)}`;
    this.channels.set(id, { name: "", member: true, user });
    return id;
  }

  #raise(event: Json) {
    const channel = this.channels.get(event.channel);
    if (channel?.member) this.onEvent({ type: "message", channel_type: channel.user ? "im" : "channel", ...event });
  }

  add(channel: string, fields: Json) {
    const message: SlackMessage = { type: "message", text: "", ts: this.nextTs(), ...fields, channel };
    const parent = this.#byTs.get(message.thread_ts);
    // A reply to a reply joins its thread, and one to a deleted message lands in the channel.
    const root = parent && this.#byTs.get(parent.thread_ts ?? parent.ts);
    message.thread_ts = root?.ts;
    if (root)
      Object.assign(root, { thread_ts: root.ts, reply_count: (root.reply_count ?? 0) + 1, latest_reply: message.ts });
    this.messages.push(message);
    this.#byTs.set(message.ts, message);
    this.#raise({ ...message, event_ts: message.ts });
    return message;
  }

  change(ts: string, fields: Json) {
    const message = this.message(ts);
    const previous_message = { ...message };
    const now = this.nextTs();
    Object.assign(message, fields);
    const { channel } = message;
    this.#raise({
      subtype: "message_changed",
      hidden: true,
      channel,
      ts: now,
      event_ts: now,
      message: { ...message },
      previous_message,
    });
  }

  remove(ts: string) {
    const message = this.message(ts);
    this.messages.splice(this.messages.indexOf(message), 1);
    this.#byTs.delete(ts);
    this.#raise({
      subtype: "message_deleted",
      hidden: true,
      channel: message.channel,
      ts: this.nextTs(),
      deleted_ts: ts,
    });
  }

  #joined(id: string) {
    const channel = this.channels.get(id) ?? refuse("channel_not_found");
    return channel.member ? channel : refuse("not_in_channel");
  }

  #in(channel: string, ts: string) {
    this.#joined(channel);
    return this.message(ts).channel === channel ? this.message(ts) : refuse("message_not_found");
  }

  /** A cursor names the next message, so that one posted between two pages shifts nothing. */
  #page(all: SlackMessage[], args: Json) {
    const from = args.cursor ? all.findIndex(({ ts }) => ts === atob(args.cursor)) : 0;
    if (from < 0) refuse("invalid_cursor");
    const to = from + Math.min(Number(args.limit ?? 100), this.pageSize);
    const messages = all.slice(from, to).map(({ channel: _, metadata, ...message }) => ({
      ...message,
      metadata: flag(args.include_all_metadata) ? metadata : metadata && { event_type: metadata.event_type },
    }));
    const next = all[to];
    return { messages, has_more: Boolean(next), response_metadata: { next_cursor: next ? btoa(next.ts) : "" } };
  }

  #within(args: Json) {
    this.#joined(args.channel);
    const [oldest, latest] = [Number(args.oldest ?? 0), Number(args.latest ?? Number.POSITIVE_INFINITY)];
    return this.messages.filter(({ channel, ts }) => channel === args.channel && +ts > oldest && +ts < latest);
  }

  readonly methods: Record<string, (args: Json) => Json | undefined> = {
    "auth.test": () => ({
      url: "https://fake.slack.com/",
      team_id: "T0TEAM",
      user: "watchbill",
      user_id: SELF.user,
      bot_id: SELF.bot,
    }),
    "chat.postMessage": (args) => {
      const channel = this.users.has(args.channel) ? this.direct(args.channel) : args.channel;
      if (this.#joined(channel).archived) refuse("is_archived");
      const [blocks, metadata] = [parsed(args.blocks), parsed(args.metadata)];
      if (!args.text && !blocks?.length) refuse("no_text");
      checkBlocks(blocks);
      const message = this.add(channel, {
        user: SELF.user,
        bot_id: SELF.bot,
        text: (args.text ?? "").slice(0, 40_000),
        blocks,
        thread_ts: args.thread_ts,
        metadata: metadata?.event_type?.includes(".") ? undefined : metadata,
      });
      return { channel, ts: message.ts, message };
    },
    "chat.update": (args) => {
      const message = this.#in(args.channel, args.ts);
      if (message.bot_id !== SELF.bot) refuse("cant_update_message");
      if (args.text?.length > 4000) refuse("msg_too_long");
      checkBlocks(parsed(args.blocks));
      this.change(args.ts, {
        text: args.text,
        blocks: parsed(args.blocks),
        edited: { user: SELF.bot, ts: this.nextTs() },
      });
      return { channel: args.channel, ts: args.ts };
    },
    "chat.postEphemeral": (args) => {
      this.#joined(args.channel);
      this.ephemerals.push(args);
      return { message_ts: this.nextTs() };
    },
    "reactions.add": (args) => {
      const message = this.#in(args.channel, args.timestamp);
      if (message.reactions?.some(({ name }: Json) => name === args.name)) refuse("already_reacted");
      if (!/^[\w+-]+$/.test(args.name)) refuse("invalid_name");
      message.reactions = [...(message.reactions ?? []), { name: args.name, users: [SELF.user], count: 1 }];
    },
    "pins.add": (args) => {
      const message = this.#in(args.channel, args.timestamp);
      if (message.pinned_to) refuse("already_pinned");
      message.pinned_to = [args.channel];
    },
    "conversations.open": (args) => ({ channel: { id: this.direct(args.users) } }),
    "conversations.info": (args) => {
      const { name, member, archived = false } = this.channels.get(args.channel) ?? refuse("channel_not_found");
      return { channel: { id: args.channel, name, is_member: member, is_archived: archived } };
    },
    "conversations.history": (args) => {
      const shown = (m: Json) => !m.thread_ts || m.thread_ts === m.ts || m.subtype === "thread_broadcast";
      return this.#page(this.#within(args).filter(shown).reverse(), args);
    },
    "conversations.replies": (args) => {
      const replies = this.#within(args).filter(({ ts, thread_ts }) => thread_ts === args.ts && ts !== args.ts);
      return this.#page([this.#byTs.get(args.ts) ?? refuse("thread_not_found"), ...replies], args);
    },
    "users.info": (args) => {
      const { name, bot, deleted = false } = this.users.get(args.user) ?? refuse("user_not_found");
      return {
        user: { id: args.user, name, real_name: name, deleted, is_bot: Boolean(bot), profile: { bot_id: bot } },
      };
    },
    "bots.info": (args) => {
      const [id, { name }] = [...this.users].find(([, { bot }]) => bot === args.bot) ?? refuse("bot_not_found");
      return { bot: { id: args.bot, name, user_id: id, deleted: false } };
    },
  };
}
