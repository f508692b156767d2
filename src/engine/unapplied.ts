import type { ChatEvent } from "../../protocols/chat-event.ts";
import type { Desk } from "../../protocols/desk.ts";
import { addFault } from "../../protocols/incidents/joining.ts";
import { incidentFor, openIncident } from "../../protocols/incidents/lifecycle.ts";
import { sendersOf } from "../../protocols/messages/identity.ts";
import type { Message } from "../../protocols/messages/message.ts";
import { isTooLong } from "../../protocols/messages/retries.ts";
import { mask } from "../../protocols/secrets.ts";
import { clipped, labelled } from "../../protocols/words.ts";

const CAUSE = "unapplied";
/** No character takes more than three bytes for each of its code units. */
const MOST_KEPT = 20_000;

/** Closes a message that the rules throw on, and tells the owners of it: one incident, however many there are. */
export function shelve(desk: Desk, message: Message): void {
  const { records, team } = desk;
  const { id, chat, room, role } = message;
  const from = role === "stranger" ? "a stranger" : message.from;
  const cause = { message: id };
  const what = `${id} from ${from} was kept but not applied, through a bug in Watchbill`;
  // The words of a direct message are for no mirror.
  const words = labelled({ "It said": room === null ? undefined : message.text });
  const details = [...words, "This incident's journal lists any more such messages."];
  const fault = { parties: [], owners: [...team.owners.keys()] };
  const earlier = incidentFor(desk, CAUSE);
  const incident = earlier
    ? addFault(desk, { ...earlier, summary: what, details, link: chat?.link }, fault)
    : openIncident(
        desk,
        {
          kind: "platform",
          cause: CAUSE,
          summary: what,
          details,
          ...fault,
          link: chat?.link,
        },
        cause,
      );
  for (const subject of [incident.id, id]) desk.note(subject, "message.unapplied", [what, ...words].join(". "), cause);
  records.messages.put({ ...message, settling: undefined, about: [...new Set([...message.about, incident.id])] });
  // Clocks may have been waiting for it to settle.
  records.recall();
}

/** Keeps the words of an event that the rules throw on, trusting as little of it as can be. Gives a button's answer. */
export function keepUnheard(desk: Desk, platform: string, event: ChatEvent): string | undefined {
  if (event.type === "button") return "That failed, through a bug in Watchbill. Nothing has changed.";
  if (event.type === "read") return undefined;
  const { records, team, now } = desk;
  const key = `${CAUSE} ${platform} ${event.ref} ${event.editedAt}`;
  if (records.once.get(key)) return undefined;
  records.once.put({ id: key, at: now });
  const [sender, rival] = event.sender ? sendersOf(team, platform, event.sender) : [];
  const text = mask(String(event.text), team.secrets);
  shelve(desk, {
    id: records.nextId("M"),
    from: sender?.handle ?? platform,
    role: rival ? "shared" : (sender?.role ?? "stranger"),
    room: event.place?.room ?? null,
    text: isTooLong(text) ? clipped(text, MOST_KEPT) : text,
    at: now,
    to: [],
    about: [],
  });
  return undefined;
}
