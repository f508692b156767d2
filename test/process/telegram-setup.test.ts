import { describe, expect, test } from "vitest";
import { Deployment, until } from "./harness.ts";
import { JUNO, LEAD, telegramTeam, WORK } from "./telegram-team.ts";

const UNPROVED = /does not prove.*Bot-to-Bot/s;

/** Runs `init --listen`, does `meanwhile` once it has polled, and gives what it printed. */
async function listened(context, telegram, meanwhile = () => {}) {
  const flags = ["--platform", "telegram", "--api-root", telegram.settings.apiRoot, "--listen", "2"];
  const init = (await Deployment.create(context)).spawn(["init", ...flags], { TELEGRAM_TOKEN: telegram.token });
  await until(() => telegram.calls.some(({ method }) => method === "getUpdates"));
  meanwhile();
  await init.exited;
  return init.stdout;
}

describe.concurrent("setting up on Telegram", () => {
  test("init hears what is said while an earlier update is waiting", async (context) => {
    const { telegram } = await telegramTeam(context);
    telegram.say(LEAD, undefined, { extra: { new_chat_members: [telegram.me] } });
    const printed = await listened(context, telegram, () => telegram.say(JUNO, "hello", WORK));
    expect(printed).toContain(`--agent juno,telegram=${JUNO}`);
    expect(printed).not.toMatch(UNPROVED);
  });

  test("init does not take a command for its own bot as proof of Bot-to-Bot Mode", async (context) => {
    const { telegram } = await telegramTeam(context);
    telegram.botToBot = false;
    telegram.say(JUNO, "/start@watchbill_bot", WORK);
    expect(await listened(context, telegram)).toMatch(UNPROVED);
  });

  test("doctor takes only a message that is not addressed to our bot as proof", async (context) => {
    const { telegram, deployment } = await telegramTeam(context);
    const doctorAfter = async (...said) => {
      await until(() => said.every((message) => telegram.isConfirmed(message)));
      const doctor = deployment.spawn(["doctor", "--json"]);
      await doctor.exited;
      const faults = JSON.parse(doctor.stdout).checks.filter(({ status }) => status !== "ok");
      return faults.map(({ what, cure }) => `${what} ${cure}`).join("\n");
    };
    telegram.botToBot = false;
    await deployment.start();
    const { message, topic } = await until(() => telegram.posts[0]);
    const reply = telegram.say(JUNO, "on it", { topic, replyTo: message });
    expect(await doctorAfter(reply, telegram.say(JUNO, "/status@watchbill_bot", WORK))).toMatch(UNPROVED);
    telegram.botToBot = true;
    expect(await doctorAfter(telegram.say(JUNO, "good morning", WORK))).not.toContain("Bot-to-Bot");
  });
});
