import { DISCUSSION_FIELDS, type StatementType, TAGS } from "./tags.ts";
import { TRANSLATED_LABELS } from "./translations.ts";

export const EVERYONE = new Set("all everyone everybody anyone anybody here channel team agents".split(" "));

const SYNONYMS: Record<string, string> = {
  task: "task,title",
  current: "current,currently,current task,current work,working on,currently working on,doing,now,in progress",
  context: "context,background,ctx",
  blockers:
    "blockers,blocker,blocker(s),blocked,blocked by,blocked on,dependencies,dependency,prerequisite,prerequisites",
  after: "after,depends on,waits for",
  deadline: "deadline,eta,due,due by,due date,needed by",
  priority: "priority,prio,pri,urgency",
  check: "check,checks,claw bench,clawbench,test,tests,bench,benchmark,ci",
  next: "next,next up,up next,next step,next steps",
  parties: "parties,party,involved,parties involved",
  issue: "issue,problem",
  attempted: "attempted,tried,attempts,already tried",
  request: "request,ask,requested",
  impact: "impact,affected,affects",
  action: "action,action needed,action required,actions needed,needed action,required action,help needed",
  recommendation: "recommendation,recommend,recommended",
  "decision needed": "decision needed,decision required",
  to: "to,assignee,assigned to,assign to",
};

const OWN_LABELS = Object.values(TAGS).flatMap(({ fields = [] }) => fields.map((key) => [key, key] as const));
const KEYS = new Map(
  [...OWN_LABELS, ...Object.entries(SYNONYMS), ...Object.entries(TRANSLATED_LABELS)].flatMap(([key, labels]) =>
    labels.split(",").map((label) => [label, key] as const),
  ),
);

/** Every known label, as alternatives of a pattern, the longest first. */
export const LABELS = [...KEYS.keys()]
  .sort((a, b) => b.length - a.length)
  .map((label) => label.replace(/[()]/g, "\\$&").replaceAll(" ", "[ _‐‑-]"))
  .join("|");

/** The key that a lower-case label has in a statement of this type, if it is a known one. */
export function fieldKeyOf(label: string, type: StatementType): string | undefined {
  const key =
    KEYS.get(label) ?? KEYS.get(label.replace(/ \(.*| [^\p{L}\d]+$|(?<=^task) ?#?\d\d?$/u, "").replace(/[-_‐‑]/g, " "));
  if (type !== "standup") return key;
  if (key === "blockers") return "blocked";
  return key === "task" ? "current" : key;
}

/** The keys of the fields that a tag takes. */
export function fieldKeysOf(type: StatementType): readonly string[] {
  return TAGS[type].fields ?? DISCUSSION_FIELDS;
}

/** The key of the field that can give a block its subject. */
export function subjectKeyOf(type: StatementType): string | undefined {
  return TAGS[type].fields?.[0];
}
