import { idsIn } from "../context/member-names.ts";
import type { MessageContext } from "../context/message-context.ts";
import { idsOfKind } from "../core/ids.ts";
import { areSimilar } from "../matching/titles.ts";
import { TASK_STATEMENTS, type TaskStatementType } from "../records/held-statement.ts";
import { isClosed, type Task } from "../records/task.ts";
import { isOwn, ownTasks, relationOf } from "./candidates.ts";

/** The dash between a task's name and a reason. */
export const BEFORE_A_REASON = /\s[-—–]\s/;

const IDS_ALONE = /^(?:[\s,;&+#./、，と和与及와과]|and|und|et|en|ve|och|og|dan|[yeiиі]|T\d+)*$/i;
const RANGE = /\bT(\d{1,9}) ?(?:[-–—~]|\.\.\.?|to|through|thru|bis|à) ?T(\d{1,9})\b/gi;
const MOST_IDS = 50;
const OPENS_WITH_ID = /^(?:task\s+)?[#(]?T\d+\b/i;
const OPENS_WITH_LIST =
  /^(?:T\d+, ?){0,48}T\d+,? (?:and|&) T\d+\b(?!['’]s| (?:is|was|has|will|needs|remains|to follow)\b)/i;
const NOT_ALIKE = /\b(?:not|next|later|pending|still|blocked|progress|wip|tomorrow)\b/i;
const ASIDES = /\([^()]*\)/g;
/** "task 2", "task #2", "T-2", "[T-002]" and "#2", where they open the text and are not the start of a longer name. */
const LOOSE_ID = /^\[?(?:task[ -]?#? ?|T[- ]|#)0*([1-9]\d{0,8})(?=$|[\s,:;)\]]|\.(?!\d))/i;
const LEADING_IDS = /^(?:(?:task\s+)?[#(]?T\d+\b\)?(?:[\s,;&+]|and\b)*)+[\s:.—–-]*/i;
/** The text of these is a reason, in which another's task is only mentioned. */
const GIVES_A_REASON = new Set<TaskStatementType>(["blocked", "decline"]);
/** Ids that a BLOCKED gives as its blockers. */
const AWAITED = /\b(?:wait(?:s|ing)? (?:for|on)|depends on|needs?|after|until|behind) T\d+(?:(?:,| and) T\d+)*/gi;

export interface TaskReference {
  readonly tasks: readonly Task[];
  /** `all` of the tasks are meant, or `one` of them. `loose` is one task, whose id was not written as an id. */
  readonly meant: "all" | "one" | "loose";
  /** Ids that the text plainly gives, and that no task has. */
  readonly missing?: readonly string[];
}

/** A statement's text without the ids that open it. */
export function withoutLeadingIds(text: string): string {
  return text.replace(LEADING_IDS, "");
}

/** Whether a text is only a number for a task, as "T-001" is, which names no work. */
export const isOnlyANumber = (text: string): boolean => LOOSE_ID.test(text) && /^[^\d]+\d+\W*$/.test(text);

/** Writes "T1-T3" as "T1, T2, T3", where the text is nothing but ids and such ranges. */
function withRangesListed(text: string): string {
  if (!IDS_ALONE.test(text.replace(RANGE, ""))) return text;
  return text.replace(RANGE, (range, first, last) => {
    const length = Number(last) - Number(first) + 1;
    return length > 1 && length <= MOST_IDS
      ? Array.from({ length }, (_, i) => `T${Number(first) + i}`).join(", ")
      : range;
  });
}

/** The ids of a list with words about it, as in "T1 and T2 now" or "T1 (logs), T2 (DNS)". */
function idsListed(text: string): string[] {
  const bare = text.replace(ASIDES, "");
  if (IDS_ALONE.test(text) || NOT_ALIKE.test(text)) return [];
  return idsIn(IDS_ALONE.test(bare) ? bare : (OPENS_WITH_LIST.exec(text)?.[0] ?? ""), "T");
}

/** The sender's task at a place, counted from 1, among several that one message handed to it. */
function findByPlace(incoming: MessageContext, place: number): Task[] {
  const { messages, tasks } = incoming.ctx.records;
  const own = ownTasks(incoming);
  return [...new Set(own.flatMap(({ message }) => message ?? []))].flatMap((id) => {
    const made = messages.get(id)?.applied?.flatMap(({ type, made }) => (type === "handoff" && made ? made : [])) ?? [];
    const task = made.length > 1 ? tasks.getOpen(made[place - 1] ?? "") : undefined;
    return task && own.includes(task) ? task : [];
  });
}

function findByLooseId(incoming: MessageContext, type: TaskStatementType, text: string): TaskReference | undefined {
  const number = LOOSE_ID.exec(text)?.[1];
  if (number === undefined) return undefined;
  const { tasks } = incoming.ctx.records;
  const byId = [tasks.getOpen(`T${number}`) ?? []]
    .flat()
    .filter((task) => relationOf(incoming, task, type) !== "foreign");
  const meant = [...new Set([...byId, ...findByPlace(incoming, Number(number))])];
  return meant.length === 0 ? undefined : { tasks: meant, meant: meant.length > 1 ? "one" : "loose" };
}

/** The tasks that a statement names by id, open or closed. */
export function findById(incoming: MessageContext, type: TaskStatementType, words: string): TaskReference | undefined {
  const text = withRangesListed(words);
  const mentioned = idsIn(text, "T");
  if (mentioned.length === 0) return findByLooseId(incoming, type, text);
  const reason = GIVES_A_REASON.has(type);
  const list = reason ? [] : idsListed(text);
  const ids = (list.length > 1 ? list : mentioned).slice(0, MOST_IDS);
  const all = incoming.ctx.records.tasks.getAll(ids);
  const known = all.filter((task) => task !== undefined);
  if (list.length > 1 || IDS_ALONE.test(text))
    return { tasks: known, meant: "all", missing: ids.filter((_, i) => !all[i]) };
  if (all[0] && OPENS_WITH_ID.test(text)) return { tasks: [all[0]], meant: "all" };
  const open = known.filter((task) => !isClosed(task.status));
  const own = open.filter((task) => isOwn(relationOf(incoming, task, type)));
  // Where the sender holds the blocker too, the task that is blocked is one of its others.
  const awaited = type === "blocked" ? idsIn(text.match(AWAITED)?.join(" ") ?? "", "T") : [];
  if (own.some(({ id }) => awaited.includes(id))) {
    const [named, others] = [own, ownTasks(incoming)].map((tasks) => tasks.filter(({ id }) => !awaited.includes(id)));
    const blocked = named?.length ? named : others;
    if (blocked?.length) return { tasks: blocked, meant: "one" };
  }
  const over = known.filter((task) => type === "reopen" || areSimilar(task.title, text));
  const tasks = own.length > 0 || reason ? own : open.length > 0 ? open : over;
  return tasks.length === 0 ? undefined : { tasks, meant: "one" };
}

/** The tasks of the message that a statement replies to. One reply cannot say which of several statements it is for. */
export function findByReply(incoming: MessageContext): Task[] {
  if (incoming.repliedAbout.length === 0) return [];
  const about = incoming.parsed.statements.filter(
    ({ type }) => type === "handoff" || TASK_STATEMENTS.some((each) => each === type),
  );
  if (about.length > 1) return [];
  const ids = idsOfKind(incoming.repliedAbout, "task").slice(0, 10);
  return incoming.ctx.records.tasks.getAll(ids).filter((task) => task !== undefined);
}
