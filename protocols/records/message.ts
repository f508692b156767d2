import { z } from "zod";
import { NOISES, STATEMENT_TYPES } from "../grammar/statement.ts";
import { handleField, type Infer, instantField } from "../ledger/schema-fields.ts";
import type { TableSpec } from "../ledger/table.ts";
import { attachmentSchema } from "./attachment.ts";
import { perMember } from "./group-names.ts";

/** Where a message is on a chat platform. */
export const chatSourceSchema = z.object({
  platform: z.string(),
  ref: z.string(),
  thread: z.string().optional(),
  link: z.string().optional(),
});
export type ChatSource = Infer<typeof chatSourceSchema>;

/** A statement that has had its effect, kept so that an edit amends it and does not repeat it. */
const appliedSchema = z.object({
  type: z.enum(STATEMENT_TYPES),
  subject: z.string(),
  /** The record that it created. */
  made: z.string().optional(),
  /** Its addressees and fields, to tell whether an edit touched them. */
  digest: z.string(),
  /** It changed nothing, and its sender was told why, so an edit that corrects it is applied. */
  refused: z.boolean().optional(),
});
export type AppliedStatement = Infer<typeof appliedSchema>;

const chatOriginSchema = chatSourceSchema.extend({
  account: z.string(),
  direct: z.boolean(),
  /** The members that may have written it, by the account. */
  senders: z.array(handleField),
  /** The agents whose accounts its first version mentioned. Absent where that is not known. */
  mentioned: z.array(handleField).optional(),
  /** The posts that it is made of, where there is more than one. */
  parts: z.array(z.object({ ref: z.string(), text: z.string() })).optional(),
  /** The platform's time for the words that are settling: the first version's, or a later edit's. */
  changedAt: instantField,
  /** The time of those words on Watchbill's clock, where that may be ahead of the platform's. */
  heardAt: instantField.optional(),
  /** It was too long, so only its start is kept, and only an SOS in it counts. */
  cut: z.boolean().optional(),
  /** Whether some version of it has been applied. */
  applied: z.boolean().optional(),
  /** Its latest version brought a file. */
  newFiles: z.boolean().optional(),
  /** What the referee's post that it replies to was about. */
  answers: z.object({ about: z.array(z.string()), page: z.boolean() }).optional(),
});
export type ChatOrigin = Infer<typeof chatOriginSchema>;

const messageSchema = z.object({
  id: z.string(),
  /** A handle; the referee's name; or a stranger's display name, which proves nothing. */
  from: z.string(),
  /** From the transport, never from the text. `shared` is an account of several agents, with no prefix to pick one. */
  role: z.enum(["agent", "owner", "referee", "stranger", "shared"]),
  /** Null in a direct message, in a place that the config does not list, and in the referee's messages to inboxes. */
  room: z.string().nullable(),
  /** With secrets masked. */
  text: z.string(),
  attachments: z.array(attachmentSchema).optional(),
  /** Set where the referee passes on the files of a chat message: that message. */
  filesFrom: z.string().optional(),
  /** Set on the copy of a page in its owner's inbox: the page's id. */
  page: z.string().optional(),
  at: instantField,
  /** The members that it was addressed or delivered to. */
  to: z.array(handleField),
  /** The recipients that its sender gave beside the text. */
  addressed: z.array(handleField).optional(),
  /** The tasks, incidents, rulings and topics that it created, changed or tells of. */
  about: z.array(z.string()),
  replyTo: z.string().optional(),
  thread: z.string().optional(),
  next: handleField.optional(),
  noise: z.enum(NOISES).optional(),
  applied: z.array(appliedSchema).optional(),
  /** Absent on a post through the API. */
  chat: chatOriginSchema.optional(),
  /** Set while a chat message waits for its text to stop changing. */
  settling: z.object({ at: instantField, latest: instantField, late: z.boolean() }).optional(),
  relayed: z.boolean().optional(),
  /** It was an owner's command, and took effect. */
  obeyed: z.boolean().optional(),
  /** Read marks from a platform that has them. */
  readBy: z.record(handleField, instantField).optional(),
});
export type Message = Infer<typeof messageSchema>;

