import { fileLines } from "../context/file-lines.ts";
import { quote, quoteWhole, signText } from "../context/formatting.ts";
import { idsIn } from "../context/member-names.ts";
import type { MessageContext } from "../context/message-context.ts";
import type { Cause, RuleContext } from "../context/rule-context.ts";
import { idsOfKind } from "../core/ids.ts";
import { type Handle, workRoomOf } from "../core/team.ts";
import { asksForTime, isHoldingLine } from "../grammar/noise.ts";
import { writeToInboxes } from "../notifications/inbox.ts";
import { sendNotice } from "../notifications/notices.ts";
import { filesOf, hasFiles } from "../records/attachment.ts";
import { type Incident, incidentGroup, type OwnerQuestion } from "../records/incident.ts";
import { mayReadIncident } from "../visibility/readers.ts";
import { agentsOf } from "./rulings.ts";

/** An agent that keeps writing about an incident must not keep its owner's phone ringing. */
const MOST_ANSWERS = 10;
/** Lines such as "still looking" stop sooner, which leaves room for the answer. */
const MOST_HOLDING_LINES = 3;
const LONGEST_TEXT = 3000;

/** A question mark inside a web address or a query is followed by more of it. */
const QUESTION_MARK = /[?؟](?![\w=&%])|[？¿]/;
const QUESTION_WORDS = new RegExp(
  "^(?:(?:wait|hold on|hang on|hm+|sorry|so|but|and|ok)\\W+)*(?:" +
    "(?:what|which|who|whose|why|how)\\b(?! (?:you|we|i|they|matters)\\b)|" +
    "(?:when|where) (?:is|are|was|were|did|does|do|will|can)\\b|" +
    "(?:is|are|was|were|did|does|has|can|could|should|will|would) (?:it|this|that|these|there|you|we|they|i|the)\\b|" +
    "(?:do|have) (?:you|we|they)\\b)",
  "i",
);

export const isQuestion = (text: string): boolean => QUESTION_MARK.test(text) || QUESTION_WORDS.test(text);

/** Passes an owner's question to the incident's agents, and gives their handles. The incident's state does not change. */
export function askAgents(
  ctx: RuleContext,
  incident: Incident,
  question: Pick<OwnerQuestion, "by" | "source">,
  text: string,
  cause: Cause,
): Handle[] {
  const { id } = incident;
  const { by } = question;
  const agents = agentsOf(ctx, incident).filter((agent) => mayReadIncident(ctx, agent, incident));
  if (agents.length === 0) return [];
  const others = incident.questions?.filter((each) => each.by !== by) ?? [];
  const questions = [...others, ...agents.map((agent) => ({ ...question, agent, answers: 0 }))];
  ctx.records.incidents.put({ ...incident, questions });
  ctx.journal(id, "incident.asked", `${by} asked ${quote(text, 600)}`, cause);
  const news = `The owner ${by} asks about ${id}: ${quoteWhole(text)}\nThis is a question, and decides nothing. Start your answer with ${id}.`;
  sendNotice(ctx, {
    kind: "notice",
    to: agents,
    about: [id],
    text: [news],
    room: workRoomOf(ctx.team, incident.room),
    wake: incident.urgent ? "urgent" : "normal",
    owner: { handle: by, text: news },
  });
  return agents;
}

function sendAnswer({ ctx, message, cause }: MessageContext, incident: Incident, question: OwnerQuestion): void {
  const { id, approval, resolved } = incident;
  const { by, agent, source } = question;
  // The message's id keeps the words of a private answer from other readers.
  const answer = (most: number): string => `${agent} answers on ${id}, in ${message.id}: ${quote(message.text, most)}`;
  const next = resolved ? "" : approval ? "\nReply yes or no." : "\nA reply resolves this, unless it is a question.";
  const whole = [answer(LONGEST_TEXT), ...fileLines(filesOf(message))].join("\n");
  ctx.journal(id, "incident.answered", answer(600), cause);
  writeToInboxes(ctx, { to: [by], about: [id], text: whole });
  ctx.send({
    kind: "notice",
    to: [by],
    about: [id],
    text: signText([whole, source?.room === null ? next : ""]),
    route: source ? { via: "reply", source: source.chat, room: source.room } : { via: "none" },
  });
}

/**
 * Takes an agent's message to each owner whose question it answers. An answer replies to the question, or names the
 * incident or the owner. Until the agent has answered, its plain messages count too, unless they are for somebody else.
 */
export function forwardAnswer(incoming: MessageContext, named: readonly Handle[]): void {
  const { ctx, by, message, parsed, repliedAbout } = incoming;
  const { incidents } = ctx.records;
  if (by.role !== "agent" || (parsed.noise !== null && parsed.noise !== "ack")) return;
  const ids = [...idsOfKind(repliedAbout, "incident"), ...idsIn(incoming.text, "I").slice(0, 5)];
  const waiting = incidents.list(incidentGroup.questionFor(by.handle)).map(({ id }) => id);
  if (ids.length === 0 && waiting.length === 0) return;
  const isPlain =
    parsed.statements.length === 0 && parsed.noise === null && named.length === 0 && repliedAbout.length === 0;
  const isHolding = !hasFiles(message) && (parsed.noise === "ack" || isHoldingLine(incoming.text));
  const isAnswer = !isHolding && !asksForTime(incoming.text);
  for (const incident of incidents.getAll(ids.length > 0 ? [...new Set(ids)] : waiting)) {
    if (!incident?.questions) continue;
    const questions = incident.questions.map((question) => {
      const { agent, answers, answered, by: owner } = question;
      const isExplicit = ids.length > 0 || named.includes(owner);
      if (agent !== by.handle || !(isExplicit || (isPlain && !answered))) return question;
      const isOver = incident.resolved !== undefined && answered;
      if (isOver || answers >= (isHolding ? MOST_HOLDING_LINES : MOST_ANSWERS)) {
        const why = isOver ? "it is resolved" : `${answers} of your messages already were`;
        const cure = isHolding ? "Send the answer when you have it." : `If ${owner} must see it, escalate.`;
        if (isExplicit && parsed.noise === null && parsed.statements.length === 0)
          incoming.notify(`This was not passed on to ${owner} as an answer on ${incident.id}: ${why}. ${cure}`);
        return question;
      }
      sendAnswer(incoming, incident, question);
      incoming.understood(undefined);
      return { ...question, answers: answers + 1, answered: answered || isAnswer };
    });
    if (questions.some((each) => !incident.questions?.includes(each))) incidents.put({ ...incident, questions });
  }
}
