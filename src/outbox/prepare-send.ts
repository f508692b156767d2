import type { Outgoing } from "../../adapters/chat/port.ts";
import type { Attempt, CallResult } from "../../adapters/results.ts";
import { toPlainText } from "../../protocols/core/text.ts";
import { incidentsToPage } from "../../protocols/delivery/pages.ts";
import { recordWakeStart } from "../../protocols/notifications/wake-attempts.ts";
import { wakeText } from "../../protocols/notifications/wakes.ts";
import { roomKeyOf } from "../../protocols/records/presence.ts";
import { createAcknowledgeLink } from "../auth/acknowledge-link.ts";
import { issueSignInLink } from "../auth/sign-in-tokens.ts";
import type { AlertPayload, Delivery, PostPayload } from "./delivery.ts";
import { incidentAlert, rememberPager } from "./page-updates.ts";
import { authorOf, splitPieces } from "./post-text.ts";
import { replyRefOf } from "./relays.ts";
import { chatOf, destinationOf, MissingDestination, placeName } from "./senders.ts";
import type { OutboxTransaction } from "./transaction.ts";

export type SendResult = CallResult<{ ref?: string; warning?: string }>;

/** One call to an adapter, to be made once its batch is committed. */
export type SendCall = () => Promise<SendResult>;

/** The next try at a delivery. Each part of a post has a key of its own. */
export function attemptOf(delivery: Delivery): Attempt {
  const part = delivery.type === "post" ? (delivery.refs?.length ?? 0) : 0;
  return { key: `${delivery.key}-${part.toString(36)}`, maybeSentSince: delivery.maybeSentSince };
}

/** Marks a delivery as in flight, and gives its call. Throws `MissingDestination` where it has nowhere to go. */
export function prepareSend(tx: OutboxTransaction, delivery: Delivery, publicUrl: string): SendCall {
  const { senders } = tx;
  tx.deliveries.put({ ...delivery, sending: tx.stamp });
  switch (delivery.type) {
    case "post":
      return preparePost(tx, delivery, publicUrl);
    case "alert":
      return prepareAlert(tx, delivery);
    case "ring": {
      const { agent, about, urgent } = delivery;
      const sender = senders.wakeSenders.get(agent);
      if (!sender) throw new MissingDestination(placeName(delivery));
      const team = tx.ctx.team.name;
      const text = wakeText(tx.ctx.team, agent, about, urgent);
      recordWakeStart(tx.ctx, agent);
      return () => sender.send({ team, agent, about, urgent, text }, attemptOf(delivery));
    }
    default: {
      const chat = chatOf(senders, delivery.platform);
      if (delivery.type === "pin") return () => chat.pin(delivery.ref);
      if (delivery.type === "react") return () => chat.react(delivery.ref, delivery.mark);
      const { ref, text, buttons, from, to } = delivery;
      return () => chat.edit(ref, { text, buttons, relay: from === undefined ? undefined : { from, to } });
    }
  }
}

function preparePost(tx: OutboxTransaction, post: Delivery<PostPayload>, publicUrl: string): SendCall {
  const { platform, pieces } = post;
  const chat = chatOf(tx.senders, platform);
  const destination = destinationOf(tx.senders, post);
  const parts = post.parts ?? splitPieces(tx, platform, pieces);
  tx.deliveries.put({ ...post, parts, sending: tx.stamp });
  const part = post.refs?.length ?? 0;
  const from = authorOf(pieces);
  const relayed = pieces[0]?.relay?.message;
  const words = parts[part] ?? [];
  const message: Outgoing = {
    // As bare text, since a platform may refuse to link to a host such as 127.0.0.1.
    text: post.signIn ? [...words, "\n", issueSignInLink(tx.ctx, publicUrl, post.signIn)] : words,
    buttons: part === parts.length - 1 ? post.buttons : undefined,
    // On every part, since a reply is also what keeps it in a thread.
    replyTo: replyRefOf(tx, post),
    mention: chat.mentionsSingly ? mentionOf(tx, post) : undefined,
    relay: from === undefined ? undefined : { from, to: post.to },
    silent: post.kind === "board" || post.kind === "echo" || undefined,
    ...(chat.isTodoList && { to: post.to, thread: relayed && tx.ctx.records.messages.get(relayed)?.thread }),
  };
  return () => chat.send(destination, message, attemptOf(post));
}

function mentionOf({ ctx }: OutboxTransaction, { hail, platform }: PostPayload): Outgoing["mention"] {
  if (!hail) return undefined;
  const account = ctx.team.agents.get(hail.agent)?.accounts[platform];
  if (account === undefined) throw new MissingDestination(`an account for ${hail.agent} on ${platform}`);
  const { usernames, lastRefs } = ctx.presenceOf(hail.agent);
  const lastRef = hail.room === null ? undefined : lastRefs[roomKeyOf(platform, hail.room)];
  return { account, username: usernames[platform] || undefined, lastRef };
}

function prepareAlert(tx: OutboxTransaction, alert: Delivery<AlertPayload>): SendCall {
  const { owner, action, urgent } = alert;
  const pager = tx.senders.pagers.get(owner)?.get(alert.pager);
  if (!pager) throw new MissingDestination(placeName(alert));
  // A resolved incident is left out: the pager would get no resolution for it, and its alert would stay open.
  const incidents = alert.incidents ? incidentsToPage(tx.ctx, alert) : alert.about;
  const trigger = action === "trigger";
  if (trigger) rememberPager(tx, alert, incidents);
  const team = tx.ctx.team.name;
  // A phone cannot reach the address that the server merely listens on.
  const { publicUrl } = tx.senders.config.http;
  const acknowledgeUrl =
    trigger && publicUrl ? createAcknowledgeLink(tx.ctx, publicUrl, owner, alert.about) : undefined;
  const perIncident = Object.fromEntries(incidents.map((id) => [id, incidentAlert(tx, alert, id)]));
  const text = toPlainText(alert.text);
  const message = { action, team, owner, incidents, perIncident, urgent, text, acknowledgeUrl };
  return () => pager.alert(message, attemptOf(alert));
}
