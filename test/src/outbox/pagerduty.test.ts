import { expect, onTestFinished, test, vi } from "vitest";
import { sendTestPages } from "../../../src/setup/test-sends.ts";
import { startPagerDuty } from "../../fakes/pagerduty.ts";
import { startTestServer, tokenOf } from "../server/test-server.ts";

async function paged() {
  const pagerDuty = await startPagerDuty();
  onTestFinished(pagerDuty.close);
  const pagers = [{ type: "pagerduty", routingKey: "routing-key", apiRoot: pagerDuty.url }];
  const server = await startTestServer({ owners: { lead: { token: tokenOf("lead"), pagers } } });
  const wallClock = Date.now;
  let ahead = 0;
  const now = vi.spyOn(Date, "now").mockImplementation(() => wallClock() + ahead);
  onTestFinished(() => now.mockRestore());
  return {
    ...server,
    ...pagerDuty,
    /** Moves the wall clock on, and has the engine look at it. */
    async later(minutes: number) {
      ahead += minutes * 60_000;
      await server.engine.decide(() => undefined);
    },
    /** Waits until PagerDuty's alerts, one for each time that it rang, are in these states. */
    alertsAre: (...states: string[]) =>
      vi.waitFor(() => expect(pagerDuty.alerts.map(({ status }) => status)).toEqual(states), 20_000),
  };
}

test.each([
  ["the end of a snooze", "/snooze I1 30m", undefined],
  ["an SOS that is sent again", "/ack I1", "[SOS: the disk is full]"],
])("PagerDuty rings again for %s, and the end of the incident leaves no alert open", async (_, command, again) => {
  const { juno, lead, later, alertsAre } = await paged();
  await juno.post({ text: "[SOS: the disk is full]" });
  await alertsAre("triggered");
  await lead.command({ command });
  await alertsAre("acknowledged");
  await later(31);
  if (again) await juno.post({ text: again });
  await alertsAre("resolved", "triggered");
  await lead.acknowledge({ id: "I1" });
  await alertsAre("resolved", "acknowledged");
  await lead.resolve({ id: "I1" });
  await alertsAre("resolved", "resolved");
});

test("PagerDuty rings again, as critical, when an incident becomes urgent", async () => {
  const { juno, lead, later, alertsAre, alerts } = await paged();
  await juno.post({ text: "[HANDLING: vacuum]" });
  await lead.command({ command: "/priority T1 P2" });
  await juno.post({ text: "[BLOCKED: T1 no disk]" });
  await later(61);
  await alertsAre("triggered");
  await lead.command({ command: "/priority T1 P1" });
  await alertsAre("resolved", "triggered");
  expect(alerts.map(({ severity }) => severity)).toEqual(["warning", "critical"]);
});

test("each incident of a merged page is an alert in its own words, also past the rate limit", async () => {
  const { juno, later, alertsAre, alerts, limit } = await paged();
  for (const place of ["attic", "barn", "cellar"]) await juno.post({ text: `[SOS: fire in the ${place}]` });
  await alertsAre("triggered");
  limit.remaining = 1;
  await later(1);
  await vi.waitFor(() => expect(limit.remaining).toBeLessThan(0), 20_000);
  limit.remaining = 1;
  await alertsAre("triggered", "triggered", "triggered");
  expect(alerts.map(({ summary }) => summary)).toEqual([
    "Urgent I1 · SOS from juno: “fire in the attic”",
    "Urgent I2 · SOS from juno: “fire in the barn”",
    "Urgent I3 · SOS from juno: “fire in the cellar”",
  ]);
});

test("a test page rings, and is then resolved", async () => {
  const { engine, alerts } = await paged();
  expect(await sendTestPages(engine.config, 3)).toMatchObject([{ status: "ok" }]);
  expect(alerts).toMatchObject([{ severity: "critical", status: "resolved" }]);
});
