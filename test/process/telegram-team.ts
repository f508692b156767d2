import { FakeTelegram } from "../fakes/telegram.ts";
import { Deployment, tokenOf } from "./harness.ts";

export const [LEAD, JUNO, ATLAS] = [1001, 2001, 2002];
export const WORK = { topic: 2 };
export const HUMANS = { topic: 3 };

/** The tests write `@handle` and not the username, which would otherwise draw a mention from Watchbill. */
const hearsHandle = () => ({ wake: { type: "none", hearsChat: "handle" } });

/** An owner and two agents in a loopback Telegram forum, and `vega`, who has only a token. Nothing is started yet. */
export async function telegramTeam(context, { started = true, groupLimit = false } = {}) {
  const telegram = await FakeTelegram.start({ groupLimit });
  context.onTestFinished(() => telegram.close());
  telegram.addOwner(LEAD, { started });
  telegram.addAgent(JUNO, "juno_bot");
  telegram.addAgent(ATLAS, "atlas_bot");
  const chat = FakeTelegram.FORUM;
  const config = {
    limits: { postsPerMinute: 100_000 },
    rules: { boardEvery: "100ms" },
    platforms: { telegram: telegram.settings },
    rooms: { work: { telegram: { chat, ...WORK } }, humans: { mirror: true, telegram: { chat, ...HUMANS } } },
    owners: { lead: { telegram: LEAD, token: tokenOf("lead") } },
    agents: {
      juno: { owner: "lead", telegram: JUNO, ...hearsHandle() },
      atlas: { owner: "lead", telegram: ATLAS, ...hearsHandle() },
      vega: { owner: "lead", token: tokenOf("vega") },
    },
  };
  return { telegram, config, deployment: await Deployment.create(context, config) };
}
