import { setTimeout as sleep } from "node:timers/promises";
import { DOERS } from "../inputs/team.ts";
import { type Chat, timeToPage } from "./chats.ts";
import type { RefereeProcess } from "./referee.ts";
import type { SuiteRun } from "./suite-run.ts";

const EVERY_MS = 20;

/**
 * Raises an SOS every 20 ms until `load` ends, by turns in chat and through the API, and gives the time to each page. It
 * does not wait for one page before the next SOS, so a long hold counts as often as it would be met.
 */
export async function timePagesDuring(
  { work }: SuiteRun,
  referee: RefereeProcess,
  chat: Chat,
  load: Promise<unknown>,
): Promise<number[]> {
  const raise = async (index: number): Promise<number> => {
    const sos = work.sos(DOERS[index % DOERS.length] as string);
    const took = await timeToPage(chat, sos.issue, () => (index % 2 === 0 ? chat.say(sos) : referee.post(sos)));
    await referee.post({ from: sos.from, text: `[RESOLVED: ${sos.issue}]` });
    return took;
  };
  chat.heard.setMaxListeners(0);
  const ended = load.then(() => true);
  const pages: Promise<number>[] = [];
  do {
    const page = raise(pages.length);
    // `Promise.all` below reports a failure.
    page.catch(() => undefined);
    pages.push(page);
  } while (!(await Promise.race([ended, sleep(EVERY_MS, false)])));
  return Promise.all(pages);
}
