import { requestApproval } from "../approvals/request.ts";
import { verdictOf } from "../approvals/view.ts";
import type { RuleContext } from "../context/rule-context.ts";
import { isRefusal, type Refusal, refuse } from "../core/refusal.ts";
import { maskSecrets } from "../core/secrets.ts";
import type { Handle } from "../core/team.ts";
import { resolveIncident } from "../incidents/lifecycle.ts";
import { recordAlive } from "../presence/signs-of-life.ts";
import type { Verdict } from "../records/approval.ts";
import { inboxGroup } from "../records/inbox.ts";
import { type ApprovalIncident, isApproval } from "../records/incident.ts";
import type { Runner, Turn } from "../records/runner.ts";
import { syncStallClocks } from "../tasks/stall-clock.ts";
import { isPrivatePlace } from "./choose-messages.ts";
import { addNotes } from "./replies.ts";
import { heldRunner } from "./reports.ts";

export interface PermissionRequest {
  readonly process: string;
  /** The runner's own id for it. A repeat gets the same answer. */
  readonly request: string;
  readonly text: string;
}

function approvalsOf(ctx: RuleContext, { permissions }: Runner): (ApprovalIncident | undefined)[] {
  const incidents = ctx.records.incidents.getAll(permissions.map(({ incident }) => incident));
  return incidents.map((each) => (isApproval(each) ? each : undefined));
}

/** The approval for this request. One that an interrupted turn asked for in the same words is not asked for twice. */
function findOrAsk(
  ctx: RuleContext,
  runner: Runner,
  turn: Turn,
  request: string,
  text: string,
): ApprovalIncident | Refusal {
  const { records, team, now } = ctx;
  const approvals = approvalsOf(ctx, runner);
  const known = approvals[runner.permissions.findIndex((each) => each.request === request)];
  if (known) return known;
  // A runtime passes no reason on with a refusal, so the model reads it only in its next turn.
  const unheard = approvals.find(
    (each, i) =>
      each?.approval.answer === "denied" && each.approval.reason && runner.permissions[i]?.turn === turn.number,
  );
  if (unheard)
    return refuse("conflict", `You had not yet read why ${unheard.id} was denied. Ask again if you still need it.`);
  const earlier = approvals.find((incident, i) => {
    const { used, turn: asked } = runner.permissions[i] as Runner["permissions"][number];
    const isFresh = now - (incident?.resolved?.at ?? now) <= team.rules.approvalExpires;
    return incident?.approval.text === text && !used && asked !== turn.number && isFresh;
  });
  const incident = earlier ?? requestApproval(ctx, runner.id, { text, room: turn.place.room }, { by: runner.id });
  if (isRefusal(incident)) return incident;
  if (!earlier && isPrivatePlace(turn.place)) records.incidents.put({ ...incident, readers: [runner.id] });
  const others = runner.permissions.filter((each) => each.incident !== incident.id);
  const permissions = [...others, { request, incident: incident.id, turn: turn.number, used: false }];
  records.runners.put({ ...runner, permissions, turn: { ...turn, activeAt: now } });
  recordAlive(ctx, runner.id, now);
  return incident as ApprovalIncident;
}

/** Turns a runtime's permission request into an approval, and gives its verdict. A verdict allows one action. */
export function askPermission(
  ctx: RuleContext,
  handle: Handle,
  { process, request, text }: PermissionRequest,
): { id: string | null; verdict: Verdict } | Refusal {
  const runner = heldRunner(ctx, handle, process);
  if (isRefusal(runner)) return runner;
  if (!runner.turn) return refuse("stale", "That turn has ended.");
  const incident = findOrAsk(ctx, runner, runner.turn, request, maskSecrets(text, ctx.team.secrets).trim());
  if (isRefusal(incident)) {
    addNotes(ctx, handle, runner.turn, [`A tool call of yours was refused. ${incident.message}`], true);
    return { id: null, verdict: "denied" };
  }
  const verdict = verdictOf(incident);
  if (verdict !== "pending") {
    const asked = ctx.records.runners.getOpen(handle) as Runner;
    const permissions = asked.permissions.map((each) => (each.request === request ? { ...each, used: true } : each));
    ctx.records.runners.put({ ...asked, permissions });
    if (verdict === "approved") closeNotices(ctx, handle, incident.id);
  }
  return { id: incident.id, verdict };
}

/** The agent has had this verdict from its runtime. The notice of it must not start a turn, or have it act again. */
function closeNotices({ records, now }: RuleContext, handle: Handle, incident: string): void {
  const entries = records.inbox.listNewest(inboxGroup.waking(handle), 50);
  const ruling = records.incidents.get(incident)?.resolved?.ruling;
  for (const [i, message] of records.messages.getAll(entries.map((entry) => entry.message)).entries()) {
    const isVerdict = ruling ? message?.about.includes(ruling) : message?.role === "referee";
    const entry = entries[i];
    if (entry && isVerdict && message?.about[0] === incident) records.inbox.put({ ...entry, readAt: now });
  }
}

/**
 * Call when a turn has succeeded. It withdraws the requests that nothing waits for any more. The notice of a refusal
 * stays unread, and so starts a turn, only if it has a reason to tell, or if the refusal cut the turn short.
 */
export function endPermissions(ctx: RuleContext, handle: Handle, cutShort: boolean): void {
  const runner = ctx.records.runners.getOpen(handle) as Runner;
  for (const [i, incident] of approvalsOf(ctx, runner).entries()) {
    if (!incident) continue;
    if (!incident.resolved) resolveIncident(ctx, incident, { how: `withdrawn, since ${handle}'s turn has ended` });
    else if (runner.permissions[i]?.used && !cutShort && !incident.approval.reason)
      closeNotices(ctx, handle, incident.id);
  }
  ctx.records.runners.put({ ...runner, permissions: [] });
  syncStallClocks(ctx, [handle]);
}
