import { isUnspaced, wordsIn } from "../grammar/words.ts";
import { fallIn, itemsIn } from "./work-steps.ts";

/** A word is compared by this many of its first letters, which drops most endings in most languages. */
const STEM_LENGTH = 5;
const MOST_REMEMBERED = 300;
/** A message is new where more than this share of its words are. */
const NEW_SHARE = 1 / 3;
/** Thanks, deferring, exclamations and talk about "you" need this many new words, since there are many ways to word them. */
const NEW_WORDS_IF_POLITE = 2;
const NEW_WORDS_IF_PERSONAL = 4;
const LONGEST_SPLIT = 3000;
const EXCLAIMS = /[!!]/;
const CLAUSE_END = /[,.!?;:](?:\s|$)|[,!?。,!?、;\n]/;

const MANY_NEW_WORDS = 6;

const stemOf = (word: string): string => word.slice(0, STEM_LENGTH);

/** Words that say nothing about the work: function words, thanks, and ways to leave a choice to another. Most are English. */
const EMPTY_WORDS = new Set(
  `the and but for you your yours are was were will would could should can cannot not that this these those with have has had
  what whatever whichever whenever when which how who all any anything everything nothing else too very really truly just then than
  there here our ours mine its from about into more much most one ones way either both together again back now soon once first
  next please yes okay sure fine good great glad happy pleasure welcome thanks thank appreciate grateful kind kindly likewise
  same absolutely totally completely entirely honestly indeed agree agreed sounds works working best better right perfect wonderful
  lovely awesome amazing excellent brilliant let know think thought feel free like prefer want wish choose choice pick decide decision
  call defer leave lead follow ahead after before insist trust judgment judgement opinion view preference say said tell hear word
  make take give get got going goes ready wait waiting stand standing still until whether need help always anytime problem worries
  mind rather see look forward team teammate partner friend collaboration support cheers talk later bye goodbye day care well don won
  isn didn wouldn couldn means mean lot such been being does did doing yourself myself over out off only own signal proceed start
  move step floor ball court turn hands credit praise mutual side end thing things whole every time keep nice course possibly
  alright around evening night weekend haha proud effort joint easy productive wraps session sort onwards upwards hesitate reach
  ich mir mich dir dich dein deine das der die und aber ist wie wir nein auch wirklich ganz bitte danke gern dann nach auf nicht
  que por para con una los las del muy pero como gracias favor también nada todo les des est pas pour toi moi mais très merci vous
  aussi você obrigado não muito che non grazie anche это что как тебе мне тебя спасибо`
    .split(/\s+/)
    .map(stemOf),
);

/** Thanks, and leaving a choice to the other, in widely used languages. */
const POLITE = new RegExp(
  [
    "cheers|likewise|take care|you too|same here|(?:happy|glad) to help|obliged|standing by",
    "(?:great|good|nice) (?:work|job|team)|well (?:said|done)|me too|not at all|my friend|signing off",
    "thank|appreciat|grateful|pleasure|you['’]re welcome|your (?:call|choice|decision|lead|judg|go|word|signal|pick)|up to you|after you",
    "defer|(?:wh(?:at|ich|en)ever|as|if|when) you|you (?:decide|choose|pick|first|go first|should (?:decide|choose|pick))|let me know|go ahead",
    "gracias|agradez|placer|de nada|prefier|tú (?:decid|elig|primer)|(?:decide|elige) tú|como (?:tú|quieras)|tu (?:decisión|criterio|elección)",
    "merci|remerci|plaisir|je t['’]en prie|à toi|comme tu|tu préf|après toi|te laisse|obrigad|agradeç|você (?:decid|escolh|prefer|quiser)",
    "dank|gern geschehen|wie du|entscheide du|du entscheid|deine (?:wahl|entscheidung)|überlass|nach dir|grazie|prego|decidi tu|come (?:vuoi|prefer)",
    "спасибо|благодар|решай|как (?:ты|скаж|хоч)|тво[йеё] (?:выбор|решен|усмотр)|dzięk|teşekkür|terima kasih|شكر|धन्यवाद|감사|고마",
    "谢|謝|客气|你(?:来)?(?:决定|定|先|选|说了算)|听你|都可以|都行|ありがと|よろしく|お疲れ|助かり|こちらこそ|任せ|どうぞ|決めて",
  ].join("|"),
  "i",
);

const SAYS_YOU =
  /(?<!\p{L})(?:you(?:rs?)?|t[uú]|tuy[oa]|toi|vous|você|du|dir|dich|deine?|ты|теб[ея])(?!\p{L})|[你您]|あなた/iu;

/** Whether a text speaks to its reader, as a report to the room does not. */
export const speaksToReader = (text: string): boolean => POLITE.test(text) || SAYS_YOU.test(text);

/** Words that only say what the number after them counts in the talk itself. */
const COUNTER_LABEL = /\b(?:round|message|msg|reply|ref|number|count|attempt|seq)\b(?=\W{0,3}\d)/gi;
const LEADING_OK = /^\W*(?:@\S+ )?ok\b/i;
const NUMBER = /^\d+(?:\.\d+)?/;
/** A path, an identifier or a hash. */
const isName = (word: string): boolean => /[_./]\p{L}{2}|\d\p{L}+\d/u.test(word);

function isContent(word: string): boolean {
  if (isUnspaced(word)) return word.length > 1 && !/^\p{sc=Hiragana}+$/u.test(word);
  return (word.length > 2 || /\p{sc=Hangul}/u.test(word)) && !EMPTY_WORDS.has(stemOf(word));
}

