import { taskLabel, truncate } from "../context/formatting.ts";
import type { MessageContext } from "../context/message-context.ts";
import type { Handle } from "../core/team.ts";
import { bold, code } from "../core/text.ts";
import type { Statement } from "../grammar/statement.ts";
import { openEscalation } from "../incidents/escalation.ts";
import { mayOpen } from "../limits/admission.ts";
import { evidenceFor, wordingOf } from "../matching/evidence.ts";
import { namesWork } from "../matching/phrase.ts";
import { mentionsDomain, titleKey } from "../matching/titles.ts";
import { postToMirror } from "../notifications/mirror.ts";
import { sendNotice } from "../notifications/notices.ts";
import { isClosed, type Task } from "../records/task.ts";
import { mayClaim } from "../task-choice/find-by-title.ts";
import { mayPickUp } from "../task-choice/given-up-tasks.ts";
import { withoutLeadingIds } from "../task-choice/references.ts";
import { withRemarks } from "../task-choice/remarks.ts";
import { asAnswered, changeTask, newTask } from "../tasks/lifecycle.ts";
import { mayTakeBack, pickUp, takeBack } from "./take-back.ts";
import { asWanted, takeBackPass, takeOver } from "./take-over.ts";
import {
  describeHolder,
  type Effect,
  type OtherWork,
  refuseStatement,
  refuseWith,
  type TaskRule,
} from "./task-rule.ts";

