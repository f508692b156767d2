import { WEEKDAY } from "./markup.ts";
import type { Statement } from "./statement.ts";

const TIME = String.raw`\d{1,2}:\d\d(?: ?[ap]m)?|\d{1,2} ?[ap]m|noon|midnight|eod`;
const DAY = `today|tomorrow|${WEEKDAY}`;
const DUE = `(?:due(?: by)?|by) ((?:${DAY})(?: (?:at )?(?:${TIME}))?|(?:${TIME})(?: (?:${DAY}))?)`;
/** Punctuation sets it apart, so it is not part of the work, as in "find who can deliver by Friday". */
const SET_APART = new RegExp(String.raw`(?:^\W{0,4}|[(|·] ?|[,—–] | - )${DUE}(?=\.?$|[,)]| [|·—–-] )`, "im");

/** A handoff with no Deadline field takes a time that stands by itself: as in `(P1, by 17:00)`, on the next line, or under Timeline. */
export function withDeadlineBeside(statement: Statement): Statement {
  const { type, subject, after = "", fields } = statement;
  if (type !== "handoff" || fields.deadline !== undefined) return statement;
  const [nextLine = ""] = after.slice(0, 200).split("\n", 1);
  const deadline = SET_APART.exec(`${subject}\n${nextLine}\n${fields.timeline ?? ""}`)?.[1];
  return deadline ? { ...statement, fields: { ...fields, deadline } } : statement;
}
