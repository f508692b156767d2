import { describe, expect, test, vi } from "vitest";
import { postMessage } from "../../../protocols/messages/api-post.ts";
import { OPERATIONS } from "../../../src/operations/catalogue.ts";
import { listen } from "../../fakes/loopback.ts";
import { handoff, refusal, startTestServer, TEAM } from "../server/test-server.ts";

async function taskIds(client, query: object) {
  const ids: string[] = [];
  let after: string | undefined;
  do {
    const page = await client.tasks({ ...query, after });
    ids.push(...page.tasks.map(({ id }) => id));
    after = page.next;
  } while (after);
  return ids.join(" ");
}

describe("tasks", () => {
  test("are listed open and closed together, in id order, at any page size and under each filter", async () => {
    const { juno, lead } = await startTestServer();
    for (let n = 1; n <= 11; n++) await juno.post({ text: handoff(n % 2 ? "atlas" : "vega", `job${n}`) });
    for (const n of [1, 2, 3, 7, 11]) await lead.command({ command: `/done T${n}` });
    for (const limit of [1, 2, 5, 11, 1000]) {
      expect(await taskIds(juno, { limit })).toBe("T1 T2 T3 T4 T5 T6 T7 T8 T9 T10 T11");
      expect(await taskIds(juno, { limit, open: true })).toBe("T4 T5 T6 T8 T9 T10");
      expect(await taskIds(juno, { limit, open: false })).toBe("T1 T2 T3 T7 T11");
      expect(await taskIds(juno, { limit, assignee: "Atlas" })).toBe("T1 T3 T5 T7 T9 T11");
    }
    expect((await juno.tasks({ limit: 11 })).next).toBeNull();
    expect(await juno.task({ id: "t7" })).toMatchObject({ id: "T7", status: "done", deadline: null });
    expect((await refusal(juno.task({ id: "T12" }))).status).toBe(404);
    expect((await refusal(juno.tasks({ after: "7" }))).message).toMatch(/such as T1/);
  });

  test("of one assignee are all found beyond a long run of others' closed ones", async () => {
    const { engine, juno, atlas } = await startTestServer();
    await juno.post({ text: handoff("atlas", "first") });
    const finish = (n: number) => engine.decide((ctx) => postMessage(ctx, "vega", { text: `[DONE: chore${n}]` }));
    await Promise.all(Array.from({ length: 2100 }, (_, n) => finish(n)));
    await atlas.post({ text: "[DONE: new: something unasked]" });
    await juno.post({ text: handoff("atlas", "last") });
    expect(await taskIds(juno, { assignee: "atlas" })).toBe("T1 T2102 T2103");
    expect((await juno.tasks()).tasks).toHaveLength(1000);
  });
});

