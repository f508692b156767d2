import { quote } from "../context/formatting.ts";
import { idsIn } from "../context/member-names.ts";
import type { MessageContext } from "../context/message-context.ts";
import { namesAFault } from "../grammar/emergency-prose.ts";
import type { Statement } from "../grammar/statement.ts";
import { evidenceFor, ONE_WORD, wordingOf } from "../matching/evidence.ts";
import { type Incident, incidentGroup } from "../records/incident.ts";
import { mayReadIncident } from "../visibility/readers.ts";

const MOST_COMPARED = 10;
/** The answer tells of more trouble than the SOS did. */
const ADDS_A_FAULT = /\b(?:worse|spread\w*|(?:is|are) also|also (?:down|failing|affected))\b/i;
/** These add a fault only beside a word for one. In "I have paused mine too" they do not. */
const ADDS_SOMETHING = /\b(?:as well|too(?! \w))\b/i;
const OFFERS_HELP =
  /\b(?:i can (?:do|help)|can i (?:do|help)|do you (?:need|want)|want me to|need (?:a hand|any))\b[^.!]*\?\W*$/i;

/** The fault lasted for a time, and so is over. */
const HAS_LASTED =
  /\b(?:was|were) (?:down|offline|unreachable|unavailable|failing) (?:for (?:\w+ )?\d|from \d|between \d|until \d)/i;

export interface PeerSos {
  readonly incident: Incident;
  /** The agent that raised it. */
  readonly raiser: string;
  /** How far the words name its issue. It is the greatest where the message gives its id, or replies to it. */
  readonly weight: number;
}

/** The open SOS of another member that some words are most likely about, among those that the sender may read. */
export function findPeerSos({ ctx, by, repliedAbout }: MessageContext, words: string): PeerSos | undefined {
  const ids = idsIn(words, "I");
  const { incidents } = ctx.records;
  const pointed = (ids.length > 0 ? ids : repliedAbout).flatMap((id) => incidents.getOpen(id) ?? []);
  const latest = ids.length > 0 ? [] : incidents.listNewest(incidentGroup.kind("sos"), MOST_COMPARED).toReversed();
  const wording = wordingOf(words);
  return [...pointed, ...latest]
    .flatMap((incident) => {
      const { kind, raised, details } = incident;
      if (kind !== "sos" || !raised || raised.by === by.handle || !mayReadIncident(ctx, by.handle, incident)) return [];
      const { weight } = evidenceFor(wording, { title: raised.issue, background: details });
      return { incident, raiser: raised.by, weight: pointed.includes(incident) ? Number.MAX_VALUE : weight };
    })
    .sort((a, b) => b.weight - a.weight)[0];
}

/** Whether an SOS only offers help to the agent whose SOS is open, as in `@kit SOS: anything I can do?`. */
export function asksAboutPeerSos(incoming: MessageContext, { subject, fields }: Statement): boolean {
  if (Object.keys(fields).length > 0 || !OFFERS_HELP.test(subject) || namesAFault(incoming.message.text)) return false;
  const raiser = findPeerSos(incoming, subject)?.raiser;
  return raiser !== undefined && incoming.parsed.mentions.includes(raiser);
}

/** Whether an `SOS update:` only gives news of a peer's open SOS, and names no fault. */
export function updatesPeerSos(incoming: MessageContext, { subject, fields }: Statement): boolean {
  if (fields.followUp !== "ongoing" || namesAFault(incoming.message.text)) return false;
  return (findPeerSos(incoming, subject)?.weight ?? 0) >= ONE_WORD;
}

/**
 * Applies an SOS that is headed as an answer, by passing it to the agent whose SOS is open. Gives false where it must
 * page as any SOS does: it tells of more trouble, or it has an Issue that may go on and there is no SOS to answer.
 */
export function applySosAnswer(incoming: MessageContext, { subject, fields }: Statement): boolean {
  const { message } = incoming;
  const adds = ADDS_SOMETHING.test(message.text);
  if (ADDS_A_FAULT.test(message.text) || (adds && (fields.issue !== undefined || namesAFault(message.text))))
    return false;
  const answered = findPeerSos(incoming, message.text.slice(0, 1000));
  if (!answered) {
    if (fields.issue !== undefined && (fields.action !== undefined || !HAS_LASTED.test(fields.issue))) return false;
    incoming.notify(
      "That was read as an answer to an SOS, so nobody was paged. If you need help, send an SOS by itself.",
    );
    return true;
  }
  const { incident, raiser } = answered;
  const { id, raised } = incident;
  incoming.understood(undefined);
  incoming.addRecipient(raiser, "urgent");
  const text = `That was read as an answer to ${raiser}'s SOS ${id} ${quote(raised?.issue ?? "", 60)}, so nobody was paged again. For another emergency, send an SOS by itself.`;
  // An Issue in other words may be another fault, so the sender must see how it was read.
  const isUnlike =
    fields.issue !== undefined && evidenceFor(wordingOf(subject), { title: raised?.issue ?? "" }).weight < ONE_WORD;
  if (isUnlike || adds) incoming.notify(text, id);
  else incoming.echo([text], id);
  return true;
}
