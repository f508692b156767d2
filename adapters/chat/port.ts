import type { ZodType } from "zod";
import type { ChatEvent, ChatFile, Reaction } from "../../protocols/core/chat-event.ts";
import { formatSize, MAX_FILE_BYTES } from "../../protocols/core/files.ts";
import type { Handle } from "../../protocols/core/team.ts";
import type { Button, Text } from "../../protocols/core/text.ts";
import type { LostInput } from "../../protocols/presence/lost-input.ts";
import type { Attempt, CallResult, Failure, Finding } from "../results.ts";

/** Where an adapter has got to, and anything else that it must remember across restarts. */
export type Cursors = Readonly<Record<string, string>>;

export type ConnectionState =
  /** Connected, and every message missed so far is committed, except what the platform has `lost` meanwhile. */
  | { readonly up: true; readonly lost?: LostInput }
  /** `lasting` where only a person can fix it, as with a revoked token. `reason` gives the cause and the fix. */
  | {
      readonly up: false;
      readonly reason: string;
      readonly lasting: boolean;
      /** Only when `discovering`: another program is listening as this bot, so the adapter has stopped. */
      readonly otherListener?: boolean;
    };

export interface ChatListener {
  /**
   * Stores the events and merges `cursors` (null removes one) in one synced commit. Confirm to the platform only after
   * it resolves; if it rejects, get the same events again later. Calls are applied in order, and may overlap.
   * Resolves to a short answer for each button press, at that event's index.
   */
  commit(
    events: readonly ChatEvent[],
    cursors?: Readonly<Record<string, string | null>>,
  ): Promise<readonly (string | undefined)[]>;
  /** Call on each change. Repeats are harmless. */
  connection(state: ConnectionState): void;
}

export type Destination =
  | { readonly type: "room"; readonly room: string }
  | { readonly type: "direct"; readonly account: string }
  /** Wherever that message is, configured or not. */
  | { readonly type: "beside"; readonly ref: string };

export interface Outgoing {
  /** Fits one message: it came from `split`. Only its mention spans may notify anybody. */
  readonly text: Text;
  readonly buttons?: readonly Button[] | undefined;
  /** A message to reply to, in its thread if it is in one. If it is gone, send anyway. */
  readonly replyTo?: string | undefined;
  /** An agent that must receive this, and its last message in the room. Only for an adapter that `mentionsSingly`. */
  readonly mention?:
    | { readonly account: string; readonly username?: string | undefined; readonly lastRef?: string | undefined }
    | undefined;
  /** Who wrote a relayed message and to whom. The text already opens with the author's name. */
  readonly relay?: { readonly from: string; readonly to: readonly Handle[] } | undefined;
  /** Whom it is for, and the team's thread that it is in. Only for an adapter that `isTodoList`. */
  readonly to?: readonly Handle[] | undefined;
  readonly thread?: string | undefined;
  /** Deliver without a sound, where the platform can. */
  readonly silent?: boolean | undefined;
}

export type ChatAction = "send" | "edit" | "react";

/** `warning` reports a message that was posted, but not where it was meant to be. */
export type PostResult = CallResult<{ ref: string; warning?: string }>;

/** Calls with the same key go out one at a time, within every budget. */
export interface RateLimit {
  readonly key: string;
  readonly budgets: readonly { readonly count: number; readonly perMs: number }[];
}

/** No method throws or retries, and every call has a timeout. Our own posts never come back as events. */
export interface ChatAdapter {
  /** Whether a message reaches just one bot for sure, so that a reminder to several is sent to each. */
  readonly mentionsSingly: boolean;
  /** Each post is an item that its recipient must clear, so it gets no chatter, reaction, board or merged post. */
  readonly isTodoList?: boolean;
  /** Connects, catches up from `cursors` and listens, reconnecting with backoff, until `stop`. */
  start(listener: ChatListener, cursors: Cursors): void;
  stop(): Promise<void>;
  rateLimit(to: Destination, action: ChatAction): RateLimit;
  /** Cuts text into parts that each fit one message, once rendered. Every part opens with `lead`. */
  split(text: Text, lead?: Text): Text[];
  /** Works without `start`. */
  send(to: Destination, message: Outgoing, attempt: Attempt): Promise<PostResult>;
  /** Replaces the text and the buttons. An edit that changes nothing succeeds. */
  edit(ref: string, message: Outgoing): Promise<CallResult>;
  react(ref: string, reaction: Reaction): Promise<CallResult>;
  pin(ref: string): Promise<CallResult>;
}

