const LONGEST_READ = 3000;
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;
/** A word, or words that are joined as in a path or an identifier. */
const TOKEN = /[\p{L}\p{N}][\p{L}\p{N}\p{M}]*(?:[_./][\p{L}\p{N}\p{M}]+)*/gu;
const MENTION_OR_TIME = /@[\w.-]+|\b\d{4}-\d\d-\d\dT?|\d?\d:\d\d(?::\d\d)?Z?/g;

const segmenter = new Intl.Segmenter("en", { granularity: "word" });

/** Whether a word is in a script that is written without spaces, where a word has few letters. */
export const isUnspaced = (word: string): boolean => UNSPACED.test(word);

/** The words at the start of a text, in any language and in lower case, without mentions and times of day. */
export function wordsIn(text: string): string[] {
  const start = text.slice(0, LONGEST_READ).normalize("NFKC").replace(MENTION_OR_TIME, " ").toLowerCase();
  const tokens = start.match(TOKEN) ?? [];
  if (!isUnspaced(start)) return tokens;
  return tokens.flatMap((token) =>
    isUnspaced(token)
      ? [...segmenter.segment(token)].flatMap(({ segment, isWordLike }) => (isWordLike ? [segment] : []))
      : [token],
  );
}
