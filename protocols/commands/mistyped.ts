import { editDistance } from "../grammar/addressees.ts";

const COMMAND_SHAPE = /^\s*[/!]([a-z]{2,20})(?:\s+(#?[TI]\d+\b)?|$)/i;

const sortLetters = (word: string): string => [...word].sort().join("");

/**
 * Advice for text that is nearly one of the commands in `names`. Other bots read the same rooms, so the likeness must be
 * close, unless the text names one of our ids or `isForUs` says that no other bot can be meant.
 */
export function adviseOnCommand(text: string, names: readonly string[], isForUs: boolean): string | undefined {
  const [, written = "", id] = COMMAND_SHAPE.exec(text) ?? [];
  const typed = written.toLowerCase();
  if (typed === "") return undefined;
  // The name is ours, but what follows it has the form of another bot's command.
  if (names.includes(typed))
    return isForUs ? `Nothing has changed. Say which incident: put its id after /${typed}.` : undefined;
  // Agent runtimes answer a bare /status themselves.
  if (typed === "status" && (isForUs || id))
    return `There is no command /status. Did you mean ${id ? `/why ${id}` : "/board"}?`;
  // Letters in the wrong order are one mistake.
  const distance = (name: string): number => (sortLetters(name) === sortLetters(typed) ? 1 : editDistance(typed, name));
  const isNear = (name: string): boolean =>
    isForUs || id
      ? distance(name) <= (name.length > 4 ? 2 : 1)
      : distance(name) === 1 && name[0] === typed[0] && typed.length > 3 && typed !== `${name}s`;
  const [nearest] = names.filter(isNear).sort((a, b) => distance(a) - distance(b));
  if (!nearest && !(isForUs && id)) return undefined;
  const advice = nearest ? `Did you mean /${nearest}${id ? ` ${id}` : ""}?` : "See /help.";
  return `There is no command /${typed}, so nothing has changed. ${advice}`;
}
