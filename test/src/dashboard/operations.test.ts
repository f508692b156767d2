import { expect, onTestFinished, test } from "vitest";
import { SignInServer } from "../server/sign-in-server.ts";

const MINUTE = 60_000;

async function start(more = {}) {
  const server = new SignInServer();
  server.ahead = Date.parse("2027-03-01T00:01:00Z") - Date.now();
  await server.start(more);
  onTestFinished(() => server.stop());
  /** Moves the clock on half a minute at a time, so that each deadline fires in its turn and no gap counts as downtime. */
  const pass = async (minutes) => {
    for (let i = 0; i < 2 * minutes; i++) {
      server.ahead += MINUTE / 2;
      await server.engine.decide(() => undefined);
    }
  };
  const hand = (title, priority, more = "") =>
    server.as("juno").post({ text: `@atlas HANDOFF:\n- Task: ${title}\n- Priority: ${priority}${more}` });
  return { site: server, pass, hand, lead: server.as("lead"), juno: server.as("juno"), atlas: server.as("atlas") };
}

test("the agenda puts any P1 first, then the soonest clock, and filters", async () => {
  const { hand, lead, atlas } = await start();
  await hand("sort the archive", "P5");
  await hand("renew the licence", "P2");
  await hand("book the hall", "P3", "\n- Deadline: in 20 minutes");
  await hand("stop the leak", "P1");
  await hand("paint the hall", "P4");
  await atlas.post({ text: "[HANDLING: T4]" });
  const ids = async (query) => (await lead.agenda(query)).tasks.map(({ id }) => id).join();
  const { tasks, total } = await lead.agenda({ limit: 3 });
  expect(total).toEqual(5);
  expect(tasks.map(({ id, clock }) => `${id} ${clock?.owed}`)).toEqual([
    "T4 undefined",
    "T3 completion",
    "T2 response",
  ]);
  expect(
    await Promise.all(
      [{}, { limit: 1 }, { q: "HALL" }, { q: "t2" }, { priority: "p5" }, { assignee: "juno" }].map(ids),
    ),
  ).toEqual(["T4,T3,T2,T5,T1", "T4", "T3,T5", "T2", "T1", ""]);
});

test("response times count handoffs, open and closed, and not work begun unasked", async () => {
  const { hand, pass, lead, atlas } = await start();
  await hand("stop the leak", "P1");
  await hand("restart the relay", "P1");
  await atlas.post({ text: "[HANDLING: water the plants]" });
  await pass(2);
  await atlas.post({ text: "[DONE: T1]" });
  await pass(6);
  await atlas.post({ text: "[HANDLING: T2]" });
  const [first, , third] = (await lead.responseTimes()).priorities;
  expect(first).toMatchObject({ limitMs: 5 * MINUTE, answered: 2, breached: 1 });
  expect([first.medianMs, first.slowestMs].map((ms) => Math.round(ms / MINUTE))).toEqual([5, 8]);
  expect(third).toMatchObject({ answered: 0, medianMs: null });
});

test("the grid puts each standup in the slot that it counted for", async () => {
  const { pass, lead, juno, atlas } = await start({ standups: { every: "30m" } });
  await pass(15);
  await juno.heartbeat({ current: "early" });
  await pass(48);
  await juno.heartbeat({ current: "a little after", check: "fail" });
  await atlas.heartbeat({ current: "back", blocked: "no key" });
  const { slots, agents } = await lead.standups();
  expect([slots.length, ...slots.slice(-2)]).toEqual([16, "2027-03-01T00:30:00.000Z", "2027-03-01T01:00:00.000Z"]);
  expect(agents.map(({ cells }) => cells.slice(-3).map((cell) => cell?.result))).toEqual([
    [undefined, "given", "failing"],
    [undefined, "missed", "blocked"],
  ]);
});

test("the grid shows a standup of format 1 that was given between slots", async () => {
  const { site, lead } = await start({ standups: { every: "12h" } });
  await site.engine.decide(({ records, now }) => {
    records.standups.put({ id: records.nextId("S"), agent: "juno", at: now - 180 * MINUTE, current: "audits" });
  });
  const [juno] = (await lead.standups()).agents;
  expect(juno.cells.filter(Boolean)).toMatchObject([{ result: "given", current: "audits" }]);
});

test("a room gives its own latest messages, from behind a busier room's", async () => {
  const { lead } = await start();
  for (const text of ["one", "two", "three"]) await lead.post({ text, room: "humans" });
  await Promise.all(Array.from({ length: 120 }, (_, i) => lead.post({ text: `busy ${i}` })));
  expect((await lead.roomMessages({ room: "Humans", limit: 2 })).messages.map(({ text }) => text)).toEqual([
    "two",
    "three",
  ]);
  await expect(lead.roomMessages({ room: "attic" })).rejects.toThrow("The rooms are work and humans");
});

test("past its bound, the overview leaves out answered incidents before a new one", async () => {
  const { lead, juno } = await start();
  await Promise.all(Array.from({ length: 51 }, (_, i) => juno.post({ text: `[SOS: host${i}x is down]` })));
  await lead.acknowledge({ id: "I1" });
  const { incidents, counts } = await lead.overview();
  expect(counts.incidents).toEqual(51);
  expect(incidents.length).toEqual(50);
  expect(incidents[0].id).toEqual("I2");
  expect(incidents.at(-1).id).toEqual("I51");
});

test.each(["overview", "agenda", "standups", "responseTimes", "roomMessages"])("%s is not for agents", async (name) => {
  const { juno } = await start();
  await expect(juno[name](name === "roomMessages" ? { room: "work" } : {})).rejects.toMatchObject({ status: 403 });
});
