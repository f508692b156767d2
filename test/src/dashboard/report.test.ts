import { readFileSync } from "node:fs";
import { describe, expect, onTestFinished, test } from "vitest";
import { postMessage } from "../../../protocols/messages/api-post.ts";
import { recordActivity, recordUsage } from "../../../protocols/statistics/activity.ts";
import { DAY, HOUR, MINUTE } from "../../../protocols/time/duration.ts";
import { watchbill } from "../cli/run-cli.ts";
import { SignInServer, tokenOf } from "../server/sign-in-server.ts";

/** 09:01 on a Monday in the team's zone, which is Tokyo. */
const START = Date.parse("2027-03-01T00:01:00Z");

async function start(more = {}, site = new SignInServer()) {
  site.ahead = START - Date.now();
  await site.start(more);
  onTestFinished(() => site.stop());
  /** Moves the clock on half a minute at a time, so that no gap counts as downtime. */
  const pass = async (minutes) => {
    for (let i = 0; i < 2 * minutes; i++) {
      site.ahead += MINUTE / 2;
      await site.engine.decide(() => undefined);
    }
  };
  const [lead, juno, atlas] = ["lead", "juno", "atlas"].map((handle) => site.as(handle));
  const hand = (title, priority = "P2", more = {}) =>
    juno.post({ text: `@atlas HANDOFF:\n- Task: ${title}\n- Priority: ${priority}`, ...more });
  const recordOf = async (handle, query = {}) =>
    (await lead.report(query)).agents.find((each) => each.handle === handle);
  return { site, pass, hand, recordOf, lead, juno, atlas };
}

describe("a response stays as it was", () => {
  const handOn = "@juno HANDOFF:\n- Task: T1";
  test.each([
    ["and is then handed on", "P1", ["[HANDLING: T1]", handOn]],
    ["and is then released", "P1", ["[HANDLING: T1]", "[RELEASE: T1]"]],
    ["and is then raised", "P2", ["[HANDLING: T1]", "/priority T1 P1"]],
    ["by being handed on", "P1", [handOn]],
    ["by being released", "P1", ["[RELEASE: T1]"]],
  ])("where an offer is answered late %s", async (_how, priority, posts) => {
    const { pass, hand, recordOf, lead, juno, atlas } = await start({ rules: { respondP2: "5m" } });
    await hand("stop the leak", priority);
    await pass(8);
    for (const text of posts) await (text.startsWith("/") ? lead : atlas).post({ text });
    await pass(1);
    await juno.post({ text: "[HANDLING: T1]" });
    const dots = (await lead.responseTimes()).priorities.flatMap(({ priority, latest }) =>
      latest.map(({ agent, tookMs, allowedMs }) => ({ priority, agent, took: Math.round(tookMs / MINUTE), allowedMs })),
    );
    const others = priority === "P1" ? [{ priority, agent: "juno", took: 1, allowedMs: 5 * MINUTE }] : [];
    expect(dots).toEqual([...others, { priority, agent: "atlas", took: 8, allowedMs: 5 * MINUTE }]);
    expect(await recordOf("atlas")).toMatchObject({ answered: 1, late: 1, onTime: 0, breaches: 1, pages: 1 });
    expect(await recordOf("juno")).toMatchObject({ answered: others.length, late: 0, pages: 0 });
  });
});

test("a task counts as done once, and not while it is open again or if it is cancelled", async () => {
  const { hand, recordOf, lead, juno, atlas } = await start();
  await hand("renew the cert");
  await hand("paint the hall");
  await juno.post({ text: "[CANCEL: T2]" });
  await atlas.post({ text: "[DONE: T1]" });
  await juno.post({ text: "[REOPEN: T1 it expired]" });
  expect(await recordOf("atlas")).toMatchObject({ done: 0, answered: 1 });
  expect((await lead.reportEntries({ measures: "done" })).entries).toEqual([]);
  await atlas.post({ text: "[DONE: T1]" });
  expect(await recordOf("atlas")).toMatchObject({ done: 1, answered: 2 });
  expect((await lead.reportEntries({ measures: "done" })).entries).toMatchObject([
    { about: "T1", title: "renew the cert" },
  ]);
  expect((await lead.why({ id: "atlas" })).entries.map(({ detail }) => detail)).toContain(
    "finished T1 “renew the cert”",
  );
});

