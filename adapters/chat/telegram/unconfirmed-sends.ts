import type { RawApi } from "grammy";
import type { ApiCall, ApiResult } from "./client.ts";
import type { Directory } from "./directory.ts";
import type { MessageRef } from "./ref.ts";

/** What a post says, in the fields that sending and editing share. */
type Content = Omit<Parameters<RawApi["editMessageText"]>[0], "chat_id" | "message_id">;

/** A post that got no clear answer. If it was made, its id lies between `after` and `before`. */
interface UnconfirmedSend {
  readonly key: string;
  readonly content: Content;
  readonly topic: number | undefined;
  readonly after: number;
  before?: number;
  failedSearches: number;
}

interface ChatState {
  /** The id of our latest post. */
  last: number;
  pending?: UnconfirmedSend | undefined;
}

const MOST_PROBES = 5;
/** After this many failed searches, send again and risk a duplicate. */
const MOST_FAILED_SEARCHES = 5;
/** Only a supergroup numbers its messages one after another. */
const isSupergroup = (chat: number): boolean => String(chat).startsWith("-100");

/**
 * Finds out whether a post that got no clear answer was made. The Bot API has no history, but it refuses an edit that
 * changes nothing, so editing the next few ids to the same content finds the post. Such an edit would overwrite another
 * post of ours, so it is tried only on ids that are known to hold none. Posts to a chat must be made one at a time.
 */
export class UnconfirmedSends {
  readonly #call: ApiCall;
  readonly #directory: Directory;
  readonly #chats = new Map<number, ChatState>();

  constructor(call: ApiCall, directory: Directory) {
    this.#call = call;
    this.#directory = directory;
  }

  /** Makes a post by `send`, and keeps track of how that ends. */
  async track<Posted extends { message_id: number }>(
    chat: number,
    post: Pick<UnconfirmedSend, "key" | "content" | "topic">,
    send: () => Promise<ApiResult<Posted>>,
  ): Promise<ApiResult<Posted>> {
    const state = this.#chats.get(chat);
    const after = Math.max(state?.last ?? 0, this.#directory.newestMessageId(chat));
    const answer = await send();
    if (answer.ok) this.#recordPost(chat, answer.result.message_id);
    else if (answer.kind === "unknown" && state) {
      // Two unconfirmed posts may share a range of ids, and the search for one would overwrite the other.
      if (state.pending && state.pending.before === undefined) this.#chats.delete(chat);
      else state.pending = { ...post, after, failedSearches: 0 };
    }
    return answer;
  }

  /** Where an earlier try at this delivery is. Nothing where it was not found, or cannot be looked for. */
  async find(chat: number, key: string): Promise<ApiResult<Omit<MessageRef, "chat">> | undefined> {
    const state = this.#chats.get(chat);
    const pending = state?.pending;
    if (!state || pending?.key !== key) return undefined;
    const end = Math.min(pending.after + 1 + MOST_PROBES, pending.before ?? Number.POSITIVE_INFINITY);
    let found: number | undefined;
    for (let id = pending.after + 1; id < end && found === undefined; id++) {
      const answer = await this.#call("editMessageText", { chat_id: chat, message_id: id, ...pending.content });
      if (answer.ok) break;
      if (answer.cause === "unchanged") found = id;
      else if (answer.kind === "retry" || answer.kind === "unknown") {
        if (++pending.failedSearches < MOST_FAILED_SEARCHES) return answer;
        break;
      }
    }
    state.pending = undefined;
    if (found === undefined) return undefined;
    this.#recordPost(chat, found);
    return { ok: true, result: { message: found, topic: pending.topic } };
  }

  #recordPost(chat: number, id: number): void {
    if (!isSupergroup(chat)) return;
    const state = this.#chats.get(chat) ?? { last: id };
    state.last = Math.max(state.last, id);
    if (state.pending) state.pending.before ??= id;
    this.#chats.set(chat, state);
  }
}
