import { describe, expect, test } from "vitest";
import { parse } from "../../protocols/grammar/parse.ts";
import { names, read } from "../protocols/grammar/roster.ts";
import { given, handoff } from "./scenario.ts";

// Model-written and model-labelled.

describe("an SOS", () => {
  const after = (text: string) => given().say("09:01", "kit", text).until("09:03");

  test.each([
    "Yesterday's incident:\n🚨 SOS\n- Issue: db down\n- Impact: all\nIt was fixed at 03:00",
    "Last night:\n🚨 SOS\n- Issue: db down\n- Action needed: restart it\nIt is stable again.",
    "Postmortem\nSOS: mail down at 02:00, resolved 02:30",
    "## Incident postmortem\nThe disk filled up.\n\nSOS: mail down\nRestored at 02:30.",
    "SOS: mail down at 02:00, resolved 02:30",
    "SOS status: all fine",
    "SOS status: none open",
    "SOS status?",
    "🚨 SOS UPDATE: db is back up",
    "[SOS update: service restored]",
    "_I might raise\n🚨 SOS\nif it fails_",
    "*Perhaps this needs\n[SOS: db down]\nbut let me look first*",
    "_I might raise 🚨 SOS if it fails_",
  ])("pages nobody in %j", (text) => {
    expect(after(text).sent("page")).toEqual([]);
  });

  test.each([
    "SOS update: db is still down",
    "SOS status: db is back up but payments fail",
    "SOS update: db is not fully restored",
    "SOS update: prod is on fire, anyone there?",
    "SOS status page is down",
    "SOS: update failed on every host",
    "Yesterday's incident:\n🚨 SOS\n- Issue: db down again",
    "Yesterday's deploy broke it:\n🚨 SOS\n- Issue: db down",
    "Summary:\n🚨 SOS\n- Issue: the restored backup is corrupt",
    "Found while writing the postmortem:\n🚨 SOS\n- Issue: keys leaked",
    "Postmortem\nThat was all.\n\n🚨 SOS\n- Issue: keys leaked\n- Action needed: rotate them",
    "_Please look at this\n🚨 SOS\n- Issue: db down_",
    "_Let me think\nabout it_\n🚨 SOS\n- Issue: db down",
    "[SOS: db down] could be the disk",
  ])("pages in %j", (text) => {
    expect(after(text).incidents).toEqual(["sos open"]);
  });

  test.each(["Postmortem\nSOS: mail down", "SOS status: replica healthy, primary on fire"])(
    "earns a hint in %j",
    (text) => {
      expect(parse(text, names).hints).toMatchObject([{ reason: "old-sos" }]);
    },
  );

  const updated = (text: string) =>
    after("🚨 SOS\n- Issue: db down").say("09:04", "ann", "/ack I1").say("09:05", "kit", text).until("09:06");

  test.each([
    "SOS update: db is back up",
    "SOS update: restarting it",
    "🚨 SOS (update): still down",
    "SOS I1: no change",
  ])("is not raised twice by %j", (text) => {
    const day = updated(text);
    expect(day.incidents).toEqual(["sos acknowledged"]);
    expect(day.say("09:07", "kit", "[RESOLVED: db is back]").until("09:08").incidents).toEqual(["sos resolved"]);
  });

  test("pages again where its update tells of something else", () => {
    const day = updated("SOS update: somebody is deleting customer backups");
    expect(day.texts("page").at(-1)).toContain("deleting customer backups");
  });

  test("pages again, with the news, where its update says that it is worse", () => {
    const day = updated("SOS update: payments are down too");
    expect(day.incidents).toEqual(["sos open"]);
    expect(day.texts("page").at(-1)).toContain("payments are down too");
  });
});

test.each([
  "*Reasoning: [DONE: T1] would be premature*",
  "[JUNO]: *Thinking: nearly there. [DONE: T1]*",
  "**Reasoning:** [DONE: T1] would be premature",
  "T1 DONE tomorrow",
  "T1 DONE tomorrow morning if CI passes",
  "DONE T1 by 5pm hopefully",
  "DONE: T1 - probably by Friday",
  "T1 DONE once CI passes",
  "DONE: 3/5",
  "เสร็จแล้วจะโพสต์ [DONE: T1]",
  "DONE: 3, BLOCKED: 1",
])("%j is no statement", (text) => {
  expect(read(text)).toEqual([]);
});

test.each([
  ["T1 DONE, tomorrow I start the next", "done T1 tomorrow I start the next"],
  ["DONE: tomorrow's agenda", "done tomorrow's agenda"],
  ["DONE: 8/8 workers up", "done 8/8 workers up"],
  ["DONE: 1,200 rows copied", "done 1,200 rows copied"],
  ["DONE: pruned docker images, 61% free", "done pruned docker images, 61% free"],
  ["รับทราบค่ะ [HANDLING: ต่ออายุใบรับรอง]", "handling ต่ออายุใบรับรอง"],
  ["เสร็จแล้วค่ะ [DONE: T1]", "done T1"],
  ["[ACK] [HANDLING: x]", "handling x"],
  ["[JUNO]: [ACK] [HANDLING: x]", "handling x"],
  ["Hello\n[ACK][HANDLING: x] starting now", "handling x"],
  ["[OK] [DONE: T1] all green", "done T1"],
])("%j is the statement %j", (text, statement) => {
  expect(read(text)).toEqual([statement]);
});

test("a BLOCKED with no brackets and no id is echoed", () => {
  const echoes = (text: string, saying = {}) =>
    given()
      .say("09:01", "kit", handoff("moss", "Rebuild the search index"), { id: "offer" })
      .say("09:02", "moss", "[HANDLING: T1]")
      .say("09:10", "moss", text, saying)
      .until("09:11")
      .texts("echo");
  expect(echoes("BLOCKED: 42 IPs at the firewall")).toEqual([expect.stringContaining("was read as T1")]);
  expect(echoes("BLOCKED: 42 IPs", { replyTo: "offer" })).toEqual([expect.stringContaining("was read as T1")]);
  expect(echoes("BLOCKED: T1 needs a key")).toEqual([]);
});
