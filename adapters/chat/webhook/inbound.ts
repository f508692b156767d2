import { z } from "zod";
import type { ChatEvent, ChatMessage, ChatSender } from "../../../protocols/core/chat-event.ts";
import { escapeRegExp } from "../../../protocols/core/escapes.ts";
import { MAX_FILES } from "../../../protocols/core/files.ts";
import { DAY } from "../../../protocols/time/duration.ts";
import type { WebhookSetup } from "./platform.ts";
import { formatRef, gatewayId } from "./ref.ts";

/** Many languages write an absent value as null. */
const maybe = <Value>(schema: z.ZodType<Value>): z.ZodType<Value | undefined> =>
  schema.nullish().transform((value) => value ?? undefined);

const instant = z.iso
  .datetime({ offset: true, error: "must be an ISO 8601 time with a zone, such as 2027-03-01T09:00:00Z" })
  .transform((time) => Date.parse(time));

const sender = z
  .object({
    id: gatewayId,
    username: maybe(z.string().max(256)),
    name: maybe(z.string().max(256)),
    bot: maybe(z.boolean()),
    unverified: maybe(z.boolean()),
  })
  .transform(({ id, bot = false, ...rest }): ChatSender => ({ account: id, bot, ...rest }));

const file = z.object({
  id: gatewayId,
  name: maybe(z.string()),
  type: maybe(z.string()),
  size: maybe(z.int().min(0)),
});

const message = z
  .object({
    id: gatewayId,
    channel: maybe(gatewayId),
    direct: maybe(z.boolean()),
    thread: maybe(gatewayId),
    sender,
    text: maybe(z.string()),
    attachments: maybe(z.array(file).max(MAX_FILES)),
    mentions: maybe(z.array(z.object({ id: gatewayId, text: z.string().min(1).max(256) })).max(100)),
    at: maybe(instant),
    editedAt: maybe(instant),
    streaming: maybe(z.boolean()),
    replyTo: maybe(gatewayId),
    link: maybe(z.url({ protocol: /^https?$/ }).max(2048)),
  })
  .refine(({ channel, direct }) => channel !== undefined || direct, "needs a channel, or direct: true")
  .refine(({ text, attachments }) => text !== undefined || attachments?.length, {
    path: ["text"],
    error: "is needed, unless the message has attachments",
  });

/** What a gateway may post. Nothing that Watchbill sends fits it, so a signed call cannot be played back to us. */
export const gatewayEventSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("message"), data: message }),
  z.object({ type: z.literal("button"), data: z.object({ sender, command: z.string().min(1).max(64) }) }),
]);

type GatewayMessage = z.infer<typeof message>;

/** `id` is the delivery's webhook id. Undefined for an echo of our own post. */
export function eventOf(
  { type, data }: z.infer<typeof gatewayEventSchema>,
  id: string,
  setup: WebhookSetup,
): ChatEvent | undefined {
  if (data.sender.account === setup.settings.self) return undefined;
  return type === "button" ? { type, id, ...data } : messageOf(data, setup);
}

function messageOf(received: GatewayMessage, { rooms, members }: WebhookSetup): ChatMessage {
  const { id, thread, sender, editedAt, streaming, replyTo, link } = received;
  const channel = received.direct ? undefined : received.channel;
  const to = channel === undefined ? { user: sender.account } : { channel };
  const at = received.at ?? editedAt ?? Date.now();
  const room = [...rooms].find(([, address]) => address.channel === channel)?.[0];
  return {
    type: "message",
    ref: formatRef({ to, id }),
    place: { room, direct: channel === undefined, thread, address: channel === undefined ? {} : { channel } },
    sender,
    text: withHandles(received, members),
    mentions: received.mentions?.map((mention) => mention.id),
    files: received.attachments,
    at,
    editedAt,
    // A gateway that held a message during an outage may deliver only its last version.
    missed: editedAt !== undefined && editedAt - at <= DAY ? true : undefined,
    textChanged: editedAt === undefined ? undefined : true,
    streaming,
    replyTo: replyTo === undefined ? undefined : formatRef({ to, id: replyTo }),
    link,
  };
}

/** Writes each mention of a member as `@handle`. One that names an account shared by several stays as it is. */
function withHandles({ text = "", mentions = [] }: GatewayMessage, members: WebhookSetup["members"]): string {
  if (mentions.length === 0) return text;
  const written = new Map(
    mentions.map((mention) => {
      const [member, another] = members.filter(({ account }) => account === mention.id);
      return [mention.text, member && !another ? `@${member.handle}` : mention.text];
    }),
  );
  const longestFirst = [...written.keys()].sort((a, b) => b.length - a.length);
  const anyOf = longestFirst.map(escapeRegExp).join("|");
  const whole = new RegExp(`(?<![\\p{L}\\p{N}_])(?:${anyOf})(?![\\p{L}\\p{N}_])`, "gu");
  return text.replace(whole, (found) => written.get(found) ?? found);
}
