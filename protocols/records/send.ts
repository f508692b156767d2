import { z } from "zod";
import { REACTIONS } from "../core/chat-event.ts";
import { buttonSchema, textSchema } from "../core/text.ts";
import { handleField, type Infer, instantField } from "../ledger/schema-fields.ts";
import { INCIDENT_STATUSES } from "./incident.ts";
import { chatSourceSchema } from "./message.ts";

export const SEND_KINDS = [
  "receipt",
  /** Says how a statement was read, and how to correct that. It mentions and wakes nobody. */
  "echo",
  "hint",
  "reminder",
  "notice",
  "mirror",
  "page",
  "wake",
  "relay",
  "board",
  "digest",
  /** A change to pages that have gone out or are waiting. It is no message of its own. */
  "page-update",
] as const;
export type SendKind = (typeof SEND_KINDS)[number];

const routeSchema = z.discriminatedUnion("via", [
  /** The words have gone to inboxes, or back to the caller, and there is nothing to deliver. */
  z.object({ via: z.literal("none") }),
  z.object({ via: z.literal("reaction"), source: chatSourceSchema, mark: z.enum(REACTIONS) }),
  /**
   * To a room, on each of `platforms`. It replies to the message `replyTo`, or to its copy, where there is one on that
   * platform. With `hail`, each agent in `to` must hear it. With `urgent`, it goes ahead of all but pages.
   */
  z.object({
    via: z.literal("room"),
    room: z.string(),
    platforms: z.array(z.string()),
    replyTo: z.string().optional(),
    hail: z.boolean().optional(),
    urgent: z.boolean().optional(),
    buttons: z.array(buttonSchema).optional(),
  }),
  /** A reply beside one chat message, wherever that is. */
  z.object({
    via: z.literal("reply"),
    source: chatSourceSchema,
    room: z.string().nullable(),
    hail: z.boolean().optional(),
  }),
  /**
   * Somebody's message, to its room on each of `platforms`. Every part opens with `lead`, the author's name, which the text lacks. With
   * `edit`, the text replaces that of the copies already made.
   */
  z.object({
    via: z.literal("relay"),
    room: z.string(),
    platforms: z.array(z.string()),
    message: z.string(),
    from: z.string(),
    lead: textSchema,
    replyTo: z.string().optional(),
    edit: z.boolean(),
    urgent: z.boolean(),
  }),
  /** A new direct message to each of the owner's accounts, and an alert to each of its pagers. */
  z.object({
    via: z.literal("page"),
    owner: handleField,
    incidents: z.array(z.string()),
    urgent: z.boolean(),
    buttons: z.array(buttonSchema),
    /** What the pagers get, where that differs from the text. */
    pagerText: textSchema.optional(),
  }),
  /**
   * The incident needs no more paging. Unsent pages that are only about such incidents are dropped; each sent copy
   * gains the text as a last line, and loses the buttons that no longer apply; pagers that were alerted are told.
   */
  z.object({
    via: z.literal("page-update"),
    incident: z.string(),
    status: z.enum(INCIDENT_STATUSES).exclude(["open"]),
  }),
  /** A direct message to an owner: the text, then a sign-in link that is made as it is sent. */
  z.object({ via: z.literal("sign-in"), owner: handleField, platform: z.string() }),
  /** With `key`, it repeats the delivery that had this key, so that a receiver can tell. */
  z.object({ via: z.literal("wake"), agent: handleField, urgent: z.boolean(), key: z.string().optional() }),
  /** The one pinned message of the room, on each of its platforms, edited in place. */
  z.object({ via: z.literal("board"), room: z.string() }),
]);
export type Route = Infer<typeof routeSchema>;

/** One line of a reminder, and what cancels it. Without `ping` or `standup`, a response to its tasks cancels it. */
export const reminderLineSchema = z.object({
  text: textSchema,
  about: z.array(z.string()),
  /** Any sign of life answers it. */
  ping: z.boolean().optional(),
  /** The time in which a standup answers it. */
  standup: z.object({ from: instantField, to: instantField }).optional(),
});
export type ReminderLine = Infer<typeof reminderLineSchema>;

/** One thing that goes out, whatever the platforms. */
export const sendSchema = z.object({
  at: instantField,
  kind: z.enum(SEND_KINDS),
  to: z.array(handleField),
  about: z.array(z.string()),
  text: textSchema,
  route: routeSchema,
  /** The lines that make up the text of a reminder. */
  lines: z.array(reminderLineSchema).optional(),
});
export type Send = Infer<typeof sendSchema>;
