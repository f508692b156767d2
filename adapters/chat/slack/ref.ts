import type { SlackMessage } from "./message.ts";

/** Where a message is. `root` is set for a reply in a thread, since answering it takes the thread's first message. */
export interface MessageRef {
  readonly channel: string;
  readonly ts: string;
  readonly root?: string | undefined;
}

/** A thread's first message names itself as its thread once it has a reply, and must keep its ref all the same. */
export function locate(channel: string, { ts, thread_ts }: Pick<SlackMessage, "ts" | "thread_ts">): MessageRef {
  return { channel, ts, root: thread_ts && thread_ts !== ts ? thread_ts : undefined };
}

export const formatRef = ({ channel, ts, root }: MessageRef): string => `${channel}:${ts}${root ? `:${root}` : ""}`;

export function parseRef(ref: string): MessageRef {
  const [channel = "", ts = "", root] = ref.split(":");
  return { channel, ts, root };
}

/** A Slack timestamp in whole microseconds, or 0 where there is none. */
export const toMicros = (ts: string | undefined): number => Math.round(Number(ts) * 1e6) || 0;

export const toTs = (microseconds: number): string => (microseconds / 1e6).toFixed(6);
