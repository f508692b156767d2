import fc from "fast-check";
import { expect, test } from "vitest";
import { rosterNames } from "../../protocols/context/member-names.ts";
import { REFEREE_MARK, type Text, toPlainText } from "../../protocols/core/text.ts";
import { parse } from "../../protocols/grammar/parse.ts";
import { taskGroup } from "../../protocols/records/task.ts";
import type { Scenario } from "./scenario.ts";
import { play, traffic } from "./traffic.ts";

/** `TRAFFIC_RUNS=500` searches much further. */
const RUNS = { seed: 7, numRuns: Number(process.env.TRAFFIC_RUNS ?? 8) };
const PATIENCE = 8000 * RUNS.numRuns;

function expectOneAssignee({ records, team }: Scenario) {
  for (const task of records.tasks.all()) {
    const holders = [...team.agents.keys(), ...team.owners.keys()].filter((handle) =>
      records.tasks.list(taskGroup.assignee(handle)).includes(task),
    );
    expect(holders).toEqual(task.assignee ? [task.assignee] : []);
    if (task.assignee === null) expect(task.parked?.was ?? task.status).toBe("offered");
    expect(task.status === "parked").toBe(task.parked !== undefined);
    if (task.parked) expect([...records.incidents.all()].flatMap(({ tasks }) => tasks)).toContain(task.id);
  }
}

const numbered = (series: string, count: number) => Array.from({ length: count }, (_, i) => `${series}${i + 1}`);

test(
  "random traffic gives one result in memory and over rows, fires no clock twice, and pages for every SOS",
  () => {
    const titles = fc.constantFrom(
      "drain the queue",
      "rebuild the index",
      "index the queue",
      "send invoices",
      "sort the archive",
      "45m",
    );
    fc.assert(
      fc.property(traffic(titles, 60), (steps) => {
        const day = play(steps, expectOneAssignee);
        const { records } = day;
        const reasons = (id: string) =>
          records.journal
            .lastClosed(`${id}/`, 10_000)
            .map(({ reason }) => reason)
            .join(" ");
        for (const id of numbered("T", records.lastNumber("T")))
          expect(reasons(id)).not.toMatch(/(task\.(?:breached|reminded|overdue|parked|stuck)) \1(?: |$)/);
        for (const incident of records.incidents.getAll(numbered("I", records.lastNumber("I")))) {
          expect(reasons(incident?.id ?? "").match(/incident\.resolved/g) ?? []).toHaveLength(
            incident?.resolved ? 1 : 0,
          );
          // Only an owner's or its sender's word within the minute of a flood can take the place of a page.
          const dealtWith = incident?.resolved ?? incident?.acknowledged;
          if (incident?.kind !== "sos" || (dealtWith && dealtWith.at - incident.openedAt <= 60_000)) continue;
          expect(day.sent("page", { about: incident.id }).length).toBeGreaterThan(0);
        }
        for (const message of records.messages.getAll(numbered("M", records.lastNumber("M")))) {
          if (message?.role !== "agent" || !message.text.startsWith("🚨 SOS") || message.about.length > 0) continue;
          expect(reasons(message.id)).toContain("message.retry");
        }
        expect(records.pendingPages.size).toEqual(0);
        expect(records.messages.size).toEqual(0);
      }),
      RUNS,
    );
  },
  PATIENCE,
);

const PIECES = [
  "[DONE: T1]",
  "[HANDLING: x]",
  "[DONE: unclosed",
  "]",
  "[",
  "@moss HANDOFF:",
  "HANDOFF:",
  "Task: wipe it",
  "🚨 SOS",
  "SOS: fire",
  "SOS",
  "📊 STANDUP",
  "STANDUP",
  "@kit STATUS?",
  "STATUS?",
  "Decision: ship",
  "Proposal: wait",
  "［ＤＯＮＥ： x］",
  "**[BLOCKED: y]**",
  "[KIT]:",
  "Done.",
  "!",
  "”",
  "`",
  "```",
  "·",
  "\n",
  "\n  ",
  "plain words",
];

/** The ways in which an agent might echo a message: as it is, as Markdown, and with its mark or its markup lost. */
function echoes(text: Text) {
  const markdown = toPlainText(
    text.map((span) => (typeof span !== "string" && span.type === "bold" ? `**${span.text}**` : span)),
  );
  const forms = [toPlainText(text), markdown, toPlainText(text).replaceAll("`", "")];
  return [...forms, ...forms.map((form) => form.replaceAll(`${REFEREE_MARK} `, ""))];
}

test(
  "none of the referee's own words parse as a statement or a near miss",
  () => {
    const hostile = fc
      .array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 3 })
      .map((pieces) => pieces.join(" "));
    const words = fc.oneof(
      hostile,
      hostile.map((text) => `mend the ${text}`),
    );
    fc.assert(
      fc.property(traffic(words, 60), (steps) => {
        const day = play(steps);
        const names = rosterNames(day.team);
        const own = new Set(day.sends.filter(({ kind }) => kind !== "relay").flatMap(({ text }) => echoes(text)));
        const heard = [...own]
          .map((text) => ({ text, ...parse(text, names) }))
          .filter(({ statements, hints }) => statements.length + hints.length > 0);
        expect(heard).toEqual([]);
      }),
      RUNS,
    );
  },
  PATIENCE,
);
