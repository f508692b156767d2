import { EventEmitter } from "node:events";
import type { ServerResponse } from "node:http";
import { type Loopback, listen, sendJson } from "./loopback.ts";
import {
  ApiError,
  type Chat,
  checkedContent,
  type Message,
  newChat,
  newMessage,
  type Payload,
  type Post,
  REACTIONS,
  seconds,
  type User,
} from "./telegram-rules.ts";

export interface FakeTelegramOptions {
  /** Refuse a group's 21st message in a minute with 429. */
  groupLimit?: boolean;
  /** Answer an empty long poll at once, as some proxies do. */
  impatient?: boolean;
}

export interface SayOptions {
  /** The forum by default. A user's own id is their private chat with the bot. */
  chat?: number;
  topic?: number;
  replyTo?: Pick<Message, "message_id">;
  /** Further fields of the message, such as `entities`, `caption`, `date` or `forward_origin`. */
  extra?: Payload;
}

export interface Fault {
  status: number;
  description?: string;
  parameters?: Payload;
  /** Carry the call out, and only then fail. */
  afterActing?: boolean;
}

/**
 * A Bot API server for one bot. It starts with the forum `FakeTelegram.FORUM`, topics 2 and 3, and the bot as its admin.
 * Emits "post" with each new `Post`.
 *
 *     const telegram = await FakeTelegram.start();   // settings: { token, apiRoot }
 *     telegram.addOwner(1001);
 *     telegram.addAgent(2001, "juno_bot");
 *     telegram.say(2001, "[HANDLING: x]", { topic: 2 });
 */
export class FakeTelegram extends EventEmitter<{ post: [Post] }> {
  static readonly FORUM = -1001234;
  readonly token = "9000:loopback-token-for-the-fake-bot-api";
  readonly me = { id: 9000, is_bot: true, first_name: "Watchbill", username: "watchbill_bot" };
  /** The bot's settings in BotFather. */
  privacy = false;
  botToBot = true;
  webhookUrl = "";
  /** The bot's messages, oldest first, as they stand after edits. */
  readonly posts: Post[] = [];
  readonly calls: { method: string; payload: Payload }[] = [];
  /** The answers to button presses. */
  readonly answers: { id: string; text?: string }[] = [];
  readonly users = new Map<number, User>();
  readonly chats = new Map<number, Chat>();
  /** Set it lower to play the restart of ids after an idle week. */
  nextUpdateId = 500;
  #loopback!: Loopback;
  #options: FakeTelegramOptions = {};
  #revoked = false;
  #queue: Payload[] = [];
  #allowed: string[] = [];
  #poll: { wake(): void; end(error: ApiError): void } | undefined;
  #lastPoll = { offset: -1, at: 0 };
  #files: Buffer[] = [];
  #faults = new Map<string, Fault[]>();
  #messages = new Map<string, Message>();
  #posts = new Map<Message, Post>();
  #reactions = new Map<Message, string[]>();

  static async start(options: FakeTelegramOptions = {}) {
    const fake = new FakeTelegram();
    fake.#options = options;
    fake.addGroup(FakeTelegram.FORUM, { topics: [2, 3] });
    fake.#loopback = await listen((request, response, body) => fake.#serve(request.url ?? "", body, response));
    return fake;
  }

