import { z } from "zod";
import { REACTIONS } from "../../protocols/core/chat-event.ts";
import { buttonSchema, textSchema } from "../../protocols/core/text.ts";
import { backlogSummarySchema } from "../../protocols/delivery/backlog.ts";
import { orderedTasks, RANK } from "../../protocols/delivery/ordering.ts";
import { queuedSchema } from "../../protocols/delivery/queued-message.ts";
import { handleField, type Infer, instantField } from "../../protocols/ledger/schema-fields.ts";
import type { TableSpec } from "../../protocols/ledger/table.ts";
import { sendSchema } from "../../protocols/records/send.ts";
import { placeName } from "./senders.ts";

/** The words of one send. A merged post has several. */
export const pieceSchema = z.object({
  text: textSchema,
  /** Set on somebody's relayed message. */
  relay: z.object({ message: z.string(), from: z.string(), lead: textSchema }).optional(),
});
export type PostPiece = Infer<typeof pieceSchema>;

const targetSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("room"), room: z.string() }),
  z.object({ type: z.literal("direct"), owner: handleField }),
  z.object({ type: z.literal("beside"), ref: z.string() }),
]);

const postPayloadSchema = z.object({
  type: z.literal("post"),
  platform: z.string(),
  target: targetSchema,
  pieces: z.array(pieceSchema),
  buttons: z.array(buttonSchema).optional(),
  /** A message's id. */
  replyTo: z.string().optional(),
  hail: z.object({ agent: handleField, room: z.string().nullable() }).optional(),
  /** The owner whom it signs in. Each try ends with a new link, whose secret is never stored. */
  signIn: handleField.optional(),
  /** Fixed before the first try. From then on the words never change. */
  parts: z.array(textSchema).optional(),
  /** The parts that are posted. */
  refs: z.array(z.string()).optional(),
  /** Changes that came too late for `parts`, to be made once it is posted. */
  later: z.array(sendSchema).optional(),
  warning: z.string().optional(),
  /** Set on the line that stands for stale messages. */
  summary: backlogSummarySchema.optional(),
});
export type PostPayload = Infer<typeof postPayloadSchema>;

const editPayloadSchema = z.object({
  type: z.literal("edit"),
  platform: z.string(),
  ref: z.string(),
  text: textSchema,
  buttons: z.array(buttonSchema).optional(),
  /** The room whose board this is. */
  board: z.string().optional(),
  /** The author of the relayed message that this is. */
  from: z.string().optional(),
});
export type EditPayload = Infer<typeof editPayloadSchema>;

const alertPayloadSchema = z.object({
  type: z.literal("alert"),
  owner: handleField,
  pager: z.string(),
  action: z.enum(["trigger", "acknowledge", "resolve"]),
  urgent: z.boolean(),
  text: textSchema,
});
export type AlertPayload = Infer<typeof alertPayloadSchema>;

/** What one call, or one for each part of a post, hands to an adapter. */
const payloadSchema = z.discriminatedUnion("type", [
  postPayloadSchema,
  editPayloadSchema,
  alertPayloadSchema,
  z.object({ type: z.literal("react"), platform: z.string(), ref: z.string(), mark: z.enum(REACTIONS) }),
  z.object({ type: z.literal("pin"), platform: z.string(), ref: z.string() }),
  z.object({ type: z.literal("ring"), agent: handleField, urgent: z.boolean() }),
]);
export type DeliveryPayload = Infer<typeof payloadSchema>;

const labelSchema = queuedSchema.extend({
  rank: z.enum(RANK),
  /** Shared by the deliveries of one page, until one of them gets through or the rules are told that none does. */
  unheard: z
    .object({ page: z.string(), owner: handleField, text: textSchema, buttons: z.array(buttonSchema) })
    .optional(),
});
export type DeliveryLabel = Infer<typeof labelSchema>;

const progressSchema = z.object({
  id: z.string(),
  /** The start of `Attempt.key`. */
  key: z.string(),
  queuedAt: instantField,
  /** When it was first queued, where it has since lost its place: by a retry, or by waiting in the store. */
  writtenAt: instantField.optional(),
  /**
   * Committed before each call, so that after a crash it is known which calls were in flight. It is the stamp of the
   * term that makes the call, or `true` in format 1.
   */
  sending: z.union([z.string(), z.boolean()]).optional(),
  maybeSentSince: instantField.optional(),
  /** Why the last try failed. */
  trouble: z.string().optional(),
  /** Set once it has waited for so long that the owners are shown it. It is still being tried. */
  stalledAt: instantField.optional(),
  /** Set once it has failed for good. It then waits for an owner. */
  failedAt: instantField.optional(),
  /** Set where it failed because its whole platform did. It is sent again when the platform is back. */
  stranded: z.boolean().optional(),
});
export type DeliveryProgress = Infer<typeof progressSchema>;

