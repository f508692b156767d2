import { expect, test } from "vitest";
import { given, sos, token } from "./scenario.ts";

const ASK = "[APPROVAL: refund 40 EUR on order 1182]";

function paged(text: string) {
  const day = given({ ann: token("ann"), kit: token("kit") });
  day.post("09:01", "kit", text);
  day.until("09:02");
  const reply = (time: string, words: string) => day.post(time, "ann", words, { replyTo: day.inbox("ann").at(-1).id });
  return { day, reply, told: () => day.inbox("kit").map((message) => message.text) };
}

test.for([
  { raised: ASK, words: "yes", heard: /^I1 is approved by the owner ann/, state: "approval resolved" },
  { raised: ASK, words: "no, wrong customer", heard: /^I1 is denied.*wrong customer/, state: "approval resolved" },
  { raised: ASK, words: "which customer?", heard: /asks about I1.*which customer/, state: "approval open" },
  {
    raised: sos("the disk is full"),
    words: "delete the old logs",
    heard: /delete the old logs/,
    state: "sos resolved",
  },
  { raised: sos("the disk is full"), words: "which disk?", heard: /asks about I1.*which disk/, state: "sos open" },
])("an owner's API reply $words to a page reaches the agent", ({ raised, words, heard, state }) => {
  const { day, reply, told } = paged(raised);
  const { id, notes } = reply("09:03", words);
  expect({ told: told(), incidents: day.incidents, notes }).toEqual({
    told: [expect.stringMatching(heard)],
    incidents: [state],
    notes: [expect.stringContaining("I1")],
  });
  expect(day.do("09:04", (ctx) => ctx.records.messages.get(id).room)).toBeNull();
});

test("ok only acknowledges, and approves nothing", () => {
  const alarm = paged(sos("the disk is full"));
  alarm.reply("09:03", "ok");
  expect(alarm.day.incidents).toEqual(["sos acknowledged"]);
  expect(paged(ASK).reply("09:03", "ok").notes).toEqual([expect.stringContaining("I1 is still waiting")]);
});

test("a yes to the agent's answer approves its request", () => {
  const { day, reply, told } = paged(ASK);
  reply("09:03", "which customer?");
  day.post("09:04", "kit", "I1 the one in Lyon");
  reply("09:05", "yes");
  expect(told().at(-1)).toContain("I1 is approved");
});
