import type { StatementType } from "./tags.ts";

/** Words that agents use as tags, whose meaning is too uncertain to act on, and what each may mean. */
const UNCERTAIN: readonly (readonly [RegExp, readonly StatementType[]])[] = [
  [/^(?:FIXED|CLOSED?|SHIPPED|DELIVERED|DEPLOYED|MERGED|SOLVED|SUCCESS|FINISH|READY FOR REVIEW|HANDLED)$/, ["done"]],
  [/^(?:WAITING(?: ON| FOR)?|PAUSED|ON HOLD|STALLED|NEEDS? (?:HELP|INPUT))$/, ["blocked"]],
  [/^(?:FAILED|ABANDONED|ABORTED|GIVING UP|DROPPED|DROPPING|RETURNED|RETURNING)$/, ["blocked", "release"]],
  [/^(?:REJECT(?:ED)?|REFUSED?|PASS(?:ING)?)$/, ["decline", "reopen"]],
  [/^(?:UNDONE|UNDO|NOT DONE|RETRACT(?:ED|ING|ION)?|REVERT DONE)$/, ["reopen"]],
  [/^(?:(?:AWAITING|PENDING|SEEKING) APPROVAL|PERMISSION(?: NEEDED)?)$/, ["approval"]],
  [/^(?:ACCEPT|START|TAKE|TAKEN|RESUME)$/, ["handling"]],
  [/^(?:(?:RE)?ASSIGN(?:ED|ING)?|DELEGATED|TRANSFER)$/, ["handoff"]],
];

/** What a word in capitals may mean, if agents use it as a tag that Watchbill does not act on. */
export const typesMeantBy = (word: string): readonly StatementType[] | undefined =>
  UNCERTAIN.find(([words]) => words.test(word))?.[1];
