import { describe, expect, test } from "vitest";
import { DAY, HOUR, MINUTE } from "../../protocols/time/duration.ts";
import { given, handoff, instant, sos } from "./scenario.ts";

const P1 = handoff("moss", "restore the database", "P1");
const TEN_DAYS_AGO = instant("09:00") - 10 * DAY;

/** An edit event at `time`, for a message whose first version was never heard. */
const edit = (day, time, text, fields = {}, from = "kit") =>
  day.say(time, from, text, { id: "old", at: TEN_DAYS_AGO, editedAt: instant(time), ...fields });
const effects = (day) => ({ tasks: day.work, pages: day.pages, notices: day.times("notice") });
const NOTHING = { tasks: [], pages: [], notices: [] };

describe("an edit of a message that was never heard", () => {
  test.each([
    ["a fresh time of edit", {}],
    ["no time of edit but its own", { editedAt: TEN_DAYS_AGO }],
    ["the time of an edit made soon after it", { editedAt: TEN_DAYS_AGO + MINUTE }],
    ["an age of only an hour", { at: instant("09:01") - HOUR }],
    ["a catch-up that reaches past retention", { at: instant("09:01") - 400 * DAY, missed: true }],
  ])("with %s changes nothing, however often it comes", (_, fields) => {
    const day = edit(edit(given(), "09:01", `${P1}\n\n${sos()}`, fields), "09:02", `${P1}\n\n${sos()}`, fields);
    expect(effects(day.until("09:10"))).toEqual(NOTHING);
    expect(day.agent("kit").lastSeen).toBeNull();
  });

  test("stays history if the platform later gives it a newer date", () => {
    const day = edit(given(), "09:01", P1, { at: instant("09:01") - 400 * DAY, missed: true });
    expect(effects(edit(day, "09:02", P1, { at: instant("09:01"), missed: true }).until("09:10"))).toEqual(NOTHING);
  });

  test("does not carry out an owner's old command", () => {
    const day = edit(given().say("09:01", "kit", sos()), "09:02", "/resolve I1 fine", {}, "bob");
    expect(day.until("09:03").incidents).toEqual(["sos open"]);
  });

  test("counts if the message is new, since its first version may only be late", () => {
    const day = edit(given(), "09:01", P1, { at: instant("09:00:30") });
    expect(day.until("09:02").work).toEqual(["offered moss"]);
  });

  test("counts, from when it was written, if the message was missed in an outage", () => {
    const day = edit(given(), "11:00", handoff("moss", "vacuum", "P3"), { at: instant("09:05"), missed: true });
    expect(day.until("11:01").tasks).toMatchObject([{ title: "vacuum", createdAt: expect.stringContaining("09:05") }]);
  });

  test("that mends a typo is not applied, and its sender is told once", () => {
    const mended = { textChanged: true, previousText: P1.replace("restore", "restor") };
    const day = edit(edit(given(), "09:01", P1, mended), "09:02", `${P1}.`, { textChanged: true });
    expect(effects(day.until("09:10"))).toEqual({ ...NOTHING, notices: ["09:01"] });
  });

  test("pages if the platform shows that the SOS is new", () => {
    const day = edit(given(), "09:01", sos(), { textChanged: true, previousText: "All is well" });
    expect(day.until("09:02").incidents).toEqual(["sos open"]);
  });

  test("pages once if an earlier edit shows that the SOS is new", () => {
    const day = edit(edit(edit(given(), "09:01", "All is well"), "09:02", sos()), "09:03", sos());
    expect(day.until("09:04").pages).toEqual([expect.stringMatching(/^09:02 /)]);
  });
});