export type Delivery<P extends DeliveryPayload = DeliveryPayload> = P & DeliveryLabel & DeliveryProgress;

/** The fields to clear when a delivery starts again. */
export const CLEARED_ERRORS = { trouble: undefined, stalledAt: undefined, unheard: undefined };

/** The `trouble` of a delivery on which our own code threw. */
export const INTERNAL_ERROR = "Watchbill failed on this delivery. Its log has the error.";

/** Whether it is certain that no part of a post has got through, so that its words may still change. */
export function isUnsent({ refs, later, sending, maybeSentSince, trouble }: Delivery<PostPayload>): boolean {
  return !refs && !later && !sending && maybeSentSince === undefined && trouble !== INTERNAL_ERROR;
}

/** The series of delivery ids. */
export const DELIVERY_SERIES = "OUT";

/** Names of the groups in which deliveries are listed. */
export const deliveryGroups = {
  /** Those that have failed for good or stalled. */
  failed: "failed",
  unheard: "unheard",
  /** The pages for an SOS that are still being tried. */
  sos: "sos",
  /** Those that will be listed as delayed if they wait too long. */
  unlisted: "unlisted",
  unlistedPages: "unlisted pages",
  bucket: (tier: "urgent" | "usual" | "failed", place: string): string => `${tier} for ${place}`,
  task: (platform: string, task: string): string => `task ${platform} ${task}`,
  page: (page: string): string => `page ${page}`,
  failedWith: (reason: string): string => `failed ${reason}`,
  stranded: (platform: string): string => `stranded ${platform}`,
  incident: (id: string): string => `incident ${id}`,
  relay: (platform: string, message: string): string => `relay ${platform} ${message}`,
  board: (platform: string, room: string): string => `board ${platform} ${room}`,
};

/** The group of the deliveries that set the same thing, so that the newest makes the others needless. */
export function replaceKeyOf(payload: DeliveryPayload & Pick<DeliveryLabel, "kind">): string | undefined {
  switch (payload.type) {
    case "edit":
    case "react":
    case "pin":
      return `${payload.type} ${payload.platform} ${payload.ref}`;
    case "ring":
      return `ring ${payload.agent}`;
    case "post":
      return payload.kind === "board" && payload.target.type === "room"
        ? deliveryGroups.board(payload.platform, payload.target.room)
        : undefined;
    case "alert":
      return undefined;
  }
}

/** Whether an owner should see that it failed. A receipt or a board's edit is only logged. */
export function isWorthShowing(delivery: Delivery): boolean {
  return delivery.type !== "react" && (delivery.type !== "edit" || delivery.board === undefined);
}

/** The group whose size in memory is limited. The rules already limit waiting pages, wakes and boards. */
export function bucketOf(delivery: Delivery): string | undefined {
  const { type, rank, incidents, failedAt } = delivery;
  if (type === "ring" || rank === RANK.board || (incidents && failedAt === undefined)) return undefined;
  const tier = failedAt !== undefined ? "failed" : rank <= RANK.urgent ? "urgent" : "usual";
  return deliveryGroups.bucket(tier, placeName(delivery));
}

function groupsOf(delivery: Delivery): string[] {
  const result = delivery.incidents?.map(deliveryGroups.incident) ?? [];
  const slot = replaceKeyOf(delivery);
  if (slot) result.push(slot);
  if ((delivery.failedAt ?? delivery.stalledAt) !== undefined) result.push(deliveryGroups.failed);
  // A wake's command may run for hours.
  else if (delivery.type !== "ring" && isWorthShowing(delivery))
    result.push(delivery.incidents ? deliveryGroups.unlistedPages : deliveryGroups.unlisted);
  if (delivery.rank === RANK.sos && delivery.failedAt === undefined) result.push(deliveryGroups.sos);
  const bucket = bucketOf(delivery);
  if (bucket) result.push(bucket);
  if (delivery.failedAt !== undefined && delivery.trouble) result.push(deliveryGroups.failedWith(delivery.trouble));
  if (delivery.stranded && "platform" in delivery) result.push(deliveryGroups.stranded(delivery.platform));
  if (delivery.unheard) result.push(deliveryGroups.unheard, deliveryGroups.page(delivery.unheard.page));
  if (delivery.type !== "post") return result;
  for (const { relay } of delivery.pieces)
    if (relay) result.push(deliveryGroups.relay(delivery.platform, relay.message));
  for (const task of new Set(orderedTasks(delivery))) result.push(deliveryGroups.task(delivery.platform, task));
  return result;
}

/** A delivery is removed once it is made. */
export const DELIVERIES: TableSpec<Delivery> = {
  name: "delivery",
  schema: payloadSchema.and(labelSchema.extend(progressSchema.shape)),
  numbered: true,
  isOpen: () => true,
  groups: groupsOf,
};
