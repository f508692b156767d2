import type { ChatAdapter } from "../../adapters/chat/port.ts";
import type { RuleContext } from "../../protocols/context/rule-context.ts";
import { memberOf } from "../../protocols/core/team.ts";
import { joinText, type Text } from "../../protocols/core/text.ts";
import type { PostPiece } from "./delivery.ts";
import { chatOf } from "./senders.ts";
import type { OutboxTransaction } from "./transaction.ts";

/** Gives each mention the member's account and username on the platform. */
function resolveMentions(ctx: RuleContext, platform: string, text: Text): Text {
  return text.map((span) => {
    if (typeof span === "string" || span.type !== "mention") return span;
    const account = memberOf(ctx.team, span.handle)?.accounts[platform];
    if (account === undefined) return span;
    const username = ctx.presenceOf(span.handle).usernames[platform];
    return username ? { ...span, account, username } : { ...span, account };
  });
}

/** The pieces as one text, each behind its author's name if it has one. */
export function joinPieces(pieces: readonly PostPiece[]): Text {
  const texts = pieces.map(({ text, relay }) => (relay ? [...relay.lead, ...text] : text));
  return joinText(texts, "\n\n");
}

/** The pieces as the messages that a platform will take. */
export function splitPieces(tx: OutboxTransaction, platform: string, pieces: readonly PostPiece[]): Text[] {
  const { ctx, senders } = tx;
  const chat: ChatAdapter = chatOf(senders, platform);
  const [only] = pieces;
  if (only?.relay && pieces.length === 1) return chat.split(resolveMentions(ctx, platform, only.text), only.relay.lead);
  return chat.split(resolveMentions(ctx, platform, joinPieces(pieces)));
}

/** The author of relayed pieces, where they have just one. */
export function authorOf(pieces: readonly PostPiece[]): string | undefined {
  const from = pieces[0]?.relay?.from;
  return pieces.every(({ relay }) => relay?.from === from) ? from : undefined;
}
