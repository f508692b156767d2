import type { WebClient } from "@slack/web-api";
import type { Reaction } from "../../../protocols/core/chat-event.ts";
import type { Span, Text } from "../../../protocols/core/text.ts";
import type { Attempt, CallResult, Failure } from "../../results.ts";
import type { Destination, Outgoing, PostResult } from "../port.ts";
import { botClient } from "./client.ts";
import type { SlackConnection } from "./connection.ts";
import type { Directory } from "./directory.ts";
import { codeOf, deniesAccess, failureOf, isTransientError, refusesToken } from "./errors.ts";
import { findPost } from "./history.ts";
import type { SlackSetup } from "./platform.ts";
import { formatRef, locate, type MessageRef, parseRef } from "./ref.ts";
import { EMOJI, render } from "./render.ts";

const NO_THREAD = new Set([
  "thread_not_found",
  "message_not_found",
  "invalid_thread_ts",
  "cannot_reply_to_message",
  "restricted_action_thread_locked",
  "restricted_action_non_threadable_channel",
]);
const ALREADY_SO = new Set(["already_reacted", "already_pinned"]);

/** Posts, edits, reacts and pins. A refusal that also affects reading is passed to the connection, if there is one. */
export class Outbound {
  readonly #setup: SlackSetup;
  readonly #web: WebClient;
  readonly #directory: Directory;
  readonly #connection: () => SlackConnection | undefined;

  constructor(setup: SlackSetup, directory: Directory, connection: () => SlackConnection | undefined) {
    this.#setup = setup;
    this.#web = botClient(setup.settings);
    this.#directory = directory;
    this.#connection = connection;
  }

  async send(to: Destination, message: Outgoing, attempt: Attempt): Promise<PostResult> {
    let channel: string | undefined;
    try {
      channel = to.type === "direct" ? await this.#directChannel(to.account, attempt) : this.channel(to);
      if (!channel) return { ok: false, kind: "permanent", reason: "That room has no Slack channel in the config." };
      const root = threadFor(channel, to, message);
      const earlier = await this.#findEarlierPost({ channel, root }, attempt);
      return earlier ?? (await this.#post(channel, root, message, attempt.key));
    } catch (error) {
      if (channel && deniesAccess(error)) this.#connection()?.recheckChannel(channel);
      return this.#handleFailure(error);
    }
  }

  edit(ref: string, { text, buttons }: Outgoing): Promise<CallResult> {
    const { channel, ts } = parseRef(ref);
    return this.#callApi(async () =>
      this.#web.chat.update({ channel, ts, ...render(await this.#resolveMentions(text), buttons) }),
    );
  }

  react(ref: string, reaction: Reaction): Promise<CallResult> {
    const { channel, ts } = parseRef(ref);
    return this.#callApi(() => this.#web.reactions.add({ channel, timestamp: ts, name: EMOJI[reaction] }));
  }

  pin(ref: string): Promise<CallResult> {
    const { channel, ts } = parseRef(ref);
    return this.#callApi(() => this.#web.pins.add({ channel, timestamp: ts }));
  }

  channel(to: Exclude<Destination, { type: "direct" }>): string | undefined {
    return to.type === "room" ? this.#setup.rooms.get(to.room)?.channel : parseRef(to.ref).channel;
  }

  /** A page does not wait for a look-up that is failing, unless it has to be searched for first. */
  #directChannel(account: string, { maybeSentSince }: Attempt): Promise<string> {
    const found = this.#directory.directChannel(this.#web, account);
    return maybeSentSince === undefined ? found.catch(() => account) : found;
  }

  /** The result of an earlier try. Nothing if it did not arrive, or we may not look: a duplicate is better than a loss. */
  async #findEarlierPost(place: Omit<MessageRef, "ts">, attempt: Attempt): Promise<PostResult | undefined> {
    if (attempt.maybeSentSince === undefined) return undefined;
    try {
      const post = await findPost(this.#web, place, attempt.key, attempt.maybeSentSince);
      return post && { ok: true, ref: formatRef(locate(place.channel, post)) };
    } catch (error) {
      return isTransientError(error) ? { ...failureOf(error), kind: "unknown" } : undefined;
    }
  }

  async #post(channel: string, root: string | undefined, message: Outgoing, key: string): Promise<PostResult> {
    try {
      const posted = await this.#web.chat.postMessage({
        channel,
        ...render(await this.#resolveMentions(message.text), message.buttons),
        ...(root && { thread_ts: root }),
        mrkdwn: false,
        unfurl_links: false,
        unfurl_media: false,
        metadata: { event_type: "watchbill_post", event_payload: { key } },
      });
      if (!posted.ts) return { ok: false, kind: "unknown", reason: "Slack's answer named no message." };
      // Slack may put a reply to a deleted message in the channel, so its answer decides where the post is.
      const thread_ts = posted.message ? posted.message.thread_ts : root;
      return { ok: true, ref: formatRef(locate(posted.channel ?? channel, { ts: posted.ts, thread_ts })) };
    } catch (error) {
      if (root && NO_THREAD.has(codeOf(error) ?? "")) return this.#post(channel, undefined, message, key);
      throw error;
    }
  }

  /** A bot id cannot be mentioned, but the bot's user can. */
  #resolveMentions(text: Text): Promise<Text> {
    return Promise.all(
      text.map(async (span): Promise<Span> => {
        if (typeof span === "string" || span.type !== "mention" || !span.account) return span;
        const account = await this.#directory.userOf(this.#web, span.account);
        return { type: "mention", handle: span.handle, ...(account && { account }) };
      }),
    );
  }

  async #callApi(call: () => Promise<unknown>): Promise<CallResult> {
    try {
      await call();
      return { ok: true };
    } catch (error) {
      return ALREADY_SO.has(codeOf(error) ?? "") ? { ok: true } : this.#handleFailure(error);
    }
  }

  #handleFailure(error: unknown): Failure {
    if (refusesToken(error)) this.#connection()?.recheck();
    return failureOf(error);
  }
}

function threadFor(channel: string, to: Destination, { replyTo }: Outgoing): string | undefined {
  const answered = replyTo === undefined ? undefined : parseRef(replyTo);
  if (answered?.channel === channel) return answered.root ?? answered.ts;
  return to.type === "beside" ? parseRef(to.ref).root : undefined;
}
