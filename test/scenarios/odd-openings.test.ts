import { expect, test } from "vitest";
import { given, handoff } from "./scenario.ts";

// Model-written and model-labelled.

const after = (text: string) => given().say("09:01", "moss", text).until("09:02");
const tasksOf = (day: ReturnType<typeof given>) => day.tasks.map(({ assignee, title }) => `${assignee}: ${title}`);

test.each([
  "🚨 URGENTE SOS: base de datos caída",
  "🚨 ¡SOS! La base de datos está caída",
  "🚨 紧急 SOS:数据库宕机",
  "🚨 緊急SOS:本番DBが停止しています",
  "🚨 СРОЧНО SOS: база данных недоступна",
  "The restore failed so I am raising an 🚨 SOS: prod db is down",
])("%j pages the owner", (text) => {
  expect(after(text).pages).toEqual(["09:01 bob"]);
});

test.each([
  ["🆘 prod db is down, need a human now", "Your SOS was not recorded"],
  ["🚨 Muy urgente SOS: base de datos caída", "Your SOS was not recorded"],
  ["Nyt seuraava HANDOFF:\n- Task: Rotate the key", "Your HANDOFF was not recorded"],
])("%j draws a hint", (text, hint) => {
  expect(after(text).texts("hint")).toEqual([expect.stringContaining(hint)]);
});

test.each(["Key rotated.\nESCALATION: not required", "[ESCALATE: none needed]", "[APPROVAL: not needed]"])(
  "%j opens no incident",
  (text) => {
    expect(after(text).incidents).toEqual([]);
  },
);

test.each(["Since kit is away, @wren HANDOFF:", "Over to you @wren HANDOFF:", "One more thing for @wren — HANDOFF:"])(
  "a handoff under %j makes its task",
  (head) => {
    expect(tasksOf(after(`${head}\n- Task: Rotate the key\n- Priority: P1`))).toEqual(["wren: Rotate the key"]);
  },
);

test("numbered tasks under one head are a task each", () => {
  const day = after("@wren HANDOFF:\n- Task 1: Renew the cert\n- Task 2: Prune images");
  expect(tasksOf(day)).toEqual(["wren: Renew the cert", "wren: Prune images"]);
});

test.each([
  ["Announce the new deploy key once T1 is done", ["moss", "wren"]],
  ["Announce the new deploy key (follow-up to T1)", ["moss", "wren"]],
  ["Take over the deploy key rotation (T1)", ["wren"]],
])("the holder's handoff of %j leaves tasks with %j", (title, holders) => {
  const day = given()
    .say("09:01", "kit", handoff("moss", "Rotate the deploy key"))
    .say("09:02", "moss", "[HANDLING: T1]")
    .say("09:03", "moss", handoff("wren", title));
  expect(day.until("09:04").tasks.map(({ assignee }) => assignee)).toEqual(holders);
});
