import { expect, test } from "vitest";
import { parseDeadline } from "../../../protocols/time/deadline.ts";

const MONDAY_MORNING = Date.parse("2027-06-07T09:00:00Z");

test.each([
  ["heute", "2027-06-08T00:00:00Z"],
  ["morgen um 14:00 Uhr", "2027-06-08T14:00:00Z"],
  ["Aujourd’hui à 17h30", "2027-06-07T17:30:00Z"],
  ["el viernes", "2027-06-12T00:00:00Z"],
  ["本日中", "2027-06-08T00:00:00Z"],
  ["明天 10:00", "2027-06-08T10:00:00Z"],
  ["nächsten Freitag 14:00", undefined],
  ["下周五", undefined],
  ["übermorgen 14:00", undefined],
  ["hoy por la mañana", undefined],
])("%s is %s", (text, due) => {
  expect(parseDeadline(text, MONDAY_MORNING, "UTC")).toBe(due && Date.parse(due));
});
