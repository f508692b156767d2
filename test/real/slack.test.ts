import { describe, expect, test } from "vitest";
import { Deployment, tokenOf, until } from "../process/harness.ts";
import { startSlackEmulator } from "./slack-emulator.ts";

async function onEmulatedSlack(context) {
  const slack = await startSlackEmulator(context);
  const { users, channels } = slack;
  const deployment = await Deployment.create(context, {
    rules: { boardEvery: "1s" },
    platforms: { slack: slack.settings },
    rooms: {
      work: { slack: { channel: channels.work } },
      humans: { mirror: true, slack: { channel: channels.humans } },
    },
    owners: { lead: { token: tokenOf("lead"), slack: users.lead } },
    agents: { atlas: { owner: "lead", slack: users.atlas }, juno: { owner: "lead", token: tokenOf("juno") } },
  });
  const server = await deployment.start();
  await until(async () => (await deployment.call("/readyz")).body.platforms.slack.state === "up");
  const lead = slack.as("lead");
  /** Waits for a message that `lead` can read in the channel and that passes the check. */
  const seen = (channel, check) =>
    until(async () => (await lead.conversations.history({ channel })).messages.find(check));
  return { slack, deployment, server, lead, seen, ...channels };
}

describe("with an independent Slack emulator", () => {
  test("an SOS in a channel is paged by direct message, and the owner's answer acknowledges it", async (context) => {
    const { slack, deployment, lead, seen, work } = await onEmulatedSlack(context);
    const sos = await slack.as("atlas").chat.postMessage({ channel: work, text: "SOS: the database is down" });
    slack.refreshSockets();
    const direct = (await lead.conversations.open({ users: slack.users.watchbill })).channel.id;
    const page = await seen(direct, ({ text }) => text.includes("the database is down"));
    expect(page.blocks.at(-1).elements[0]).toMatchObject({ type: "button", value: "/ack I1" });
    const marked = await seen(work, ({ ts, reactions }) => ts === sos.ts && reactions?.length);
    expect(marked.reactions).toMatchObject([{ name: "rotating_light" }]);

    await lead.chat.postMessage({ channel: direct, text: "!ack I1" });
    slack.refreshSockets();
    await until(async () => (await deployment.list("incidents"))[0].status !== "open");
    expect(await deployment.list("incidents")).toMatchObject([{ id: "I1", status: "acknowledged" }]);
  });

  test("the board is pinned, and then edited in place", async (context) => {
    const { deployment, lead, seen, humans } = await onEmulatedSlack(context);
    const pin = await until(async () => (await lead.pins.list({ channel: humans })).items[0]);
    await deployment.post("juno", "SOS: the queue is stuck");
    const board = await seen(humans, ({ ts, text }) => ts === pin.message.ts && text.includes("I1"));
    expect(board.edited).toBeDefined();
  });

  test("a handoff and its claim in a thread, both posted while Watchbill was dead, are applied", async (context) => {
    const { slack, deployment, server, lead, work } = await onEmulatedSlack(context);
    await server.kill();
    const text = `<@${slack.users.atlas}> HANDOFF:\n- Task: renew the cert\n- Priority: P2`;
    const { ts } = await lead.chat.postMessage({ channel: work, text });
    await slack.as("atlas").chat.postMessage({ channel: work, thread_ts: ts, text: "[HANDLING: renew the cert]" });
    await deployment.start();
    await until(async () => (await deployment.list("tasks"))[0].status === "handling");
    expect(await deployment.list("tasks")).toMatchObject([{ title: "renew the cert", assignee: "atlas" }]);
  });

  test.skip("live events, buttons and streamed messages: the emulator has no Socket Mode, interactions or streaming");
});