export const messageGroup = {
  sender: perMember("from"),
  /** Those that arrived well after they were written, as in a catch-up. */
  late: "late",
};

export const MESSAGES: TableSpec<Message> = {
  name: "message",
  schema: messageSchema,
  numbered: true,
  isOpen: (message) => message.settling !== undefined,
  dueAt: (message) => message.settling?.at,
  groups: ({ chat, settling }) => {
    const senders = chat?.senders.map(messageGroup.sender) ?? [];
    return settling?.late ? [...senders, messageGroup.late] : senders;
  },
  closedAt: (message) => message.at,
};

/** What a post on a platform is to us, by `postId`: somebody's message, a relay of one, or the referee's words. */
const platformPostSchema = z.object({
  id: z.string(),
  at: instantField,
  message: z.string().optional(),
  /** The platform's time for the newest version received. Only on a post that somebody else wrote. */
  version: instantField.optional(),
  /** Only on an old message that was first received as an edit. `types` are those of its statements, none applied. */
  unapplied: z.object({ writtenAt: instantField, types: z.array(z.string()), told: z.boolean().optional() }).optional(),
  about: z.array(z.string()).optional(),
  page: z.boolean().optional(),
});
export type PlatformPost = Infer<typeof platformPostSchema>;

export const postId = (platform: string, ref: string): string => `${platform} ${ref}`;

export const PLATFORM_POSTS: TableSpec<PlatformPost> = {
  name: "post",
  schema: platformPostSchema,
  isOpen: () => false,
  closedAt: (post) => post.at,
};

/** A member's latest chat message in one room, which its next post may continue. */
const lastMessageSchema = z.object({
  id: z.string(),
  message: z.string(),
  at: instantField,
});
export type LastMessage = Infer<typeof lastMessageSchema>;

export const LAST_MESSAGES: TableSpec<LastMessage> = {
  name: "last-word",
  schema: lastMessageSchema,
  isOpen: () => true,
};

/** What a post through the API did. */
const receiptSchema = z.object({
  id: z.string(),
  /** Whom it was delivered to. */
  to: z.array(handleField),
  /** The tasks, incidents, rulings and topics that it created or changed. */
  about: z.array(z.string()),
  /** What the sender must learn: hints, refusals, warnings. */
  notes: z.array(z.string()),
  /** Set where it was a command, and was refused. `notes` says why. */
  failed: z.boolean().optional(),
  /** Set where this was a retry, and nothing new was done. */
  repeat: z.boolean().optional(),
});
export type PostReceipt = Infer<typeof receiptSchema>;

/** Something that must not be applied twice: a keyed post, a reply, a button press. */
const idempotencySchema = z.object({
  id: z.string(),
  at: instantField,
  receipt: receiptSchema.optional(),
  /** Tells a retry from another request under the same key. */
  fingerprint: z.string().optional(),
});
export type IdempotencyRecord = Infer<typeof idempotencySchema>;

export const IDEMPOTENCY: TableSpec<IdempotencyRecord> = {
  name: "once",
  schema: idempotencySchema,
  isOpen: () => false,
  closedAt: (record) => record.at,
};

/** An account that is not on the roster, remembered so that set-up can offer it. */
const strangerSchema = z.object({
  id: z.string(),
  platform: z.string(),
  account: z.string(),
  name: z.string(),
  bot: z.boolean(),
  at: instantField,
});
export type Stranger = Infer<typeof strangerSchema>;

export const STRANGERS: TableSpec<Stranger> = { name: "stranger", schema: strangerSchema, isOpen: () => true };

/** The defaults of a message. Every key is present, since copying a record is several times quicker if it adds no key. */
export const BLANK_MESSAGE: Message = {
  id: "",
  from: "",
  role: "referee",
  room: null,
  text: "",
  at: 0,
  to: [],
  about: [],
  attachments: undefined,
  addressed: undefined,
  replyTo: undefined,
  thread: undefined,
  next: undefined,
  noise: undefined,
  applied: undefined,
  chat: undefined,
  settling: undefined,
  relayed: undefined,
  obeyed: undefined,
  readBy: undefined,
};
