import type { RuleContext } from "../context/rule-context.ts";
import { idsOfKind } from "../core/ids.ts";
import { type Handle, hasAccountOn, hasInbox, mirrorRooms } from "../core/team.ts";
import { type Button, mention, type Text } from "../core/text.ts";
import { escapeTags } from "../grammar/escape-tags.ts";
import { restartEscalation } from "../incidents/lifecycle.ts";
import { recordPingDelivered } from "../presence/pings.ts";
import { postId } from "../records/message.ts";
import type { Presence } from "../records/presence.ts";
import { startClocksOnWake } from "../tasks/inbox-delivery.ts";
import { recordHandoffsDelivered } from "./handoffs.ts";
import { pageOtherOwners, recordPaged } from "./pages.ts";
import type { QueuedMessage } from "./queued-message.ts";

export interface SentMessage extends QueuedMessage {
  /** The chat platform that took it. */
  readonly platform?: string | undefined;
  /** How it went, such as `on telegram`. */
  readonly way?: string | undefined;
  /** This is one part of a long message, and more parts follow. */
  readonly partial?: boolean | undefined;
  /** The message of which this is a relay. */
  readonly message?: string | undefined;
  readonly post?: { readonly platform: string; readonly ref: string } | undefined;
}

/** Something has got through. Replies to it can now be understood, and the clocks that count from it start. */
export function recordSent(ctx: RuleContext, sent: SentMessage): void {
  const { kind, to, about, message, post, way = "directly" } = sent;
  const { records, now } = ctx;
  // A page is the only thing that goes to an owner about an incident, also where it had to go to the mirror.
  const page = kind === "page" || (kind === "mirror" && to.length > 0);
  if (post && kind !== "board") {
    const id = postId(post.platform, post.ref);
    records.platformPosts.put({ id, at: now, message, about, page: page || undefined });
  }
  if (sent.partial) return;
  recordPaged(ctx, sent, way);
  if (page)
    for (const incident of about.flatMap((id) => records.incidents.getOpen(id) ?? []))
      restartEscalation(ctx, incident, true);
  if (sent.platform !== undefined) recordHandoffsDelivered(ctx, sent, sent.platform);
  for (const handle of to) {
    const state = kind === "wake" && records.wakeStates.getOpen(handle);
    if (state) records.wakeStates.put({ ...state, heardAt: now });
    if (state) startClocksOnWake(ctx, handle);
    const presence = records.presence.getOpen(handle);
    if (presence?.pings && showsPing(ctx, sent, presence)) recordPingDelivered(ctx, presence);
  }
}

/** The first ping is a peer's STATUS? or a standup's reminder. The second is a line of its own. */
function showsPing({ team }: RuleContext, { kind, platform, lines }: SentMessage, { id, pings }: Presence): boolean {
  if (kind === "wake") return hasInbox(team, id);
  if (!hasAccountOn(team, id, platform)) return false;
  if (kind === "relay") return pings?.sent === 1;
  return kind === "reminder" && (lines?.some(({ ping, standup }) => ping || (standup && pings?.sent === 1)) ?? true);
}

export const NO_WAY_TO_PAGE = "The config gives them no chat account or pager.";

export interface UndeliveredPage {
  readonly owner: Handle;
  /** Those that the owner must still be told of. */
  readonly incidents: readonly string[];
  /** What the page's send was about. */
  readonly about: readonly string[];
  readonly text: Text;
  readonly buttons: readonly Button[];
  readonly reason: string;
}

/** A page could not be delivered, so its owner is mentioned in the mirror, and told why. */
export function recordUndeliveredPage(ctx: RuleContext, page: UndeliveredPage): void {
  const { owner, incidents, about, text, buttons, reason } = page;
  const { team } = ctx;
  const room = mirrorRooms(team).find(({ platforms }) => platforms.length > 0) ?? team.rooms.get(team.defaultRoom);
  for (const id of incidents)
    ctx.journal(id, "incident.unpaged", `the page to ${owner} could not be delivered: ${escapeTags(reason)}`);
  if (!room?.platforms.length) pageOtherOwners(ctx, owner, incidents);
  if (incidents.length === 0 || !room) return;
  const why = `, this page is here because it could not reach you directly: ${escapeTags(reason)}`;
  ctx.send({
    kind: "mirror",
    to: [owner],
    about: [...incidents, ...idsOfKind(about, "page")],
    text: [...text, "\n", mention(owner), why],
    route: { via: "room", room: room.name, platforms: room.platforms, urgent: true, buttons },
  });
}
