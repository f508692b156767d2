import { expect, it } from "vitest";
import { check } from "../../../../adapters/chat/telegram/checks.ts";
import type { FakeTelegram } from "../../../fakes/telegram.ts";
import type { Chat } from "../../../fakes/telegram-rules.ts";
import { BASIC_GROUP, createFixture, FORUM, JUNO, OWNER } from "./fixture.ts";

it("passes a sound set-up, without posting or polling", async () => {
  const { fake, setup } = await createFixture();
  const findings = await check(setup);
  expect(findings.filter(({ status }) => status !== "ok")).toEqual([]);
  expect(findings.at(-1)?.what).toContain("Bot-to-Bot");
  expect(fake.posts).toEqual([]);
  expect(fake.calls.map(({ method }) => method)).not.toContain("getUpdates");
});

it.each<[string, (fake: FakeTelegram, forum: Chat) => unknown, string, RegExp]>([
  ["a revoked token", (fake) => fake.revokeToken(), "fail", /BotFather/],
  ["a webhook", (fake) => Object.assign(fake, { webhookUrl: "https://x.example" }), "fail", /deleteWebhook/],
  ["privacy mode", (fake) => Object.assign(fake, { privacy: true }), "warn", /Group Privacy off/],
  ["an unknown chat", (fake) => fake.chats.delete(FORUM), "fail", /Add the bot/],
  ["a bot that left", (_, forum) => Object.assign(forum.bot, { status: "left" }), "fail", /Add it/],
  ["a plain member", (_, forum) => Object.assign(forum.bot, { status: "member" }), "warn", /admin/],
  ["no right to pin", (_, forum) => Object.assign(forum.bot, { can_pin_messages: false }), "warn", /pin/],
  ["a group without topics", (_, forum) => Object.assign(forum.info, { is_forum: false }), "fail", /Topics on/],
  ["a missing topic", (_, forum) => forum.topics.delete(2), "fail", /`topic`/],
  ["an upgraded group", (fake) => fake.migrate(BASIC_GROUP, -1009), "fail", /to -1009/],
  ["an absent agent", (fake) => fake.users.delete(JUNO), "fail", /Add its bot/],
  [
    "an owner who never started the bot",
    (fake) => fake.addOwner(OWNER, { started: false }),
    "fail",
    /t\.me\/watchbill_bot/,
  ],
])("finds %s, and gives the cure", async (_, spoil, status, cure) => {
  const { fake, setup } = await createFixture();
  spoil(fake, fake.chats.get(FORUM) as Chat);
  const findings = await check(setup);
  expect(findings.filter((finding) => finding.status !== "ok")).toMatchObject([
    { status, cure: expect.stringMatching(cure) },
  ]);
  expect(JSON.stringify(findings)).not.toContain(fake.token);
});

it("fails a bot that is neither an admin nor free of privacy mode", async () => {
  const { fake, setup } = await createFixture();
  fake.privacy = true;
  (fake.chats.get(FORUM) as Chat).bot = { status: "member" };
  expect(await check(setup)).toContainEqual(
    expect.objectContaining({ status: "fail", what: expect.stringContaining("hears only") }),
  );
});
