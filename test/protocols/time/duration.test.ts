import { expect, test } from "vitest";
import { findDuration, formatDuration, MINUTE, parseDuration } from "../../../protocols/time/duration.ts";

test.each(
  Object.entries({
    "45m": 45,
    "1h30m": 90,
    "1h30": 90,
    "1.5 h": 90,
    "1,5h": 90,
    " 90 minutes ": 90,
    "2 Hours": 120,
    "1 hour and 5 mins": 65,
    "half an hour": 30,
    "an hour and a half": 90,
    "forty-five minutes": 45,
    "sixty minutes": 60,
    "30s": 0.5,
    "600ms": 0.01,
    "7d": 7 * 1440,
  }),
)("%s lasts %d min", (text, minutes) => {
  expect(parseDuration(text)).toBe(minutes * MINUTE);
});

test.each(["", "45", "-5m", "5 months", "1h build", "h", "am", "1,500s"])("%j is no duration", (text) => {
  expect(parseDuration(text)).toBeUndefined();
});

test.each([
  ["45m long build", 45, "long build"],
  ["for 2 hours, migrating", 120, "migrating"],
  ["~1h", 60, ""],
  ["long build, 45 min", 45, "long build"],
  ["reindexing (about 20 min)", 20, "reindexing"],
  ["30-45 min: backup", 45, "backup"],
  ["moving 3 hosts for 1h 15m", 75, "moving 3 hosts"],
])("%s holds a duration", (text, minutes, rest) => {
  expect(findDuration(text)).toEqual({ ms: minutes * MINUTE, rest });
});

test.each(["long build", "upgrading k8s", "5 servers", "a second opinion", "1 ".repeat(30_000)])(
  "text %# holds none",
  (text) => {
    expect(findDuration(text)).toBeUndefined();
  },
);

test("spells the two largest units", () => {
  const spelt = [0, 500, 45_000, 90_000, 3_600_000, 9_000_999, 90_000_000].map(formatDuration);
  expect(spelt).toEqual(["0 s", "500 ms", "45 s", "1 min 30 s", "1 h", "2 h 30 min", "1 d 1 h"]);
});
