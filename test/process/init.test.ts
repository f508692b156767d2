import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { loadConfig } from "../../src/config/load.ts";
import { FakeDiscord } from "../fakes/discord.ts";
import { FakeSlack } from "../fakes/slack.ts";
import { FakeTelegram } from "../fakes/telegram.ts";
import { Deployment, until } from "./harness.ts";
import { HUMANS, JUNO, LEAD, telegramTeam, WORK } from "./telegram-team.ts";
import { CTRL_C, DOWN, ENTER, hasTerminal, inTerminal } from "./terminal.ts";

const written = (deployment: Deployment) => loadConfig(join(deployment.directory, "watchbill.yaml"), { env: {} });
const textOf = (deployment: Deployment, name: string) => readFileSync(join(deployment.directory, name), "utf8");

async function platforms(context) {
  const [telegram, slack, discord] = await Promise.all([
    FakeTelegram.start(),
    FakeSlack.start({ users: ["U0MARA"], bots: ["U0VEGA"] }),
    FakeDiscord.start(),
  ]);
  context.onTestFinished(() => Promise.all([telegram.close(), slack.close(), discord.close()]));
  telegram.addOwner(LEAD, { username: "mara", started: false });
  telegram.addAgent(JUNO, "juno_bot");
  const [mara, atlas] = [discord.addUser("mara.k"), discord.addUser("atlas", { bot: true })];
  return { telegram, slack, discord, mara, atlas, deployment: await Deployment.create(context) };
}

if (!hasTerminal) console.warn("util-linux `script` is missing, so init is not tested in a terminal.");

