import { Block } from "./block.ts";
import { keywordIn } from "./headless-forms.ts";
import { isProgress } from "./keywords.ts";
import { TASK_ID } from "./markup.ts";

const ID = new RegExp(`\\b${TASK_ID}\\b`);
const idOf = ({ head, words }: Block): string | undefined => head.id ?? ID.exec(words)?.[0];
const isBracketed = ({ head }: Block): boolean => head.form === "open" || head.form === "closed";
const isExact = ({ head }: Block): boolean => head.form !== "capitals" && !head.loose;

/** A HANDLING with the field `Status: done` or `Status: blocked` is also a DONE or a BLOCKED. */
function withStatus(block: Block): Block[] {
  const { head, words, end } = block;
  const status =
    head.type === "handling" && head.form !== "fields" ? keywordIn(block.values.get("status") ?? "") : null;
  if (status?.type !== "done" && status?.type !== "blocked") return [block];
  const text = status.type === "blocked" && status.rest ? `${words}: ${status.rest}` : words;
  const last = block.lastLine > end.line ? { line: block.lastLine, text: "", at: 0 } : end;
  return [block, new Block({ ...head, type: status.type, loose: true }, null, text, last, last)];
}

/**
 * The blocks without those that repeat a clearer one, as a `DONE` heading or `Status: Complete` does beside
 * `[DONE: T1]`. Several `Status:` fields in one message are a list of records, and none of them is a statement.
 */
export function withoutRepeats(found: readonly Block[]): readonly Block[] {
  if (found.every((block) => !block.values.has("status") && (found.length === 1 || isExact(block)))) return found;
  const blocks = found.flatMap(withStatus);
  const isStatus = ({ head }: Block): boolean => head.form === "fields" && isProgress(head.type);
  const isList = blocks.filter(isStatus).length > 1;
  const typesOf = (some: Block[]): Set<string> => new Set(some.flatMap(({ head }) => (head.loose ? [] : head.type)));
  const tagged = typesOf(blocks.filter(isBracketed));
  const worded = typesOf(blocks.filter(({ words, head }) => words || head.id));
  const ids = new Set(blocks.filter(isBracketed).map(idOf));
  return blocks.filter((block) => {
    const { type, form, loose } = block.head;
    if (isList && isStatus(block)) return false;
    if (!isProgress(type) && type !== "resolved") return true;
    const id = idOf(block);
    if (id !== undefined && !ids.has(id)) return true;
    if (loose || (form === "capitals" && block.words === "")) return !tagged.has(type) && !worded.has(type);
    return form !== "capitals" || !tagged.has(type);
  });
}