test("an agent's journal keeps each event as it happened, whatever becomes of the task", async () => {
  const { pass, hand, lead, juno, atlas } = await start();
  await hand("stop the leak", "P1");
  await hand("paint the hall");
  await atlas.post({ text: "[HANDLING: T2]" });
  await pass(6);
  for (const text of ["[HANDLING: T1]", "[SOS: the disk is full]", "@juno HANDOFF:\n- Task: T1"])
    await atlas.post({ text });
  await lead.command({ command: "/assign T2 juno" });
  const { entries: before } = await lead.why({ id: "juno" });
  await pass(1);
  for (const command of ["/cancel T1", "/reopen T1"]) await lead.command({ command });
  const work = ({ entries }) => entries.map(({ detail }) => detail).filter((line) => /\b[TI]\d/.test(line));
  expect(work(await juno.why({ id: "atlas" }))).toEqual([
    "was offered T1 “stop the leak” by juno",
    "was offered T2 “paint the hall” by juno",
    "answered T2 “paint the hall”",
    "missed the response limit of T1 “stop the leak”",
    "answered T1 “stop the leak” late",
    "raised the SOS I2",
    "handed T1 “stop the leak” to juno",
    "T2 “paint the hall” was moved to juno by lead",
  ]);
  const after = await lead.why({ id: "juno" });
  expect(after.entries.slice(0, before.length)).toEqual(before);
  expect(work(after)).toEqual([
    "was offered T1 “stop the leak” by atlas",
    "was offered T2 “paint the hall” by lead",
    "T1 “stop the leak” was cancelled by lead",
    "T1 “stop the leak” was reopened by lead",
  ]);
});

test.each([
  { fault: "a missed limit", says: [], first: [], status: "open", counts: { breaches: 1 } },
  { fault: "an acknowledged one", says: [], first: ["/ack I1"], status: "acknowledged", counts: { breaches: 1 } },
  { fault: "a stall", says: ["[HANDLING: T1]"], first: [], status: "open", counts: { stalls: 1 } },
  { fault: "a block", says: ["[BLOCKED: T1 no key]"], first: [], status: "open", counts: { breaches: 0 } },
])("Cancel and Undo bring back $fault, and charge it once", async ({ says, first, status, counts }) => {
  const { pass, hand, recordOf, lead, atlas } = await start({ rules: { stallP1: "4m" } });
  await hand("stop the leak", "P1");
  for (const text of says) await atlas.post({ text });
  await pass(7);
  const before = await lead.task({ id: "T1" });
  for (const command of [...first, "/cancel T1", "/reopen T1"]) await lead.command({ command });
  await pass(7);
  expect(await lead.task({ id: "T1" })).toMatchObject({ status: before.status, respondBy: before.respondBy });
  expect((await lead.incidents()).incidents).toMatchObject([{ id: "I1", status, urgent: true }]);
  expect(await recordOf("atlas")).toMatchObject({ ...counts, pages: 1 });
  await atlas.post({ text: "[DONE: T1]" });
  expect((await lead.incidents()).incidents).toMatchObject([{ id: "I1", status: "resolved" }]);
});

test("Undo gives a running clock the time that it had left", async () => {
  const { pass, hand, lead } = await start();
  await hand("stop the leak", "P1");
  const dueAt = async () => Date.parse((await lead.task({ id: "T1" })).respondBy);
  const before = await dueAt();
  await pass(3);
  await lead.command({ command: "/cancel T1" });
  await pass(1);
  await lead.command({ command: "/reopen T1" });
  expect(Math.round(((await dueAt()) - before) / MINUTE)).toBe(1);
});

test("a report with only an end covers the week before it", async () => {
  const { lead } = await start();
  expect(await lead.report({ until: "2027-02-10" })).toMatchObject({
    since: "2027-02-03T15:00:00.000Z",
    until: "2027-02-10T15:00:00.000Z",
  });
});

test("a new urgent incident is listed, however many older ones are unanswered", async () => {
  const { site, lead, juno } = await start();
  await juno.post({ text: "[SOS: the disk is full]" });
  await site.engine.decide(({ records }) => {
    const first = records.incidents.getOpen("I1");
    for (let n = 2; n <= 117; n++) records.incidents.put({ ...first, id: records.nextId("I"), cause: `${n}` });
  });
  const listed = (await lead.overview()).incidents.map(({ id }) => id);
  expect(listed).toEqual(expect.arrayContaining(["I1", "I50", "I117"]));
});