/** `little` is a few new words about the two agents themselves, or a number that may be a measurement or a countdown. */
export type Novelty = "much" | "some" | "little" | "nothing";

/** What a message is compared by. */
interface Content {
  readonly names: ReadonlySet<string>;
  readonly numbers: ReadonlySet<string>;
  readonly stems: ReadonlySet<string>;
  /** How many different words it has, of any kind. */
  readonly length: number;
}

function contentOf(text: string): Content {
  const words = new Set(wordsIn(text));
  const [names, numbers, stems] = [new Set<string>(), new Set<string>(), new Set<string>()];
  for (const word of words) {
    const number = NUMBER.exec(word)?.[0];
    if (isName(word)) names.add(word.replace(/\d+$/, "").slice(-24));
    else if (number) numbers.add(number.slice(0, 12));
    else if (isContent(word)) stems.add(stemOf(word.replace(/\d+/g, "")));
  }
  return { names, numbers, stems, length: words.size };
}

function withoutThanks(text: string): string {
  const clauses = text.slice(0, LONGEST_SPLIT).split(CLAUSE_END);
  return clauses.filter((clause) => !POLITE.test(clause)).join(" ");
}

/** Whether a text is only thanks and the like, apart from its numbers. Such a number measures nothing. */
function isPleasantry(text: string): boolean {
  if (!POLITE.test(text)) return false;
  const rest = withoutThanks(text).replace(/@\S+/g, " ");
  const { stems, names } = contentOf(rest.replace(COUNTER_LABEL, " "));
  return stems.size + names.size === 0 && !RESULT.test(rest.replace(LEADING_OK, ""));
}

function judge(text: string, content: Content, known: ReadonlySet<string>): Novelty {
  const fresh = (items: ReadonlySet<string>): string[] => [...items].filter((item) => !known.has(item));
  const newWords = ({ stems, length }: Content): number => {
    const count = fresh(stems).length;
    return count > NEW_SHARE * stems.size && count * 8 > length ? count : 0;
  };
  if (fresh(content.names).length > 0 || newWords(content) >= MANY_NEW_WORDS) return "much";
  // In "Thanks, the link is fixed", only the words after the thanks are judged.
  const rest = withoutThanks(text);
  const polite = POLITE.test(text);
  const news = newWords(polite ? contentOf(rest) : content);
  const isPersonal = polite || EXCLAIMS.test(text) || SAYS_YOU.test(rest);
  // Few filler words are listed for languages other than English, so there a remark about "you" needs more new words.
  const needsMore = SAYS_YOU.test(rest) && !/[??]|\byou/i.test(text);
  const enough = needsMore ? NEW_WORDS_IF_PERSONAL : isPersonal ? NEW_WORDS_IF_POLITE : 1;
  if (news >= enough) return "some";
  const isCounter = (number: string): boolean =>
    [-2, -1, 1, 2].some((step) => known.has(String(Number(number) + step)));
  return (news > 0 && !polite) || news > 1 || !fresh(content.numbers).every(isCounter) ? "little" : "nothing";
}

/** Words that report a finished piece of work. "Noted" and the like only acknowledge a message. */
const RESULT =
  /\b(?:done|ok|clean|complete|pass(?:es|ing)?|green|sent|built|(?!noted|received|agreed|acknowledged|confirmed|need|indeed|delighted|pleased|honou?red)[a-z]{3,}ed|listo|hecho|feito|fertig|erledigt|geprüft|terminé|fatto)(?![a-z])|готов|完成|完了|완료|✅/i;
const NO_PROGRESS = /\b(?:not|still|wait\w*|again|retr(?:y|ie)\w*|attempt\w*|fail(?:ed|s)|timed out|remind\w*)\b/i;

/**
 * The numbers in a report of work, such as "batch 3 checked, 107 rows ok". Each is marked with its sender, since the
 * request for batch 3 has used that number already.
 */
function reportedNumbers(text: string, sender: string): string[] {
  if (!/\d/.test(text)) return [];
  const report = withoutThanks(text).replace(LEADING_OK, "");
  if (NO_PROGRESS.test(report.replace(/\b(?:0|no) failed/gi, ""))) return [];
  const words = wordsIn(report).join(" ");
  const numbers = [...new Set(words.match(/\d{1,12}/g))].slice(0, 10);
  // In any language, a step's number and a measurement side by side are a report.
  // A decimal or a time of day is one number.
  const [step = 0, ...others] = (report.match(/\d+(?:[.:]\d+)*/g) ?? []).map(Number.parseFloat);
  const isReport = RESULT.test(report) || others.some((number) => number > 20 + step);
  return isReport ? numbers.map((number) => `${sender}:${number}`) : [];
}

/** What a message adds to the words that two agents have lately used, and those words with its own. */
export function noveltyOf(
  written: string,
  sender: string,
  seen: readonly string[],
  files: readonly string[] = [],
): { novelty: Novelty; seen: string[] } {
  const text = /\d/.test(written) && isPleasantry(written) ? written.replace(/\d+/g, " ") : written;
  const content = contentOf(text);
  const reported = [...reportedNumbers(text, sender), ...itemsIn(withoutThanks(text)), ...files];
  const { fall, keys } = fallIn(text, sender, seen);
  const known = new Set(seen);
  const used = new Set([...reported, ...keys, ...content.names, ...content.numbers, ...content.stems]);
  const byWords = fall === "lowest" || reported.some((each) => !known.has(each)) ? "much" : judge(text, content, known);
  return {
    novelty: fall === "lower" && byWords !== "much" ? "some" : byWords,
    seen: [...seen.filter((item) => !used.has(item)), ...used].slice(-MOST_REMEMBERED),
  };
}