  get settings() {
    return { token: this.token, apiRoot: this.#loopback.url };
  }

  /** How many updates are not yet confirmed. */
  get pending() {
    return this.#queue.length;
  }

  /** Whether a long poll is being held. */
  get polling() {
    return this.#poll !== undefined;
  }

  close = () => this.#loopback.close();
  dropConnections = () => this.#loopback.dropConnections();

  /** An id from -100… is a supergroup, and one with `topics` a forum. Change the result to change the chat. */
  addGroup(id: number, { topics }: { topics?: number[] } = {}) {
    const type = String(id).startsWith("-100") ? "supergroup" : "group";
    return this.#addChat({ id, type, title: "Acme", ...(topics && { is_forum: true }) }, topics);
  }

  /** A person in every group. Unless `started` is false, they have started the bot, so it may write to them. */
  addOwner(id: number, { username, started = true }: { username?: string; started?: boolean } = {}) {
    this.users.set(id, { id, is_bot: false, first_name: `User ${id}`, ...(username && { username }) });
    this.#addChat({ id, type: "private" }).started = started;
  }

  /** A bot in every group. */
  addAgent(id: number, username: string) {
    this.users.set(id, { id, is_bot: true, first_name: username, username });
  }

  /** Somebody posts. Our bot gets an update only if its settings let it hear. An unknown id is a stranger. */
  say(from: number, text: string | undefined, { chat = FakeTelegram.FORUM, topic, replyTo, extra }: SayOptions = {}) {
    const place = this.#chat(chat);
    place.started = true;
    const message = this.#store(place, this.#user(from), topic, replyTo?.message_id, { text, ...extra });
    if (this.#hears(place, message)) this.deliver({ message });
    return message;
  }

  /** Keeps a file, and gives the fields that describe it in a message, as under `document`. */
  addFile(content: string | Buffer, fields: Payload = {}) {
    const number = this.#files.push(Buffer.from(content)) - 1;
    return { file_id: `F${number}`, file_unique_id: `U${number}`, file_size: Buffer.byteLength(content), ...fields };
  }

  edit(message: Message, text: string) {
    Object.assign(message, { text, edit_date: seconds() });
    if (this.#hears(this.#chat(message.chat.id), message)) this.deliver({ edited_message: message });
  }

  /** A message from before the bot joined, so that it got no update. */
  sayEarlier(from: number, text: string, agoMs: number, { topic }: SayOptions = {}) {
    const date = seconds() - Math.round(agoMs / 1000);
    return this.#store(this.#chat(FakeTelegram.FORUM), this.#user(from), topic, undefined, { text, date });
  }

  /** A message's first reaction arrives as an edit, with a fresh `edit_date` and the same text. */
  react(message: Message) {
    this.edit(message, message.text);
  }

  /** As in a real group, the bot is not told. */
  delete({ chat, message_id }: Message) {
    this.#messages.delete(`${chat.id}:${message_id}`);
  }

  /** Returns the id that the answer will carry. */
  press(from: number, post: Post, label: string | RegExp) {
    const button = post.buttons.find(({ text }) => text.match(label));
    if (!button) throw new Error(`No button ${label} on "${post.text}"`);
    const id = `press-${this.nextUpdateId}`;
    const query = { id, from: this.#user(from), message: post.message, chat_instance: "1", data: button.callback_data };
    this.deliver({ callback_query: query });
    return id;
  }

  /** Drops the waiting button presses, as Telegram does after 150 seconds. Nobody is told. */
  expirePresses() {
    this.#queue = this.#queue.filter((update) => !update.callback_query);
  }

  /** Queues any update. */
  deliver(update: Payload) {
    if (this.#allowed.length > 0 && !this.#allowed.some((kind) => kind in update)) return;
    const copies = Object.entries(update).map(([kind, body]) => [kind, { ...body }]);
    this.#queue.push({ update_id: this.nextUpdateId++, ...Object.fromEntries(copies) });
    this.#poll?.wake();
  }

  isConfirmed({ chat, message_id }: Message) {
    return !this.#queue.some(({ message }) => message?.message_id === message_id && message.chat.id === chat.id);
  }

  /** Every emoji that the bot has put on the message. The last one is showing. */
  reactions(message: Message) {
    return this.#reactions.get(message) ?? [];
  }

  /** Upgrades a group. With `announce` false, only a call to the old id reveals it. */
  migrate(from: number, to: number, { announce = true } = {}) {
    const [old, upgraded] = [this.#chat(from), this.addGroup(to)];
    old.migratedTo = to;
    if (!announce) return;
    this.deliver({ message: this.#store(old, this.#user(1), undefined, undefined, { migrate_to_chat_id: to }) });
    this.deliver({
      message: this.#store(upgraded, this.#user(1), undefined, undefined, { migrate_from_chat_id: from }),
    });
  }

  failNext(method: string, fault: Fault) {
    this.#faults.set(method, [...(this.#faults.get(method) ?? []), fault]);
  }

  revokeToken() {
    this.#revoked = true;
    this.#poll?.end(new ApiError(401, "Unauthorized"));
  }

  #addChat(info: Chat["info"], topics: number[] = []) {
    const chat = newChat(info, topics);
    this.chats.set(info.id, chat);
    return chat;
  }

  #user(id: number): User {
    return this.users.get(id) ?? { id, is_bot: false, first_name: "Stranger" };
  }

  #chat(id: unknown) {
    const chat = this.chats.get(Number(id));
    if (!chat) throw ApiError.bad("chat not found");
    if (chat.migratedTo)
      throw ApiError.bad("group chat was upgraded to a supergroup chat", { migrate_to_chat_id: chat.migratedTo });
    return chat;
  }

  #writable({ chat_id, message_thread_id: topic }: Payload) {
    const chat = this.#chat(chat_id);
    if (chat.info.type === "private" && !chat.started)
      throw new ApiError(403, "Forbidden: bot can't initiate conversation with a user");
    if (chat.bot.status === "kicked") throw new ApiError(403, "Forbidden: bot was kicked from the supergroup chat");
    if (topic !== undefined && !chat.topics.has(topic)) throw ApiError.bad("message thread not found");
    return chat;
  }

  #find({ chat_id, message_id }: Payload, verb: string) {
    const message = this.#messages.get(`${this.#chat(chat_id).info.id}:${message_id}`);
    if (!message) throw ApiError.bad(`message to ${verb} not found`);
    return message;
  }

  #hears(chat: Chat, { from, text = "", reply_to_message: parent }: Message) {
    // What is addressed to our bot arrives if either bot has the mode on, and the agents here have.
    if (parent?.from?.id === this.me.id || text.match(/^\/\w+@(\w+)/)?.[1] === this.me.username) return true;
    if (from.is_bot && !this.botToBot) return false;
    return chat.info.type === "private" || !this.privacy || chat.bot.status === "administrator";
  }

  #store(chat: Chat, from: User, topic: number | undefined, replyTo: number | undefined, content: Payload) {
    const parent = this.#messages.get(`${chat.info.id}:${replyTo}`);
    const message = newMessage(chat, from, topic, parent);
    this.#messages.set(`${chat.info.id}:${message.message_id}`, message);
    return Object.assign(message, content);
  }

  async #serve(url: string, body: string, response: ServerResponse) {
    if (url.startsWith("/file/")) {
      const file = this.#files[Number(url.replace(`/file/bot${this.token}/documents/file_`, ""))];
      return void response.writeHead(file ? 200 : 404, { "content-type": "application/octet-stream" }).end(file);
    }
    const [, token, method = ""] = /^\/bot([^/]+)\/(\w+)/.exec(url) ?? [];
    const payload = body ? JSON.parse(body) : {};
    this.calls.push({ method, payload });
    try {
      if (token !== this.token || this.#revoked) throw new ApiError(401, "Unauthorized");
      const fault = this.#faults.get(method)?.shift();
      const act = this.#methods[method];
      if (!act) throw new ApiError(404, "Not Found");
      const result = !fault || fault.afterActing ? await act(payload, response) : undefined;
      if (fault) throw new ApiError(fault.status, fault.description ?? "Failed", fault.parameters);
      sendJson(response, 200, { ok: true, result });
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      const { status, message: description, parameters } = error;
      sendJson(response, status, { ok: false, error_code: status, description, parameters });
    }
  }

  async #getUpdates({ offset = 0, limit = 100, timeout = 0, allowed_updates }: Payload, response: ServerResponse) {
    if (this.webhookUrl) throw new ApiError(409, "Conflict: can't use getUpdates method while webhook is active");
    this.#poll?.end(new ApiError(409, "Conflict: terminated by other getUpdates request"));
    this.#allowed = allowed_updates ?? this.#allowed;
    const tooSoon = offset === this.#lastPoll.offset && Date.now() < this.#lastPoll.at + 500;
    this.#lastPoll = { offset, at: Date.now() };
    const kept = this.#queue.findIndex((update) => update.update_id >= offset);
    this.#queue.splice(0, kept < 0 ? this.#queue.length : kept);
    if (this.#queue.length === 0 && timeout > 0 && !this.#options.impatient) {
      await new Promise<void>((resolve, reject) => {
        const finish = (error?: ApiError) => {
          clearTimeout(timer);
          if (this.#poll === poll) this.#poll = undefined;
          if (error) reject(error);
          else resolve();
        };
        const poll = { wake: () => finish(), end: finish };
        const timer = setTimeout(poll.wake, timeout * 1000);
        response.once("close", poll.wake);
        this.#poll = poll;
      });
    }
    return this.#queue.slice(0, tooSoon ? 1 : Math.min(limit, 100));
  }

  #sendMessage(payload: Payload) {
    const chat = this.#writable(payload);
    const { message_thread_id: topic, reply_parameters: reply, disable_notification: silent = false } = payload;
    if (chat.topics.get(topic) === "closed") throw ApiError.bad("TOPIC_CLOSED");
    const parent = reply && this.#messages.get(`${chat.info.id}:${reply.message_id}`);
    if (reply && !parent && !reply.allow_sending_without_reply) throw ApiError.bad("message to be replied not found");
    const content = checkedContent(payload, this.users, parent);
    if (this.#options.groupLimit && chat.info.id < 0) {
      chat.sentAt = chat.sentAt.filter((at) => at > Date.now() - 60_000);
      const retry_after = Math.ceil(((chat.sentAt[0] ?? 0) + 60_000 - Date.now()) / 1000);
      if (chat.sentAt.length >= 20)
        throw new ApiError(429, `Too Many Requests: retry after ${retry_after}`, { retry_after });
      chat.sentAt.push(Date.now());
    }
    const message = this.#store(chat, this.me, topic, parent?.message_id, { text: content.text });
    const post: Post = {
      ...content,
      message,
      chat: chat.info.id,
      topic,
      replyTo: parent?.message_id,
      silent,
      pinned: false,
    };
    this.posts.push(post);
    this.#posts.set(message, post);
    this.emit("post", post);
    return message;
  }

