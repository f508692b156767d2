import { hash } from "node:crypto";
import { z } from "zod";
import { rosterNames } from "../../protocols/context/member-names.ts";
import type { RuleContext } from "../../protocols/context/rule-context.ts";
import { idsOfKind } from "../../protocols/core/ids.ts";
import { isRefusal, type Refusal, refuse } from "../../protocols/core/refusal.ts";
import { maskingWarning, maskSecrets } from "../../protocols/core/secrets.ts";
import type { Handle, Team } from "../../protocols/core/team.ts";
import { parse } from "../../protocols/grammar/parse.ts";
import { keysForPost, type PostRequest, postMessage as postDraft } from "../../protocols/messages/api-post.ts";
import { isTooLong, mayHoldSos, TOO_LONG } from "../../protocols/messages/oversize.ts";
import { unreadWarnings } from "../../protocols/notifications/unread-summary.ts";
import { messageFor, taskViewFor } from "../../protocols/reports/redacted-views.ts";
import { TASK } from "../../protocols/reports/view-schemas.ts";
import type { TaskView } from "../../protocols/reports/views.ts";
import { recordHeartbeat } from "../../protocols/standups/standup.ts";
import { toIso } from "../../protocols/time/instant.ts";
import { isPartyTo } from "../../protocols/visibility/readers.ts";
import { yieldIfDue } from "../system/slices.ts";
import { arrayOf, commaList, idField, nameField, stringList, timeField } from "./field-schemas.ts";
import { runOnThread } from "./long-text.ts";
import { MESSAGE_VIEW, messageView, RECIPIENTS, recipientsOf } from "./message-view.ts";
import { defineOperation, type Services } from "./operation.ts";
import { spendPost } from "./rate-limiter.ts";

/** In characters. A longer text can take over a millisecond to read. */
const LONGEST_USUAL_POST = 4096;

export function refuseIfLarge(text: string): Refusal | undefined {
  return isTooLong(text) ? refuse("too-large", TOO_LONG) : undefined;
}

/** The first test spares a flooding client's other posts the parser. */
function isSos(text: string, team: Team, sender: Handle): boolean {
  if (!mayHoldSos(text)) return false;
  return parse(text, rosterNames(team), sender).statements.some(({ type }) => type === "sos");
}

/** The referee masks the text. A thread's name and a key are stored too, and masking would make two of them one. */
function withoutSecrets(draft: PostRequest, { secrets }: Team): PostRequest | Refusal {
  const { thread, key } = draft;
  if (thread && maskSecrets(thread, secrets) !== thread)
    return refuse("invalid", "The thread's name holds a secret. Choose another.");
  return key && maskSecrets(key, secrets) !== key ? { ...draft, key: hash("sha256", key) } : draft;
}

function tasksAmong(ctx: RuleContext, caller: Handle, about: readonly string[]): TaskView[] {
  const tasks = ctx.records.tasks.getAll(idsOfKind(about, "task"));
  return tasks.flatMap((task) => (task ? taskViewFor(ctx, caller, task) : []));
}

