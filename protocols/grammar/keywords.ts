import type { StatementType } from "./statement.ts";
import { TRANSLATED_KEYWORDS } from "./translations.ts";

export interface Keyword {
  readonly type: StatementType;
  /** It is the type's own name, and not a synonym. */
  readonly exact: boolean;
  /** It says that work goes on after a block, so its text is a reason and not a title. */
  readonly resumed: boolean;
  /** It says that an SOS is over, and so says nothing of an escalation. */
  readonly endsAlarm: boolean;
}

const ENDED = ["resolved", "cleared", "clear", "cancelled", "canceled", "closed", "withdrawn", "over"];
const RESUMING = "unblocked,resuming,resumed,continuing";

/** Each type's own keyword, and then its synonyms. */
const WORDS: Record<StatementType, string> = {
  handoff: "handoff,hand off,handover,hand over,handing off,delegate,delegating",
  handling:
    "handling,handoff accepted,claim,claimed,claiming,taking,taking over,accepted,accepting,picking up,picked up,on it,in progress,wip," +
    `working,working on,working on it,doing,started,starting,${RESUMING},${TRANSLATED_KEYWORDS.handling}`,
  blocked: `blocked,still blocked,blocker,stuck,${TRANSLATED_KEYWORDS.blocked}`,
  done: `done,all done,complete,completed,finished,${TRANSLATED_KEYWORDS.done}`,
  status: "status",
  standup: "standup,stand up",
  escalate: "escalate,escalation,escalating,escalated",
  sos: "sos,s.o.s.,s.o.s,emergency,mayday",
  decline: "decline,declined,handoff declined,declining",
  release: "release,released,releasing,unclaim,unclaimed,handing back",
  cancel: "cancel,cancelled,canceled,cancelling,canceling",
  reopen: "reopen,reopened,reopening,re open",
  away: "away,afk",
  resolved: [
    `resolved,all clear,false alarm,cancel sos,sos is resolved,sos is over,${TRANSLATED_KEYWORDS.resolved}`,
    ...["sos", "escalation"].flatMap((what) => ENDED.map((how) => `${what} ${how}`)),
  ].join(),
  report: "report",
  proposal: "proposal,propose",
  agree: "agree,agreed",
  disagree: "disagree",
  decision: "decision,decided",
};

const MEANINGS = new Map(
  (Object.entries(WORDS) as [StatementType, string][]).flatMap(([type, words]) =>
    words.split(",").map((word): [string, Keyword] => {
      const exact = word.replace(" ", "") === type;
      return [
        word,
        {
          type,
          exact,
          resumed: RESUMING.split(",").includes(word),
          endsAlarm: type === "resolved" && /sos|all clear|alarm/.test(word),
        },
      ];
    }),
  ),
);

/** Words as alternatives of a pattern, the longest first. A hyphen or an underscore may stand for a space. */
function alternatives(words: readonly string[]): string {
  return words
    .toSorted((a, b) => b.length - a.length)
    .map((word) => word.replaceAll(".", "\\.").replaceAll(" ", "[ _-]"))
    .join("|");
}

/** Every keyword and synonym, as alternatives of a pattern. */
export const KEYWORDS = alternatives([...MEANINGS.keys()]);

/** Those that are written in English. */
export const ENGLISH_KEYWORDS = alternatives(
  [...MEANINGS.keys()].filter((word) => !Object.values(TRANSLATED_KEYWORDS).join().split(",").includes(word)),
);

/** The keywords that can do without brackets in any letter case. */
export const BARE_KEYWORDS = "hand[- ]?off|handover|status|stand[- ]?up|sos|escalate|decision|proposal|disagree";

/** What a word that `KEYWORDS` or `BARE_KEYWORDS` matched means. */
export function keywordOf(word: string): Keyword {
  const lower = word.toLowerCase();
  // A few letters, such as the Greek and Cyrillic variants, match without regard to case but have another lower case.
  return MEANINGS.get(lower) ?? (MEANINGS.get(lower.toUpperCase().toLowerCase().replace(/[_-]/g, " ")) as Keyword);
}

/** Whether a word is in capitals. */
export const isCapitals = (word: string): boolean => word === word.toUpperCase();

/** Whether a statement of this type is always meant for somebody. */
export function isDirected(type: StatementType): boolean {
  return type === "handoff" || type === "status";
}

/** Whether a statement of this type tells how the sender's own work stands. */
export function isProgress(type: StatementType): boolean {
  return type === "done" || type === "handling" || type === "blocked";
}
