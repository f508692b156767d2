import { z } from "zod";
import type { RuleContext } from "../../protocols/context/rule-context.ts";
import { fingerprintOf } from "../../protocols/core/fingerprint.ts";
import { isRefusal } from "../../protocols/core/refusal.ts";
import type { Agent, Handle } from "../../protocols/core/team.ts";
import { VERDICTS } from "../../protocols/records/approval.ts";
import type { Turn } from "../../protocols/records/runner.ts";
import { askPermission } from "../../protocols/runners/permissions.ts";
import { postPart } from "../../protocols/runners/replies.ts";
import {
  ACTIVITIES,
  claimRunner as claim,
  heldRunner,
  recordReport,
  reportIntervalOf,
  turnToCancel,
} from "../../protocols/runners/reports.ts";
import { beginTurn as begin, endTurn as end } from "../../protocols/runners/turns.ts";
import { SECOND } from "../../protocols/time/duration.ts";
import { toIso } from "../../protocols/time/instant.ts";
import { runnerBriefOf } from "../config/brief.ts";
import { arrayOf, nameField, stringList, timeField, waitField } from "./field-schemas.ts";
import { inboxEntriesOf, owingLines } from "./inbox.ts";
import { MESSAGE_VIEW } from "./message-view.ts";
import { defineOperation, type Services } from "./operation.ts";
import { spendPost } from "./rate-limiter.ts";

const processField = nameField.describe("The id that the runner chose for itself.");
const turnField = z.int().min(1);

export const claimRunner = defineOperation({
  summary: "Become the one runner that takes this agent's turns.",
  who: "member",
  input: z.strictObject({
    process: processField,
    host: nameField,
    pid: z.int(),
    replaces: nameField.optional().describe("A holder that is known to be dead."),
  }),
  output: z.object({
    handle: z.string(),
    holder: z
      .object({ id: z.string(), host: z.string(), pid: z.int(), seenAt: timeField })
      .optional()
      .describe("Set if another runner is connected. The claim has then failed."),
    session: z.string().optional().describe("The session to resume."),
  }),
  run: ({ engine }: Services, handle, { process: id, host, pid, replaces }) =>
    engine.decide((ctx) => {
      const result = claim(ctx, handle, { id, host, pid }, replaces);
      if (isRefusal(result)) return result;
      if ("runner" in result) return { handle, session: result.runner.session?.id };
      return { handle, holder: { ...result.holder.process, seenAt: toIso(result.holder.seenAt) } };
    }),
});

export const reportRunner = defineOperation({
  summary: "Report a runner's state. It answers when the next report is due, or at once if the turn must be cancelled.",
  who: "member",
  input: z.strictObject({
    process: processField,
    activity: z.enum(ACTIVITIES).optional().describe("What the agent has done since the last report."),
    running: z.boolean().optional().describe("The agent's program runs."),
    fault: z.string().optional().describe("Why the program keeps failing."),
    mode: nameField.optional().describe("The permission mode in force."),
    stopped: z.boolean().optional(),
    wait: waitField("a turn to cancel"),
  }),
  output: z.object({ cancel: turnField.optional() }),
  async run({ engine, inboxWaiters }: Services, handle, { process, wait, ...report }, cancelled) {
    const interval = await engine.decide((ctx) => recordReport(ctx, handle, process, report) ?? reportIntervalOf(ctx));
    if (isRefusal(interval)) return interval;
    if (report.stopped) return {};
    return inboxWaiters.waitFor(handle, Math.min(wait * SECOND, interval), cancelled, (last) =>
      engine.read((ctx) => {
        const runner = heldRunner(ctx, handle, process);
        if (isRefusal(runner)) return runner;
        const cancel = turnToCancel(ctx, runner);
        return last || cancel !== undefined ? { cancel } : undefined;
      }),
    );
  },
});

const TURN = z.object({
  number: turnField,
  brief: z.string().optional().describe("The agent's instructions, if its session has not had them."),
  repeats: z.boolean().describe("An earlier turn with some of these messages did not finish."),
  notes: stringList.describe("What Watchbill has to say about the agent's last reply."),
  messages: arrayOf(MESSAGE_VIEW),
  owing: stringList,
});

