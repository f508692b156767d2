import type { Mark } from "../chat-event.ts";
import type { Ring } from "../conversations/wakes.ts";
import type { Cause, Desk } from "../desk.ts";
import type { Reading } from "../grammar/statement.ts";
import type { Refusal } from "../refusal.ts";
import type { Handle, Instant, Member } from "../team.ts";
import type { Text } from "../text.ts";
import { workRoom } from "../voice.ts";
import type { Message } from "./message.ts";

const MARK_ORDER: readonly Mark[] = ["seen", "taken", "done", "stuck", "alarm"];
const RING_ORDER: readonly Ring[] = ["none", "normal", "urgent"];

/** One member's message while it is applied, and what its statements have come to so far. */
export class Turn {
  readonly desk: Desk;
  readonly by: Member;
  readonly message: Message;
  readonly reading: Reading;
  /** The platform's time for these words, from which clocks run. */
  readonly at: Instant;
  /** The room in which work that it starts is carried on. */
  readonly room: string;
  readonly cause: Cause;
  readonly replied: Message | undefined;
  /** What the message that it replies to was about. */
  readonly repliedAbout: readonly string[];

  readonly about = new Set<string>();
  /** Who gets the message because of what it did. These rings stand, whatever the text mentions. */
  readonly recipients = new Map<Handle, Ring>();
  /** Who must not get it, though it names them. */
  readonly withheld = new Set<Handle>();
  /** What the sender must learn. */
  readonly notes: { readonly text: Text; readonly about: readonly string[] }[] = [];
  /** How its statements were read, where that is not certain. The sender need not act on these. */
  readonly echoes: Turn["notes"] = [];
  /** What the sender should write, given the state of its work. */
  readonly hints: Turn["notes"] = [];
  mark: Mark | undefined;
  /** Whether it changed the state of any work, which talk does not. */
  progress = false;
  /** Set where a limit on open work refused one of its statements. */
  overLimit: Refusal | undefined;

  constructor(desk: Desk, by: Member, message: Message, reading: Reading) {
    this.desk = desk;
    this.by = by;
    this.message = message;
    this.reading = reading;
    this.at = message.chat?.changedAt ?? message.at;
    this.room = workRoom(desk.team, message.room);
    this.cause = { by: by.handle, message: message.id };
    this.replied = message.replyTo === undefined ? undefined : desk.records.messages.get(message.replyTo);
    this.repliedAbout = message.chat?.answers?.about ?? this.replied?.about ?? [];
  }

  get link(): string | undefined {
    return this.message.chat?.link;
  }

  /** The message changed `id`. */
  did(id: string, mark: Mark): void {
    this.progress = true;
    this.took(id, mark);
  }

  /** The message was understood, and was about `id`, but changed no work. */
  took(id: string | undefined, mark: Mark = "seen"): void {
    if (id) this.about.add(id);
    if (!this.mark || MARK_ORDER.indexOf(mark) > MARK_ORDER.indexOf(this.mark)) this.mark = mark;
  }

  address(handle: Handle | null | undefined, ring: Ring): void {
    if (!handle || handle === this.by.handle) return;
    const before = this.recipients.get(handle);
    if (!before || RING_ORDER.indexOf(ring) > RING_ORDER.indexOf(before)) this.recipients.set(handle, ring);
  }

  say(text: string | Text, ...about: string[]): void {
    this.notes.push({ text: typeof text === "string" ? [text] : text, about });
  }

  echo(text: Text, ...about: string[]): void {
    this.echoes.push({ text, about });
  }
}