  readonly #methods: Record<string, (payload: Payload, response: ServerResponse) => unknown> = {
    getMe: () => ({ ...this.me, can_read_all_group_messages: !this.privacy }),
    getWebhookInfo: () => ({ url: this.webhookUrl, pending_update_count: this.pending }),
    getUpdates: (payload, response) => this.#getUpdates(payload, response),
    getFile: ({ file_id }) => {
      const file = this.#files[Number(file_id.slice(1))];
      if (!file) throw ApiError.bad("invalid file_id");
      if (file.length > 20 * 1024 * 1024) throw ApiError.bad("file is too big");
      return { file_id, file_size: file.length, file_path: `documents/file_${file_id.slice(1)}` };
    },
    getChat: ({ chat_id }) => this.#chat(chat_id).info,
    getChatMember: ({ chat_id, user_id }) => {
      const [chat, user] = [this.#chat(chat_id), this.users.get(user_id)];
      if (user_id === this.me.id) return { ...chat.bot, user: this.me };
      if (!user) throw ApiError.bad("member not found");
      return { status: chat.absent.has(user_id) ? "left" : "member", user };
    },
    sendChatAction: (payload) => Boolean(this.#writable(payload)),
    sendMessage: (payload) => this.#sendMessage(payload),
    editMessageText: (payload) => {
      const post = this.#posts.get(this.#find(payload, "edit"));
      if (!post) throw ApiError.bad("message can't be edited");
      const { text, entities, buttons } = checkedContent(payload, this.users);
      if (JSON.stringify([text, entities, buttons]) === JSON.stringify([post.text, post.entities, post.buttons]))
        throw ApiError.bad("message is not modified");
      Object.assign(post, { text, entities, buttons });
      return Object.assign(post.message, { text, edit_date: seconds() });
    },
    setMessageReaction: (payload) => {
      const [message, emoji] = [this.#find(payload, "react"), payload.reaction?.[0]?.emoji];
      if (!REACTIONS.has(emoji) || payload.reaction.length > 1) throw ApiError.bad("REACTION_INVALID");
      this.#reactions.set(message, [...this.reactions(message), emoji]);
      return true;
    },
    pinChatMessage: (payload) => {
      const [chat, message] = [this.#chat(payload.chat_id), this.#find(payload, "pin")];
      if (!chat.bot.can_pin_messages) throw ApiError.bad("not enough rights to manage pinned messages in the chat");
      Object.assign(this.#posts.get(message) ?? {}, { pinned: true });
      this.deliver({ message: this.#store(chat, this.me, undefined, undefined, { pinned_message: message }) });
      return true;
    },
    answerCallbackQuery: ({ callback_query_id: id, text }) => {
      if (text?.length > 200) throw ApiError.bad("MESSAGE_TOO_LONG");
      if (this.answers.some((answer) => answer.id === id)) throw ApiError.bad("query is too old");
      this.answers.push({ id, text });
      return true;
    },
  };
}
