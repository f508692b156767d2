import { describe, expect, test } from "vitest";
import { parseCommand } from "../../protocols/commands/execute.ts";
import { recordSent } from "../../protocols/delivery/send-results.ts";
import { refusal, startTestServer } from "../src/server/test-server.ts";
import { given, handoff, sos } from "./scenario.ts";

const TEXTS = ["::1 only", ":8080 stays closed", ":+1: ship it", "I7 caused it", "I1's disk goes", "one\n  two"];

const withSos = () => given().say("09:01", "moss", sos()).until("09:02");

/** The ruling as it is stored, and whether its agent was told all of it. */
function rulingOf(day, text: string) {
  const [notice] = day.until("09:05").texts("notice", { to: "moss" });
  return { stored: day.records.rulings.get("R1")?.text, told: notice.includes(text) };
}

describe.each(TEXTS)("the ruling %j is kept whole", (text) => {
  const whole = { stored: text, told: true };

  test.each(["I1 ", "I1: ", "I1, ", "I1 : ", "I1\n"])("in a chat command, after %j", (id) => {
    expect(rulingOf(withSos().say("09:03", "bob", `/resolve ${id}${text}`), text)).toEqual(whole);
  });

  test.each(["", "I1: "])("in a reply to a page, after %j", (id) => {
    const day = withSos();
    day.do("09:02", (ctx) =>
      recordSent(ctx, { kind: "page", to: ["bob"], about: ["I1"], post: { platform: "telegram", ref: "page" } }),
    );
    day.say("09:03", "bob", id + text, { replyTo: "page", place: { direct: true, address: {} } });
    expect(rulingOf(day, text)).toEqual(whole);
  });
});

test("a ruling is kept whole through the API, which the dashboard uses", async () => {
  const { juno, lead } = await startTestServer();
  const routes = [
    ...[...TEXTS, "PG1", ", then stop", ": yes"].map((ruling) => ({
      ruling,
      give: (id) => lead.resolve({ id, ruling }),
    })),
    ...TEXTS.map((ruling) => ({ ruling, give: (id) => lead.command({ command: `/resolve ${id} ${ruling}` }) })),
  ];
  for (const [i, { ruling, give }] of routes.entries()) {
    await juno.post({ text: `[SOS: disk ${i} is full]` });
    await give(`I${i + 1}`);
    expect(await juno.ruling({ id: `R${i + 1}` })).toMatchObject({ text: ruling });
  }
});

test.each(["/done T1", "/cancel T1", "/done T1-T2"])("the outcome after %s is kept whole", (command) => {
  const day = given().say("09:01", "kit", handoff("moss", "bind the port")).say("09:03", "bob", `${command} ::1 only`);
  expect(day.until("09:05").records.tasks.get("T1")).toMatchObject({ outcome: "::1 only" });
});

test.each([
  ["/ack I1 PG3", { type: "ack", incidents: ["I1"], page: "PG3" }],
  ["/ack PG3", { type: "ack", page: "PG3" }],
  ["/ack I1,I2", { type: "ack", incidents: ["I1", "I2"] }],
  ["/snooze I1 PG3", { type: "snooze", id: "I1", page: "PG3" }],
  ["/snooze i1: for 2h", { type: "snooze", id: "I1", duration: 7_200_000 }],
  ["/resolve I1.", { type: "resolve", id: "I1", ruling: "" }],
  ["/resolve I1:go on", { type: "resolve", id: "I1", ruling: "go on" }],
  ["!assign #t2 to kit", { type: "assign", id: "T2", assignee: "kit" }],
  ["/pause @all", { type: "pause" }],
  ["/constructor", undefined],
])("%s is parsed", (text, command) => {
  expect(parseCommand(text)).toEqual(command);
});

test("the API takes a command as an object", async () => {
  const { juno, lead } = await startTestServer();
  await juno.post({ text: handoff("atlas", "renew the cert") });
  await lead.command({ command: { type: "assign", id: "t1", assignee: "vega" } });
  await lead.command({ command: { type: "priority", id: "T1", priority: "P4" } });
  await lead.command({ command: { type: "cancel", id: "T1" } });
  expect(await juno.task({ id: "T1" })).toMatchObject({ assignee: "vega", priority: "P4", status: "cancelled" });
  expect((await lead.command({ command: { type: "pause", agent: "vega" } })).text).toMatch(/^Paused vega/);
  expect(await lead.command({ command: { type: "resume" } })).toEqual({ text: "Resumed the team." });
  expect(await refusal(lead.command({ command: { type: "done" } }))).toMatchObject({
    status: 400,
    message: expect.stringContaining("`command"),
  });
});

test.each([
  ["names a task that does not exist", "[DONE: T9]"],
  ["names another agent's task", "[DONE: T2]"],
])("a statement that %s is applied once an edit corrects it", (_, wrong) => {
  const day = given()
    .say("09:01", "kit", handoff("moss", "bind the port"))
    .say("09:02", "kit", handoff("wren", "vacuum"));
  day.say("09:03", "moss", wrong, { id: "m" }).until("09:04");
  expect(day.records.messages.get("M3")?.applied).toMatchObject([{ refused: true }]);
  day.say("09:05", "moss", "[DONE: T1]", { id: "m" }).until("09:06");
  expect(day.work).toEqual(["done moss", "offered wren"]);
});