describe("an owner", () => {
  test("acknowledges, snoozes and resolves, and any agent can look the ruling up", async () => {
    const { juno, vega, lead } = await startTestServer();
    await juno.post({ text: "[SOS: the disk is full]" });
    await juno.post({ text: "[ESCALATE: who owns the cert]" });
    expect((await lead.snooze({ id: "I1", duration: "30m" })).incident.id).toBe("I1");
    expect((await refusal(lead.snooze({ id: "I1", duration: "a while" }))).status).toBe(400);
    expect((await lead.acknowledge({ id: "i1" })).incident.status).toBe("acknowledged");
    expect((await lead.resolve({ id: "I1", ruling: "Delete the logs." })).incident.status).toBe("resolved");
    expect(await vega.ruling({ id: "R1" })).toMatchObject({ by: "lead", text: "Delete the logs.", incident: "I1" });
    expect(await vega.incidents()).toMatchObject({ incidents: [{ kind: "sos" }, { kind: "escalation" }], next: null });
    expect(await vega.incidents({ limit: 1 })).toMatchObject({ incidents: [{ id: "I1" }], next: "I1" });
    expect((await vega.incidents({ open: true })).incidents).toEqual([await vega.incident({ id: "I2" })]);
    const missing = [vega.ruling({ id: "R2" }), vega.incident({ id: "I3" }), lead.acknowledge({ id: "I3" })];
    for (const { status } of await Promise.all(missing.map(refusal))) expect(status).toBe(404);
    expect((await refusal(lead.command({ command: "/frobnicate" }))).status).toBe(400);
  });

  test("is the only one who may", async () => {
    const { juno } = await startTestServer();
    await juno.post({ text: "[SOS: the disk is full]" });
    const names = ["command", "acknowledge", "snooze", "resolve", "undeliverable", "retry", "dismiss"];
    for (const name of names) expect((await refusal(juno[name]({ id: "I1" }))).status, name).toBe(403);
    for (const name of ["retryAll", "dismissAll"]) expect((await refusal(juno[name]())).status, name).toBe(403);
    expect((await juno.incident({ id: "I1" })).status).toBe("open");
  });

  test("sees a delivery that failed for good, and retries or dismisses it", async ({ onTestFinished }) => {
    let rings = 0;
    const bell = await listen((_request, response) => {
      rings++;
      response.writeHead(404).end();
    });
    onTestFinished(bell.close);
    const wake = { type: "webhook", url: bell.url, secret: `whsec_${"a".repeat(32)}` };
    const { juno, lead } = await startTestServer({ agents: { ...TEAM.agents, atlas: { ...TEAM.agents.atlas, wake } } });
    const failed = () =>
      vi.waitFor(async () => {
        const page = await lead.undeliverable();
        expect(OPERATIONS.undeliverable.output.parse(page).deliveries).toHaveLength(1);
        return page.deliveries[0];
      }, 10_000);
    await juno.post({ text: handoff("atlas", "renew the cert") });
    await lead.retry({ id: (await failed()).id });
    const { id } = await failed();
    expect(rings).toBe(2);
    await lead.dismiss({ id });
    expect((await lead.undeliverable()).deliveries).toEqual([]);
    expect((await refusal(lead.retry({ id }))).status).toBe(404);
    expect(await lead.retryAll()).toEqual({ count: 0 });
    expect(await lead.dismissAll()).toEqual({ count: 0 });
  });
});

test("the roster, the board, `why` and `whoami` tell what is going on", async () => {
  const { juno, vega, lead } = await startTestServer();
  await juno.post({ text: handoff("atlas", "renew the cert") });
  expect(await vega.roster()).toMatchObject({
    owners: ["lead"],
    rooms: ["work", "side"],
    agents: [
      { handle: "juno", domains: ["browser"], aliases: ["june"], lastSeen: expect.stringMatching(/Z$/) },
      { handle: "atlas", domains: ["servers"], lastSeen: null },
      { handle: "vega" },
    ],
  });
  expect(await vega.board()).toMatchObject({ text: expect.stringContaining("renew the cert"), openTasks: 1 });
  expect(await vega.why({ id: "t1" })).toMatchObject({ id: "T1", entries: [{ by: "juno", message: "M1" }] });
  expect((await refusal(vega.why({ id: "T9" }))).status).toBe(404);
  expect(await vega.whoami()).toEqual({ handle: "vega", role: "agent", team: "acme", owner: "lead" });
  expect(await lead.whoami()).toEqual({ handle: "lead", role: "owner", team: "acme" });
});

test("each answer holds just the fields that its schema publishes", async () => {
  const { juno, atlas, lead } = await startTestServer();
  await atlas.heartbeat({ current: "waiting", check: "pass", next: "the cert" });
  await atlas.post({ text: "[SOS: the disk is full]" });
  const text = `${handoff("atlas", "renew the cert")}\n- Deadline: in 3 hours\n- Context: it lapses today`;
  const calls = [
    [juno, "post", { text, thread: "plan" }],
    [atlas, "post", { text: "[BLOCKED: T1 no access]" }],
    [lead, "acknowledge", { id: "I1" }],
    [lead, "resolve", { id: "I1", ruling: "Delete the logs." }],
    [lead, "message", { id: "M1" }],
    [lead, "thread", { id: "plan" }],
    [lead, "why", { id: "T1" }],
    [lead, "ruling", { id: "R1" }],
    ...["inbox", "checkIn", "heartbeat", "threads", "tasks", "incidents", "roster", "board"].map((name) => [
      atlas,
      name,
    ]),
  ];
  for (const [client, name, input] of calls) {
    const output = await client[name](input);
    expect(OPERATIONS[name].output.parse(output), name).toEqual(output);
  }
});
