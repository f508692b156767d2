import { test } from "vitest";
import { LIST, notes, startGoogleTasks } from "../fakes/google-tasks.ts";
import { Deployment, handoff, tokenOf, until } from "./harness.ts";
import { HUMANS, telegramTeam, WORK } from "./telegram-team.ts";

/** `juno` and `atlas` are on the list, and `vega` has only a token. The room is in Telegram too. */
async function team(context) {
  const google = await startGoogleTasks();
  context.onTestFinished(google.close);
  const { telegram, config, deployment } = await telegramTeam(context);
  const { work, humans } = config.rooms;
  deployment.configure({
    ...config,
    platforms: { ...config.platforms, "google-tasks": google.settings },
    rooms: { work: { ...work, "google-tasks": { list: LIST } }, humans: { ...humans, mirror: "work" } },
    agents: {
      juno: { owner: "lead", "google-tasks": "Juno" },
      atlas: { owner: "lead", "google-tasks": "Atlas" },
      vega: config.agents.vega,
    },
  });
  const get = async (path) => (await deployment.call(`/v1/${path}`, { as: "lead" })).body;
  return {
    google,
    telegram,
    deployment,
    get,
    server: await deployment.start(),
    write: (headers, body) => google.add({ title: "[J→A] a letter", notes: notes(headers, body) }),
    readBy: (id, handle) =>
      until(async () =>
        (await get(`messages/${id}`)).recipients.some((each) => each.handle === handle && each.state === "read"),
      ),
    thread: (name, length) =>
      until(async () => {
        const { messages } = await get(`threads/${name}`);
        return messages.length >= length && messages;
      }),
  };
}

test.concurrent("two agents hold a threaded exchange with receipts, through a dropped response and a crash", async (context) => {
  const { expect } = context;
  const { google, deployment, server, write, readBy, thread } = await team(context);
  google.fail("insert", "drop");
  const body = { text: "Which cert expires first?", to: ["atlas"], thread: "certs" };
  const { id } = (await deployment.call("/v1/messages", { as: "vega", body })).body;
  // Atlas reads and answers before Watchbill knows that its own write got through.
  const question = await until(() => google.written[0]);
  google.complete(question);
  const answer = write({ From: "Atlas", To: "vega", "Reply-To": question.id }, "The gateway's, on Friday.");
  const [, reply] = await thread("certs", 2);
  expect(reply).toMatchObject({ from: "atlas", replyTo: id });
  await readBy(id, "atlas");

  await server.kill();
  await deployment.start();
  google.fail("get", "drop");
  await deployment.call("/v1/messages", { as: "vega", body: { text: "Then it goes first.", replyTo: reply.id } });
  const last = await until(() => google.written[1]);
  expect(last.notes).toContain(`Thread: certs\nReply-To: ${answer.id}\n`);
  google.complete(last);
  await readBy((await thread("certs", 3))[2].id, "atlas");
  expect(await thread("certs", 3)).toHaveLength(3);
  expect(google.written.map(({ title }) => title)).toEqual([
    "[V→A] Which cert expires first?",
    "[V→A] Then it goes first.",
  ]);
  expect(answer.status).toBe("needsAction");
});

test.concurrent("tasks between two agents on the list are refereed, relayed and mirrored, and it gets no chatter", async (context) => {
  const { expect } = context;
  const { google, telegram, deployment, get, write, readBy, thread } = await team(context);
  const offer = write({ From: "Juno", To: "Atlas", Thread: "cert" }, handoff("atlas", "renew the cert"));
  const [first] = await thread("cert", 1);
  google.complete(offer);
  await readBy(first.id, "atlas");
  await deployment.post("vega", "Thinking aloud, to nobody.");
  google.change(offer, { notes: `${offer.notes}\n- Context: the gateway` });
  await until(async () => (await get("threads/cert")).messages[0].text.includes("the gateway"));
  write({ From: "Juno", To: "Atlas" }, "Said in the open.");
  const inWork = (words) => telegram.posts.some(({ topic, text }) => topic === WORK.topic && text.includes(words));
  await until(() => inWork("Said in the open."));
  expect(inWork("renew the cert")).toBe(false);
  write({ From: "lead", To: "Atlas" }, "/cancel T1");
  write({ From: "Atlas", To: "Juno", Thread: "cert", "Reply-To": offer.id }, "[DONE: renew the cert]");
  await until(async () => (await deployment.list("tasks"))[0].status === "done");
  await until(() =>
    telegram.posts.some(({ topic, text, pinned }) => topic === HUMANS.topic && !pinned && /done/i.test(text)),
  );
  expect((await get("threads/cert")).messages).toHaveLength(2);

  write({ From: "Juno", To: "Atlas", Thread: "a/b" }, "A thread with a bad name.");
  await until(() => google.written.length > 0);
  expect(google.written).toMatchObject([{ title: expect.stringMatching(/^\[W→J\] .*outside its thread/) }]);
  expect((await deployment.call("/readyz", { as: "lead" })).body.outbox.undeliverable).toBe(0);
});

test.concurrent("a config that gives an owner a label is refused", async (context) => {
  const deployment = await Deployment.create(context, {
    owners: { lead: { token: tokenOf("lead"), "google-tasks": "Lead" } },
  });
  const run = deployment.spawn(["run"]);
  context.expect(await run.exited).toEqual(2);
  context.expect(run.stderr).toEqual(context.expect.stringContaining("an owner cannot be on Google Tasks"));
});