export const post = defineOperation({
  summary: "Post a message. The answer comes once it is on disk, and says what it did.",
  who: "member",
  headers: { "idempotency-key": "key" },
  input: z.strictObject({
    text: z.string().regex(/\S/, "give some words"),
    room: nameField
      .optional()
      .describe("By default, the room of the thread or of the message answered, else the first."),
    to: commaList(nameField, 1000).optional().describe("Recipients besides those that the text names."),
    thread: nameField.optional().describe("A name that you pick. The first entry opens the thread."),
    replyTo: idField("M").optional(),
    next: nameField.optional().describe("Whose turn it is next in the thread, or `owner` to ask for one."),
    key: nameField.optional().describe("A retry with the same key is the same message."),
  }),
  output: z.object({
    id: z.string(),
    to: stringList.describe("Whom it was delivered to."),
    about: stringList.describe("The tasks, incidents, rulings and topics that it made or changed."),
    tasks: arrayOf(TASK),
    notes: stringList.describe("What the sender must learn: hints, refusals and warnings."),
    failed: z.boolean().optional().describe("Set where it was an owner's command, and was refused. `notes` says why."),
    repeat: z.boolean().optional().describe("Set where this was a retry, and nothing new was done."),
  }),
  async run(services: Services, caller, given) {
    const { team } = services.engine.config;
    const large = refuseIfLarge(given.text);
    const { agents, owners, secrets } = team;
    const cut =
      large && mayHoldSos(given.text)
        ? await runOnThread("truncateOversize", given.text, { agents, owners, secrets }, caller)
        : undefined;
    if (large && !cut?.hasSos) return large;
    const draft = withoutSecrets(cut ? { ...given, cut } : given, team);
    if (isRefusal(draft)) return draft;
    const limited = spendPost(services, caller);
    const isBulk = !cut && draft.text.length > LONGEST_USUAL_POST;
    if (limited && isBulk) await yieldIfDue();
    if (limited && !cut && !isSos(draft.text, team, caller)) return limited;
    return services.engine.decide(
      (ctx) => {
        const receipt = postDraft(ctx, caller, draft);
        if (isRefusal(receipt)) return receipt;
        const { id, to, about, failed, repeat } = receipt;
        const notes = [...receipt.notes, ...unreadWarnings(ctx, caller)];
        return { id, to, about, notes, tasks: tasksAmong(ctx, caller, about), failed, repeat };
      },
      (records) => keysForPost(records, caller, draft),
      isBulk ? "bulk" : "usual",
    );
  },
});

export const message = defineOperation({
  summary: "A message, and how far it has got with each recipient. For its sender, its recipients and owners.",
  who: "member",
  input: z.strictObject({ id: idField("M") }),
  output: MESSAGE_VIEW.extend({ recipients: RECIPIENTS, tasks: arrayOf(TASK) }),
  run: ({ engine }, caller, { id }) =>
    engine.decide((ctx) => {
      const found = ctx.records.messages.get(id);
      if (!found || !isPartyTo(ctx, caller, found)) return notYourMessage(id);
      return {
        ...messageView(messageFor(ctx, caller, found)),
        recipients: recipientsOf(ctx, id),
        tasks: tasksAmong(ctx, caller, found.about),
      };
    }),
});

/** The same words for a message that is another's as for one that does not exist. */
function notYourMessage(id: string): Refusal {
  return refuse("not-found", `You have sent or been sent no message ${id}. Check the id.`);
}

export const heartbeat = defineOperation({
  summary: "Give a sign of life. With `current`, it is a standup too.",
  who: "member",
  input: z.strictObject({
    current: z.string().trim().min(1).optional().describe("What you are working on."),
    check: z
      .string()
      .toLowerCase()
      .pipe(z.enum(["pass", "fail", "pending"]))
      .optional()
      .describe("pass, fail or pending."),
    blocked: z.string().optional(),
    next: z.string().optional(),
  }),
  output: z.object({
    at: timeField,
    standup: z.boolean(),
    notes: stringList.optional().describe("Says so if mail lies unread, or a secret was masked."),
  }),
  async run(services: Services, caller, { current, ...rest }) {
    if (current === undefined && Object.keys(rest).length > 0) {
      return refuse("invalid", "A standup needs `current`: say what you are working on.");
    }
    const standup = current === undefined ? undefined : { current, ...rest };
    if (standup && services.engine.config.team.owners.has(caller)) {
      return refuse("forbidden", "Only agents give standups. Use the agent's own token.");
    }
    const refusal = standup && (refuseIfLarge(Object.values(standup).join("")) ?? spendPost(services, caller));
    if (refusal) return refusal;
    return services.engine.decide((ctx) => {
      recordHeartbeat(ctx, caller, standup);
      const written = Object.values(standup ?? {}).join(" ");
      const warning = maskingWarning(written, maskSecrets(written, ctx.team.secrets));
      const notes = [warning ?? [], unreadWarnings(ctx, caller)].flat();
      return { at: toIso(ctx.now), standup: standup !== undefined, ...(notes.length > 0 && { notes }) };
    });
  },
});
