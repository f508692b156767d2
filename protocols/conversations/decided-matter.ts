import type { MessageContext } from "../context/message-context.ts";
import { idsOfKind } from "../core/ids.ts";
import { evidenceFor, ONE_WORD, wordingOf } from "../matching/evidence.ts";
import type { Incident } from "../records/incident.ts";
import { type Topic, topicGroup } from "../records/topic.ts";
import { repliedTopic } from "./disputes.ts";

/** The most topics that a DECISION's words are compared with. */
const MOST_COMPARED = 200;

/** Something that an owner's DECISION can settle. It has at least one of the two. */
export interface Matter {
  readonly topic?: Topic | undefined;
  readonly incident?: Incident | undefined;
}

const isDisputed = ({ sides, incident }: Topic): boolean => sides.length > 1 || incident !== undefined;

/** The open topics of the thread or room. The mirror shows those of every room, and a direct message has none. */
function topicsInSight({ ctx, message, room }: MessageContext): Topic[] {
  const { records, team } = ctx;
  const isAnyRoom = message.room === null || team.rooms.get(message.room)?.mirror;
  const groups =
    message.thread === undefined
      ? (isAnyRoom ? [...team.rooms.keys()] : [room]).map(topicGroup.room)
      : [topicGroup.privateTo(records.threads.get(message.thread)?.members ?? [])];
  return groups.flatMap((group) => records.topics.listNewest(group, MOST_COMPARED));
}

/** The topics that share the most words with the decision, if any shares one. */
function bestFitting(topics: readonly Topic[], subject: string): Topic[] {
  const wording = wordingOf(subject);
  const weights = topics.map(({ subject: title, sides, decisionNeeded = "" }) => {
    const said = sides.flatMap(({ points, recommendation = "" }) => [
      ...points.map(({ text }) => text),
      recommendation,
    ]);
    return Math.max(...[title, decisionNeeded, ...said].map((each) => evidenceFor(wording, { title: each }).weight));
  });
  const best = Math.max(...weights);
  return topics.filter((_, i) => best >= ONE_WORD && (weights[i] ?? 0) > best - ONE_WORD);
}

/** What an owner's DECISION may settle: what it opens with the id of, or replies to, or else a dispute where it is written. */
export function findMatters(incoming: MessageContext, subject: string): Matter[] {
  const { ctx, message, repliedAbout } = incoming;
  const { incidents, topics } = ctx.records;
  const ofTopic = (topic: Topic): Matter => ({ topic, incident: incidents.getOpen(topic.incident ?? "") });
  const named = /^(?:on |re:? )?([ID]\d{1,9})\b/i.exec(subject)?.[1]?.toUpperCase();
  const topic = topics.getOpen(named ?? repliedTopic(incoming)?.id ?? "");
  if (topic) return [ofTopic(topic)];
  const direct = (named ? [named] : idsOfKind(repliedAbout, "incident")).flatMap((id) => incidents.getOpen(id) ?? []);
  if (direct.length > 0 || named) return direct.filter(({ approval }) => !approval).map((incident) => ({ incident }));
  // It answers a topic that is over, so it is not about another.
  if (repliedTopic(incoming)) return [];

  const inSight = topicsInSight(incoming);
  const disputes = inSight.filter(isDisputed);
  const isDirect = message.room === null && message.thread === undefined;
  const ways = [bestFitting(disputes, subject), ...(isDirect ? [] : [bestFitting(inSight, subject), disputes])];
  return (ways.find((found) => found.length > 0) ?? []).map(ofTopic);
}