export interface ChatSetup<Settings = unknown, Address = unknown> {
  readonly settings: Settings;
  /** This platform's address for each room that is on it. */
  readonly rooms: ReadonlyMap<string, Address>;
  /** The members with an account here. Agents may share one. */
  readonly members: readonly { readonly handle: Handle; readonly role: "agent" | "owner"; readonly account: string }[];
  /**
   * The caller only looks: set-up for places and senders, or a server with no store for an SOS. The adapter confirms and
   * answers nothing, so that a server still gets every event. It may commit a message again, with a newer address.
   */
  readonly discovering?: boolean;
}

/** `body` throws if the download breaks off, or passes the size limit. */
export type FileResult =
  | { readonly ok: true; readonly body: AsyncIterable<Uint8Array>; readonly size: number | undefined }
  | (Failure & { readonly tooLarge?: true });

export const TOO_LARGE: FileResult & Failure = {
  ok: false,
  kind: "permanent",
  tooLarge: true,
  reason: `Watchbill passes on files of at most ${formatSize(MAX_FILE_BYTES)}, and this one is larger. Open it in the chat.`,
};

export interface ChatModule<Settings = unknown, Address = unknown> {
  connect(setup: ChatSetup<Settings, Address>): ChatAdapter;
  /** Checks token, membership, permissions and reach. Posts nothing, and takes no event from a running server. */
  check(setup: ChatSetup<Settings, Address>): Promise<Finding[]>;
  /** Starts to fetch a file of an event, on any node and with no connection. Absent where messages carry no files. */
  openFile?(settings: Settings, file: ChatFile, signal: AbortSignal): Promise<FileResult>;
  /** The steps that bring the bot into its rooms and within reach of the owners, with links to this very bot. */
  inviteSteps?(settings: Settings): Promise<string[]>;
}

/** What guided set-up asks and says for a platform. Its settings are `secrets` and an optional `apiRoot`. */
export interface SetupGuide {
  /** What to do before there is a token. */
  readonly steps: readonly string[];
  /** Text that the steps have the user copy. */
  readonly paste?: string;
  /** Each key of the settings that is a secret, the variable that holds it, and its name in prose. */
  readonly secrets: readonly { readonly key: string; readonly variable: string; readonly label: string }[];
  /** A place is typed as the values of an address's `keys`, in order, with `/` between. */
  readonly place: { readonly keys: readonly string[]; readonly hint: string };
  /** Where to find a member's account id. */
  readonly accountHint: string;
  /** What to do when people's messages arrive and bots' do not, on a platform that has a setting for that. */
  readonly noBotsCure?: string;
}

/** What the config needs to know of a platform. Importing one must not import its client library. */
export interface Platform<Settings = unknown, Address = unknown> {
  /** Its key in the config. */
  readonly name: string;
  /** Its name in prose. */
  readonly title: string;
  /** An account here is only a name that any writer can use, so no owner may have one. */
  readonly accountsAreLabels?: boolean;
  /** Agents look here on a schedule, so a post starts no turn. */
  readonly isPolled?: boolean;
  /** Strict schemas for `platforms.NAME`, `rooms.*.NAME` and a member's `NAME`. An integer past 2^53 is a string. */
  readonly settings: ZodType<Settings>;
  readonly address: ZodType<Address>;
  readonly account: ZodType<string>;
  secrets(settings: Settings): string[];
  /** Where a setting decides whether other bots' messages arrive: whether the cursors prove that it is on. */
  hasHeardBots?(settings: Settings, cursors: Cursors): boolean;
  /** Absent where the platform is set up by hand. */
  readonly guide?: SetupGuide;
  load(): Promise<ChatModule<Settings, Address>>;
}
