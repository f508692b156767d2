import type { Message } from "grammy/types";
import type { Text } from "../../../protocols/core/text.ts";
import type { Failure } from "../../results.ts";
import type { Outgoing, PostResult } from "../port.ts";
import type { ApiCall, ApiResult } from "./client.ts";
import type { Directory } from "./directory.ts";
import type { TelegramFailure } from "./errors.ts";
import type { TelegramAddress } from "./platform.ts";
import { formatRef, type MessageRef, parseRef } from "./ref.ts";
import { keyboard, render, withoutTargets } from "./render.ts";
import { UnconfirmedSends } from "./unconfirmed-sends.ts";

const NO_PREVIEW = { link_preview_options: { is_disabled: true } };

/** One way to post a message. After some refusals, the next plan leaves out the part that was refused. */
interface SendPlan extends TelegramAddress {
  readonly text: Text;
  /** The messages that it might reply to, best first. */
  readonly parents: readonly MessageRef[];
  readonly warning?: string | undefined;
}

export const toPortFailure = ({ kind, reason, retryAfterMs, cause }: TelegramFailure): Failure => ({
  ok: false,
  kind,
  reason,
  retryAfterMs,
  ...(cause === "token" && { unauthorized: true }),
});

function parentsAt({ chat, topic }: TelegramAddress, { replyTo, mention }: Outgoing): MessageRef[] {
  const asked = parseRef(replyTo);
  // A bot receives a reply only to a message of its own.
  const wanted = mention && String(asked?.bot) !== mention.account ? undefined : asked;
  const last = wanted && mention?.lastRef === replyTo ? undefined : parseRef(mention?.lastRef);
  return [wanted, last].flatMap((ref) => (ref?.chat === chat && ref.topic === topic ? [ref] : []));
}

/** The topic that a post landed in. An answer that says nothing either way is taken to agree with the request. */
function landedIn({ chat, message_thread_id, is_topic_message }: Message, asked?: number): number | undefined {
  if (is_topic_message) return message_thread_id ?? asked;
  return message_thread_id === undefined && (chat?.is_forum || chat?.type === "group") ? undefined : asked;
}

/** Posts and edits. It tries another way only after a definite refusal, so one call never posts twice. */
export class Outbound {
  readonly #call: ApiCall;
  readonly #directory: Directory;
  readonly #unconfirmed: UnconfirmedSends;
  readonly #onMigration: () => void;
  readonly #warnedOfMigration = new Set<number>();

  constructor(call: ApiCall, directory: Directory, onMigration: () => void) {
    this.#call = call;
    this.#directory = directory;
    this.#unconfirmed = new UnconfirmedSends(call, directory);
    this.#onMigration = onMigration;
  }

  async send(to: TelegramAddress, message: Outgoing, key: string): Promise<PostResult> {
    const address = { chat: this.#directory.currentChatId(to.chat), topic: to.topic };
    const earlier = await this.#unconfirmed.find(address.chat, key);
    if (earlier)
      return earlier.ok ? { ok: true, ref: formatRef({ ...address, ...earlier.result }) } : toPortFailure(earlier);
    let plan: SendPlan = { ...address, text: message.text, parents: parentsAt(address, message) };
    let answer = await this.#post(plan, message, key);
    while (!answer.ok) {
      const next = this.#fallbackPlan(plan, answer, message, address.chat);
      if (!next) return toPortFailure(answer.kind === "gone" ? { ...answer, kind: "permanent" } : answer);
      plan = next;
      answer = await this.#post(plan, message, key);
    }
    const topic = landedIn(answer.result, plan.topic);
    const moved = `Telegram put a message for topic ${plan.topic} of chat ${plan.chat} elsewhere. Check \`topic\` in the config.`;
    const warnings = [
      this.#migrationWarning(to.chat, plan.chat),
      plan.warning,
      plan.topic && topic !== plan.topic && moved,
    ];
    const warning = warnings.filter(Boolean).join(" ");
    const ref = formatRef({ chat: plan.chat, message: answer.result.message_id, topic });
    return warning ? { ok: true, ref, warning } : { ok: true, ref };
  }

  async edit({ chat, message }: MessageRef, { text, buttons }: Outgoing): Promise<ApiResult<unknown>> {
    const fixed = { chat_id: chat, message_id: message, ...keyboard(buttons), ...NO_PREVIEW };
    const replace = (spans: Text): Promise<ApiResult<unknown>> =>
      this.#call("editMessageText", { ...fixed, ...render(spans) });
    const answer = await replace(text);
    return !answer.ok && answer.cause === "entity" ? replace(withoutTargets(text)) : answer;
  }

  async #post(plan: SendPlan, message: Outgoing, key: string): Promise<ApiResult<Message>> {
    const { chat, topic, text } = plan;
    const [parent] = plan.parents;
    const { mention } = message;
    const username =
      mention && !parent ? (mention.username ?? (await this.#username(chat, mention.account))) : undefined;
    const command = username && `/reminder@${username}`;
    const content = { ...render(text, command), ...keyboard(message.buttons), ...NO_PREVIEW };
    const send = (): Promise<ApiResult<Message>> =>
      this.#call("sendMessage", {
        chat_id: chat,
        ...(topic ? { message_thread_id: topic } : {}),
        ...content,
        // A mention that is no longer a reply would not reach the bot, so Telegram must refuse it instead.
        ...(parent ? { reply_parameters: { message_id: parent.message, allow_sending_without_reply: !mention } } : {}),
        ...(message.silent ? { disable_notification: true } : {}),
      });
    return this.#unconfirmed.track(chat, { key, content, topic }, send);
  }

  #fallbackPlan(plan: SendPlan, failure: TelegramFailure, message: Outgoing, firstChat: number): SendPlan | undefined {
    const { cause, migratedTo, cure } = failure;
    if (migratedTo && migratedTo !== plan.chat && plan.chat === firstChat) {
      this.#directory.migrate(plan.chat, migratedTo);
      this.#onMigration();
      return { ...plan, chat: migratedTo, parents: [] };
    }
    if (cause === "topic" && plan.topic) {
      const warning = `Topic ${plan.topic} of Telegram chat ${plan.chat} is closed or missing, so its messages go to General. ${cure}`;
      return { ...plan, topic: undefined, parents: [], warning };
    }
    if (cause === "reply" && plan.parents.length > 0) return { ...plan, parents: plan.parents.slice(1) };
    if (cause === "entity" && plan.text === message.text) return { ...plan, text: withoutTargets(plan.text) };
    return undefined;
  }

  async #username(chat: number, account: string): Promise<string | undefined> {
    if (!this.#directory.username(account)) {
      const member = await this.#call("getChatMember", { chat_id: chat, user_id: Number(account) });
      if (member.ok && member.result?.user) this.#directory.rememberUsername(member.result.user);
    }
    return this.#directory.username(account);
  }

  #migrationWarning(from: number, to: number): string | undefined {
    if (from === to || this.#warnedOfMigration.has(from)) return undefined;
    this.#warnedOfMigration.add(from);
    return `Telegram chat ${from} became the supergroup ${to}, which Watchbill now follows. Change \`chat\` to ${to} in the config.`;
  }
}
