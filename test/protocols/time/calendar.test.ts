import fc from "fast-check";
import { DateTime } from "luxon";
import { expect, test } from "vitest";
import { formatTime, isInWindow, nextMidnight, nextSlot, nextTimeOfDay } from "../../../protocols/time/calendar.ts";
import { HOUR, MINUTE } from "../../../protocols/time/duration.ts";
import { offsetAt } from "../../../protocols/time/zone.ts";

const at = Date.parse;

test("cached offsets agree with luxon", () => {
  const zones = fc.constantFrom("Europe/London", "America/Havana", "Australia/Lord_Howe", "Africa/Casablanca", "UTC");
  const hours = fc.integer({ min: 0, max: 24 * 800 }).map((hour) => at("2026-01-01T00:00Z") + hour * HOUR);
  fc.assert(
    fc.property(
      zones,
      hours,
      (zone, time) => offsetAt(zone, time) === DateTime.fromMillis(time, { zone }).offset * MINUTE,
    ),
    { seed: 1, numRuns: 300 },
  );
  expect(offsetAt("Europe/London", at("2027-03-28T01:00Z") - 1)).toBe(0);
  expect(offsetAt("Europe/London", at("2027-03-28T01:00Z"))).toBe(HOUR);
});

test.each([
  ["later today", "2027-06-01T07:59+02:00", 480, "2027-06-01T08:00+02:00"],
  ["strictly after", "2027-06-01T08:00+02:00", 480, "2027-06-02T08:00+02:00"],
  ["over a short night", "2027-03-27T08:00+01:00", 480, "2027-03-28T08:00+02:00"],
  ["a skipped time", "2027-03-28T00:00+01:00", 150, "2027-03-28T03:30+02:00"],
  ["a repeated time, first", "2027-10-31T00:00+02:00", 150, "2027-10-31T02:30+02:00"],
  ["a repeated time, not twice", "2027-10-31T02:30+02:00", 150, "2027-11-01T02:30+01:00"],
  ["from inside the repeat", "2027-10-31T02:10+01:00", 150, "2027-10-31T02:30+01:00"],
])("next time of day: %s", (_, after, minutes, expected) => {
  expect(nextTimeOfDay("Europe/Berlin", at(after), minutes)).toBe(at(expected));
});

test("a day whose midnight is skipped or repeated still ends once", () => {
  expect(nextMidnight("America/Havana", at("2027-03-13T12:00-05:00"))).toBe(at("2027-03-14T01:00-04:00"));
  expect(nextMidnight("America/Havana", at("2027-11-07T00:30-04:00"))).toBe(at("2027-11-08T00:00-05:00"));
});

test.each([
  ["Asia/Kathmandu", "2027-05-01T09:10+05:45", 30, "09:30 10:00 10:30"],
  ["UTC", "2027-05-01T22:00Z", 50, "22:30 23:20 00:00 00:50"],
  ["Europe/Berlin", "2027-03-28T01:00+01:00", 30, "01:30 03:00 03:30"],
  ["Europe/Berlin", "2027-10-31T01:30+02:00", 30, "02:00 02:30 02:00 02:30 03:00"],
  ["Europe/Berlin", "2027-03-28T00:00+01:00", 120, "03:00 04:00 06:00"],
  ["Europe/Berlin", "2027-10-31T00:00+02:00", 120, "02:00 04:00 06:00"],
  ["Europe/Berlin", "2027-10-31T02:20+02:00", 45, "03:00 03:45"],
  ["Europe/Berlin", "2027-10-31T02:05+01:00", 45, "03:00 03:45"],
  ["Australia/Lord_Howe", "2027-10-03T00:30+10:30", 60, "01:00 02:30 03:00"],
  ["Australia/Lord_Howe", "2027-04-04T00:30+11:00", 60, "01:00 02:00 03:00"],
])("slots in %s after %s, every %i min", (zone, after, minutes, expected) => {
  let slot = at(after);
  const slots = expected.split(" ").map(() => {
    slot = nextSlot(zone, slot, minutes * MINUTE);
    return formatTime(zone, slot, slot);
  });
  expect(slots.join(" ")).toBe(expected);
});

test("a window holds its start, not its end, and may wrap", () => {
  const inside = (from, to) =>
    ["06:59", "07:00", "22:59", "23:00"].map((time) =>
      isInWindow("Asia/Tokyo", at(`2027-05-01T${time}+09:00`), { from, to }),
    );
  expect(inside(23 * 60, 7 * 60)).toEqual([true, false, false, true]);
  expect(inside(7 * 60, 23 * 60)).toEqual([false, true, true, false]);
});

test.each([
  ["2027-03-01T23:59", "23:59"],
  ["2027-03-02T00:05", "Tue 00:05"],
  ["2027-02-28T17:00", "Sun 17:00"],
  ["2027-03-07T17:00", "Sun 17:00"],
  ["2027-03-08T07:00", "8 Mar 07:00"],
])("%s reads as %s", (time, expected) => {
  expect(formatTime("Asia/Tokyo", at(`${time}+09:00`), at("2027-03-01T08:00+09:00"))).toBe(expected);
});
