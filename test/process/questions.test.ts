import { test } from "vitest";
import { handoff, until } from "./harness.ts";
import { ATLAS, JUNO, telegramTeam, WORK } from "./telegram-team.ts";

test.concurrent.for([
  ["a reply", true],
  ["a plain message", false],
])("a doubtful DONE is held across a kill, and settled by yes in %s", async ([, asReply], context) => {
  const { expect } = context;
  const { telegram, deployment } = await telegramTeam(context);
  const server = await deployment.start();
  telegram.say(JUNO, handoff("atlas", "find out why mail bounces"), WORK);
  telegram.say(ATLAS, "[HANDLING: find out why mail bounces]", WORK);
  const done = telegram.say(ATLAS, "[DONE: rotated the DKIM key]", WORK);
  const question = await until(() => telegram.posts.find(({ text }) => text.includes("Does your DONE")));
  expect(question).toMatchObject({
    ...WORK,
    text: expect.stringMatching(/@atlas_bot.*T1 “find out why mail bounces”/),
  });
  await until(() => telegram.posts.some(({ pinned, text }) => pinned && text.includes("atlas wrote DONE")));
  expect(telegram.reactions(done)).toEqual([]);
  await server.kill();

  const yes = telegram.say(ATLAS, "yes", asReply ? { ...WORK, replyTo: question.message } : WORK);
  await deployment.start();
  await until(() => telegram.reactions(yes).length > 0);
  expect(await deployment.list("tasks")).toMatchObject([{ id: "T1", status: "done", outcome: "rotated the DKIM key" }]);
  expect(telegram.posts.filter(({ pinned, text }) => !pinned && text !== question.text)).toEqual([]);
});

test.concurrent("an echo reaches the group without reaching the agent", async (context) => {
  const { telegram, deployment } = await telegramTeam(context);
  await deployment.start();
  telegram.say(JUNO, handoff("atlas", "rebuild the product index"), WORK);
  telegram.say(ATLAS, "[HANDLING: T1]", WORK);
  telegram.say(ATLAS, "[DONE: 80k listings reindexed]", WORK);
  const echo = await until(() => telegram.posts.find(({ text }) => text.includes("[REOPEN: T1]")));
  context.expect(echo).toMatchObject({ ...WORK, silent: true, notified: [], replyTo: undefined });
  context.expect(echo.text).not.toContain("atlas");
});
