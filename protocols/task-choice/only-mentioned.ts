import { idsIn } from "../context/member-names.ts";
import type { MessageContext } from "../context/message-context.ts";
import type { Statement, StatementType } from "../grammar/statement.ts";
import type { WorkDescription } from "../matching/evidence.ts";
import { saysStopped, saysUnfinished, sentencesOf } from "../matching/status-phrases.ts";
import { type Meant, meantBelowProse, meantInSentence, OPENS_IN_THE_PAST, tellsAFact } from "./words-beside-tags.ts";

/*
 * A tag may be only promised, or thought about. Its position raises the doubt, in any language. Known words can only
 * lower the doubt, so a language that is not known costs an echo or a question, and never a silent mistake.
 */

/** This many characters of prose may be reasoning. */
const LONG_PROSE = 120;
const QUESTION = /[?？]/;
const HAS_SHIPPED = /^[^.!]{0,20}\bv?\d+\.\d+\.\d|^[^!]{0,40}\b(?:is (?:now )?(?:live|out)|shipped|published)\b/i;
const ENDS_THE_WORK = new Set<StatementType>(["done", "decline", "release"]);
const ABOUT_OWN_WORK = new Set<StatementType>([...ENDS_THE_WORK, "handling", "blocked"]);
const CHANGES_A_CLOCK = new Set<StatementType>([...ABOUT_OWN_WORK, "cancel", "resolved"]);

const nameOf = ({ subject }: Statement): string => idsIn(subject, "T")[0] ?? subject.toLowerCase();

/** Reasoning that is not marked as such asks itself questions, goes on long after a tag, and changes its mind. */
function meantInProse(statement: Statement, all: readonly Statement[]): Meant {
  const { type, before = "", after = "" } = statement;
  const contradicts = (other: Statement): boolean =>
    other.type !== type && ABOUT_OWN_WORK.has(other.type) && nameOf(other) === nameOf(statement);
  const at = all.indexOf(statement);
  const deliberates = QUESTION.test(before + after) || before.length + after.length >= LONG_PROSE;
  if (deliberates && ENDS_THE_WORK.has(type) && at >= 0) {
    if (all.slice(at + 1).some(contradicts)) return "doubt";
    if (all.slice(0, at).some((other) => other.type !== "handling" && contradicts(other))) return "likely";
  }
  if (after === "") return "sure";
  // A bare marker between other lines may be part of pasted output or of a checklist.
  if (type === "done" && statement.subject === "" && before !== "" && !tellsAFact(before)) return "likely";
  if (QUESTION.test(before)) return saysUnfinished(after) ? "doubt" : "likely";
  const above = sentencesOf(before);
  const isBuried = ENDS_THE_WORK.has(type)
    ? above.length > 1 || before.length >= LONG_PROSE
    : before.length >= LONG_PROSE;
  const beside = [above.at(-1), sentencesOf(after)[0]];
  const hasResult = OPENS_IN_THE_PAST.test(before) || beside.some((sentence = "") => tellsAFact(sentence));
  return isBuried && !hasResult ? "likely" : "sure";
}

/** How certain it is that a tag is stated, and not only promised or thought about. `works` are what it may be about. */
export function howMeant({ parsed }: MessageContext, statement: Statement, works: readonly WorkDescription[]): Meant {
  const atBest = statement.inSummary ? "likely" : "sure";
  if (statement.before === undefined && statement.after === undefined) return atBest;
  // "RELEASED" may mean that software has been shipped.
  if (statement.type === "release" && HAS_SHIPPED.test(statement.after ?? "") && !saysStopped(statement.after ?? ""))
    return "doubt";
  const readings = [meantInSentence(statement, works), meantInProse(statement, parsed.statements)];
  if (CHANGES_A_CLOCK.has(statement.type)) readings.push(meantBelowProse(statement));
  return readings.includes("doubt") ? "doubt" : readings.includes("likely") ? "likely" : atBest;
}