describe.skipIf(!hasTerminal).concurrent("init in a terminal", () => {
  it("goes from nothing to a received test page on Telegram, past a wrong token and a deaf bot", async (context) => {
    const { telegram, deployment } = await platforms(context);
    telegram.botToBot = false;
    telegram.users.set(7, { id: 7, is_bot: false, first_name: "\x1b]0;owned\x07\nstore: x" });
    const args = ["init", "--port", `${deployment.port}`, "--api-root", telegram.settings.apiRoot];
    const { answer, sees, exited, raw, screen } = inTerminal(context, deployment.directory, args);
    await answer("Your team's name", `acme${ENTER}`);
    await answer("time zone", `Europe/London${ENTER}`);
    await answer("Where do your agents talk?");
    await sees("Bot-to-Bot Communication Mode");
    await answer("Paste the Telegram bot token", `1:wrong${ENTER}`);
    await sees("401");
    await answer("What now?");
    await answer("Paste the Telegram bot token", telegram.token + ENTER);
    await sees("Listening to Telegram");
    telegram.say(JUNO, "unheard", WORK);
    telegram.say(7, "boo", HUMANS);
    telegram.say(LEAD, "/start", { chat: LEAD });
    await answer("Heard mara (person) in a direct message");
    await sees("No bot has been heard. In @BotFather");
    telegram.botToBot = true;
    await answer("Listen again?");
    telegram.say(JUNO, "hello", WORK);
    await answer("Heard juno_bot (bot) in Acme / Topic 2: hello");
    await answer("What is Acme / Topic 2");
    await answer("What is Acme / Topic 3");
    await answer("are owners?");
    await answer("A handle for mara");
    await answer("are agents?");
    await answer("A handle for juno_bot");
    await answer("juno's domains", `browser, oauth${ENTER}`);
    await answer("Another agent's handle", `vega${ENTER}`);
    await answer("vega's Telegram id");
    await answer("vega's domains");
    await answer("Another agent's handle");
    await answer("Expect a standup", "y");
    expect(readdirSync(deployment.directory)).toEqual([]);
    await answer("Write ./watchbill.yaml and .env, with 1 owner and 2 agents?");
    await sees("watchbill run");
    expect(await exited).toBe(0);

    expect(telegram.posts).toMatchObject([{ chat: LEAD, text: expect.stringContaining("Test page for mara") }]);
    const { team, platforms: configured, tokens } = written(deployment);
    expect(team.name).toEqual("acme");
    expect(team.timezone).toEqual("Europe/London");
    expect([...tokens.values()]).toEqual(["mara", "vega"]);
    expect(team.agents.get("juno")).toMatchObject({
      owner: "mara",
      domains: ["browser", "oauth"],
      accounts: { telegram: `${JUNO}` },
      standups: { every: 1_800_000 },
    });
    expect(team.rooms.get("humans")?.mirror).toBe("decisions");
    expect(Object.fromEntries(configured.get("telegram")?.setup.rooms ?? [])).toEqual({
      work: { chat: FakeTelegram.FORUM, ...WORK },
      humans: { chat: FakeTelegram.FORUM, ...HUMANS },
    });
    expect(statSync(join(deployment.directory, ".env")).mode & 0o777).toBe(0o600);
    expect(screen() + textOf(deployment, "watchbill.yaml")).not.toContain(telegram.token);
    expect(raw()).not.toContain("\x1b]0;");
    // What set-up heard is still there for the server.
    expect(telegram.pending).toBe(3);
    await deployment.start();
    await until(() => telegram.pending === 0);
  });

  it("joins one room and one owner across Slack and Discord", async (context) => {
    const { slack, discord, mara, atlas, deployment } = await platforms(context);
    const roots = [
      "--api-root",
      `slack=${slack.settings.apiRoot}`,
      "--api-root",
      `discord=${discord.settings.apiRoot}`,
    ];
    const args = ["init", "--team", "acme", "--timezone", "UTC", "--standups", "off", ...roots];
    const { answer, sees, exited } = inTerminal(context, deployment.directory, args);
    await answer("Where do your agents talk?", DOWN.repeat(3) + ENTER);
    await answer("On which?", `${DOWN} ${DOWN} ${ENTER}`);
    await sees('"socket_mode_enabled":true');
    await answer("Paste the Slack bot token", slack.botToken + ENTER);
    await answer("Paste the Slack app-level token", slack.appToken + ENTER);
    await sees("Listening to Slack");
    slack.say("C0WORK", "U0MARA", "hi");
    await sees("Heard mara (person)");
    slack.say("C0WORK", "U0VEGA", "hi");
    await answer("Heard vega (bot)");
    await answer("What is work (C0WORK)?");
    await sees("Message Content Intent");
    await answer("Paste the Discord bot token", discord.token + ENTER);
    await sees(`client_id=${discord.bot.id}`);
    await sees("Listening to Discord");
    discord.say(mara, "hi");
    discord.say(atlas, "hi");
    await answer("Heard atlas (bot)");
    await answer("What is team");
    await answer("Who on Slack are owners?");
    await answer("A handle for mara");
    await answer("Who on Discord are owners?");
    await answer("A handle for mara.k (or mara", `mara${ENTER}`);
    for (const prompt of ["Slack are agents?", "for vega", "vega's domains", "Discord are agents?", "for atlas"])
      await answer(prompt);
    for (const prompt of ["atlas's domains", "Another agent's handle", "Write ./watchbill.yaml"]) await answer(prompt);
    expect(await exited).toBe(0);
    const { team } = written(deployment);
    expect(team.rooms.get("work")?.platforms).toEqual(["slack", "discord"]);
    expect(team.owners.get("mara")?.accounts).toEqual({ slack: "U0MARA", discord: mara.id });
    expect(team.agents.get("atlas")?.accounts).toEqual({ discord: atlas.id });
    expect(slack.posts).toMatchObject([{ channel: "D0MARA" }]);
    expect(discord.posts).toMatchObject([{ directTo: mara.id }]);
  });

  it("beside a running server, does not listen, and offers the strangers that its store remembers", async (context) => {
    const { telegram, deployment } = await telegramTeam(context);
    telegram.addAgent(2003, "nova_bot");
    await deployment.start();
    telegram.say(2003, "may I join?", WORK);
    await until(() => telegram.pending === 0 && telegram.polling);
    const before = textOf(deployment, "watchbill.yaml");
    const args = ["init", "--platform", "telegram", "--token", telegram.token, "--standups", "off", "--no-test-page"];
    const { answer, sees, exited } = inTerminal(context, deployment.directory, args);
    await answer("Replace it?", "y");
    for (const prompt of ["Your team's name", "time zone", "Use the TELEGRAM_TOKEN"]) await answer(prompt);
    await sees("is already listening as this Telegram bot");
    for (const prompt of ["Listen again?", "What is work", "What is humans", "are owners?", "for lead"])
      await answer(prompt);
    await answer("nova_bot (bot 2003)", `${DOWN}${DOWN} ${ENTER}`);
    for (const handle of ["juno", "atlas", "nova"]) {
      await answer(`A handle for ${handle}`);
      await answer(`${handle}'s domains`);
    }
    for (const prompt of ["Another agent's handle", "Write ./watchbill.yaml"]) await answer(prompt);
    expect(await exited).toBe(0);
    expect([...written(deployment).team.agents.keys()]).toEqual(["juno", "atlas", "nova"]);
    expect(textOf(deployment, "watchbill.yaml.bak")).toBe(before);
    expect(telegram.calls.filter(({ payload }) => payload.timeout === 10)).toEqual([]);
  });

  it("takes typed ids where nothing is heard, and pages once the owner has pressed Start", async (context) => {
    const { telegram, deployment } = await platforms(context);
    const { token, apiRoot } = telegram.settings;
    const flags = [
      "--team",
      "acme",
      "--timezone",
      "UTC",
      "--platform",
      "telegram",
      "--token",
      token,
      "--api-root",
      apiRoot,
    ];
    const { answer, sees, exited } = inTerminal(context, deployment.directory, ["init", ...flags]);
    await answer("Use the TELEGRAM_TOKEN");
    await answer("Listening to Telegram");
    await answer("Where do the agents work?", `-1001234/x${ENTER}`);
    await answer("That is not a place", `\x7f2${ENTER}`);
    await answer("Where will people watch?");
    await answer("Your handle");
    await answer("lead's Telegram id", LEAD + ENTER);
    await answer("An agent's handle");
    await answer("Write ./watchbill.yaml");
    await sees("Could not send a test page");
    telegram.addOwner(LEAD);
    await answer("Check again");
    expect(await exited).toEqual(0);
    expect(telegram.posts).toMatchObject([{ chat: LEAD }]);
    expect(written(deployment).platforms.get("telegram")?.setup.rooms.get("work")).toEqual({
      chat: FakeTelegram.FORUM,
      ...WORK,
    });
  });

  it("leaves nothing behind on Ctrl-C, at the last question or while listening", async (context) => {
    const { telegram, deployment } = await platforms(context);
    const basics = ["init", "--team", "acme", "--timezone", "UTC", "--platform"];
    const asking = inTerminal(context, deployment.directory, [...basics, "none"]);
    await asking.answer("Your handle");
    await asking.answer("An agent's handle");
    await asking.answer("Write ./watchbill.yaml", CTRL_C);
    const { token, apiRoot } = telegram.settings;
    const listening = inTerminal(context, deployment.directory, [
      ...basics,
      "telegram",
      "--token",
      token,
      "--api-root",
      apiRoot,
    ]);
    await listening.answer("Use the TELEGRAM_TOKEN");
    await listening.answer("Listening to Telegram", CTRL_C);
    for (const { exited, screen } of [asking, listening]) {
      expect(await exited).toBe(130);
      expect(screen()).toContain("Stopped. Nothing was written.");
    }
    expect(readdirSync(deployment.directory)).toEqual([]);
  });

  it("keeps a config that is there, unless told to replace it", async (context) => {
    const deployment = await Deployment.create(context);
    writeFileSync(join(deployment.directory, "watchbill.yaml"), "mine");
    const { answer, exited } = inTerminal(context, deployment.directory, ["init"]);
    await answer("Replace it?");
    expect(await exited).toEqual(0);
    expect(textOf(deployment, "watchbill.yaml")).toEqual("mine");
    expect(existsSync(join(deployment.directory, ".env"))).toBe(false);
  });
});

