import { expect, onTestFinished, test, vi } from "vitest";
import { callMonitor } from "../../../src/adapters.ts";
import { startDeadManPings } from "../../../src/monitoring/dead-man.ts";
import { createLog } from "../../../src/system/log.ts";
import { EngineHarness } from "../engine/harness.ts";

vi.mock("../../../src/adapters.ts", { spy: true });

async function watched(harness) {
  const calls = [];
  const logged = [];
  const monitor = { outcome: { ok: true }, logged };
  vi.mocked(callMonitor).mockImplementation(async (url) => calls.push(url) && monitor.outcome);
  onTestFinished(() => void vi.mocked(callMonitor).mockReset());
  const log = createLog({ level: "info", stream: { write: (line) => logged.push(JSON.parse(line).msg) } });
  onTestFinished(startDeadManPings(harness.engine, harness.clock, log));
  monitor.set = (url) =>
    harness.clock.finish(harness.engine.reload({ ...harness.config(), deadMan: url && { url, every: 10_000 } }));
  monitor.during = async (seconds) => {
    calls.length = 0;
    await harness.clock.advance(seconds * 1000);
    return calls.join("");
  };
  return monitor;
}

test("the dead-man URL follows reloads, and is called only while Watchbill is healthy", async () => {
  const harness = await new EngineHarness().start();
  const monitor = await watched(harness);
  expect(await monitor.during(30)).toBe("");
  await monitor.set("a");
  expect(await monitor.during(30)).toBe("aaa");
  await monitor.set("b");
  expect(await monitor.during(5)).toBe("b");

  harness.red.listener.connection({ up: false, reason: "gone", lasting: true });
  expect(await monitor.during(10)).toBe("b");
  harness.blue.listener.connection({ up: false, reason: "gone", lasting: true });
  expect(await monitor.during(30)).toBe("");
  harness.blue.listener.connection({ up: true });
  expect(await monitor.during(2)).toBe("b");

  harness.store.failing = "commit";
  expect(await monitor.during(30)).toBe("");
  harness.store.failing = undefined;
  monitor.outcome = { ok: false, kind: "retry", reason: "It is down." };
  expect(await monitor.during(29)).toBe("bbb");
  expect(monitor.logged).toEqual(["Could not call the dead-man URL"]);
  await monitor.set(undefined);
  expect(await monitor.during(30)).toBe("");
});

test("a standby calls the dead-man URL only once it leads", async () => {
  const first = await new EngineHarness().start({ shared: true });
  const monitor = await watched(await new EngineHarness(first).start({ shared: true }));
  await monitor.set("a");
  expect(await monitor.during(30)).toBe("");
  await first.crash();
  expect(await monitor.during(10)).toBe("a");
});
