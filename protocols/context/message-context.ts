import type { Reaction } from "../core/chat-event.ts";
import type { Refusal } from "../core/refusal.ts";
import { type Handle, type Member, workRoomOf } from "../core/team.ts";
import type { Text } from "../core/text.ts";
import { sendersText } from "../grammar/lines.ts";
import type { ParsedMessage } from "../grammar/statement.ts";
import type { Message } from "../records/message.ts";
import type { WakeLevel } from "../records/wake-state.ts";
import type { Instant } from "../time/instant.ts";
import { namesOf } from "./member-names.ts";
import type { Cause, RuleContext } from "./rule-context.ts";

const REACTION_ORDER: readonly Reaction[] = ["seen", "taken", "done", "stuck", "alarm"];
const WAKE_ORDER: readonly WakeLevel[] = ["none", "normal", "urgent"];

/** One member's message while it is applied, and the results of its statements so far. */
export class MessageContext {
  readonly ctx: RuleContext;
  readonly by: Member;
  readonly message: Message;
  readonly parsed: ParsedMessage;
  /** The platform's time for this version of the message. Response clocks start from it. */
  readonly at: Instant;
  /** `at`, or later where Watchbill's clock may be ahead. What must not count against an agent runs from this. */
  readonly heardAt: Instant;
  /** The room in which work that it starts is carried on. */
  readonly room: string;
  readonly cause: Cause;
  readonly replied: Message | undefined;
  /** What the message that it replies to was about. */
  readonly repliedAbout: readonly string[];

  readonly about = new Set<string>();
  /** Who gets the message because of what it did, and how they are woken. Mentions in the text do not override this. */
  readonly recipients = new Map<Handle, WakeLevel>();
  /** Who must not get it, though it names them. */
  readonly withheld = new Set<Handle>();
  /** What the sender must learn. */
  readonly notices: { readonly text: Text; readonly about: readonly string[] }[] = [];
  /** How its statements were read, where that is not certain. The sender need not act on these. */
  readonly echoes: MessageContext["notices"] = [];
  /** What the sender should write, given the state of its work. */
  readonly hints: MessageContext["notices"] = [];
  reaction: Reaction | undefined;
  /** Whether it changed the state of any work. Plain conversation does not. */
  madeProgress = false;
  /** It was a command, or nearly one, and was refused. */
  commandFailed = false;
  /** Set where a limit on open work refused one of its statements. */
  overLimit: Refusal | undefined;
  #text: string | undefined;

  constructor(ctx: RuleContext, by: Member, message: Message, parsed: ParsedMessage) {
    this.ctx = ctx;
    this.by = by;
    this.message = message;
    this.parsed = parsed;
    this.at = message.chat?.changedAt ?? message.at;
    this.heardAt = message.chat?.heardAt ?? this.at;
    this.room = workRoomOf(ctx.team, message.room);
    this.cause = { by: by.handle, message: message.id };
    this.replied = message.replyTo === undefined ? undefined : ctx.records.messages.get(message.replyTo);
    const about = message.chat?.answers?.about ?? this.replied?.about ?? [];
    this.repliedAbout = this.replied?.page === undefined ? about : [...about, this.replied.page];
  }

  /** What the sender said, without what its runtime added, such as reasoning or a label. Rules about plain words read this. */
  get text(): string {
    this.#text ??= sendersText(this.message.text, namesOf(this.ctx), this.by.handle);
    return this.#text;
  }

  get link(): string | undefined {
    return this.message.chat?.link;
  }

  /** The message changed `id`. */
  changed(id: string, reaction: Reaction): void {
    this.madeProgress = true;
    this.understood(id, reaction);
  }

  /** The message was understood, and was about `id`, but changed no work. */
  understood(id: string | undefined, reaction: Reaction = "seen"): void {
    if (id) this.about.add(id);
    if (!this.reaction || REACTION_ORDER.indexOf(reaction) > REACTION_ORDER.indexOf(this.reaction))
      this.reaction = reaction;
  }

  addRecipient(handle: Handle | null | undefined, wake: WakeLevel): void {
    if (!handle || handle === this.by.handle) return;
    const before = this.recipients.get(handle);
    if (!before || WAKE_ORDER.indexOf(wake) > WAKE_ORDER.indexOf(before)) this.recipients.set(handle, wake);
  }

  notify(text: string | Text, ...about: string[]): void {
    this.notices.push({ text: typeof text === "string" ? [text] : text, about });
  }

  echo(text: Text, ...about: string[]): void {
    this.echoes.push({ text, about });
  }
}
