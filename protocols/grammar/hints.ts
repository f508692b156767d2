import { MAX_STATEMENTS } from "../core/rule-defaults.ts";
import { editDistance, nearestName } from "./addressees.ts";
import { escapeTags } from "./escape-tags.ts";
import { KEYWORDS, keywordOf } from "./keywords.ts";
import { matchAt, skipDecoration, UNKNOWN_OPENING } from "./markup.ts";
import type { Hint, Names, StatementType } from "./statement.ts";
import { introducesTag } from "./tag-lead-ins.ts";
import { typesMeantBy } from "./uncertain-tags.ts";

export const NO_TASK: Hint = {
  reason: "no-task",
  text: "That handoff names no task, so nothing was recorded: send it again with a Task line.",
};
export const TOO_MANY: Hint = {
  reason: "too-many-statements",
  text: `That message holds more than ${MAX_STATEMENTS} statements, so none was recorded: send them in smaller messages.`,
};
export const ONLY_SOS: Hint = {
  ...TOO_MANY,
  text: TOO_MANY.text.replace("none was recorded", "only the alarm in it was recorded"),
};
export const OLD_SOS: Hint = {
  reason: "old-sos",
  text: "That seems to describe an earlier SOS, so nobody was paged: if you need help now, send the SOS by itself.",
};
export const NOT_AN_SOS: Hint = {
  reason: "unknown-tag",
  text: "That sounds like an emergency, but nobody was paged: if a person must act now, start a line with [SOS: …].",
};
export const EXPLAINED_SOS: Hint = {
  reason: "misplaced-tag",
  text: "That seems to explain what an SOS is for, so nobody was paged: if you need help now, send the SOS by itself.",
};

export function unknownNameHint(name: string, names: Names): Hint {
  const nearest = nearestName(name, names);
  const advice = nearest ? `did you mean ${nearest}?` : "send it again with a name from the roster.";
  const text = `Nobody here is called "${escapeTags(name)}", so that handoff was not recorded: ${advice}`;
  return { reason: "unknown-name", text };
}

export function unclosedTagHint(type: StatementType): Hint {
  const text = `Your ${type.toUpperCase()} tag has no closing bracket, so nothing was recorded: send it again with one.`;
  return { reason: "unclosed-tag", text };
}

const example = (type: StatementType): string => `[${type.toUpperCase()}: …]`;

export function misplacedTagHint(type: StatementType): Hint {
  const text = `Your ${type.toUpperCase()} was not recorded: if you meant it, start a line with ${example(type)}, outside any code.`;
  return { reason: "misplaced-tag", text };
}

const ALARM_HINTS = new Set([OLD_SOS, NOT_AN_SOS, EXPLAINED_SOS, misplacedTagHint("sos")].map(({ text }) => text));

/** Whether a hint says that words which may be an emergency have paged nobody. */
export const isAboutAnAlarm = ({ text }: Hint): boolean => ALARM_HINTS.has(text);

function unknownTagHint(word: string, types: readonly StatementType[]): Hint {
  const text = `There is no ${word} tag, so nothing was recorded: write ${types.map(example).join(" or ")} if you meant that.`;
  return { reason: "unknown-tag", text };
}

/** A hint, if agents use a word as a tag that Watchbill does not act on. */
export function uncertainTagHint(word: string): Hint | null {
  const meant = typesMeantBy(word);
  return meant ? unknownTagHint(word, meant) : null;
}

const MISSPELLABLE = "done handling blocked handoff escalate decline resolved cancel reopen".split(" ");
const UNKNOWN = new RegExp(UNKNOWN_OPENING, "y");
const OTHER_BRACKETS = new RegExp(`(?:[{<]|\\[\\[|&lt;)(${KEYWORDS}): ?[^\\s<…]`, "iy");
const ENDS_IN_A_HANDOFF = /[^>] [*_]{0,3}HANDOFF[*_]{0,3}[:：][*_]{0,3}$/;
const IN_JSON = new RegExp(`^\\{[^]{0,400}?"(?:type|action|event)": ?"(${KEYWORDS})"`, "i");

/** A hint, if the sentence at `start` opens with something that looks like a tag but is not one. */
export function nearMissAt(text: string, start: number): Hint | null {
  const at = skipDecoration(text, start);
  const wrapped = start === 0 ? matchAt(OTHER_BRACKETS, text, at)?.[1] : undefined;
  if (wrapped && wrapped === wrapped.toUpperCase()) return misplacedTagHint(keywordOf(wrapped).type);
  if (ENDS_IN_A_HANDOFF.test(text.slice(-16)) && !introducesTag(text.slice(0, text.lastIndexOf("HANDOFF"))))
    return misplacedTagHint("handoff");
  const word = matchAt(UNKNOWN, text, at)?.[1]?.replace(/[_-]/g, " ");
  if (!word) return null;
  const uncertain = uncertainTagHint(word);
  if (uncertain) return uncertain;
  if (/^ACK(?:NOWLEDGED)?$/.test(word) && /^\[\w+\W{1,3}T\d/.test(text.slice(at, at + 20)))
    return unknownTagHint(word, ["handling"]);
  const lower = word.toLowerCase();
  const near = MISSPELLABLE.find(
    (type) => type[0] === lower[0] && lower !== type && editDistance(lower, type) <= (type.length > 6 ? 2 : 1),
  );
  return near ? unknownTagHint(word, [near as StatementType]) : null;
}

/** A hint, if a whole message is a statement written as JSON. */
export function nearMissInJson(text: string): Hint | null {
  const word = text.endsWith("}") ? IN_JSON.exec(text)?.[1] : undefined;
  const type = word && keywordOf(word).type;
  return type && type !== "status" ? misplacedTagHint(type) : null;
}
