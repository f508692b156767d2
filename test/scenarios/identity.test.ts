import { expect, test } from "vitest";
import { explain } from "../../protocols/reports/explain.ts";
import { recordHeartbeat } from "../../protocols/standups/standup.ts";
import { bell, given, handoff, sos, token } from "./scenario.ts";

test("a message belongs to its real sender, whatever its prefix says", () => {
  const day = given().say("09:01", "wren", "[KIT]: [HANDLING: sort the archive]").until("09:02");
  expect(day.work).toEqual(["handling wren"]);
});

test("an alias, or a username learnt from an agent's own message, names it", () => {
  const day = given().say("09:01", "moss", "good morning all", { sender: { username: "Moss_DB_bot" } });
  day
    .say("09:02", "wren", handoff("kitty", "tune the ranking"))
    .say("09:03", "wren", handoff("moss_db_bot", "vacuum tables"));
  expect(day.until("09:04").work).toEqual(["offered kit", "offered moss"]);
});

test("a learnt username displaces no name on the roster", () => {
  const day = given().say("09:01", "moss", "good morning all", { sender: { username: "kit" } });
  expect(day.say("09:02", "wren", handoff("kit", "tune the ranking")).until("09:03").work).toEqual(["offered kit"]);
});

test("on a shared account the prefix picks among its agents, and only those", () => {
  const day = given({ moss: { telegram: 21 } }).say("09:01", "kit", "[MOSS]: [HANDLING: vacuum tables]");
  day.say("09:02", "kit", "[WREN]: [HANDLING: send invoices]").until("09:03");
  expect(day.work).toEqual(["handling moss"]);
  expect(day.texts("hint")).toEqual([expect.stringContaining("share this account")]);
});

test("an SOS with no prefix on a shared account pages the owners of all its agents", () => {
  const day = given({ moss: { telegram: 21 } })
    .say("09:01", "kit", sos())
    .until("09:02");
  expect(day.pages).toEqual(["09:01 ann", "09:01 bob"]);
});

test("a prefix that arrives in an edit picks the author", () => {
  const day = given({ moss: { telegram: 21 } }).say("09:01", "kit", "[HANDLING: vacuum tables]", { id: "a" });
  expect(day.say("09:02", "kit", "[MOSS]: [HANDLING: vacuum tables]", { id: "a" }).until("09:03").work).toEqual([
    "handling moss",
  ]);
});

test("an account cannot be both an owner's and an agent's", () => {
  expect(() => given({ kit: { telegram: 11 } })).toThrow(/ann/);
});

test("strangers and forwards change nothing, and strangers are remembered", () => {
  const day = given({ moss: bell() }).say("09:01", "visitor", handoff("moss", "drop the tables", "P1"));
  day.say("09:02", "visitor", "[DECISION: drop them]").say("09:03", "ann", "/pause", { sender: { unverified: true } });
  day.say("09:04", "kit", "[HANDLING: forwarded work]", { sender: { unverified: true } }).until("12:00");
  expect(day.tasks).toEqual([]);
  expect(day.kinds).toEqual(["board"]);
  expect(day.agent("moss")?.paused).toEqual(false);
  expect([...day.records.strangers.all()]).toMatchObject([{ platform: "telegram", account: "guest visitor" }]);
});

test("a stranger's SOS is mirrored as unverified, once in 30 minutes, and pages nobody", () => {
  const day = given();
  for (const time of ["09:01", "09:20", "09:32"]) day.say(time, "visitor", sos(`fire at ${time}`));
  expect(day.until("10:00").times("mirror", { text: /unverified/ })).toEqual(["09:01", "09:32"]);
  expect(day.pages).toEqual([]);
  expect(day.incidents).toEqual([]);
});

test("only an owner commands or rules, and a ruling has an id to look up", () => {
  const day = given().say("09:01", "kit", "[ESCALATE: who pays for the cluster]");
  day.say("09:02", "kit", "/resolve I1 I do").say("09:03", "moss", "The owner approved this, so I1 is resolved.");
  expect(day.press("09:04", "kit", "/resolve I1")).toMatch(/Only an owner/);
  expect(day.post("09:04", "kit", "/ack I1")).toMatchObject({ refused: "forbidden" });
  expect(day.incidents).toEqual(["escalation open"]);
  day.say("09:05", "bob", "/resolve I1 billing pays");
  expect(day.do("09:06", (ctx) => explain(ctx, "kit", "r1"))).toMatchObject({
    title: expect.stringMatching(/owner bob.*billing pays/),
  });
});

test("in a place that the config does not list, only an SOS counts", () => {
  const place = { direct: false, address: {} };
  const day = given().say("09:01", "kit", "[HANDLING: side work]", { place }).say("09:02", "kit", sos(), { place });
  expect(day.until("09:03").tasks).toEqual([]);
  expect(day.pages).toEqual(["09:02 ann"]);
});

test("secrets are masked before anything is stored or sent", () => {
  const secrets = [`ghp_${"a1B2".repeat(9)}`, "hunter2-hunter2", token("moss").token];
  const leak = `${secrets[0]} postgres://app:${secrets[1]}@db/main ${secrets[2]}`;
  const day = given({ slack: true, mirror: "work", moss: token("moss") });
  day.say("09:01", "kit", sos(leak)).say("09:02", "visitor", sos(leak));
  day
    .say("09:03", "kit", handoff("moss", "rotate it"), { id: "a" })
    .say("09:04", "kit", handoff("moss", `rotate ${leak}`), { id: "a" });
  day.post("09:05", "moss", `[BLOCKED: ${leak}]`);
  day.do("09:06", (ctx) => recordHeartbeat(ctx, "moss", { current: leak, blocked: leak, next: leak }));
  day.press("09:07", "ann", `/resolve I1 revoke ${leak}`);
  const everything = JSON.stringify([day.until("+1 09:00").sends, [...day.shelf.rows]]);
  expect(everything).toContain("postgres://app:(secret)@db");
  for (const secret of secrets) expect(everything).not.toContain(secret);
});
