import type { MessageContext } from "../context/message-context.ts";
import { evidenceFor, ONE_WORD, wordingOf } from "../matching/evidence.ts";
import { phraseOf } from "../matching/phrase.ts";
import { titleKey } from "../matching/titles.ts";
import { addresseesOf, type Task, taskGroup } from "../records/task.ts";
import { mayReadTitle } from "../visibility/readers.ts";
import { FOREIGN, findByTitle } from "./find-by-title.ts";

/* An agent that has been shown no id names the task that it waits for by its title. */

const MOST_FROM_A_LIST = 6;
const MOST_PIECES = 5;
/** A lighter title, such as "Deploy", could stand in any reason. */
const LEAST_WEIGHT = 1.3;
const BETWEEN_TITLES = /[;\n"“”]|, | and /;
const IN_A_WORD = /[a-z\d]/;

/** Where the words stand: an After field names only tasks, and a reason may speak of anything. */
export type NamedIn = "after" | "reason";

/** The open tasks that `waiting` could wait for: the newest of the sender's and of its requester's, and those with a title like the words. */
function possibleBlockers(incoming: MessageContext, waiting: Task, words: string): Task[] {
  const { ctx, by } = incoming;
  const groups = [taskGroup.requester(by.handle), taskGroup.requester(waiting.from), taskGroup.all];
  const newest = groups.flatMap((group) => ctx.records.tasks.listNewest(group, MOST_FROM_A_LIST));
  const titled = [...new Set([words, ...words.split(BETWEEN_TITLES, MOST_PIECES)])].flatMap((text) =>
    findByTitle(incoming, { text: text.trim(), distance: () => FOREIGN }).slice(0, MOST_FROM_A_LIST),
  );
  const isOther = ({ title }: Task): boolean => titleKey(title) !== titleKey(waiting.title);
  return [...new Set([...newest, ...titled])].filter((task) => isOther(task) && mayReadTitle(ctx, by.handle, task));
}

/** The words in lower case, with an id in place of each whole title that only one open task has. */
export function withTitlesAsIds(incoming: MessageContext, waiting: Task, words: string, where: NamedIn): string {
  const named = possibleBlockers(incoming, waiting, words)
    .filter(({ title }) => where === "after" || phraseOf(title).weight >= LEAST_WEIGHT)
    .map(({ id, title }) => ({ id, key: titleKey(title) }));
  // One title may be a piece of a longer one.
  const unique = named
    .filter(({ id, key }) => named.every((other) => other.id === id || other.key !== key))
    .sort((a, b) => b.key.length - a.key.length);
  return unique.reduce((text, { id, key }) => {
    const at = text.indexOf(key);
    const isWhole = at >= 0 && !IN_A_WORD.test(text.charAt(at - 1) + text.charAt(at + key.length));
    return isWhole ? `${text.slice(0, at).trimEnd()} ${id} ${text.slice(at + key.length).trimStart()}`.trim() : text;
  }, titleKey(words));
}

/** The only open task that the words name loosely: in most of its title's words or, in a reason, as the work of a peer that they name. */
export function findLooseBlocker(
  incoming: MessageContext,
  waiting: Task,
  words: string,
  where: NamedIn,
): Task | undefined {
  const { by, parsed } = incoming;
  const { whole } = wordingOf(words);
  const [only, another] = possibleBlockers(incoming, waiting, words).filter((task) => {
    const { covered, explained, inTag, clash } = evidenceFor({ whole, head: whole, prose: [] }, { title: task.title });
    if (clash !== "none" || inTag < ONE_WORD) return false;
    if (where === "after") return explained >= 0.6 && covered >= 0.4;
    const isThatPeers = addresseesOf(task).some((each) => each !== by.handle && parsed.mentions.includes(each));
    return isThatPeers || (covered >= 0.75 && inTag >= LEAST_WEIGHT);
  });
  return another ? undefined : only;
}
