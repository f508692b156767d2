import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { parseDeadline } from "../../../protocols/time/deadline.ts";

const ZONE = "Europe/Berlin";
/** A Wednesday. */
const NOW = Date.parse("2027-03-03T10:00+01:00");

/** Texts by the Berlin time that they name. */
const READINGS = {
  "03-03T17:00": [
    ...[
      "17:00",
      "5pm",
      "5 PM",
      "5 p.m.",
      "17h00",
      "１７：００",
      "**17:00**",
      "COB",
      "by 17:00 today",
      "3-5pm",
      "15:00-17:00",
    ],
    ...["no later than 5pm, please", "ASAP, 17:00 at the latest", "17:00 (in 7 hours)", "17:00 (11:00 in Boston)"],
    ...[
      "16:00 UTC",
      "16:00Z",
      "1600 UTC",
      "16:00 (UTC)",
      "11am America/New_York",
      "11am ET",
      "21:30 UTC+5:30",
      "17:00 CET",
    ],
    ...[
      "2027-03-03T17:00",
      "2027-03-03 17:00",
      "2027-03-03T16:00:00.000Z",
      "2027-03-03T11:00-05:00",
      "2027-03-03T18:00:00+0200",
    ],
    ...[
      "Wednesday 5pm",
      "this afternoon at 5",
      "by 5",
      "1700 hrs",
      "17:00 (cert expires Friday)",
      "17:00 - the cert expires Friday",
    ],
  ],
  "03-04T00:00": [
    "EOD",
    "eod",
    "end of day",
    "today",
    "by the end of the day",
    "tonight",
    "midnight",
    "24:00",
    "EOD today",
  ],
  "03-03T10:45": [
    "in 45 minutes",
    "45m",
    "+45m",
    "45 minutes from now",
    "ideally in about 45 min",
    "today, within 45 min",
  ],
  "03-03T12:00": ["within 2 hours", "in two hours", "noon", "12pm", "within the next 2h", "in a couple of hours"],
  "03-03T11:00": ["within the hour", "in an hour"],
  "03-03T21:00": ["tonight at 9", "9:00 tonight"],
  "03-04T01:00": ["1am tonight", "tonight at 1", "EOD UTC"],
  "03-04T09:00": [
    "9am",
    "09:00",
    "tomorrow 9am",
    "9:00 tomorrow",
    "tomorrow at 9",
    "first thing tomorrow",
    "tomorrow morning at 9",
  ],
  "03-04T10:00": ["10:00", "24h", "in 1 day"],
  "03-05T00:00": ["tomorrow", "EOD tomorrow", "next business day"],
  "03-05T15:00": [
    "Friday 3pm",
    "3pm on Fri",
    "5 March 15:00",
    "March 5th at 3pm",
    "Fri 5 Mar 2027, 3pm",
    "in 2 days at 3pm",
  ],
  "03-05T17:00": ["COB Friday"],
  "03-06T00:00": [
    "Friday",
    "EOD Friday",
    "EOW",
    "end of the week",
    "2027-03-05",
    "March 5",
    "5th of March",
    "day after tomorrow",
  ],
  "03-09T00:00": ["Monday", "next Monday", "in 3 business days"],
  "03-10T09:00": ["Wednesday 9am"],
  "03-13T00:00": ["next Friday", "Friday next week", "end of next week"],
  "03-16T00:00": ["15/03/2027", "3/15/2027", "15.03.2027", "3/15", "Mar 15, 2027", "the 15th", "Monday the 15th"],
  "03-14T02:30": ["14 March 02:30"],
};

afterEach(() => vi.unstubAllEnvs());

test.each(["UTC", "America/Los_Angeles", "Pacific/Kiritimati"])("reads deadlines alike on a host in %s", (host) => {
  vi.stubEnv("TZ", host);
  for (const [time, texts] of Object.entries(READINGS)) {
    for (const text of texts) expect.soft(parseDeadline(text, NOW, ZONE), text).toBe(Date.parse(`2027-${time}+01:00`));
  }
});

test.each([
  ...[
    "",
    "ASAP",
    "when ready",
    "after the build",
    "2 hours after the build",
    "before the 2 hour window",
    "soon",
    "5",
    "2027",
  ],
  ...[
    "01/02/2027",
    "5/3 17:00",
    "2027-02-30",
    "30 February 5pm",
    "25:00",
    "17:75",
    "2027-03-03T09:00",
    "today 9am",
    "3pm or 5pm",
    "Monday or Tuesday",
  ],
  ...[
    "not before 17:00",
    "after 5pm",
    "yesterday",
    "3pm Europe/Atlantis",
    "3pm IST",
    "in 99999 weeks",
    "before v1.2.3",
    "it may slip",
  ],
  ...["a second opinion first", "24/7", "5pm next month", "once the 1200 tests pass"],
])("%j sets no deadline", (text) => {
  expect(parseDeadline(text, NOW, ZONE)).toBeUndefined();
});

test("a time of day follows the clocks over a change, and a span does not", () => {
  const eve = Date.parse("2027-03-27T12:00+01:00");
  expect(parseDeadline("tomorrow 9am", eve, ZONE)).toBe(Date.parse("2027-03-28T09:00+02:00"));
  expect(parseDeadline("in 24 hours", eve, ZONE)).toBe(Date.parse("2027-03-28T13:00+02:00"));
  expect(parseDeadline("end of month", eve, ZONE)).toBe(Date.parse("2027-04-01T00:00+02:00"));
});

test("a date without a year may be next year's", () => {
  expect(parseDeadline("Jan 4", Date.parse("2027-12-28T12:00Z"), "UTC")).toBe(Date.parse("2028-01-05T00:00Z"));
});

test("only the start of a long text is read", () => {
  expect(parseDeadline(`17:00 ${"because ".repeat(9000)} 18:00`, NOW, ZONE)).toBe(Date.parse("2027-03-03T17:00+01:00"));
});

test("any text gives a whole instant or nothing", () => {
  const words = fc.constantFrom(
    ...Object.values(READINGS).flatMap((texts) => texts.flatMap((text) => text.split(" "))),
  );
  fc.assert(
    fc.property(fc.array(fc.oneof(words, words, fc.string()), { maxLength: 5 }), (parts) =>
      Number.isInteger(parseDeadline(parts.join(" "), NOW, ZONE) ?? 0),
    ),
    { seed: 2, numRuns: 1000 },
  );
});
