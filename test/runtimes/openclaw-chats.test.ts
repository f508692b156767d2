import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { FakeDiscord } from "../fakes/discord.ts";
import { FakeSlack } from "../fakes/slack.ts";
import { Deployment } from "../process/harness.ts";
import { createHome } from "./home.ts";
import { startModel } from "./model.ts";
import { skipRuntimes } from "./programs.ts";

// No gateway is started, since it would call the real platforms.
test.skipIf(skipRuntimes)("OpenClaw accepts the settings for Slack and Discord", async (context) => {
  const slack = await FakeSlack.start({ channels: ["C0WORK"], users: ["U0LEAD"], bots: ["U0SCOUT"] });
  const discord = await FakeDiscord.start();
  context.onTestFinished(async () => void (await Promise.all([slack.close(), discord.close()])));
  const [lead, scout] = [discord.addUser("lead").id, discord.addUser("scout", { bot: true }).id];
  const deployment = await Deployment.create(context, {
    platforms: { slack: slack.settings, discord: discord.settings },
    rooms: { work: { slack: { channel: "C0WORK" } }, ops: { discord: { channel: discord.channel } } },
    owners: { lead: { slack: "U0LEAD", discord: lead } },
    agents: { scout: { owner: "lead", slack: "U0SCOUT", discord: scout } },
  });
  const home = await createHome(context, await startModel(context, () => "Hello."), ["openclaw"]);
  const file = join(home.directory, ".openclaw", "openclaw.json");
  const settings = () => JSON.parse(readFileSync(file, "utf8"));
  const channels = {
    slack: { botToken: "xoxb-unused", appToken: "xapp-unused", groupPolicy: "allowlist" },
    discord: { token: "unused", groupPolicy: "open" },
  };
  writeFileSync(file, JSON.stringify({ ...settings(), channels }));
  async function connect(...more: string[]) {
    const run = deployment.spawn(["connect", "openclaw", "scout", ...more], home.env);
    await run.exited;
    return run.stdout + run.stderr;
  }
  const validate = () => home.run("openclaw", ["config", "validate", "--json"]);

  expect(await connect()).toContain("scout is set up but not tested");
  const written = settings();
  expect(written.channels).toMatchObject({
    slack: { channels: { C0WORK: { allowBots: true, users: ["U0WATCHBILL", "B0WATCHBILL", "U0LEAD"] } } },
    discord: {
      allowBots: "mentions",
      guilds: { [discord.guild]: { channels: { [discord.channel]: { enabled: true, requireMention: true } } } },
    },
  });
  expect(await validate()).toMatchObject({ code: 0 });

  // The check means something only if OpenClaw looks at these two places.
  const wrong = structuredClone(written);
  wrong.channels.slack.channels.C0WORK.noSuchKey = true;
  wrong.channels.discord.guilds[discord.guild].channels[discord.channel].noSuchKey = true;
  writeFileSync(file, JSON.stringify(wrong));
  const { code, stdout } = await validate();
  expect(code, stdout).toBe(1);
  for (const platform of ["slack", "discord"]) expect(stdout).toMatch(new RegExp(`channels\\.${platform}\\.`));

  writeFileSync(file, JSON.stringify(written));
  await connect("--remove");
  expect(settings().channels).toEqual(channels);
});
