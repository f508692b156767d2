import { recordHandoffsDelivered } from "./delivery/handoffs.ts";
import { pageOtherOwners, recordPaged } from "./delivery/pages.ts";
import type { Queued } from "./delivery/queued.ts";
import { hasInbox, isOn } from "./delivery/sight.ts";
import type { Desk } from "./desk.ts";
import { defuse } from "./grammar/defuse.ts";
import { anchor } from "./incidents/lifecycle.ts";
import { isPageId } from "./incidents/shown.ts";
import { postId } from "./messages/message.ts";
import { recordPingDelivered } from "./standups/down.ts";
import type { Presence } from "./standups/presence.ts";
import { type Handle, mirrorRooms } from "./team.ts";
import { type Button, mention, type Text } from "./text.ts";

export interface Sent extends Queued {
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
export function recordSent(desk: Desk, sent: Sent): void {
  const { kind, to, about, message, post, way = "directly" } = sent;
  const { records, now } = desk;
  // A page is the only thing that goes to an owner about an incident, also where it had to go to the mirror.
  const page = kind === "page" || (kind === "mirror" && to.length > 0);
  if (post && kind !== "board")
    records.posts.put({ id: postId(post.platform, post.ref), at: now, message, about, page: page || undefined });
  if (sent.partial) return;
  recordPaged(desk, sent, way);
  if (page)
    for (const incident of about.flatMap((id) => records.incidents.open(id) ?? [])) anchor(desk, incident, true);
  if (sent.platform !== undefined) recordHandoffsDelivered(desk, sent, sent.platform);
  for (const handle of to) {
    const bell = kind === "wake" && records.bells.open(handle);
    if (bell) records.bells.put({ ...bell, heardAt: now });
    const presence = records.presence.open(handle);
    if (presence?.pings && showsPing(desk, sent, presence)) recordPingDelivered(desk, presence);
  }
}

/** The first ping is a peer's STATUS? or a standup's reminder. The second is a line of its own. */
function showsPing({ team }: Desk, { kind, platform, lines }: Sent, { id, pings }: Presence): boolean {
  if (kind === "wake") return hasInbox(team, id);
  if (!isOn(team, id, platform)) return false;
  if (kind === "relay") return pings?.sent === 1;
  return kind === "reminder" && (lines?.some(({ ping, standup }) => ping || (standup && pings?.sent === 1)) ?? true);
}

export const NO_WAY_TO_PAGE = "The config gives them no chat account or pager.";

export interface Unpaged {
  readonly owner: Handle;
  /** Those that the owner must still hear of. */
  readonly incidents: readonly string[];
  /** What the page's send was about. */
  readonly about: readonly string[];
  readonly text: Text;
  readonly buttons: readonly Button[];
  readonly reason: string;
}

/** A page could not be delivered, so its owner is mentioned where the humans watch, and told why. */
export function recordUnpaged(desk: Desk, { owner, incidents, about, text, buttons, reason }: Unpaged): void {
  const { team } = desk;
  const room = mirrorRooms(team).find(({ platforms }) => platforms.length > 0) ?? team.rooms.get(team.defaultRoom);
  for (const id of incidents)
    desk.note(id, "incident.unpaged", `the page to ${owner} could not be delivered: ${defuse(reason)}`);
  if (!room?.platforms.length) pageOtherOwners(desk, owner, incidents);
  if (incidents.length === 0 || !room) return;
  desk.send({
    kind: "mirror",
    to: [owner],
    about: [...incidents, ...about.filter(isPageId)],
    text: [
      ...text,
      "\n",
      mention(owner),
      `, this page is here because it could not reach you directly: ${defuse(reason)}`,
    ],
    route: { via: "room", room: room.name, platforms: room.platforms, urgent: true, buttons },
  });
}
