import { DAY } from "../../../protocols/time/duration.ts";
import type { Finding } from "../../results.ts";
import { fail, ok, warn } from "../../results.ts";
import { type TaskList, TasksClient } from "./client.ts";
import { type RoomList, senderOf } from "./inbound.ts";
import type { GoogleTasksSetup } from "./platform.ts";
import { leastPollSeconds } from "./quota.ts";
import { parseTask } from "./task-message.ts";

async function checkList(client: TasksClient, roomList: RoomList, lists: TaskList[]): Promise<Finding[]> {
  const { room, list, members } = roomList;
  const answer = await client.listChanged(list, Date.now() - 7 * DAY);
  if (!answer.ok) {
    const choices = lists.map(({ id, title }) => `${id} (${JSON.stringify(title)})`).join(", ");
    const cure = `${answer.reason} The account's lists are: ${choices}.`;
    return [fail(`The task list of the room ${room} cannot be read`, cure)];
  }
  const senders = answer.value
    .map(parseTask)
    .filter(({ key }) => key === undefined)
    .map((parsed) => senderOf(parsed, members)?.account);
  const strangers = [...new Set(senders)].filter((name) => name && !members.some(({ account }) => account === name));
  const unsigned = senders.filter((name) => name === undefined).length;
  const findings = [ok(`The task list of the room ${room} can be read`)];
  if (strangers.length > 0) {
    const what = `Tasks in the room ${room} are from labels that no agent has: ${JSON.stringify(strangers.slice(0, 10))}`;
    findings.push(warn(what, "Give each agent its label, as in google-tasks: Juno."));
  }
  if (unsigned > 0) {
    const what = `The room ${room} has tasks that name no sender, and so are ignored: ${unsigned} this week`;
    findings.push(warn(what, "Have each agent open its notes with a From line."));
  }
  return findings;
}

/** Only reads, so it cannot tell whether the token's scope allows writing. */
export async function check({ settings, rooms, members }: GoogleTasksSetup): Promise<Finding[]> {
  const client = new TasksClient(settings);
  const lists = await client.lists();
  if (!lists.ok) return [fail("Google Tasks does not accept the account", lists.reason)];
  const findings = [ok("Google Tasks accepts the account")];
  for (const [room, { list }] of rooms)
    findings.push(...(await checkList(client, { room, list, members }, lists.value)));
  if (members.length === 0) {
    const what = "No agent has a label on Google Tasks, so nothing is delivered there";
    findings.push(warn(what, "Add one to an agent, as in google-tasks: Juno."));
  }
  const least = leastPollSeconds(rooms.size);
  if ((settings.pollSeconds ?? least) < least) {
    const what = "Polling takes over half of Google's usual quota of 50,000 calls a day";
    findings.push(warn(what, `Raise pollSeconds to ${least} or more.`));
  }
  return findings;
}
