import { setTimeout as sleep } from "node:timers/promises";
import { test } from "vitest";
import { handoff, until } from "./harness.ts";
import { ATLAS, HUMANS, JUNO, LEAD, telegramTeam, WORK } from "./telegram-team.ts";

const SOS = "🚨 SOS\n- Issue: the database is down";
const pageIn = (telegram) => telegram.posts.find(({ chat }) => chat === LEAD);

test.concurrent("a handoff goes through to DONE with reactions and one pinned board, and no other word", async (context) => {
  const { expect } = context;
  const { telegram, deployment } = await telegramTeam(context);
  await deployment.start();
  const offer = telegram.say(JUNO, `[JUNO]: ${handoff("atlas", "renew the cert")}`, WORK);
  const board = await until(() => telegram.posts.find(({ pinned, text }) => pinned && text.includes("renew the cert")));
  const claim = telegram.say(ATLAS, "[ATLAS]: [HANDLING: renew the cert]", WORK);
  await until(async () => (await deployment.list("tasks"))[0].status === "handling");
  const done = telegram.say(ATLAS, "[ATLAS]: [DONE: renew the cert]", WORK);
  await until(() => [offer, claim, done].every((message) => telegram.reactions(message).length > 0));
  await until(() => !board.text.includes("renew the cert"));
  expect(await deployment.list("tasks")).toMatchObject([{ id: "T1", from: "juno", assignee: "atlas", status: "done" }]);
  expect(telegram.posts).toMatchObject([{ ...HUMANS, silent: true, pinned: true }]);
});

test.concurrent("an SOS pages the owner, who acknowledges by button and rules by reply", async (context) => {
  const { expect } = context;
  const { telegram, deployment } = await telegramTeam(context);
  const server = await deployment.start();
  telegram.say(JUNO, SOS, WORK);
  const page = await until(() => pageIn(telegram));
  expect(page.text).toContain("the database is down");
  const press = telegram.press(LEAD, page, /ack/i);
  await until(() => telegram.answers.some(({ id }) => id === press) && /acknowledged/i.test(page.text));
  expect(await deployment.list("incidents")).toMatchObject([{ id: "I1", kind: "sos", status: "acknowledged" }]);

  telegram.say(LEAD, "Fail over to the replica", { chat: LEAD, replyTo: page.message });
  await until(() => telegram.posts.find(({ topic, text }) => topic === WORK.topic && text.includes("Fail over")));
  await until(() => page.buttons.length === 0);
  expect(await deployment.list("incidents")).toMatchObject([{ status: "resolved" }]);
  expect(server.stderr).toContain("I1");
  expect(server.stderr).not.toMatch(/database is down|Fail over|loopback-token/);
});

test.concurrent("an owner who never started the bot is mentioned in the mirror", async (context) => {
  const { telegram, deployment } = await telegramTeam(context, { started: false });
  await deployment.start();
  telegram.say(JUNO, SOS, WORK);
  const mention = await until(() => telegram.posts.find(({ notified }) => notified.includes(LEAD)));
  context.expect(mention).toMatchObject({ ...HUMANS, text: context.expect.stringContaining("the database is down") });
  context.expect((await deployment.call("/readyz")).body.outbox.undeliverable).toBe(1);
});

test.concurrent("100 mirror lines in a limited group do not hold up a page", async (context) => {
  const { expect } = context;
  const { telegram, deployment } = await telegramTeam(context, { groupLimit: true });
  await deployment.start();
  await Promise.all(Array.from({ length: 100 }, (_, i) => deployment.post("vega", `[DECISION: use plan ${i}.]`)));
  await deployment.post("vega", SOS);
  await until(() => pageIn(telegram));
  const { outbox } = (await deployment.call("/readyz")).body;
  expect(outbox.waiting).toBeGreaterThan(0);
  const mirrored = () =>
    telegram.posts.filter(({ topic }) => topic === HUMANS.topic).flatMap(({ text }) => text.match(/plan \d+/g) ?? []);
  await until(() => mirrored().length >= 100);
  expect(mirrored().length).toEqual(100);
  expect(new Set(mirrored()).size).toEqual(100);
});

test.concurrent("killed again and again under a stream of handoffs, it loses none and doubles none", async (context) => {
  const { telegram, deployment } = await telegramTeam(context);
  const titles = [];
  let streaming = true;
  const title = () => titles[titles.push(`job${titles.length}`) - 1];
  /** At most 20 wait for the server. Slow restarts would otherwise take juno past its limit of open tasks. */
  const inChat = async () => {
    for (const said = []; streaming; await sleep(25)) {
      if (said.length >= 20 && !telegram.isConfirmed(said.at(-20))) continue;
      said.push(telegram.say(JUNO, handoff("atlas", title(), "P5"), WORK));
    }
  };
  const overHttp = async () => {
    while (streaming) {
      const name = title();
      await until(async () => (await deployment.post("vega", handoff("atlas", name, "P5"), name)).status < 300);
    }
  };
  let server = await deployment.start();
  const streams = Promise.all([inChat(), overHttp(), overHttp()]);
  try {
    for (const lifeMs of [150, 20, 300, 80, 200]) {
      await sleep(lifeMs);
      await server.kill();
      server = await deployment.start();
    }
  } finally {
    streaming = false;
  }
  await streams;
  const last = title();
  telegram.say(JUNO, handoff("atlas", last, "P5"), WORK);
  await until(async () => (await deployment.list("tasks")).some((task) => task.title === last));
  context.expect((await deployment.list("tasks")).map((task) => task.title).sort()).toEqual(titles.sort());
  // A handoff applied twice would be the same task, so count the messages too.
  const { body } = await deployment.post("vega", "that was all");
  context.expect(body.id).toBe(`M${titles.length + 1}`);
});

test.concurrent("--observe records and sends nothing", async (context) => {
  const { telegram, deployment } = await telegramTeam(context);
  const server = await deployment.start("--observe");
  telegram.say(JUNO, SOS, WORK);
  await deployment.post("vega", handoff("atlas", "renew the cert", "P1"));
  await until(async () => (await deployment.list("incidents")).length === 1);
  context.expect((await deployment.call("/readyz")).body.outbox.waiting).toBe(0);
  context.expect(await server.kill("SIGINT")).toBe(0);
  context.expect(telegram.calls.filter(({ method }) => !method.startsWith("get"))).toEqual([]);
});
