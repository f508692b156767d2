import { expect, test } from "vitest";
import { MINUTE } from "../../protocols/time/duration.ts";
import { until } from "./harness.ts";
import { JUNO, LEAD, telegramTeam, WORK } from "./telegram-team.ts";

/** Node's flags for a process whose clock is ahead, so that its last run seems that long ago. */
const later = (ms: number) => ["--import", `data:text/javascript,const now=Date.now;Date.now=()=>now()+${ms}`];

test.concurrent.for([
  [3 * MINUTE, /not acknowledged \(a button pressed .* was lost\)/],
  [25 * 60 * MINUTE, /Messages on telegram may have been lost/],
])("after %i ms away, an owner whose press Telegram dropped is told", async ([away, told], context) => {
  const { telegram, deployment } = await telegramTeam(context);
  const pages = () => telegram.posts.filter(({ chat }) => chat === LEAD);
  const server = await deployment.start();
  telegram.say(JUNO, "[SOS: the database is down]", WORK);
  const page = await until(() => pages()[0]);
  await until(async () => (await deployment.call("/readyz")).body.outbox.waiting === 0);
  await server.kill("SIGTERM");
  telegram.press(LEAD, page, "Acknowledge");
  telegram.expirePresses();

  deployment.spawn(["run"], {}, later(away));
  await until(() => pages().some(({ text }) => told.test(text)));
  expect((await deployment.list("incidents"))[0]).toMatchObject({ id: "I1", status: "open" });
});