/** The words of a HANDLING end by saying that the block goes on, as in "T1 (still blocked on DNS)". */
const STILL_BLOCKED = /(?:[(,;—–-] ?|T\d+ )(?:but )?(?:still (?:blocked|stuck|waiting)|blocked (?:on|by))\b[^,;.]*$/i;

/** The task in the sender's hands, as a response. */
export function asTaken(incoming: MessageContext, task: Task): Task {
  const claimedAt = task.assignee === null ? incoming.at : task.claimedAt;
  return { ...asAnswered(task, incoming.at), assignee: incoming.by.handle, claimedAt };
}

export function startTask(
  incoming: MessageContext,
  { subject, after, fields }: Statement,
  { request }: OtherWork,
): Task | "refused" {
  const { ctx, by, at, room, link } = incoming;
  if (!subject || fields.resumed)
    return refuseWith(incoming, "You have no open task. Name the work that you are taking on.");
  if (!mayOpen(incoming, "tasks", subject)) return "refused";
  const draft = newTask(ctx, {
    title: subject,
    from: by.handle,
    room,
    link,
    createdAt: at,
    message: incoming.message.id,
  });
  const started = withRemarks({ ...asTaken(incoming, draft), status: "handling" }, request?.text, after);
  const task = changeTask(incoming, started, "task.started", `started by ${by.handle}`);
  incoming.changed(task.id, "taken");
  return task;
}

/** The words of a HANDLING, where they name the task in a new way. */
function claimIn(task: Task, { subject }: Statement): string | undefined {
  const words = truncate(withoutLeadingIds(subject), 200);
  return namesWork(words) && titleKey(words) !== titleKey(task.title) && words !== task.claim ? words : undefined;
}

/** The task with the words of a HANDLING kept, as its assignee's own name for it or as a step of it. */
function withWordsOf(task: Task, statement: Statement): Task {
  const { after, fields } = statement;
  const words = claimIn(task, statement);
  const noted = withRemarks(task, task.blocked?.reason, after);
  if (words === undefined) return noted;
  if (task.status === "offered" && !fields.resumed) return { ...noted, claim: words };
  const isStep = task.status === "handling" && evidenceFor(wordingOf(words), task).covered < 0.5;
  return isStep ? { ...withRemarks(noted, task.step), step: words } : withRemarks(noted, words);
}

function claim(incoming: MessageContext, task: Task, statement: Statement): Effect {
  const { ctx, by } = incoming;
  const mine = task.assignee === by.handle;
  if ((mine && task.status === "handling") || (task.reviewer === by.handle && task.status === "in_review")) {
    const noted = withWordsOf(task, statement);
    if (noted !== task) ctx.records.tasks.put(noted);
    incoming.understood(task.id, "taken");
    return "unchanged";
  }
  if (mine && task.status === "blocked" && STILL_BLOCKED.test(statement.subject)) {
    incoming.understood(task.id, "stuck");
    incoming.echo(
      [`${taskLabel(task, 60)} stays blocked. Once you can go on, write `, code(`[HANDLING: ${task.id}]`)],
      task.id,
    );
    return "unchanged";
  }
  if (mayTakeBack(incoming, task)) {
    takeBack(incoming, withWordsOf(task, statement));
    return "changed";
  }
  if (mayPickUp(incoming, task)) return pickUp(incoming, task) ? "changed" : "refused";
  const claimed = mine ? task : { ...task, claim: claimIn(task, statement) ?? task.claim };
  if (takeOver(incoming, claimed) ?? takeBackPass(incoming, claimed)) return "changed";
  if ((mine && (task.status === "offered" || task.status === "blocked")) || mayClaim(incoming, task)) {
    const verb = task.status === "blocked" ? "resumed" : "taken";
    const inHand = {
      ...asTaken(incoming, withWordsOf(task, statement)),
      status: "handling",
      blocked: undefined,
      // Taking an offer early does not end its wait. Going on after a BLOCKED does.
      waitsFor: task.status === "blocked" ? undefined : task.waitsFor,
    } as const;
    changeTask(incoming, inHand, `task.${verb}`, `${verb} by ${by.handle}`);
    incoming.changed(task.id, "taken");
    return "changed";
  }
  const wanted = asWanted(incoming, task);
  if (isRace(incoming, task)) return resolveClaimRace(incoming, wanted, task.assignee as Handle);
  if (wanted !== task) ctx.records.tasks.put(wanted);
  if (!isClosed(task.status))
    ctx.journal(task.id, "task.claim-refused", `${by.handle} claimed it, and was told who has it`, incoming.cause);
  return refuseStatement(incoming, task, `${describeHolder(task)}. Leave it.`);
}

export const HANDLING: TaskRule = { apply: claim, applyToNone: startTask };

function isRace(incoming: MessageContext, task: Task): boolean {
  const { claimedAt } = task;
  if (task.rivals?.includes(incoming.by.handle)) return false;
  if (
    claimedAt === undefined ||
    task.status !== "handling" ||
    incoming.at - claimedAt > incoming.ctx.team.rules.claimRace
  )
    return false;
  return mayClaim(incoming, { ...task, assignee: null, status: "offered" });
}

function resolveClaimRace(incoming: MessageContext, task: Task, holder: Handle): Effect {
  const { ctx, by } = incoming;
  const rival = by.handle;
  const text = `${task.title}\n${task.context ?? ""}`;
  const owns = (handle: Handle): boolean => mentionsDomain(text, ctx.team.agents.get(handle)?.domains ?? []);
  const rivals = [...new Set([...(task.rivals ?? []), holder, rival])];
  incoming.changed(task.id, "seen");
  if (owns(holder) === owns(rival)) {
    const summary = `${holder} and ${rival} both claimed ${taskLabel(task)}, and it is in ${owns(holder) ? "the domains of both" : "the domain of neither"}`;
    const details = [`${holder} keeps it meanwhile. A reply does not move it; /assign ${task.id} ${rival} does.`];
    const report = {
      cause: `claim ${task.id}`,
      summary,
      details,
      parties: [holder, rival],
      tasks: [task.id],
      room: task.room,
      link: incoming.link,
    };
    const { id } = openEscalation(ctx, report, incoming.cause);
    changeTask(incoming, { ...task, rivals }, "task.contested", `${rival} claimed it too: ${id}`);
    incoming.about.add(id);
    incoming.notify(
      `${holder} claimed ${taskLabel(task)} first, and keeps it until the owners decide (${id}). Leave it.`,
      task.id,
      id,
    );
    return "contested";
  }
  const winner = owns(rival) ? rival : holder;
  const verdict = `${winner} has it, since it is in ${winner}'s domain`;
  changeTask(
    incoming,
    { ...task, assignee: winner, rivals },
    "task.race-settled",
    `${holder} and ${rival} both claimed it: ${verdict}`,
  );
  postToMirror(ctx, "decisions", () => ({
    text: [
      bold("Contested claim"),
      ` · ${taskLabel(task)} goes to ${winner}, whose domain it is. ${winner === rival ? holder : rival} claimed it too`,
    ],
    about: [task.id],
    link: incoming.link,
  }));
  const words = [`Leave ${taskLabel(task)} to ${winner}, who claimed it too, and whose domain it is.`];
  if (winner === holder) {
    incoming.notify(words, task.id);
    return "refused";
  }
  incoming.understood(task.id, "taken");
  sendNotice(ctx, { kind: "notice", to: [holder], about: [task.id], text: words, room: task.room, wake: "urgent" });
  return "changed";
}
