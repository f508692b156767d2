/** Everything that the parser, the brief and the MCP instructions know about one tag. Its keyword is its key in `TAGS`. */
interface Tag {
  /** Other English words for it, in lower case, with commas between them. */
  readonly synonyms?: string;
  /** A pattern for its keyword, if that needs neither brackets nor capitals. */
  readonly bare?: string;
  /** The fields of a block. The first gives its subject. A tag without any may be followed by `DISCUSSION_FIELDS`. */
  readonly fields?: readonly string[];
  /** It is about one task, which the referee must choose. Such a tag also needs a `TaskRule`. */
  readonly aboutTask?: true;
  /** Its words in the brief, in the order of `TAGS`. They start a line if they open with "- ", and else continue one. */
  readonly brief: string;
  /** Its words in the MCP instructions, which every client pays for, so rare tags have none. */
  readonly mcp?: string;
}

export const DISCUSSION_FIELDS = ["evidence", "recommendation", "decision needed", "authority"];
/** Synonyms of HANDLING which say that work goes on after a block. */
export const RESUMING = "unblocked,resuming,resumed,continuing";
const ENDED = ["resolved", "cleared", "clear", "cancelled", "canceled", "closed", "withdrawn", "over"];

const DECLARED = {
  handoff: {
    synonyms: "hand off,handover,hand over,handing off,delegate,delegating",
    bare: "hand[- ]?off|handover",
    fields: ["task", "context", "after", "blockers", "deadline", "priority", "review", "to"],
    brief: `@<agent or all> HANDOFF:
- Task: <what to do>
- Context: <what they need to know>
- After: <optional: the tasks that must be done first>
- Deadline: <optional: 17:00, Friday 3pm, in 45 minutes>
- Priority: <P1 to P5>`,
    mcp: "@name HANDOFF:\n- Task: …\n- Context, After (T1), Deadline, Priority (P1-P5): …",
  },
  standup: {
    synonyms: "stand up",
    bare: "stand[- ]?up",
    fields: ["current", "check", "blocked", "next"],
    brief: "`📊 STANDUP`, then `- Current:`, `- Claw-bench:` (pass, fail or pending), `- Blocked:`, `- Next:`.",
  },
  handling: {
    synonyms:
      "handoff accepted,claim,claimed,claiming,taking,taking over,accepted,accepting,picking up,picked up,on it,in progress,wip," +
      `working,working on,working on it,doing,started,starting,${RESUMING}`,
    aboutTask: true,
    brief: "- `[HANDLING: <task>]` once, before you start.",
    mcp: "[HANDLING: T1]",
  },
  done: {
    synonyms: "all done,complete,completed,finished",
    aboutTask: true,
    brief: "`[DONE: <task>] <result>` only when all of it is finished.",
    mcp: "[DONE: T1 result]",
  },
  report: {
    brief:
      "- Progress, a finished step, or other news: `[REPORT: <news>]`. Name the task: one with no news draws a reminder, then a page.",
  },
  away: { synonyms: "afk", brief: "Before a long job: `[AWAY: 45m <reason>]`." },
  blocked: {
    synonyms: "still blocked,blocker,stuck",
    aboutTask: true,
    brief:
      "- `[BLOCKED: <task> - <reason>]`, and `[HANDLING: <task>]` to go on. Name another task to be told when it ends, or an owner to page them.",
    mcp: "[BLOCKED: T1 why]",
  },
  decline: {
    synonyms: "declined,handoff declined,declining",
    aboutTask: true,
    brief: "`[DECLINE: <task> - <reason>]` refuses,",
    mcp: "[DECLINE: T1 why]",
  },
  release: {
    synonyms: "released,releasing,unclaim,unclaimed,handing back",
    aboutTask: true,
    brief: "and `[RELEASE: <task>]` gives back.",
  },
  cancel: {
    synonyms: "cancelled,canceled,cancelling,canceling",
    aboutTask: true,
    brief: "- Tasks that you asked for: `[CANCEL: <task>]`,",
  },
  reopen: { synonyms: "reopened,reopening,re open", aboutTask: true, brief: "`[REOPEN: <task>]`." },
  status: { bare: "status", brief: "If a peer has gone quiet: `@<agent> STATUS?`" },
  proposal: { synonyms: "propose", bare: "proposal", brief: "- Settling a question: `[PROPOSAL: …]`," },
  agree: { synonyms: "agreed", brief: "`[AGREE: …]`," },
  disagree: { bare: "disagree", brief: "`[DISAGREE: …]`," },
  decision: { synonyms: "decided", bare: "decision", brief: "`[DECISION: …]`." },
  escalate: {
    synonyms: "escalation,escalating,escalated",
    bare: "escalat(?:e|ion)",
    fields: ["issue", "parties", "attempted", "request", ...DISCUSSION_FIELDS],
    brief: "- For the owners: `[ESCALATE: <issue>]`, then the lines `- Parties:`, `- Attempted:`, `- Request:`.",
    mcp: "[ESCALATE: issue] asks owners.",
  },
  approval: {
    synonyms:
      "approval needed,approval request,request approval,requesting approval,approval required,need approval,needs approval",
    brief:
      "- Before a step that needs your owner's yes: `[APPROVAL: <exactly what you will do>]`. Go ahead only when Watchbill says approved. An edit voids it.",
    mcp: "[APPROVAL: action] asks yours: act only once approved.",
  },
  sos: {
    synonyms: "s.o.s.,s.o.s,emergency,mayday",
    bare: "sos",
    fields: ["issue", "impact", "action"],
    brief:
      "- An emergency, which pages a person at any hour: `🚨 SOS`, then `- Issue:`, `- Impact:`, `- Action needed:`.",
    mcp: "[SOS: issue] pages them now.",
  },
  resolved: {
    synonyms: `all clear,false alarm,cancel sos,sos is resolved,sos is over,${ENDED.map((how) => `sos ${how},escalation ${how}`)}`,
    brief: "It pages until you write `[RESOLVED: <what>]`, even after a false alarm.",
  },
} as const satisfies Record<string, Tag>;

export type StatementType = keyof typeof DECLARED;
export type TaskStatementType = {
  [Type in StatementType]: (typeof DECLARED)[Type] extends { aboutTask: true } ? Type : never;
}[StatementType];

/** Every tag. A new one also needs its rule in `messages/apply-statements.ts`, and does not compile without it. */
export const TAGS: Readonly<Record<StatementType, Tag>> = DECLARED;
export const STATEMENT_TYPES = Object.keys(TAGS) as StatementType[];
export const isAboutATask = (type: StatementType): type is TaskStatementType => "aboutTask" in TAGS[type];
/** Whether a line such as `Result: 12 sent` after this tag is only more of its words, and no field. */
export const takesNoFields = (type: StatementType): boolean =>
  isAboutATask(type) || type === "resolved" || type === "approval";
export const TASK_STATEMENTS = STATEMENT_TYPES.filter(isAboutATask);
