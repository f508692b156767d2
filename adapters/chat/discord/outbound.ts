import { MessageFlags, Routes } from "discord-api-types/v10";
import { type Attempt, isTransient } from "../../results.ts";
import { BoundedMap } from "../bounded-map.ts";
import type { Destination, Outgoing, PostResult } from "../port.ts";
import type { ApiResult, DiscordApi } from "./client.ts";
import { type Directory, parentOf } from "./directory.ts";
import { CANNOT_REPLY } from "./errors.ts";
import { readHistory } from "./history.ts";
import { type DiscordMessage, sentAt } from "./inbound.ts";
import type { DiscordSetup } from "./platform.ts";
import { formatRef, parseRef } from "./ref.ts";
import { type Rendered, render } from "./render.ts";

/** Discord honours a nonce for "a few minutes". */
const NONCE_MS = 60_000;
/** Allows for our clock being ahead of Discord's. */
const SKEW_MS = 5_000;
const REMEMBERED_POSTS = 1_000;

/** Posts messages, each once. */
export class Outbound {
  readonly #rooms: DiscordSetup["rooms"];
  readonly #api: DiscordApi;
  readonly #directory: Directory;
  /** The delivery key of each recent post, so that two posts with the same words are not confused. */
  readonly #keys = new BoundedMap<string>(REMEMBERED_POSTS);

  constructor({ rooms }: DiscordSetup, api: DiscordApi, directory: Directory) {
    this.#rooms = rooms;
    this.#api = api;
    this.#directory = directory;
  }

  async send(to: Destination, message: Outgoing, attempt: Attempt): Promise<PostResult> {
    const home = await this.#channelOf(to);
    // Opening a direct channel posts nothing, however it fails.
    if (!home.ok) return { ...home, kind: isTransient(home) ? "retry" : "permanent" };
    const rendered = render(message);
    const body = { ...rendered, flags: rendered.flags | (message.silent ? MessageFlags.SuppressNotifications : 0) };
    const reply = message.replyTo ? parseRef(message.replyTo) : undefined;

    let warning: string | undefined;
    if (reply && to.type === "room" && this.#mayBeThread(reply.channel, home.body)) {
      const inThread = await this.#post(reply.channel, body, reply.message, attempt);
      if (inThread.ok) return { ok: true, ref: inThread.body };
      if (isTransient(inThread)) return inThread;
      warning = `Posted in the room, not in the thread. ${inThread.reason}`;
    }
    const posted = await this.#post(home.body, body, reply?.channel === home.body ? reply.message : undefined, attempt);
    if (!posted.ok) return posted.kind === "gone" ? { ...posted, kind: "permanent" } : posted;
    return { ok: true, ref: posted.body, ...(warning ? { warning } : {}) };
  }

  async #channelOf(to: Destination): Promise<ApiResult<string>> {
    if (to.type === "direct") return this.#directory.directChannel(to.account);
    const channel = to.type === "room" ? this.#rooms.get(to.room)?.channel : parseRef(to.ref).channel;
    if (channel) return { ok: true, body: channel };
    return { ok: false, kind: "permanent", reason: "The room has no Discord channel: add one to the config" };
  }

  /** A thread that has since been archived or deleted may be unknown to us. */
  #mayBeThread(channel: string, room: string): boolean {
    if ([...this.#rooms.values()].some((address) => address.channel === channel)) return false;
    const known = this.#directory.channels.get(channel);
    return !known || parentOf(known) === room;
  }

  /** Resolves to the post's ref. */
  async #post(
    channel: string,
    body: Rendered,
    replyTo: string | undefined,
    attempt: Attempt,
  ): Promise<ApiResult<string>> {
    const earlier = await this.#findEarlierPost(channel, body.content, replyTo, attempt);
    // Posting without that check could make a duplicate. If history is refused for good, that is better than a loss.
    if (!earlier.ok && isTransient(earlier)) return { ...earlier, kind: "unknown" };
    if (earlier.ok && earlier.body) return this.#recordPost(channel, earlier.body, attempt);

    const create = (reference?: object): Promise<ApiResult<DiscordMessage>> =>
      this.#api.call("POST", Routes.channelMessages(channel), {
        body: { ...body, nonce: attempt.key, enforce_nonce: true, message_reference: reference },
      });
    let answer = await create(replyTo ? { message_id: replyTo, fail_if_not_exists: false } : undefined);
    if (!answer.ok && answer.code === CANNOT_REPLY) answer = await create();
    return answer.ok ? this.#recordPost(channel, answer.body, attempt) : answer;
  }

  #recordPost(channel: string, { id }: DiscordMessage, { key }: Attempt): ApiResult<string> {
    if (!id) return { ok: false, kind: "unknown", reason: "Discord's answer named no message" };
    this.#keys.set(id, key);
    return { ok: true, body: formatRef(channel, id) };
  }

  /** Looks for an earlier try whose nonce has expired. History leaves nonces out, so the words have to match. */
  async #findEarlierPost(
    channel: string,
    content: string,
    replyTo: string | undefined,
    { key, maybeSentSince }: Attempt,
  ): Promise<ApiResult<DiscordMessage | undefined>> {
    if (maybeSentSince === undefined || Date.now() - maybeSentSince < NONCE_MS) return { ok: true, body: undefined };
    const self = await this.#directory.fetchSelf();
    if (!self.ok) return self;
    const since = maybeSentSince - SKEW_MS;
    const history = await readHistory(this.#api.read, channel, { since });
    if (!history.ok) return history;
    const match = history.body.findLast(
      (each) =>
        each.author?.id === self.body &&
        sentAt(each) >= since &&
        (this.#keys.get(each.id) ?? each.nonce ?? key) === key &&
        (each.message_reference?.message_id ?? replyTo) === replyTo &&
        each.content?.trim() === content.trim(),
    );
    return { ok: true, body: match };
  }
}
