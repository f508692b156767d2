export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const UNITS: Readonly<Record<string, number>> = { w: 7 * DAY, d: DAY, h: HOUR, m: MINUTE, s: SECOND };
const COUNTS = "one two three four five six seven eight nine ten eleven twelve".split(" ");
const TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split(" ");

const UNIT = "(?:ms|msecs?|milliseconds?|s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|w|wks?|weeks?)";
const FIGURE = String.raw`\d{1,9}(?:\.\d{1,9}|,\d{1,2})?|\.\d{1,9}`;
const WORDS = `half(?: an?)?|a couple(?: of)?|an?(?! second)|fifteen|(?:${TENS.join("|")})(?:[ -]five)?|${COUNTS.join("|")}`;
/** After a word the unit is spelt out, or "a m" would be a minute. */
const PART = String.raw`(?:(${FIGURE})[\s-]{0,3}|(${WORDS})[ -](?=[a-z]{3}))(${UNIT})(?!\p{L})`;
const PARTS = new RegExp(`${PART}( and a half)?`, "giu");
/** The minutes of "1h30". */
const TRAILING_MINUTES = /(?<=h)[0-5]\d$/i;
const RUN = String.raw`${PART}(?:(?:,? and |,? ?)${PART}){0,4}(?: and a half|(?<=h)[0-5]\d)?(?![\p{L}\p{N}])`;
const WHOLE = new RegExp(`^${RUN}$`, "iu");
/** A range such as "30-45 min" counts as its upper end. */
const WITHIN_TEXT = new RegExp(
  String.raw`(?<![\p{L}\p{N}.:-])(?:(?:back in|for|in|about|around|approx\.?|roughly|up to|another|the next) |[~≈+] ?){0,3}(?:\d{1,4} ?(?:-|–|to) ?)?(?<run>${RUN})`,
  "iu",
);
const SEARCHED_CHARACTERS = 500;
const SEPARATORS = /^[\s,;:.–—-]{1,20}|[\s,;:–—-]{1,20}$/g;

function countOf(word: string): number {
  if (word.startsWith("half")) return 0.5;
  if (word.includes("couple")) return 2;
  if (word === "fifteen") return 15;
  const tens = TENS.findIndex((each) => word.startsWith(each));
  if (tens >= 0) return 20 + tens * 10 + (word.endsWith("five") ? 5 : 0);
  return Math.max(1, COUNTS.indexOf(word) + 1);
}

function total(run: string): number {
  let ms = Number(TRAILING_MINUTES.exec(run)?.[0] ?? 0) * MINUTE;
  for (const [, figure, word = "", unit = "", half] of run.toLowerCase().matchAll(PARTS)) {
    const count = figure ? Number(figure.replace(",", ".")) : countOf(word);
    const size = unit.startsWith("ms") || unit.startsWith("mil") ? 1 : (UNITS[unit.charAt(0)] ?? 0);
    ms += (count + (half ? 0.5 : 0)) * size;
  }
  return Math.round(ms);
}

/** Milliseconds, where the whole text is a duration. A number without a unit is not one. */
export function parseDuration(text: string): number | undefined {
  const run = text.trim();
  return WHOLE.test(run) ? total(run) : undefined;
}

/** The first duration in a text, and the text without it and the words that introduce it. */
export function findDuration(text: string): { ms: number; rest: string } | undefined {
  const found = WITHIN_TEXT.exec(text.slice(0, SEARCHED_CHARACTERS));
  if (!found?.groups?.run) return undefined;
  let before = text.slice(0, found.index).trimEnd();
  let after = text.slice(found.index + found[0].length).trimStart();
  if (before.endsWith("(") && after.startsWith(")")) [before, after] = [before.slice(0, -1), after.slice(1)];
  const sides = [before, after].map((side) => side.replace(SEPARATORS, ""));
  return { ms: total(found.groups.run), rest: sides.join(" ").trim() };
}

const SPELT = [
  [DAY, "d"],
  [HOUR, "h"],
  [MINUTE, "min"],
  [SECOND, "s"],
] as const;

/** The largest unit and the one below it, rounded down: "2 h 30 min". */
export function formatDuration(ms: number): string {
  const index = SPELT.findIndex(([size]) => ms >= size);
  const [large, small] = [SPELT[index], SPELT[index + 1]];
  if (!large) return ms >= 1 ? `${Math.floor(ms)} ms` : "0 s";
  const head = `${Math.floor(ms / large[0])} ${large[1]}`;
  const rest = small ? Math.floor((ms % large[0]) / small[0]) : 0;
  return small && rest > 0 ? `${head} ${rest} ${small[1]}` : head;
}
