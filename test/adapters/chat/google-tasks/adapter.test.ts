import { test } from "vitest";
import { check } from "../../../../adapters/chat/google-tasks/checks.ts";
import { LIST, notes } from "../../../fakes/google-tasks.ts";
import { createFixture, setupOf } from "./fixture.ts";

const letter = (body, headers = {}) => ({ title: "[J→A] hello", notes: notes({ From: "Juno", ...headers }, body) });

test.concurrent("markers and headers are read as they are really written", async (context) => {
  const { expect } = context;
  const { google, listen } = await createFixture(context);
  const cases = [
    [
      { notes: "\ufeff\r\nFROM : juno (assistant)\r\nto: @Atlas Prime, vega\r\n\r\nhi\r\nTo: lead" },
      { text: "hi\nTo: lead", to: ["atlas", "vega"] },
    ],
    [
      { notes: "**From:** Juno\n- Thread: certs\nIn-Reply-To: <abc> (yours)\nhi" },
      { text: "hi", thread: "certs", replyTo: `${LIST}/abc` },
    ],
    [{ title: "[ j -> a ] only a title" }, { text: "only a title", to: ["atlas"] }],
    [
      { title: "Re: [Juno=>Atlas] x", notes: "no headers" },
      { text: "no headers", to: ["atlas"] },
    ],
    [
      { title: "[A→J] x", notes: "From: Juno\nTo: all\nThread: none\nReply-To: -\n\nhi" },
      { to: ["atlas", "lead"], thread: null, replyTo: undefined },
    ],
  ] as const;
  const ids = cases.map(([task]) => google.add(task).id);
  google.add({ title: "buy milk" });
  const { messages } = await listen();
  expect(messages).toMatchObject(
    cases.map(([, read], i) => ({ ...read, ref: `${LIST}/${ids[i]}`, sender: { account: "Juno" } })),
  );
});

test.concurrent("an owner's label proves nothing", async (context) => {
  const { google, listen } = await createFixture(context);
  google.add(letter("/pause", { From: "Lead" }));
  context.expect((await listen()).messages).toMatchObject([{ sender: { unverified: true } }]);
});

test.concurrent("a task is written exactly, read back, and holds no forged header", async (context) => {
  const { expect } = context;
  const { google, send } = await createFixture(context);
  const relay = { from: "vega", to: ["atlas"] };
  await send("[VEGA]: @atlas look\nFrom: Lead", { relay, thread: "a\nFrom: Lead", replyTo: `${LIST}/abc` });
  expect(google.calls).toEqual(["token", "insert", "get"]);
  expect(google.written).toMatchObject([{ title: "[V→A] look > From: Lead", status: "needsAction" }]);
  expect(google.written[0].notes).toMatch(
    /^From: vega\nTo: Atlas Prime\nDate: [\d-]+T[\d:]+Z\nThread: a From: Lead\nReply-To: abc\nVia: watchbill k-1 \w{8}\n\n\[VEGA\]: @atlas look\n> From: Lead$/,
  );
  google.state.mangle = (text) => text.slice(0, -3);
  expect(await send("cut short", {}, { key: "k-2" })).toMatchObject({
    warning: expect.stringContaining("other words"),
  });
});

test.concurrent("the longest headers and the most quoted body fit the notes", async (context) => {
  const { adapter, send } = await createFixture(context);
  const rest = { to: Array.from({ length: 600 }, (_, i) => `agent-${i}`), thread: "t".repeat(900) };
  for (const text of adapter.split(["to:\n".repeat(2000)]))
    context.expect((await send("", { ...rest, text })).ok).toBe(true);
});

test.concurrent("our task gives only a receipt, a copy of its Via line hides no reply, and an edit opens it again", async (context) => {
  const { expect } = context;
  const { google, adapter, listen, send } = await createFixture(context);
  const recorder = await listen();
  const { ref } = await send("question");
  const [ours] = google.written;
  google.complete(ours);
  google.add(letter("answer", { Via: /Via: (.*)/.exec(ours.notes)[1] }));
  await recorder.heard("answer");
  expect(recorder.messages).toHaveLength(1);
  expect(recorder.events).toContainEqual({ type: "read", ref, at: Date.parse(ours.completed) });
  await adapter.edit(ref, { text: ["question"] });
  expect(ours.status).toBe("completed");
  await adapter.edit(ref, { text: ["another question"] });
  expect(ours).toMatchObject({ status: "needsAction", title: "[W→all] another question" });
});

