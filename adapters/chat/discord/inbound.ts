import {
  type APIEmbed,
  type APIMessage,
  type APIUser,
  ComponentType,
  MessageFlags,
  MessageReferenceType,
  MessageType,
} from "discord-api-types/v10";
import type { ChatMessage, ChatPlace, ChatSender } from "../../../protocols/core/chat-event.ts";
import { handlesByAccount } from "../members.ts";
import { type Directory, parentOf } from "./directory.ts";
import { readFiles } from "./files.ts";
import type { DiscordSetup } from "./platform.ts";
import { formatRef, timeOfId } from "./ref.ts";

/** A message from the gateway or from history. Only the gateway gives `guild_id`. */
export type DiscordMessage = Pick<APIMessage, "id" | "channel_id"> &
  Partial<APIMessage> & { readonly guild_id?: string };

type Content = Partial<Pick<APIMessage, "content" | "embeds" | "components">>;

interface Component {
  readonly type: ComponentType;
  readonly content?: string;
  readonly components?: readonly Component[];
}

/** Every other type is Discord's own notice of a pin, a new thread, a new member and so on. */
const USER_TYPES = [
  MessageType.Default,
  MessageType.Reply,
  MessageType.ChatInputCommand,
  MessageType.ContextMenuCommand,
];
const TOKEN = /<(@[!&]?|#)(\d+)>|<a?(:\w+:)\d+>|<t:(-?\d{1,12})(?::\w)?>/g;

export const sentAt = (message: DiscordMessage): number => Date.parse(message.timestamp ?? "") || timeOfId(message.id);
export const editedAt = (message: DiscordMessage): number | undefined =>
  Date.parse(message.edited_timestamp ?? "") || undefined;

/** A bot's answer to a slash command comes through a webhook that has its application's id, but under its real name. */
const answersCommand = (message: DiscordMessage): boolean =>
  message.webhook_id !== undefined && message.webhook_id === message.application_id;

export function senderOf(user: APIUser): ChatSender {
  return { account: user.id, username: user.username, name: user.global_name ?? user.username, bot: user.bot === true };
}

function componentLines(components: readonly Component[] = []): string[] {
  return components.flatMap((each) =>
    each.type === ComponentType.TextDisplay ? [each.content ?? ""] : componentLines(each.components),
  );
}

function embedLines({ title, description, fields, footer }: APIEmbed): (string | undefined)[] {
  const labelled = (fields ?? []).map(({ name, value }) => {
    // A field that is meant to have no name has a zero-width space for one.
    const label = name.replaceAll("\u200b", "").trim().replace(/:$/, "");
    return label ? `${label}: ${value}` : value;
  });
  return [title, description, ...labelled, footer?.text];
}

/** Writes `>>> `, which quotes the rest of a message, as a `> ` on each line. */
function unfoldQuote(content: string): string {
  for (const match of content.matchAll(/```[\s\S]*?```|^ *>>> /gm)) {
    if (match[0].startsWith("`")) continue;
    return content.slice(0, match.index) + content.slice(match.index + match[0].length).replace(/^/gm, "> ");
  }
  return content;
}

function wordsOf(message: Content, mayEmbed: boolean): string {
  const content = message.content ?? "";
  // A link preview is a web page's words, not the sender's. Some previews are "rich" too, and only bots can embed.
  const embeds = (mayEmbed ? (message.embeds ?? []) : []).filter(
    ({ type, url, provider }) => (type ?? "rich") === "rich" && !provider && !(url && content.includes(url)),
  );
  const pieces = [content, ...embeds.flatMap(embedLines), ...componentLines(message.components as Component[])];
  return pieces.flatMap((piece) => (piece ? [unfoldQuote(piece)] : [])).join("\n");
}

/** Converts Discord's messages into `ChatMessage`s. */
export class Inbound {
  readonly #directory: Directory;
  readonly #rooms: ReadonlyMap<string, string>;
  readonly #handles: ReadonlyMap<string, readonly string[]>;

  constructor({ rooms, members }: DiscordSetup, directory: Directory) {
    this.#directory = directory;
    this.#rooms = new Map([...rooms].map(([room, { channel }]) => [channel, room]));
    this.#handles = handlesByAccount(members);
  }

  /** The configured channel that this one is, or is a thread of. */
  roomChannel(channel: string): string | undefined {
    if (this.#rooms.has(channel)) return channel;
    const parent = parentOf(this.#directory.channels.get(channel));
    return parent && this.#rooms.has(parent) ? parent : undefined;
  }

  isDirect({ channel_id, guild_id }: DiscordMessage): boolean {
    return !guild_id && !this.#rooms.has(channel_id) && !this.#directory.channels.get(channel_id)?.guild_id;
  }

  /** Nothing for our own posts and Discord's notices. */
  read(message: DiscordMessage): ChatMessage | undefined {
    const { id, author, channel_id, message_reference: reference, webhook_id, flags = 0 } = message;
    if (!author || author.id === this.#directory.self || !USER_TYPES.includes(message.type ?? MessageType.Default))
      return;
    const sender: ChatSender =
      webhook_id && !answersCommand(message)
        ? { account: webhook_id, name: author.username, bot: true }
        : senderOf(author);
    const snapshots = message.message_snapshots ?? [];
    const forwarded =
      snapshots.length > 0 || reference?.type === MessageReferenceType.Forward || flags & MessageFlags.IsCrosspost;
    const words = [wordsOf(message, sender.bot), ...snapshots.map((each) => wordsOf(each.message, true))];
    const guild = message.guild_id ?? this.#directory.channels.get(channel_id)?.guild_id;
    const place = this.#place(message);
    const parent = forwarded ? undefined : reference?.message_id;
    return {
      type: "message",
      ref: formatRef(channel_id, id),
      place,
      sender: forwarded ? { ...sender, unverified: true } : sender,
      text: this.#resolveNames(words.filter(Boolean).join("\n"), message.mentions ?? []),
      mentions: message.mentions?.map((user) => user.id),
      files: readFiles(message),
      at: sentAt(message),
      editedAt: editedAt(message),
      streaming: flags & MessageFlags.Loading ? true : undefined,
      replyTo: parent ? formatRef(reference?.channel_id ?? channel_id, parent) : undefined,
      link: guild || place.direct ? `https://discord.com/channels/${guild ?? "@me"}/${channel_id}/${id}` : undefined,
    };
  }

  #place(message: DiscordMessage): ChatPlace {
    const { channel_id } = message;
    if (this.isDirect(message)) return { direct: true, address: { channel: channel_id } };
    const { channels } = this.#directory;
    const channel = this.roomChannel(channel_id) ?? parentOf(channels.get(channel_id)) ?? channel_id;
    return {
      room: this.#rooms.get(channel),
      direct: false,
      thread: channel === channel_id ? undefined : channel_id,
      address: { channel },
      title: channels.get(channel)?.name ?? undefined,
    };
  }

  /** Replaces the ids in mentions, channels and emoji with names, and timestamps with dates. */
  #resolveNames(text: string, mentioned: readonly APIUser[]): string {
    return text.replace(TOKEN, (token, sigil?: string, id = "", emoji?: string, seconds?: string) => {
      if (emoji) return emoji;
      if (seconds) return new Date(Number(seconds) * 1000).toISOString().replace(".000", "");
      if (sigil === "#") {
        const name = this.#directory.channels.get(id)?.name;
        return name ? `#${name}` : token;
      }
      const role = sigil === "@&" ? this.#directory.roles.get(id) : undefined;
      const account = role?.bot ?? id;
      const stranger = role?.name ?? mentioned.find((user) => user.id === account)?.username;
      const names = this.#handles.get(account) ?? (stranger ? [stranger] : []);
      return names.map((name) => `@${name}`).join(" ") || token;
    });
  }
}
