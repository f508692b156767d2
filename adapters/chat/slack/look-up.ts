import { botClient } from "./client.ts";
import { isBotId } from "./directory.ts";
import { codeOf } from "./errors.ts";
import type { SlackSetup } from "./platform.ts";

/** Each id under which Watchbill or a member may post. A bot has both a bot id and a user id. */
export async function lookUpSenders({ settings, members }: SlackSetup): Promise<string[]> {
  const web = botClient(settings);
  const accounts = members.map(({ account }) => account);
  try {
    const self = await web.auth.test();
    const bots = await Promise.all(accounts.filter(isBotId).map((bot) => web.bots.info({ bot })));
    const ids = [self.user_id, self.bot_id, ...accounts, ...bots.map(({ bot }) => bot?.user_id)];
    return ids.filter((id) => id !== undefined);
  } catch (error) {
    throw new Error(`Slack did not give the bots' ids (${codeOf(error) ?? "no answer"}). Run \`watchbill doctor\`.`);
  }
}
