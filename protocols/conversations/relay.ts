import { isPaused } from "../context/availability.ts";
import { fileLines } from "../context/file-lines.ts";
import { truncate } from "../context/formatting.ts";
import { namesOf } from "../context/member-names.ts";
import type { RuleContext } from "../context/rule-context.ts";
import { bold, mention } from "../core/text.ts";
import { toRelayText } from "../grammar/relay-text.ts";
import { reportLimit } from "../limits/limit-incident.ts";
import { filesOf } from "../records/attachment.ts";
import type { Message } from "../records/message.ts";
import { allowedPlatforms } from "../visibility/private-messages.ts";

function platformsFor(ctx: RuleContext, message: Message): readonly string[] {
  const room = message.room === null ? undefined : ctx.team.rooms.get(message.room);
  const others = room?.platforms.filter((platform) => platform !== message.chat?.platform) ?? [];
  return allowedPlatforms(ctx, message, others);
}

/** The author's name on a relay. Only a member's name is shown without a label, so a guest cannot pose as a member. */
function label({ from, role }: Message): string {
  if (role === "agent") return from.toUpperCase();
  if (role === "owner") return `${from.toUpperCase()} (owner)`;
  return `guest ${truncate(from.replace(/[^\p{L}\p{N}_. -]/gu, ""), 40)}`;
}

function send(ctx: RuleContext, message: Message, urgent: boolean): void {
  const { id, room, from, replyTo, about } = message;
  const platforms = platformsFor(ctx, message);
  if (room === null || platforms.length === 0) return;
  const words = toRelayText(message.text, namesOf(ctx));
  const unnamed = message.addressed?.filter(
    (to) => !words.some((span) => typeof span !== "string" && span.type === "mention" && span.handle === to),
  );
  const files = fileLines(filesOf(message)).map((line, i) => (i > 0 || message.text.trim() ? `\n${line}` : line));
  const lead = [bold(`[${label(message)}]:`), " "];
  ctx.send({
    kind: "relay",
    to: message.to,
    about,
    text: [...(unnamed ?? []).flatMap((to) => [mention(to), " "]), ...words, ...files],
    route: { via: "relay", room, platforms, message: id, from, lead, replyTo, edit: message.relayed === true, urgent },
  });
}

/** Shows a message on its room's other platforms, or holds it through a pause. Says whether it has been shown. */
export function relayMessage(ctx: RuleContext, message: Message, urgent: boolean): boolean {
  if (platformsFor(ctx, message).length === 0) return false;
  if (!urgent && message.role !== "owner" && isPaused(ctx, message.from)) {
    if (ctx.records.heldRelays.size >= ctx.team.rules.openPerTeam) reportLimit(ctx, { kind: "relays" });
    else ctx.records.heldRelays.put({ id: message.id, from: message.from });
    return message.relayed === true;
  }
  send(ctx, message, urgent);
  return true;
}

/** Relays, in order, what a pause that has now ended held back. */
export function releaseRelays(ctx: RuleContext): void {
  const { heldRelays, messages } = ctx.records;
  const ids = heldRelays.list("all").flatMap(({ id, from }) => (isPaused(ctx, from) ? [] : id));
  for (const message of messages.getAll(ids)) {
    if (!message || message.settling) continue;
    send(ctx, message, false);
    messages.put({ ...message, relayed: true });
  }
  for (const id of ids) heldRelays.remove(id);
}
