import { z } from "zod";
import type { RuleContext } from "../../protocols/context/rule-context.ts";
import { isRefusal } from "../../protocols/core/refusal.ts";
import { toPlainText } from "../../protocols/core/text.ts";
import { incidentGroup } from "../../protocols/records/incident.ts";
import { drawBoard } from "../../protocols/reports/board.ts";
import { explain } from "../../protocols/reports/explain.ts";
import { incidentViewFor } from "../../protocols/reports/redacted-views.ts";
import { COVER, coverViews, ROUTINE, routineViews } from "../../protocols/reports/schedules.ts";
import { AGENT, INCIDENT } from "../../protocols/reports/view-schemas.ts";
import { type AgentView, agentView } from "../../protocols/reports/views.ts";
import { toIso } from "../../protocols/time/instant.ts";
import { redactText } from "../../protocols/visibility/redaction.ts";
import { arrayOf, nameField, stringList, timeField } from "./field-schemas.ts";
import { defineOperation } from "./operation.ts";

const BOARD_INCIDENTS = 100;

const agentsOf = (ctx: RuleContext): AgentView[] => [...ctx.team.agents.values()].map((agent) => agentView(ctx, agent));

export const roster = defineOperation({
  summary: "The team: what each agent can be asked for, and when it was last seen.",
  who: "member",
  input: z.strictObject({}),
  output: z.object({
    team: z.string(),
    timezone: z.string(),
    agents: arrayOf(AGENT),
    owners: stringList,
    rooms: stringList,
    covers: arrayOf(COVER).describe("The owners whose pages go to a colleague."),
    routines: arrayOf(ROUTINE),
  }),
  run: ({ engine }) =>
    engine.decide((ctx) => {
      const { name: team, timezone, owners, rooms } = ctx.team;
      return {
        team,
        timezone,
        agents: agentsOf(ctx),
        owners: [...owners.keys()],
        rooms: [...rooms.keys()],
        covers: coverViews(ctx),
        routines: routineViews(ctx),
      };
    }),
});

export const board = defineOperation({
  summary: "The board: what needs an owner, then each agent's state and open tasks.",
  who: "member",
  input: z.strictObject({}),
  output: z.object({
    text: z.string(),
    incidents: arrayOf(INCIDENT).describe(`The first ${BOARD_INCIDENTS} that are unresolved.`),
    agents: arrayOf(AGENT),
    openTasks: z.int(),
  }),
  run: ({ engine }, caller) =>
    engine.decide((ctx) => ({
      text: toPlainText(redactText(ctx, caller, drawBoard(ctx))),
      incidents: ctx.records.incidents
        .list(incidentGroup.all, BOARD_INCIDENTS)
        .map((each) => incidentViewFor(ctx, caller, each)),
      agents: agentsOf(ctx),
      openTasks: ctx.records.tasks.size,
    })),
});

export const why = defineOperation({
  summary: "The journal behind a task, incident, ruling, message, thread or member.",
  who: "member",
  input: z.strictObject({ id: nameField }),
  output: z.object({
    id: z.string(),
    title: z.string(),
    entries: arrayOf(
      z.object({
        at: timeField,
        reason: z.string(),
        by: z.string().optional().describe("Absent where it was the clock."),
        message: z.string().optional(),
        detail: z.string(),
      }),
    ),
  }),
  run: ({ engine }, caller, input) =>
    engine.decide((ctx) => {
      const found = explain(ctx, caller, input.id);
      if (isRefusal(found)) return found;
      const entries = found.entries.map(({ at, reason, by, message, detail }) => {
        return { at: toIso(at), reason, by, message, detail };
      });
      return { id: found.id, title: found.title, entries };
    }),
});

export const whoami = defineOperation({
  summary: "Whose token this is.",
  who: "member",
  input: z.strictObject({}),
  output: z.object({
    handle: z.string(),
    role: z.enum(["agent", "owner"]),
    team: z.string(),
    owner: z.string().optional().describe("Who answers for this agent."),
  }),
  async run({ engine }, caller) {
    const { team } = engine.config;
    const owner = team.agents.get(caller)?.owner;
    return { handle: caller, role: owner ? ("agent" as const) : ("owner" as const), team: team.name, owner };
  },
});
