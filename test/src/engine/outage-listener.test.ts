import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { loadConfig } from "../../../src/config/load.ts";
import { loadAdapters } from "../../../src/engine/load-adapters.ts";
import { OutageListener } from "../../../src/engine/outage-listener.ts";
import { systemClock } from "../../../src/system/clock.ts";
import { PLATFORMS, threePlatforms } from "../../process/three-platforms.ts";

const soon = (check: () => void) => vi.waitFor(check, 20_000);

test("the real adapters hear an SOS with no store, confirm nothing, and say when Telegram shows no more", async (context) => {
  const team = await threePlatforms(context);
  const adapters = await loadAdapters(
    loadConfig(join(team.deployment.directory, "watchbill.yaml")),
    () => new AbortController().signal,
  );
  const heard = [];
  const listener = new OutageListener(systemClock, (from, text) => heard.push(`${from}: ${text}`));
  onTestFinished(() => listener.stop());
  listener.start(adapters, 0);
  await soon(() => expect(listener.unread(adapters)).toEqual([]));

  for (const name of PLATFORMS) team[name].say("an earlier message");
  const [onTelegram, onSlack] = PLATFORMS.map((name) => team[name].say(`[SOS: on ${name}]`));
  const all = ["atlas: [SOS: on slack]", "juno: [SOS: on telegram]", "vega: [SOS: on discord]"];
  await soon(() => expect(heard.toSorted()).toEqual(all));

  for (let i = 0; i < 100; i++) team.telegram.say(`line ${i}`);
  const full = { platform: "telegram", reason: expect.stringContaining("only the oldest 100") };
  await soon(() => expect(listener.unread(adapters)).toEqual([full]));
  expect({
    heard: heard.toSorted(),
    telegram: team.telegram.fake.isConfirmed({ chat: { id: team.telegram.rooms.work.chat }, message_id: onTelegram }),
    slack: team.slack.fake.envelopeOf(onSlack).ack !== undefined,
  }).toEqual({ heard: all, telegram: false, slack: false });
});
