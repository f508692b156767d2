import { expect, test } from "vitest";
import { tokenOf, until } from "./harness.ts";
import { PLATFORMS, threePlatforms } from "./three-platforms.ts";

test("an ask survives a SIGKILL, and a button approves it on each platform", async (context) => {
  const team = await threePlatforms(context);
  const { telegram, slack, discord, deployment } = team;
  const server = await team.start();
  const env = { WATCHBILL_URL: deployment.url, WATCHBILL_TOKEN: tokenOf("orion") };
  const asks = {};
  // Discord's fake presses the newest page, which is its own in this order.
  for (const name of ["nobody", ...PLATFORMS]) {
    asks[name] = deployment.spawn(["ask", `deploy for ${name}`], env);
    await team.arrival("discord", `deploy for ${name}`, "direct");
  }
  await team.drained();
  await server.kill("SIGKILL");
  await team.start();

  const onTelegram = (words) =>
    telegram.fake.posts.find(({ chat, text }) => chat === telegram.ids.lead && text.includes(words));
  discord.fake.press({ id: discord.ids.lead, username: "lead.user" }, "Approve");
  slack.fake.press(team.holding("slack", "deploy for slack", "direct")[0].id, slack.ids.lead, "Approve");
  telegram.fake.press(telegram.ids.lead, onTelegram("deploy for telegram"), "Approve");
  telegram.fake.press(telegram.ids.lead, onTelegram("deploy for nobody"), "Deny");
  for (const name of PLATFORMS) {
    expect(await asks[name].exited, name).toEqual(0);
    expect(asks[name].stdout).toMatch(/^I\d approved by lead/);
    await until(() => team.holding(name, "approved by lead", "direct").length === 3);
  }
  expect(await asks.nobody.exited).toEqual(1);
  expect(onTelegram("deploy for telegram").buttons).toEqual([]);
});
