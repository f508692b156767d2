import { type APIUser, ChannelType, type GatewayDispatchPayload, Routes } from "discord-api-types/v10";
import { BoundedMap } from "../bounded-map.ts";
import type { ApiRead, ApiResult, DiscordApi } from "./client.ts";

/** The part of a channel or thread that matters here. */
export interface Channel {
  readonly id: string;
  readonly type?: ChannelType | undefined;
  readonly name?: string | null | undefined;
  readonly guild_id?: string | undefined;
  /** A thread's channel, or a channel's category. */
  readonly parent_id?: string | null | undefined;
  readonly last_message_id?: string | null | undefined;
  readonly thread_metadata?: { readonly archived?: boolean; readonly archive_timestamp?: string } | undefined;
}

interface Role {
  readonly name: string;
  /** The bot that this is the managed role of. */
  readonly bot: string | undefined;
}

const THREADS = [ChannelType.AnnouncementThread, ChannelType.PublicThread, ChannelType.PrivateThread];
const MAX_CHANNELS = 5_000;

/** The channel that a thread is in. */
export function parentOf(channel: Channel | undefined): string | undefined {
  return channel?.type !== undefined && THREADS.includes(channel.type) ? (channel.parent_id ?? undefined) : undefined;
}

export const isForum = (channel: Channel | undefined): boolean =>
  channel?.type === ChannelType.GuildForum || channel?.type === ChannelType.GuildMedia;

/** A cache of channels and roles. It does not grow with the number of messages. */
export class Directory {
  /** The bot's own user id, once known. */
  self: string | undefined;
  readonly channels = new BoundedMap<Channel>(MAX_CHANNELS);
  readonly roles = new Map<string, Role>();
  readonly #directs = new Map<string, string>();
  readonly #api: DiscordApi;

  constructor(api: DiscordApi) {
    this.#api = api;
  }

  applyEvent(event: GatewayDispatchPayload): void {
    switch (event.t) {
      case "READY":
        this.self = event.d.user.id;
        break;
      case "GUILD_CREATE":
        for (const channel of [...(event.d.threads ?? []), ...(event.d.channels ?? [])])
          this.remember({ ...channel, guild_id: event.d.id });
        for (const { id, name, tags } of event.d.roles ?? []) this.roles.set(id, { name, bot: tags?.bot_id });
        break;
      case "GUILD_ROLE_CREATE":
      case "GUILD_ROLE_UPDATE":
        this.roles.set(event.d.role.id, { name: event.d.role.name, bot: event.d.role.tags?.bot_id });
        break;
      case "GUILD_ROLE_DELETE":
        this.roles.delete(event.d.role_id);
        break;
      case "CHANNEL_CREATE":
      case "CHANNEL_UPDATE":
      case "THREAD_CREATE":
      case "THREAD_UPDATE":
        this.remember(event.d);
        break;
      case "CHANNEL_DELETE":
      case "THREAD_DELETE":
        this.channels.delete(event.d.id);
        break;
    }
  }

  remember({ id, type, name, guild_id, parent_id, last_message_id, thread_metadata }: Channel): void {
    this.channels.set(id, { id, type, name, guild_id, parent_id, last_message_id, thread_metadata });
  }

  async channel(id: string, read: ApiRead): Promise<ApiResult<Channel>> {
    const known = this.channels.get(id);
    if (known) return { ok: true, body: known };
    const answer = await read<Channel>(Routes.channel(id));
    if (answer.ok) this.remember({ ...answer.body, id });
    return answer;
  }

  /** The id of the direct channel with an account. Opening one shows them nothing. */
  async directChannel(account: string, signal?: AbortSignal): Promise<ApiResult<string>> {
    const known = this.#directs.get(account);
    if (known) return { ok: true, body: known };
    const body = { recipient_id: account };
    const answer = await this.#api.call<Channel>("POST", Routes.userChannels(), { body, signal });
    if (!answer.ok) return answer;
    if (!answer.body.id) return { ok: false, kind: "permanent", reason: "Discord's answer named no direct channel" };
    this.#directs.set(account, answer.body.id);
    return { ok: true, body: answer.body.id };
  }

  async fetchSelf(): Promise<ApiResult<string>> {
    if (this.self) return { ok: true, body: this.self };
    const answer = await this.#api.read<APIUser>(Routes.user());
    if (!answer.ok) return answer;
    this.self = answer.body.id;
    return { ok: true, body: this.self };
  }
}
