import type { Instant } from "../time/instant.ts";

export interface ChatSender {
  /** The platform's id for the sender. Only this decides identity. */
  readonly account: string;
  /** Other ids that the platform vouches for, where a config may name either (a bot's user id and its bot id). */
  readonly otherAccounts?: readonly string[] | undefined;
  /** The unique name that others type to mention this account, without `@`. Never a name chosen per message. */
  readonly username?: string | undefined;
  /** For display only. */
  readonly name?: string | undefined;
  readonly bot: boolean;
  /** Which of the agents on a shared account wrote it, where the transport says and the text has no prefix. */
  readonly presumed?: string | undefined;
  /** A forwarded message, an anonymous admin or similar. It is treated as a stranger's, whatever the account. */
  readonly unverified?: boolean | undefined;
}

export interface ChatPlace {
  /** The configured room. Absent in a direct message, and in a chat or topic that the config does not list. */
  readonly room?: string | undefined;
  readonly direct: boolean;
  /** The platform's own thread inside the room, if any. */
  readonly thread?: string | undefined;
  /** What a config would hold under a room for this place, such as `{ chat, topic }`. Set-up offers it. */
  readonly address: Readonly<Record<string, string | number>>;
  readonly title?: string | undefined;
}

/** A photo or file on a message. */
export interface ChatFile {
  /** Opaque, and enough for the adapter to fetch the file at any later time. It is stored, so it holds no secret. */
  readonly id: string;
  /** Where one file's `id` can change between versions of a message: an id that does not, and that no other file has. */
  readonly stableId?: string | undefined;
  readonly name?: string | undefined;
  /** Its media type. */
  readonly type?: string | undefined;
  /** In bytes. */
  readonly size?: number | undefined;
}

/** A new message or an edit. Receiving the same one twice changes nothing. */
export interface ChatMessage {
  readonly type: "message";
  /** Opaque, unique on its platform, the same for every edit, and enough for the adapter to reply or react. */
  readonly ref: string;
  readonly place: ChatPlace;
  readonly sender: ChatSender;
  /** Markdown as the sender meant it: code in backticks, quotes behind `> `, members' mentions as `@handle`. */
  readonly text: string;
  /** The accounts that the platform notifies, each as its id or as `@username`. Absent where that is not known. */
  readonly mentions?: readonly string[] | undefined;
  /** All of this version's files. An edit without this leaves them as they were. */
  readonly files?: readonly ChatFile[] | undefined;
  /** The platform's time for the first version. */
  readonly at: Instant;
  /** The platform's time for this version, on an edit. */
  readonly editedAt?: Instant | undefined;
  /**
   * With `editedAt`: the message was written while we were meant to be listening, and its first version may never have
   * been delivered, as in a catch-up. Without this, an edit of an old message that the referee does not know is not news.
   */
  readonly missed?: boolean | undefined;
  /** The platform says that the author changed the words, so this edit is not for a reaction, a pin or a link preview. */
  readonly textChanged?: boolean | undefined;
  /** The text before this edit, where the platform gives it. */
  readonly previousText?: string | undefined;
  /** The platform says that more text is coming. */
  readonly streaming?: boolean | undefined;
  /** The `ref` of the message that this really replies to. */
  readonly replyTo?: string | undefined;
  readonly link?: string | undefined;
  /** Names of recipients, where the platform carries them outside the text. */
  readonly to?: readonly string[] | undefined;
  /** Only where the platform carries the name of a team's thread. With null, a reply stays in its parent's thread. */
  readonly thread?: string | null | undefined;
}

export interface ButtonPress {
  readonly type: "button";
  /** Unique for each press, so that a redelivery is applied once. */
  readonly id: string;
  readonly sender: ChatSender;
  readonly command: string;
}

/** The recipient marked a message as read, on a platform that has such a mark. */
export interface ReadMark {
  readonly type: "read";
  readonly ref: string;
  readonly at: Instant;
}

export type ChatEvent = ChatMessage | ButtonPress | ReadMark;

/** What a reaction says. Each platform picks its own emoji. */
export const REACTIONS = ["seen", "taken", "done", "stuck", "alarm"] as const;
export type Reaction = (typeof REACTIONS)[number];
