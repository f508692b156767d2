import { expect, test } from "vitest";
import { DAY, HOUR } from "../../protocols/time/duration.ts";
import { handoff, until } from "./harness.ts";
import { threePlatforms } from "./three-platforms.ts";

const OLD = `${handoff("orion", "restore the database", "P1")}\n\n[SOS: the database is down]`;

test("reactions, pins and link previews on old messages change nothing, and a real edit of one is answered", async (context) => {
  const { telegram, slack, discord, deployment, start, holding } = await threePlatforms(context);
  const titles = async () => (await deployment.list("tasks")).map(({ title }) => title).sort();
  const onTelegram = telegram.fake.sayEarlier(telegram.ids.juno, OLD, 10 * DAY, { topic: 2 });
  const onSlack = slack.fake.say("C0WORK", "U0ATLAS", OLD, { ts: ((Date.now() - 10 * DAY) / 1000).toFixed(6) });
  discord.fake.clockOffsetMs = -10 * DAY;
  const onDiscord = discord.say(OLD);
  discord.edit(onDiscord, `${OLD}\nThanks`);
  discord.fake.clockOffsetMs = 0;
  await start();

  telegram.fake.react(onTelegram);
  slack.fake.unfurl(onSlack);
  discord.fake.update(onDiscord, { pinned: true });
  discord.fake.update(onDiscord, { embeds: [{ type: "article", title: "A preview" }] });
  // A photo that gets its caption an hour later was heard, though it had no words then.
  const photo = telegram.fake.say(telegram.ids.juno, undefined, {
    topic: 2,
    extra: { date: Math.floor((Date.now() - HOUR) / 1000) },
  });
  telegram.fake.edit(photo, handoff("orion", "water the ferns", "P5"));
  slack.say(handoff("orion", "paint the shed", "P5"));
  discord.say(handoff("orion", "count the spoons", "P5"));
  await until(async () => (await titles()).length >= 3);
  expect(await titles()).toEqual(["count the spoons", "paint the shed", "water the ferns"]);
  expect(await deployment.list("incidents")).toEqual([]);
  for (const platform of ["telegram", "slack", "discord"]) expect(holding(platform, "too old")).toEqual([]);

  slack.edit(onSlack, OLD.replace("restore", "rebuild"));
  discord.edit(onDiscord, OLD.replace("restore", "rebuild"));
  await until(() => holding("slack", "too old").length > 0 && holding("discord", "too old").length > 0);
  expect(await deployment.list("incidents")).toEqual([]);
});
