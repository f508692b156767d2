import { expect, test } from "vitest";
import { startTestHandoff } from "../../protocols/tasks/test-handoff.ts";
import { given, handoff, instant } from "./scenario.ts";

const linksIn = (send) => send.text.filter(({ type }) => type === "link").map(({ url }) => decodeURIComponent(url));

test("the first digest of a week gives the week's figures once, and long lists lead to the history", () => {
  const team = given({ http: { publicUrl: "https://watch.example.test/team" } });
  team.say("+1 09:00", "moss", handoff("kit", "tune the index")).say("+1 09:05", "kit", "[DONE: T1]");
  for (let n = 10; n < 25; n++) team.say(`+1 10:${n}`, "wren", `[DONE: new: chore${n}x]`);
  team.until("+15 09:00");
  expect(team.times("digest")).toEqual(["+2 08:00", "+7 08:00"]);
  const [daily, weekly] = team.texts("digest");
  expect(daily).toContain("… and 6 more · History");
  expect(weekly).toContain("Since Tue 09:05: 16 tasks done · 1 of 1 answered on time · 0 stalls · 0 pages");
  expect(team.sends.filter(({ kind }) => kind === "digest").flatMap(linksIn)).toEqual([
    "https://watch.example.test/team/#/history?status=done&since=2027-06-08T08:00:00.000Z&until=2027-06-09T08:00:00.000Z",
    "https://watch.example.test/team/#/report?since=2027-06-08T09:05:00.000Z&until=2027-06-14T08:00:00.000Z",
  ]);
});

test("a handoff adds nothing to the statistics until it is answered", () => {
  const team = given().say("09:01", "moss", handoff("kit", "tune the index")).until("09:02");
  expect(team.records.latestActivity.size).toBe(0);
  team.say("09:03", "kit", "[HANDLING: T1]").until("09:04");
  expect(team.records.latestActivity.getOpen("team").entries).toMatchObject([
    { agent: "kit", measure: "onTime", about: "T1", took: 120_000 },
  ]);
});

test("neither a test handoff nor a DONE that an edit withdrew counts as work", () => {
  const team = given().say("09:01", "moss", handoff("kit", "tune the index"));
  team
    .say("09:02", "kit", "[DONE: new: water the plants]", { id: "slip" })
    .say("09:03", "kit", "[DONE: T1]", { id: "slip" });
  team.do("09:04", (ctx) => startTestHandoff(ctx, "wren", instant("09:10"), "ann"));
  team.say("09:05", "wren", "[DONE: T3]").until("09:06");
  expect(team.work).toEqual(["done kit", "cancelled kit", "done wren"]);
  expect(team.records.latestActivity.getOpen("team").week.sums).toEqual({ done: 1, onTime: 1 });
});
