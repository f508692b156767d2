import { datedTimeOf, fieldLines, joinList, timeOf, truncate } from "../context/formatting.ts";
import type { RuleContext } from "../context/rule-context.ts";
import { runnerOf } from "../context/runner-state.ts";
import { maskSecrets } from "../core/secrets.ts";
import { saysQuotaIsSpent } from "../grammar/error-banners.ts";
import { declareKnownDown } from "../presence/failed-turns.ts";
import { recordBack } from "../presence/signs-of-life.ts";
import { inboxEntryId } from "../records/inbox.ts";
import type { Runner } from "../records/runner.ts";
import { HOUR, MINUTE, SECOND } from "../time/duration.ts";

/** A failed turn is tried again after this long, and then after three times as long each time, up to an hour. */
const FIRST_RETRY = 2 * SECOND;

export const retryDelayOf = (failures: number): number => Math.min(FIRST_RETRY * 3 ** (failures - 1), HOUR);

/** A runner that has not reported for this long is silent, and another may take its place. */
export const silenceLimitOf = ({ team }: RuleContext): number =>
  Math.max(2 * SECOND, Math.min(MINUTE, team.rules.pingEvery));

const MOST_NAMED = 10;
/** A cause that lies in the agent's account, so that skipping a message would only lose it. */
const ACCOUNT_FAULT = /\b(?:40[123]|429)\b|api.key|authenticat|unauthori[sz]ed/i;

/** Names the messages of the failed turns, but not their words, which may be private. */
function describeMail({ records }: RuleContext, { id, unfinished }: Runner, cause: string): string[] {
  if (ACCOUNT_FAULT.test(cause) || saysQuotaIsSpent(cause)) return [];
  const unread = unfinished.filter((each) => records.inbox.getOpen(inboxEntryId(id, each))?.wakes).slice(0, MOST_NAMED);
  const named = records.messages.getAll(unread).flatMap((each) => (each ? `${each.id} from ${each.from}` : []));
  if (named.length === 0) return [];
  const which = named.length === 1 ? "that message is the cause, skip it" : "those messages are the cause, skip them";
  const cure = `run \`watchbill read ${unread.join(" ")}\` with ${id}'s token as WATCHBILL_TOKEN`;
  return [`It fails on ${joinList(named)}. If ${which}: ${cure}.`];
}

function pageForFailure(ctx: RuleContext, runner: Runner): void {
  const { id, failure } = runner;
  if (!failure) return;
  ctx.records.runners.put({ ...runner, failure: { ...failure, pageAt: undefined } });
  const [why, end] =
    failure.count > 0
      ? ["its turns are failing", "a turn succeeds"]
      : ["its program is failing", "the program starts and stays up"];
  const mail = failure.count > 0 ? describeMail(ctx, runner, failure.cause) : [];
  declareKnownDown(ctx, id, why, [
    ...fieldLines({ Cause: failure.cause }),
    ...mail,
    `This ends by itself when ${end}.`,
  ]);
}

/**
 * Records that a turn failed, or that the agent's program does not run. The board shows it at once. One failure may
 * be a passing fault, so the owner is paged at the second, or when the first has lasted a while.
 */
export function recordFailure(ctx: RuleContext, before: Runner, words: string, of: "turn" | "program"): void {
  const { records, team, now } = ctx;
  const { id, failure: earlier } = before;
  const cause = truncate(maskSecrets(words, team.secrets).replace(/\s+/g, " ").trim(), 400) || "no cause was given";
  if (of === "program" && earlier?.cause === cause) return;
  const count = (earlier?.count ?? 0) + (of === "turn" ? 1 : 0);
  const pageAt = earlier ? earlier.pageAt : now + silenceLimitOf(ctx);
  const failure = { cause, since: earlier?.since ?? now, at: now, count, pageAt };
  const waitUntil = of === "turn" ? now + retryDelayOf(count) : before.waitUntil;
  const runner = records.runners.put({ ...before, failure, waitUntil });
  if (earlier?.cause !== cause) ctx.journal(id, "runner.failing", fieldLines({ [`its ${of} failed`]: cause }).join(""));
  if (count > 1) pageForFailure(ctx, runner);
}

/** Ends the runner's failure, and the incident that it opened. */
export function endFailure(ctx: RuleContext, runner: Runner, how: string): void {
  if (!runner.failure) return;
  ctx.records.runners.put({ ...runner, failure: undefined, waitUntil: undefined });
  ctx.journal(runner.id, "runner.recovered", how);
  recordBack(ctx, runner.id);
}

function judgeSilence(ctx: RuleContext, runner: Runner, due: number): void {
  const { records, team, now } = ctx;
  const { id, link, seenAt, process } = runner;
  const limit = silenceLimitOf(ctx);
  const upSince = records.standupSchedule.getOpen("team")?.upSince ?? 0;
  // Watchbill itself was stopped or frozen, so the runner had nobody to report to.
  if (now - due > limit || (upSince <= now && now - upSince < limit)) {
    records.runners.put({ ...runner, checkAt: now + limit });
  } else if (link === "connected") {
    records.runners.put({ ...runner, link: "silent", goneAt: now, checkAt: now + team.rules.pingEvery });
    ctx.journal(id, "runner.silent", `its runner has not reported since ${timeOf(ctx, seenAt)}`);
  } else {
    records.runners.put({ ...runner, checkAt: undefined });
    if (!runner.session || !runnerOf(ctx, id)) return;
    const facts = [...fieldLines({ Host: process.host }), "Start `watchbill acp` again, and this ends by itself."];
    declareKnownDown(ctx, id, `its runner has been silent since ${datedTimeOf(ctx, seenAt)}`, facts);
  }
}

/** Notices a silent runner, pages for a failure that has lasted, or lets a turn that had to wait start. */
export function onRunnerDeadline(ctx: RuleContext, runner: Runner): void {
  const { id, checkAt, failure } = runner;
  if (checkAt !== undefined && checkAt <= ctx.now) return judgeSilence(ctx, runner, checkAt);
  if (failure?.pageAt !== undefined && failure.pageAt <= ctx.now) return pageForFailure(ctx, runner);
  ctx.records.runners.put({ ...runner, waitUntil: undefined });
  ctx.changedInboxes.add(id);
}
