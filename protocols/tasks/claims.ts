import type { Statement } from "../grammar/statement.ts";
import { escalate } from "../incidents/escalation.ts";
import { mayOpen } from "../limits/admission.ts";
import { evidenceFor, wordingOf } from "../matching/evidence.ts";
import { namesWork } from "../matching/phrase.ts";
import type { Turn } from "../messages/turn.ts";
import { mirror } from "../mirror/mirror.ts";
import type { Handle } from "../team.ts";
import { bold } from "../text.ts";
import { tell } from "../voice.ts";
import { clipped, named } from "../words.ts";
import { answered, newTask, saveTask } from "./changes.ts";
import { mayClaim } from "./finding.ts";
import { withoutLeadingIds } from "./references.ts";
import { withRemarks } from "./remarks.ts";
import { mayTakeBack, takeBack } from "./take-back.ts";
import { isClosed, type Task } from "./task.ts";
import { type Effect, type OtherWork, refused, type TaskRule, whoHas } from "./task-rule.ts";
import { mentionsDomain, titleKey } from "./titles.ts";

/** The task in the sender's hands, as a response. */
export function taken(turn: Turn, task: Task): Task {
  const claimedAt = task.assignee === null ? turn.at : task.claimedAt;
  return { ...answered(task, turn.at), assignee: turn.by.handle, claimedAt };
}

function start(turn: Turn, { subject, after, fields }: Statement, { request }: OtherWork): Task | undefined {
  const { desk, by, at, room, link, cause } = turn;
  if (!subject || fields.resumed) return void turn.say("You have no open task. Name the work that you are taking on.");
  if (!mayOpen(turn, "tasks", subject)) return undefined;
  const draft = newTask(desk, { title: subject, from: by.handle, room, link, createdAt: at, message: turn.message.id });
  const started = withRemarks({ ...taken(turn, draft), status: "handling" }, request?.text, after);
  const task = saveTask(desk, started, "task.started", `started by ${by.handle}`, cause);
  turn.did(task.id, "taken");
  return task;
}

/** The task with the words of a HANDLING kept, as its assignee's own name for it or as a step of it. */
function withWordsOf(task: Task, { subject, after, fields }: Statement): Task {
  const words = clipped(withoutLeadingIds(subject), 200);
  const noted = withRemarks(task, task.blocked?.reason, after);
  if (!namesWork(words) || titleKey(words) === titleKey(task.title) || words === task.claim) return noted;
  if (task.status === "offered" && !fields.resumed) return { ...noted, claim: words };
  const isStep = task.status === "handling" && evidenceFor(wordingOf(words), task).covered < 0.5;
  return isStep ? { ...withRemarks(noted, task.step), step: words } : withRemarks(noted, words);
}

function claim(turn: Turn, task: Task, statement: Statement): Effect {
  const { desk, by } = turn;
  const mine = task.assignee === by.handle;
  if ((mine && task.status === "handling") || (task.reviewer === by.handle && task.status === "in_review")) {
    const noted = withWordsOf(task, statement);
    if (noted !== task) desk.records.tasks.put(noted);
    turn.took(task.id, "taken");
    return "unchanged";
  }
  if (mayTakeBack(turn, task)) {
    takeBack(turn, withWordsOf(task, statement));
    return "changed";
  }
  if ((mine && (task.status === "offered" || task.status === "blocked")) || mayClaim(turn, task)) {
    const verb = task.status === "blocked" ? "resumed" : "taken";
    const inHand = { ...taken(turn, withWordsOf(task, statement)), status: "handling", blocked: undefined } as const;
    saveTask(desk, inHand, `task.${verb}`, `${verb} by ${by.handle}`, turn.cause);
    turn.did(task.id, "taken");
    return "changed";
  }
  if (isRace(turn, task)) return race(turn, task, task.assignee as Handle);
  if (!isClosed(task.status))
    desk.note(task.id, "task.claim-refused", `${by.handle} claimed it, and was told who has it`, turn.cause);
  return refused(turn, task, `${whoHas(task)}. Leave it.`);
}

export const HANDLING: TaskRule = { apply: claim, applyToNone: start };

function isRace(turn: Turn, task: Task): boolean {
  const { claimedAt } = task;
  if (task.rivals?.includes(turn.by.handle)) return false;
  if (claimedAt === undefined || task.status !== "handling" || turn.at - claimedAt > turn.desk.team.rules.claimRace)
    return false;
  return mayClaim(turn, { ...task, assignee: null, status: "offered" });
}

function race(turn: Turn, task: Task, holder: Handle): Effect {
  const { desk, by } = turn;
  const rival = by.handle;
  const text = `${task.title}\n${task.context ?? ""}`;
  const owns = (handle: Handle): boolean => mentionsDomain(text, desk.team.agents.get(handle)?.domains ?? []);
  const rivals = [...new Set([...(task.rivals ?? []), holder, rival])];
  turn.did(task.id, "seen");
  if (owns(holder) === owns(rival)) {
    const summary = `${holder} and ${rival} both claimed ${named(task)}, and it is in ${owns(holder) ? "the domains of both" : "the domain of neither"}`;
    const details = [`${holder} keeps it meanwhile. A reply does not move it; /assign ${task.id} ${rival} does.`];
    const report = {
      cause: `claim ${task.id}`,
      summary,
      details,
      parties: [holder, rival],
      tasks: [task.id],
      room: task.room,
      link: turn.link,
    };
    const { id } = escalate(desk, report, turn.cause);
    saveTask(desk, { ...task, rivals }, "task.contested", `${rival} claimed it too: ${id}`, turn.cause);
    turn.about.add(id);
    turn.say(
      `${holder} claimed ${named(task)} first, and keeps it until the owners decide (${id}). Leave it.`,
      task.id,
      id,
    );
    return "refused";
  }
  const winner = owns(rival) ? rival : holder;
  const verdict = `${winner} has it, since it is in ${winner}'s domain`;
  saveTask(
    desk,
    { ...task, assignee: winner, rivals },
    "task.race-settled",
    `${holder} and ${rival} both claimed it: ${verdict}`,
    turn.cause,
  );
  mirror(desk, "decisions", () => ({
    text: [
      bold("Contested claim"),
      ` · ${named(task)} goes to ${winner}, whose domain it is. ${winner === rival ? holder : rival} claimed it too`,
    ],
    about: [task.id],
    link: turn.link,
  }));
  const words = [`Leave ${named(task)} to ${winner}, who claimed it too, and whose domain it is.`];
  if (winner === holder) {
    turn.say(words, task.id);
    return "refused";
  }
  turn.took(task.id, "taken");
  tell(desk, { kind: "notice", to: [holder], about: [task.id], text: words, room: task.room, ring: "urgent" });
  return "changed";
}
