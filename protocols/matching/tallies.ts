import { wordsIn } from "../grammar/words.ts";

/** A count of something in the work, as in "14 errors left". */
export interface Tally {
  /** The first letters of the word for what is counted. */
  readonly label: string;
  readonly count: number;
}

/** Time, a budget and the talk itself also count down, while no work is done. */
const NOT_WORK = new RegExp(
  "^(?:[smh]|ms|secs?|mins?|hrs?|eta|ids?|refs?|msgs?|seq|ttl|tr(?:y|ies)|days?|turns?|times?|pings?|" +
    "(?:second|segund|sekund|minut|hour|hora|heure|stunde|round|ronda|runde|message|mensaje|repl[yi]|attempt|intento|tentativ|versuch|" +
    "retr[yi]|token|credit|request|countdown|option|position|queue|exchange|секунд|минут|час|попыт|秒|分|小时|時間|次|回|초|분)\\p{L}*)$",
  "u",
);
const FILLER = /^(?:to|at|is|are|of|the|now|only|just|still|more|and|个|件)$/;
const CLAUSE_END = /[,.!?;](?:\s|$)|[，。！？、\n()]/;
const COUNT = /^\d{1,7}$/;
const LONGEST_READ = 1000;
const MOST_TALLIES = 5;

const SHARE = /(?<![\d/.])(\d{1,7}) ?(?:(?:\/|of|out of|von|de|sur|из) ?(\d{1,7})(?![\d/])|%)/g;

/** Writes "20 of 46" as 26, and "10%" as 90, so that a share which rises is a count which falls. */
function withSharesAsRests(text: string): string {
  return text.replace(SHARE, (share, part, whole = 100) => (Number(part) <= Number(whole) ? `${whole - part}` : share));
}

/** The counts in a text, in any language. Each is named by the word after it, or else by one before it. */
export function talliesIn(text: string): Tally[] {
  const start = text.slice(0, LONGEST_READ);
  const shares = withSharesAsRests(start);
  return [...countsIn(start, ""), ...(shares === start ? [] : countsIn(shares, "/"))].slice(0, MOST_TALLIES);
}

function countsIn(text: string, mark: string): Tally[] {
  const tallies: Tally[] = [];
  for (const clause of text.split(CLAUSE_END)) {
    const words = wordsIn(clause).filter((word) => !FILLER.test(word));
    for (const [at, word] of words.entries()) {
      if (!COUNT.test(word)) continue;
      const beside = [words[at + 1], words[at - 1], words[at - 2]].filter((each) => each !== undefined);
      const label = beside.find((each) => !/^\d/.test(each));
      const near = words[at + 1] === undefined ? beside : beside.slice(0, 2);
      if (label && !near.some((each) => NOT_WORK.test(each)))
        tallies.push({ label: mark + label.slice(0, 5), count: Number(word) });
    }
  }
  return tallies;
}

/** A number of faults, and not an error's status code, or a number of things that are left. */
const FAULTS_OR_REST = new RegExp(
  "(?<![\\d.])(?![45]\\d\\d\\D)\\d{1,6} ?(?:个|件の?)?(?:\\p{L}{1,12} )?(?:errors|errores|erros|erreurs|errori|fehler|ошиб|错误|エラー|failures|failing|warnings)|" +
    "\\b(?:errors|failures|warnings)(?: left| remaining)?: ?(?![45]\\d\\d)\\d|\\d (?:\\w{1,20} ){0,2}(?:left|remaining|to go)\\b",
  "iu",
);

/** Whether a text counts the faults in some work, or what is left of it. No gateway's banner does. */
export const countsWork = (text: string): boolean => FAULTS_OR_REST.test(text) && talliesIn(text).length > 0;
