import { stemmer } from "stemmer";
import { memoized } from "../../protocols/core/memo.ts";
import { yieldIfDue } from "../system/slices.ts";

/** Scripts that leave no space between words, and are searched by the character. */
const UNSPACED = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}";
const WORD = new RegExp(`[${UNSPACED}]|(?:[a-z\\d]|(?![${UNSPACED}])[\\p{L}\\p{N}\\p{M}]){1,64}`, "gu");
const MOST_STEMS = 50_000;
const EXCERPT_LENGTH = 160;
const EXCERPT_LEAD = 40;

/** Letters whose accent is no separate mark in Unicode, and those with two forms in lower case. */
const PLAIN_LETTERS: Readonly<Record<string, string>> = { ø: "o", ł: "l", đ: "d", ħ: "h", ı: "i", ß: "ss", ς: "σ" };

/** The text without case or accents. */
export function foldText(text: string): string {
  if (!/[^ -~]/.test(text)) return text.toLowerCase();
  return text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\u0300-\u036f]|[øłđħıßς]/g, (char) => PLAIN_LETTERS[char] ?? "")
    .normalize();
}

/** The stemmer makes `deploi` of deploy, but `deploy` of deployment. */
const stemOf = memoized(MOST_STEMS, (word) => stemmer(word).replace(/y$/, "i"));

/** The words of a text, without case, accents or English endings. */
export const termsOf = (text: string): string[] => (foldText(text).match(WORD) ?? []).map(stemOf);

/** One line of `text`, from a little before the first of `terms` that it holds, or else from its start. */
export async function excerptOf(text: string, terms: readonly string[]): Promise<string> {
  let found = -1;
  for (const term of terms) {
    await yieldIfDue();
    // Terms are letters and digits alone, so they need no escaping.
    const start = /^[a-z\d]/.test(term) ? `\\b${term.replace(/(?<=..)i$/, "[iy]")}` : term;
    found = text.search(new RegExp(start, "i"));
    if (found >= 0) break;
  }
  const from = Math.max(0, found - EXCERPT_LEAD);
  const lead = text.slice(from, Math.max(0, found));
  const rest = text.slice(Math.max(0, found), from + EXCERPT_LENGTH);
  const line = `${from > 0 ? `…${lead.replace(/^\S*\s/, "")}` : lead}${rest}`
    .replace(/\s+/g, " ")
    .replace(/\p{Cs}/gu, "");
  return line.trim() + (from + EXCERPT_LENGTH < text.length ? "…" : "");
}