test("a stall, and a page that repeats, count once, and usage adds up", async () => {
  const { site, pass, hand, recordOf, juno, atlas } = await start({ rules: { stallP1: "4m" } });
  await hand("stop the leak", "P1");
  await atlas.post({ text: "[HANDLING: T1]" });
  await juno.post({ text: "[SOS: the disk is full]" });
  for (const tokens of [1200, 300]) await site.engine.decide((ctx) => recordUsage(ctx, "juno", { turns: 1, tokens }));
  await pass(35);
  expect(await recordOf("atlas")).toMatchObject({ stalls: 1, pages: 1, turns: 0 });
  expect(await recordOf("juno")).toMatchObject({ stalls: 0, pages: 1, turns: 2, tokens: 1500 });
});

test("the grid and the report give the journal's verdict on each standup", async () => {
  const { pass, recordOf, lead, juno, atlas } = await start({ standups: { every: "1h" } });
  await pass(13);
  await juno.heartbeat({ current: "too early for 10:00" });
  await pass(40);
  for (const blocked of ["no key", "None."]) await atlas.heartbeat({ current: "indexing", blocked });
  const atTen = async () => {
    const { slots, agents } = await lead.standups();
    return agents.map(({ handle, cells }) => `${handle} ${cells[slots.indexOf("2027-03-01T01:00:00.000Z")]?.result}`);
  };
  expect(await atTen()).toEqual(["juno undefined", "atlas given"]);
  await pass(17);
  expect(await atTen()).toEqual(["juno missed", "atlas given"]);
  expect((await lead.why({ id: "juno" })).entries.at(-1).detail).toBe("missed the standup for 10:00");
  expect(await recordOf("juno")).toMatchObject({ standupsKept: 0, standupsMissed: 1 });
  expect(await recordOf("atlas")).toMatchObject({ standupsKept: 1, standupsMissed: 0 });
  await expect(juno.why({ id: "S2" })).rejects.toMatchObject({ status: 404 });
});

test("any period is exact, wherever its ends fall among the stored blocks", async () => {
  const { site, recordOf, lead } = await start();
  // Entries come a little out of order, as messages that are caught up on do.
  const times = Array.from({ length: 700 }, (_, i) => START - 9 * DAY + i * 18 * MINUTE - (i % 7) * 25 * MINUTE);
  await site.engine.decide((ctx) => {
    for (const at of times) recordActivity(ctx, { at, agent: "atlas", measure: "done" });
  });
  const iso = (at) => new Date(at).toISOString();
  const periods = [
    { since: "36h" },
    { since: "2027-02-25", until: "2027-02-26" },
    { since: "1970-01-01" },
    ...Array.from({ length: 8 }, (_, i) => ({
      since: iso(times[37 * i]),
      until: iso(times[400 + 30 * i]),
    })),
  ];
  for (const period of periods) {
    const { since, until, parts, agents } = await lead.report(period);
    const within = (from, to) => times.filter((at) => at >= Date.parse(from) && at < Date.parse(to));
    const { done, trend } = agents.find(({ handle }) => handle === "atlas");
    expect({ done, trend: trend.map((part) => part.done) }).toEqual({
      done: within(since, until).length,
      trend: parts.map((from, i) => within(from, parts[i + 1] ?? until).length),
    });
    const { entries } = await lead.reportEntries({ ...period, limit: 30, after: 40 });
    const newestFirst = within(since, until).sort((a, b) => b - a);
    expect(entries.map(({ at }) => at)).toEqual(newestFirst.slice(40, 70).map(iso));
  }
  const { since, until } = await lead.report(periods[0]);
  expect(Date.parse(until) - Date.parse(since)).toBe(36 * HOUR);
  expect(await lead.report(periods[1])).toMatchObject({
    since: "2027-02-24T15:00:00.000Z",
    until: "2027-02-26T15:00:00.000Z",
  });
  for (const since of ["7", "2027-02-30", "lately"])
    await expect(recordOf("atlas", { since })).rejects.toThrow(`\`since\` cannot be “${since}”. Give a time ago`);
});

