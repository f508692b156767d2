import type { Desk } from "../desk.ts";
import { prose } from "../grammar/prose.ts";
import { reportLimit } from "../limits/alert.ts";
import type { Message } from "../messages/message.ts";
import { namesOf } from "../names.ts";
import { bold, mention } from "../text.ts";
import { platformsAllowed } from "../visibility/private-messages.ts";
import { clipped } from "../words.ts";
import { isPaused } from "./wakes.ts";

function platformsFor(desk: Desk, message: Message): readonly string[] {
  const room = message.room === null ? undefined : desk.team.rooms.get(message.room);
  const others = room?.platforms.filter((platform) => platform !== message.chat?.platform) ?? [];
  return platformsAllowed(desk, message, others);
}

/** The name over a relay. Only a member gets a bare one, so that no guest can pass for a member. */
function label({ from, role }: Message): string {
  if (role === "agent") return from.toUpperCase();
  if (role === "owner") return `${from.toUpperCase()} (owner)`;
  return `guest ${clipped(from.replace(/[^\p{L}\p{N}_. -]/gu, ""), 40)}`;
}

function send(desk: Desk, message: Message, urgent: boolean): void {
  const { id, room, from, replyTo, about } = message;
  const platforms = platformsFor(desk, message);
  if (room === null || platforms.length === 0) return;
  const words = prose(message.text, namesOf(desk));
  const unnamed = message.addressed?.filter(
    (to) => !words.some((span) => typeof span !== "string" && span.type === "mention" && span.handle === to),
  );
  const lead = [bold(`[${label(message)}]:`), " "];
  desk.send({
    kind: "relay",
    to: message.to,
    about,
    text: [...(unnamed ?? []).flatMap((to) => [mention(to), " "]), ...words],
    route: { via: "relay", room, platforms, message: id, from, lead, replyTo, edit: message.relayed === true, urgent },
  });
}

/** Shows a message on its room's other platforms, or holds it through a pause. Says whether it has been shown. */
export function relay(desk: Desk, message: Message, urgent: boolean): boolean {
  if (platformsFor(desk, message).length === 0) return false;
  if (!urgent && message.role !== "owner" && isPaused(desk, message.from)) {
    if (desk.records.heldRelays.size >= desk.team.rules.openPerTeam) reportLimit(desk, { kind: "relays" });
    else desk.records.heldRelays.put({ id: message.id, from: message.from });
    return message.relayed === true;
  }
  send(desk, message, urgent);
  return true;
}

/** Relays, in order, what a pause that has now ended held back. */
export function releaseRelays(desk: Desk): void {
  const { heldRelays, messages } = desk.records;
  const ids = heldRelays
    .list("all")
    .filter(({ from }) => !isPaused(desk, from))
    .map(({ id }) => id);
  for (const message of messages.getAll(ids)) {
    if (!message || message.settling) continue;
    send(desk, message, false);
    messages.put({ ...message, relayed: true });
  }
  for (const id of ids) heldRelays.remove(id);
}
