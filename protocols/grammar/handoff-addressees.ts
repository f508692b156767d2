import { type Addressees, parseNameList } from "./addressees.ts";
import type { Block } from "./block.ts";
import { NO_TASK, unknownNameHint } from "./hints.ts";
import { stripMarkup } from "./markup.ts";
import type { Hint, Names, Statement } from "./statement.ts";

const FROM_TO = /^(?:from )?@?([\w-]{1,40})(?: ?(?:→|->|=>) ?|( to ))/i;
const ONLY_A_NAME = /^[\s:(—–-]{0,6}(?:to |for )?(?=@?[\w-]{1,40}\W{0,3}$)/i;
const TO_AT_END = / (?:(?:to|→|->) |\((?:for |to )?)(?=@[\w-]{1,40}[.)]?$)/;
const NAME_ALONE = /^@([\w-]{1,40})\W{0,2}(?:\n|$)/;

/** The words that lead to the addressee in a heading. In "email to Vega", the first word is no sender. */
function routeIn(heading: string, names: Names): RegExpExecArray | null {
  const fromTo = FROM_TO.exec(heading);
  const isRoute = fromTo && (!fromTo[2] || names.has(fromTo[1]?.toLowerCase() ?? ""));
  return isRoute ? fromTo : (ONLY_A_NAME.exec(heading) ?? TO_AT_END.exec(heading));
}

/** A handoff with no addressee before its keyword. Its text may name one, as in `juno → atlas: fix DNS` or `fix DNS to @atlas`. */
function routedHandoff(task: string, heading: string, fields: Record<string, string>, names: Names): Statement | Hint {
  const route = routeIn(heading, names);
  const named = route && parseNameList(heading, route.index + route[0].length, names);
  if (!route || !named || named.unknown)
    return task === "" ? NO_TASK : { type: "handoff", to: [], subject: task, fields };
  const rest = route.index > 0 ? heading.slice(0, route.index) : heading.slice(named.end).replace(/^[ ):,—–-]+/, "");
  const subject = task === heading ? rest : task;
  return subject === "" ? NO_TASK : { type: "handoff", to: named.to, subject, fields };
}

/** The handoff of `task` to those whom the block names: in its head, in a field or in its heading. */
export function handoffOf(block: Block, task: string, fields: Record<string, string>, names: Names): Statement | Hint {
  const isName = (value: string | undefined): boolean => names.has(value?.replace(/^@/, "").toLowerCase() ?? "");
  const assignee = fields.to ?? [fields.for, fields.owner].find(isName);
  let addressees: Addressees | null = block.addressees;
  if (!addressees) delete fields.to;
  if (!addressees && assignee) {
    addressees = parseNameList(assignee, 0, names);
    if (!addressees) return unknownNameHint(assignee.slice(0, 40), names);
  }
  if (!addressees) return routedHandoff(task, stripMarkup(block.words), fields, names);
  if (addressees.unknown) return unknownNameHint(addressees.unknown, names);
  if (task === "") return NO_TASK;
  const to = addressees.everyone ? [] : addressees.to;
  return { type: "handoff", to, subject: task, fields };
}

/** Gives a handoff that names nobody the member whose name stands alone on a line below it. */
export function withAddresseeBelow(statement: Statement, names: Names): Statement {
  if (statement.type !== "handoff" || statement.to.length > 0) return statement;
  const named = names.get(NAME_ALONE.exec(statement.after ?? "")?.[1]?.toLowerCase() ?? "");
  return named ? { ...statement, to: [named] } : statement;
}