function turnView(ctx: RuleContext, handle: Handle, turn: Turn, brief: string): z.output<typeof TURN> {
  const messages = ctx.records.messages.getAll(turn.messages).filter((each) => each !== undefined);
  return {
    number: turn.number,
    brief: turn.brief && brief,
    repeats: turn.repeats,
    notes: ctx.records.runners.getOpen(handle)?.notes.slice(0, turn.notes) ?? [],
    messages: inboxEntriesOf(ctx, handle, messages),
    owing: owingLines(ctx, handle, turn.messages),
  };
}

export const beginTurn = defineOperation({
  summary: "Wait for messages that need a turn, and begin it.",
  who: "member",
  input: z.strictObject({ process: processField, session: nameField, wait: waitField("a turn") }),
  output: z.object({ turn: TURN.optional() }),
  run: ({ engine, inboxWaiters }: Services, handle, { process, session, wait }, cancelled) =>
    inboxWaiters.waitFor(handle, wait * SECOND, cancelled, async (last) => {
      if (cancelled?.aborted) return {};
      const agent: Agent | undefined = engine.config.team.agents.get(handle);
      const brief = agent ? runnerBriefOf(engine.config, agent) : "";
      return engine.decide((ctx) => {
        const turn = begin(ctx, handle, { process, session, brief: fingerprintOf(brief) });
        if (turn === undefined) return last ? {} : undefined;
        return isRefusal(turn) ? turn : { turn: turnView(ctx, handle, turn, brief) };
      });
    }),
});

export const postTurnPart = defineOperation({
  summary: "Offer what the model wrote before a tool call. It is posted if it holds a tag that should not wait.",
  who: "member",
  input: z.strictObject({
    process: processField,
    turn: turnField,
    part: turnField.describe("One more than the number of parts that this turn has posted."),
    text: z.string(),
  }),
  output: z.object({ posted: z.boolean() }),
  run: async (services: Services, handle, input) =>
    spendPost(services, handle) ?? services.engine.decide((ctx) => postPart(ctx, handle, input)),
});

export const requestPermission = defineOperation({
  summary: "Turn a permission request into an approval, and wait for its verdict.",
  who: "member",
  input: z.strictObject({
    process: processField,
    request: nameField.describe("The runner's id for it. Repeat the call until it is no longer pending."),
    text: z.string(),
    wait: waitField("a verdict"),
  }),
  output: z.object({ id: z.string().nullable().describe("Null if nobody could be asked."), verdict: z.enum(VERDICTS) }),
  async run({ engine, inboxWaiters }: Services, handle, { wait, ...request }, cancelled) {
    const ask = () => engine.decide((ctx) => askPermission(ctx, handle, request));
    const asked = await ask();
    if (isRefusal(asked) || asked.id === null || asked.verdict !== "pending") return asked;
    return inboxWaiters.waitFor(asked.id, wait * SECOND, cancelled, async (last) => {
      // A verdict that is given to a caller who has gone would be used up.
      const found = cancelled?.aborted ? asked : await ask();
      return last || isRefusal(found) || found.verdict !== "pending" ? found : undefined;
    });
  },
});

export const endTurn = defineOperation({
  summary: "End a turn. If it finished, its reply is posted and its messages are marked read, together and only once.",
  who: "member",
  input: z.strictObject({
    process: processField,
    turn: turnField,
    end: z
      .enum(["finished", "cut-short", "cancelled", "failed"])
      .describe("A refused permission can cut a turn short."),
    text: z.string().default("").describe("The reply or, for a failed turn, the cause."),
    tokens: z.int().min(0).optional(),
  }),
  output: z.object({ failure: z.string().optional().describe("The cause, if the agent now counts as failing.") }),
  run: ({ engine }: Services, handle, result) =>
    engine.decide(
      (ctx) => end(ctx, handle, result) ?? { failure: ctx.records.runners.getOpen(handle)?.failure?.cause },
    ),
});