describe.concurrent("init by flags", () => {
  it.for(["telegram", "slack", "discord"])("sets up %s, and pages the owner", async (name, context) => {
    const { telegram, slack, discord, mara, atlas, deployment } = await platforms(context);
    telegram.addOwner(LEAD);
    const { fake, env, room, owner, agent } = {
      telegram: {
        fake: telegram,
        env: { TELEGRAM_TOKEN: telegram.token },
        room: "-1001234/2",
        owner: LEAD,
        agent: JUNO,
      },
      slack: {
        ...{ fake: slack, env: { SLACK_BOT_TOKEN: slack.botToken, SLACK_APP_TOKEN: slack.appToken } },
        ...{ room: "C0WORK", owner: "U0MARA", agent: "U0VEGA" },
      },
      discord: {
        fake: discord,
        env: { DISCORD_TOKEN: discord.token },
        room: discord.channel,
        owner: mara.id,
        agent: atlas.id,
      },
    }[name];
    const roster = ["--room", `work=${room}`, "--owner", `mara=${owner}`, "--agent", `juno=${agent},domains=dns,tls`];
    const run = deployment.spawn(["init", "--platform", name, "--api-root", fake.settings.apiRoot, ...roster], env);
    expect(await run.exited).toEqual(0);
    expect(run.stderr).toEqual("");
    expect(JSON.stringify(fake.posts)).toContain("Test page for mara");
    const juno = written(deployment).team.agents.get("juno");
    expect(juno).toMatchObject({ accounts: { [name]: `${agent}` }, domains: ["dns", "tls"], hasToken: false });
  });

  it("exits 1 with the cure where the owner cannot be paged, and with --listen prints what it hears as flags", async (context) => {
    const { telegram, deployment } = await platforms(context);
    const link = ["init", "--platform", "telegram", "--token", telegram.token, "--api-root", telegram.settings.apiRoot];
    telegram.say(JUNO, "hello", WORK);
    const listening = deployment.spawn([...link, "--listen", "3"]);
    expect(await listening.exited).toEqual(0);
    expect(readdirSync(deployment.directory)).toEqual([]);
    expect(listening.stdout).toMatch(/--room NAME,telegram=-1001234\/2 .*\n--agent juno,telegram=2001 /);
    const run = deployment.spawn([...link, "--owner", `mara,telegram=${LEAD}`]);
    expect(await run.exited).toEqual(1);
    expect(run.stdout).toEqual(expect.stringContaining("press Start"));
  });

  it("without a terminal or flags, says what is missing and does not wait", async (context) => {
    const run = (await Deployment.create(context)).spawn(["init"]);
    expect(await run.exited).toEqual(2);
    expect(run.stderr).toEqual(expect.stringMatching(/^watchbill: --platform is missing.*\n$/));
  });
});
