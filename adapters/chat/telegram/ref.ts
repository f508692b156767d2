import type { TelegramAddress } from "./platform.ts";

export interface MessageRef extends TelegramAddress {
  readonly message: number;
  /** The author, where that is another bot: a reply to this message is sure to reach it. */
  readonly bot?: number | undefined;
}

export const formatRef = ({ chat, message, topic, bot }: MessageRef): string =>
  `${chat}:${message}:${topic ?? ""}:${bot ?? ""}`;

export function parseRef(ref: string | undefined): MessageRef | undefined {
  const [, chat, message, topic, bot] = /^(-?\d+):(\d+):(\d*):(\d*)$/.exec(ref ?? "") ?? [];
  if (!chat) return undefined;
  return {
    chat: Number(chat),
    message: Number(message),
    topic: Number(topic) || undefined,
    bot: Number(bot) || undefined,
  };
}
