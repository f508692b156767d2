import { afterEach, expect, test, vi } from "vitest";
import { InboxWaiters } from "../../../src/operations/inbox-waiters.ts";
import { RateLimiter } from "../../../src/operations/rate-limiter.ts";

afterEach(() => vi.useRealTimers());

function watching() {
  let listener: (ctx: object) => void;
  const onCommit = (each) => {
    listener = each;
    return () => {};
  };
  return {
    watch: new InboxWaiters({ onCommit }),
    mail: (handle) => listener({ sends: [], changedInboxes: new Set([handle]) }),
  };
}

test("a wait ends with one last look when its time is up", async () => {
  vi.useFakeTimers();
  const look = vi.fn(async (last) => (last ? "empty" : undefined));
  const result = watching().watch.waitFor("atlas", 30_000, undefined, look);
  await vi.advanceTimersByTimeAsync(29_999);
  expect(look.mock.calls).toEqual([[false]]);
  await vi.advanceTimersByTimeAsync(1);
  expect(await result).toBe("empty");
});

test("mail that is committed during a look is not slept through", async () => {
  vi.useFakeTimers();
  const { watch, mail } = watching();
  const look = vi
    .fn()
    .mockImplementationOnce(async () => void mail("atlas"))
    .mockResolvedValue("mail");
  expect(await watch.waitFor("atlas", 30_000, undefined, look)).toBe("mail");
  expect(vi.getTimerCount()).toBe(0);
});

test("an allowance is earned back evenly, never past a minute's worth, and Retry-After is long enough", () => {
  const rateLimiter = new RateLimiter();
  const taken = (now: number) =>
    Array.from({ length: 10 }, () => rateLimiter.spend("juno", 6, now)).filter((no) => !no);
  expect(taken(0)).toHaveLength(6);
  expect(rateLimiter.spend("juno", 6, 2500)).toBe(8);
  expect(taken(10_500)).toHaveLength(1);
  expect(taken(3_600_000)).toHaveLength(6);
});

test("a cost above the whole allowance is let in once, and then paid off", () => {
  const rateLimiter = new RateLimiter();
  expect(rateLimiter.spend("juno", 6, 0, 16)).toBe(0);
  expect(rateLimiter.spend("juno", 6, 0, 16)).toBe(110);
  expect(rateLimiter.spend("juno", 6, 110_000, 16)).toBe(0);
});