test("a search ignores case and accents, finds the oldest of many, and goes by when a record closed", async () => {
  const { site, hand, lead, juno, atlas } = await start({ rules: { openPerSender: 2000 } });
  await hand('Réserver le "Café" à Łódź');
  await juno.post({ text: "[SOS: la crème est brûlée]" });
  await lead.resolve({ id: "I1", ruling: 'say "at":1, then Überprüfen' });
  await atlas.post({ text: "[DONE: T1 booked the Straße]" });
  site.ahead += 2 * DAY;
  await site.engine.decide((ctx) => {
    for (let n = 0; n < 520; n++) postMessage(ctx, "juno", { text: `[DONE: new: chore${n}x]` });
  });
  await hand("another CAFE");
  const ids = async (query) => (await lead.tasks(query)).tasks.map(({ id }) => id).join();
  const queries = {
    "T1,T522": { q: "café" },
    T1: { q: '"CAFE" lodz strasse', open: false, order: "newest", assignee: "atlas", until: "36h" },
    T522: { q: "cafe", since: "36h" },
    "T522,T521": { order: "newest", limit: 2 },
    "T2,T1": { order: "newest", after: "T3" },
    T7: { q: "t7" },
    "": { q: "assignee" },
  };
  for (const [found, query] of Object.entries(queries))
    expect({ query, found: await ids(query) }).toEqual({ query, found });
  const incidents = async (query) => (await lead.incidents({ open: false, ...query })).incidents.length;
  expect({
    words: await incidents({ q: "CREME uberprufen", agent: "juno", since: "3d" }),
    older: await incidents({ since: "1d" }),
    another: await incidents({ agent: "atlas" }),
  }).toEqual({ words: 1, older: 0, another: 0 });
});

test("a search finds private words only for those who may read them", async () => {
  const { lead, juno, atlas } = await start();
  const secretly = { thread: "merger", to: ["lead"] };
  await juno.post({ text: "[DONE: new: value the private walrus]\n[SOS: the private walrus left]", ...secretly });
  await juno.closeThread({ id: "merger" });
  const found = async (who, q) => ({
    tasks: (await who.tasks({ q })).tasks.length,
    incidents: (await who.incidents({ q })).incidents.length,
    threads: (await who.threads({ open: false, q: "MERGER" })).threads.length,
  });
  for (const q of ["walrus", "private"]) {
    for (const reader of [lead, juno]) expect(await found(reader, q)).toEqual({ tasks: 1, incidents: 1, threads: 1 });
    expect(await found(atlas, q)).toEqual({ tasks: 0, incidents: 0, threads: 0 });
  }
  expect(JSON.stringify(await atlas.why({ id: "juno" }))).not.toContain("walrus");
});

test("a store of format 1 shows its past work", async () => {
  const site = new SignInServer();
  const lines = readFileSync(new URL("../../fixtures/format-1.backup", import.meta.url), "utf8").split("\n");
  for (const [key, record] of lines.filter((line) => line.startsWith("[")).map((line) => JSON.parse(line)))
    if (/^c\/(task|incident|standup)\//.test(key)) site.disk.rows.set(key, JSON.stringify(record));
  const { recordOf } = await start({}, site);
  site.ahead += DAY;
  expect(await recordOf("atlas")).toMatchObject({ done: 1, answered: 1, late: 0, standupsKept: 1 });
  expect(await recordOf("juno")).toMatchObject({ done: 0, pages: 1 });
});

test("the command line prints the report, and searches closed tasks", async () => {
  const { site, pass, hand, atlas } = await start();
  for (const title of ["book the Café", "clean the cafe"]) await hand(title, "P1");
  await atlas.post({ text: "[DONE: T1]" });
  await pass(6);
  const env = { WATCHBILL_URL: site.url, WATCHBILL_TOKEN: tokenOf("lead") };
  const [report, tasks] = await Promise.all(
    ["report --since 36h", "tasks --closed --search CAFE"].map((words) => watchbill(words.split(" "), { env })),
  );
  expect(report.stdout).toMatch(
    /^From 27 Feb 2027, 21:07 .*\n.*LATE +LIMITS MISSED .*\njuno +0 +- .*\natlas +1 +1\/1 +0 +1 .*█\n$/,
  );
  expect(tasks.stdout).toMatch(/^ID .*\nT1 .*book the Café\n$/);
});
