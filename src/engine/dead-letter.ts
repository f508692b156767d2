import { fieldLines, truncate } from "../../protocols/context/formatting.ts";
import type { RuleContext } from "../../protocols/context/rule-context.ts";
import type { ChatEvent } from "../../protocols/core/chat-event.ts";
import { maskSecrets } from "../../protocols/core/secrets.ts";
import { addFault } from "../../protocols/incidents/add-fault.ts";
import { findIncident, openIncident } from "../../protocols/incidents/lifecycle.ts";
import { sendersOf } from "../../protocols/messages/identity.ts";
import { isTooLong } from "../../protocols/messages/oversize.ts";
import type { Message } from "../../protocols/records/message.ts";

const DEDUP_KEY = "unapplied";
/** No character takes more than three bytes for each of its code units. */
const MOST_KEPT = 20_000;

/** Closes a message that the rules throw on, and tells the owners of it: one incident, however many there are. */
export function deadLetterMessage(ctx: RuleContext, message: Message): void {
  const { records } = ctx;
  const { id, chat, room, role } = message;
  const from = role === "stranger" ? "a stranger" : message.from;
  const cause = { message: id };
  const what = `${id} from ${from} was kept but not applied, through a bug in Watchbill`;
  // The text of a direct message must not appear in a mirror.
  const words = fieldLines({ "It said": room === null ? undefined : message.text });
  const details = [...words, "This incident's journal lists any more such messages."];
  const earlier = findIncident(ctx, DEDUP_KEY);
  const shown = { summary: what, details, link: chat?.link };
  const incident = earlier
    ? addFault(ctx, { ...earlier, ...shown }, { parties: [] })
    : openIncident(ctx, { kind: "platform", cause: DEDUP_KEY, parties: [], ...shown }, cause);
  for (const subject of [incident.id, id])
    ctx.journal(subject, "message.unapplied", [what, ...words].join(". "), cause);
  records.messages.put({ ...message, settling: undefined, about: [...new Set([...message.about, incident.id])] });
  // Deadlines may have been waiting for it to settle.
  records.restoreDeferred();
}

/** Stores the text of an event that the rules throw on, relying on few of its fields. Gives a button's answer. */
export function deadLetterEvent(ctx: RuleContext, platform: string, event: ChatEvent): string | undefined {
  if (event.type === "button") return "That failed, through a bug in Watchbill. Nothing has changed.";
  if (event.type === "read") return undefined;
  const { records, team, now } = ctx;
  const key = `${DEDUP_KEY} ${platform} ${event.ref} ${event.editedAt}`;
  if (records.idempotency.get(key)) return undefined;
  records.idempotency.put({ id: key, at: now });
  const [sender, second] = event.sender ? sendersOf(team, platform, event.sender) : [];
  const text = maskSecrets(String(event.text), team.secrets);
  deadLetterMessage(ctx, {
    id: records.nextId("M"),
    from: sender?.handle ?? platform,
    role: second ? "shared" : (sender?.role ?? "stranger"),
    room: event.place?.room ?? null,
    text: isTooLong(text) ? truncate(text, MOST_KEPT) : text,
    at: now,
    to: [],
    about: [],
  });
  return undefined;
}
