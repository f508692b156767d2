import type { Outgoing } from "../../adapters/chat/port.ts";
import type { Attempt, Outcome } from "../../adapters/outcome.ts";
import { toPlainText } from "../../protocols/core/text.ts";
import { incidentsToPage } from "../../protocols/delivery/pages.ts";
import { recordWakeStart } from "../../protocols/notifications/wake-attempts.ts";
import { wakeText } from "../../protocols/notifications/wakes.ts";
import { roomKeyOf } from "../../protocols/records/presence.ts";
import { acknowledgeLink } from "../sign-in/acknowledge-link.ts";
import { issueLink } from "../sign-in/passes.ts";
import type { AlertParcel, Delivery, PostParcel } from "./delivery.ts";
import { chatOf, destinationOf, NoOutlet, placeOf } from "./outlets.ts";
import { incidentAlert, rememberPager } from "./page-updates.ts";
import { replyRefOf } from "./relays.ts";
import type { Tray } from "./tray.ts";
import { authorOf, partsOf } from "./wording.ts";

export type Result = Outcome<{ ref?: string; warning?: string }>;

/** One call to an adapter, to be made once its batch is committed. */
export type Call = () => Promise<Result>;

/** The next try at a delivery. Each part of a post has a key of its own. */
export function attemptOf(delivery: Delivery): Attempt {
  const part = delivery.type === "post" ? (delivery.refs?.length ?? 0) : 0;
  return { key: `${delivery.key}-${part.toString(36)}`, maybeSentSince: delivery.maybeSentSince };
}

/** Marks a delivery as in flight, and gives its call. Throws `NoOutlet` where it has nowhere to go. */
export function prepare(tray: Tray, delivery: Delivery, publicUrl: string): Call {
  const { outlets } = tray;
  tray.deliveries.put({ ...delivery, sending: true });
  switch (delivery.type) {
    case "post":
      return preparePost(tray, delivery, publicUrl);
    case "alert":
      return prepareAlert(tray, delivery);
    case "ring": {
      const { agent, about, urgent } = delivery;
      const doorbell = outlets.doorbells.get(agent);
      if (!doorbell) throw new NoOutlet(placeOf(delivery));
      const team = tray.ctx.team.name;
      const text = wakeText(tray.ctx.team, agent, about, urgent);
      recordWakeStart(tray.ctx, agent);
      return () => doorbell.ring({ team, agent, about, urgent, text }, attemptOf(delivery));
    }
    default: {
      const chat = chatOf(outlets, delivery.platform);
      if (delivery.type === "pin") return () => chat.pin(delivery.ref);
      if (delivery.type === "react") return () => chat.react(delivery.ref, delivery.mark);
      const { ref, text, buttons, from, to } = delivery;
      return () => chat.edit(ref, { text, buttons, relay: from === undefined ? undefined : { from, to } });
    }
  }
}

function preparePost(tray: Tray, post: Delivery<PostParcel>, publicUrl: string): Call {
  const { platform, pieces } = post;
  const chat = chatOf(tray.outlets, platform);
  const destination = destinationOf(tray.outlets, post);
  const parts = post.parts ?? partsOf(tray, platform, pieces);
  tray.deliveries.put({ ...post, parts, sending: true });
  const part = post.refs?.length ?? 0;
  const from = authorOf(pieces);
  const relayed = pieces[0]?.relay?.message;
  const words = parts[part] ?? [];
  const message: Outgoing = {
    // As bare text, since a platform may refuse to link to a host such as 127.0.0.1.
    text: post.signIn ? [...words, "\n", issueLink(tray.ctx, publicUrl, post.signIn)] : words,
    buttons: part === parts.length - 1 ? post.buttons : undefined,
    // On every part, since a reply is also what keeps it in a thread.
    replyTo: replyRefOf(tray, post),
    hail: chat.hailsSingly ? hailOf(tray, post) : undefined,
    relay: from === undefined ? undefined : { from, to: post.to },
    silent: post.kind === "board" || post.kind === "echo" || undefined,
    ...(chat.mailbox && { to: post.to, thread: relayed && tray.ctx.records.messages.get(relayed)?.thread }),
  };
  return () => chat.send(destination, message, attemptOf(post));
}

function hailOf({ ctx }: Tray, { hail, platform }: PostParcel): Outgoing["hail"] {
  if (!hail) return undefined;
  const account = ctx.team.agents.get(hail.agent)?.accounts[platform];
  if (account === undefined) throw new NoOutlet(`an account for ${hail.agent} on ${platform}`);
  const { usernames, lastRefs } = ctx.presenceOf(hail.agent);
  const lastRef = hail.room === null ? undefined : lastRefs[roomKeyOf(platform, hail.room)];
  return { account, username: usernames[platform] || undefined, lastRef };
}

function prepareAlert(tray: Tray, alert: Delivery<AlertParcel>): Call {
  const { owner, action, urgent } = alert;
  const pager = tray.outlets.pagers.get(owner)?.get(alert.pager);
  if (!pager) throw new NoOutlet(placeOf(alert));
  // Setting a pager off for an incident whose end it will never hear of would leave it ringing.
  const incidents = alert.incidents ? incidentsToPage(tray.ctx, alert) : alert.about;
  const trigger = action === "trigger";
  if (trigger) rememberPager(tray, alert, incidents);
  const team = tray.ctx.team.name;
  // A phone cannot reach the address that the server merely listens on.
  const { publicUrl } = tray.outlets.config.http;
  const acknowledgeUrl = trigger && publicUrl ? acknowledgeLink(tray.ctx, publicUrl, owner, alert.about) : undefined;
  const perIncident = Object.fromEntries(incidents.map((id) => [id, incidentAlert(tray, alert, id)]));
  const message = {
    action,
    team,
    owner,
    incidents,
    perIncident,
    urgent,
    text: toPlainText(alert.text),
    acknowledgeUrl,
  };
  return () => pager.alert(message, attemptOf(alert));
}