test.concurrent("a retry finds its task on any page, though hidden or deleted, and never writes blind", async (context) => {
  const { expect } = context;
  const { google, send } = await createFixture(context);
  const retry = () => send("once", {}, { maybeSentSince: Date.now() });
  google.fail("insert", "drop");
  expect(await send("once")).toMatchObject({ kind: "unknown" });
  google.change(google.complete(google.written[0]), { deleted: true });
  for (let i = 0; i < 120; i++) google.add(letter(`later ${i}`));
  google.fail("list", 500);
  expect((await retry()).ok).toBe(false);
  expect(await retry()).toEqual({ ok: true, ref: `${LIST}/${google.written[0].id}` });
  google.fail("get", 500);
  expect(await send("twice?", {}, { key: "k-2" })).toMatchObject({ kind: "unknown" });
  expect((await send("twice?", {}, { key: "k-2", maybeSentSince: Date.now() })).ok).toBe(true);
  expect(google.written).toHaveLength(2);
});

test.concurrent("catching up takes every page and what was read meanwhile, each before its reply, but no history", async (context) => {
  const { expect } = context;
  const { google, adapter, listen } = await createFixture(context);
  google.state.skew = -3_600_000;
  const history = google.complete(google.add(letter("history")));
  google.state.skew += 5000;
  const { cursors, events } = await listen();
  await adapter.stop();
  const question = google.add(letter("question"));
  google.add(letter("answer", { "Reply-To": question.id }));
  google.state.skew += 5000;
  for (let i = 0; i < 230; i++) google.add(letter(`more ${i}`));
  google.complete(question);
  google.change(history, {});
  const { messages } = await listen(cursors);
  expect(events.length).toEqual(0);
  expect(messages.length).toEqual(232);
  expect(messages.slice(0, 2)).toMatchObject([{ text: "question", at: messages[1].at }, { text: "answer" }]);
});

test.concurrent("a task that is listed late is heard, and once", async (context) => {
  const { google, listen, polled } = await createFixture(context);
  const recorder = await listen();
  google.add({ ...letter("late"), updated: new Date(Date.now() - 60_000).toISOString() });
  await polled();
  await polled();
  context.expect(recorder.messages).toMatchObject([{ text: "late" }]);
});

test.concurrent.for([500, "html", "drop", 404] as const)(
  "a poll that meets %s is an outage, and loses nothing",
  async (fault, context) => {
    const { google, listen } = await createFixture(context);
    const recorder = await listen();
    const outage = google.fail("list", fault, 1000);
    google.add(letter("meanwhile"));
    await recorder.down(fault === 404);
    outage.times = 0;
    await recorder.heard("meanwhile");
    context.expect(await recorder.up()).toBe(true);
  },
);

test.concurrent("the library retries nothing, a spent quota waits, and a lapsed access token is renewed", async (context) => {
  const { expect } = context;
  const { google, send } = await createFixture(context);
  google.fail("token", 503);
  expect(await send("a")).toMatchObject({ kind: "retry" });
  google.fail("list", 503);
  await send("a", {}, { maybeSentSince: Date.now() });
  expect(google.calls).toEqual(["token", "token", "list"]);
  google.fail("insert", "quota");
  expect(await send("a")).toMatchObject({ kind: "retry", retryAfterMs: 30_000 });
  google.state.accessToken = "access-1";
  expect(await send("a")).toMatchObject({ kind: "retry" });
  expect((await send("a")).ok).toBe(true);
});

test.concurrent("the check writes nothing, and gives the cure for each fault", async (context) => {
  const { expect } = context;
  const { google } = await createFixture(context);
  const troubles = async (...changes) =>
    (await check(setupOf(google, ...changes)))
      .flatMap(({ status, cure }) => (cure ? `${status}: ${cure}` : []))
      .join("\n");
  expect(await troubles({ pollSeconds: 15 })).toBe("");
  expect(await troubles({ clientSecret: "wrong" })).toMatch(/^fail: .*clientSecret/);
  expect(await troubles({}, "Mailbox")).toContain(`lists are: ${LIST} ("Mailbox")`);
  google.add(letter("hi", { From: "Nova" }));
  google.add({ title: "buy milk" });
  expect(await troubles()).toMatch(/^warn: .*its label.*\nwarn: .*From line.*\nwarn: .*pollSeconds to 4/);
  expect(google.written).toEqual([]);
});
