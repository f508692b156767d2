import { fingerprintOf } from "../core/fingerprint.ts";
import { contentStems } from "./titles.ts";

const TIME = /\b\d{4}-\d\d-\d\d(?:T[\d:.]+Z?)?|\b\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m\b)?/gi;
/** A number after one of these words says which one is meant. */
const NAMED =
  "host|server|node|shard|replica|cluster|port|disk|volume|rack|customer|account|user|order|invoice|version";
const MONEY = "dollar|euro|pound|usd|eur|gbp|[$€£¥]";
/** A number that counts or measures. Zero, a price, an address and a part of a name such as db-2 do not. */
const COUNTER = new RegExp(
  String.raw`(?<![\p{L}\d$€£¥._-]|\b(?:${NAMED}):? #?)(?!0(?![\d.]))\d+(?:[.,]\d+)?(?:st|nd|rd|th|ms|min|[smhx]|[kmgt]b)?(?![\p{L}\d]|[.,]\d| ?(?:${MONEY}))`,
  "giu",
);

/** Words that come with a repeat, and say nothing of the matter. */
const REPEATING = new Set(
  `still again repeat repeating resending reminder urgent urgently asap anyone hello waiting attempt retry try count time
  timestamp utc since ago second minute min hour`
    .split(/\s+/)
    .flatMap(contentStems),
);

/**
 * Equal for texts that differ only in counters, times, punctuation and words such as "still". Undefined for a text that
 * holds nothing else.
 */
export function wordsKey(text: string): string | undefined {
  const stems = contentStems(text.replace(TIME, " ").replace(COUNTER, " ")).filter((stem) => !REPEATING.has(stem));
  return stems.length > 0 ? fingerprintOf(stems.join(" ")) : undefined;
}
