import { stemmer } from "stemmer";
import { memoized } from "../core/memo.ts";

function pairsIn(text: string): Map<string, string> {
  return new Map(text.split(/\s+/).map((pair) => pair.split(":") as [string, string]));
}

/** Past forms and nouns that no suffix rule reaches. A DONE is usually written in one. */
const IRREGULAR = pairsIn(
  `built:build rebuilt:rebuild wrote:write written:write rewrote:rewrite rewritten:rewrite ran:run reran:rerun sent:send
  made:make found:find took:take taken:take broke:break broken:break paid:pay bought:buy chose:choose chosen:choose
  drew:draw drawn:draw froze:freeze frozen:freeze gave:give given:give got:get brought:bring spun:spin added:add adding:add
  analysis:analyze analyse:analyze analysed:analyze summary:summarize cleanup:clean production:prod`,
);

/** Words that agents write in full in one message, and short in the next. */
const SHORT_FORMS = pairsIn(
  `certificate:cert configuration:config repository:repo database:db documentation:doc dependency:dep environment:env
  authentication:auth application:app specification:spec directory:dir library:lib package:pkg message:msg
  information:info infrastructure:infra performance:perf statistics:stat synchronize:sync credential:cred kubernetes:k8s
  postgresql:postgres administrator:admin street:st road:rd avenue:ave court:ct
  january:jan february:feb april:apr june:jun july:jul august:aug september:sep october:oct november:nov december:dec
  monday:mon tuesday:tue thursday:thu friday:fri`,
);

const BRITISH_ENDING = /(?<=[a-z]{4})is(?=(?:e[ds]?|ing|ations?)$)/;
/** Verbs that are one word as a noun. */
const PHRASAL = /\b(back|set|clean)(?:s|ed|t?ing)?[ -]up\b/gi;

const LONGEST_STEMMED = 40;

function rootOf(word: string): string {
  // Porter's rules part "deploy" (deploi) from "deployment" (deploy), and "verify" (verifi) from "verification" (verif).
  const root = stemmer(IRREGULAR.get(word) ?? word.replace(BRITISH_ENDING, "iz"));
  return root.replace(/y$/, "i").replace(/ific?$/, "if");
}

const SHORT_ROOTS = new Map([...SHORT_FORMS].map(([long, short]) => [rootOf(long), rootOf(short)]));

/** The English stem of a word in lower case. A word of another language comes back much as it was. */
export const stemOf = memoized(20_000, (word: string): string => {
  if (word.charCodeAt(0) <= 0x39 || word.length > LONGEST_STEMMED) return word;
  if (/^v\d[\d.]*$/.test(word)) return word.slice(1);
  const root = rootOf(word);
  return SHORT_ROOTS.get(root) ?? root;
});

/** Writes "backed up" as "backup", and the like. */
export function withPhrasalVerbsJoined(text: string): string {
  return text.includes("up") ? text.replace(PHRASAL, "$1up") : text;
}
