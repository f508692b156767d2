import { describe, expect, test } from "vitest";
import { recordWakeStart } from "../../protocols/notifications/wake-attempts.ts";
import { endWake, recordWakeTurn } from "../../protocols/presence/failed-turns.ts";
import { startTestHandoff } from "../../protocols/tasks/test-handoff.ts";
import { givenRunner } from "./given-runner.ts";
import { bell, given, handoff, instant, token } from "./scenario.ts";

function replyTo(message: string, reply: string) {
  const kit = givenRunner();
  kit.post("moss", message);
  kit.begin();
  kit.end(reply);
  return kit;
}

describe("NO_REPLY beside other words", () => {
  test.for([
    "Nothing to add here.\n\nNO_REPLY",
    "NO_REPLY (moss is only saying thanks)",
    "Let me check the board.\n\nNO_REPLY",
    "I'll look at the open tasks first.\n\nNo response needed. NO_REPLY",
    "**NO_REPLY** - moss is just acknowledging",
  ])("posts nothing for %j, and tells the agent so without a turn", (reply) => {
    const kit = replyTo("@kit the index is fine now", reply);
    expect({ moss: kit.unread("moss"), notes: kit.notes(), turn: kit.begin() }).toEqual({
      moss: [],
      notes: [expect.stringContaining("was not posted, since it came with NO_REPLY")],
      turn: undefined,
    });
  });

  test.for([
    ["The index is 2 GB.\n\nNO_REPLY", "The index is 2 GB."],
    ["NO_REPLY\n\nActually, shard 3 is still stale.", "Actually, shard 3 is still stale."],
    ["Checking the logs shows a leak. NO_REPLY", "Checking the logs shows a leak."],
    ["[HANDLING: the index]\nNO_REPLY", "[HANDLING: the index]"],
    ["The marker is NO_REPLY", "The marker is NO_REPLY"],
  ])("posts the substance of %j", ([reply, posted]) => {
    expect(replyTo("@kit the index is fine now", reply).unread("moss")).toEqual([posted]);
  });
});

describe("a direct question", () => {
  test.for(["OK", "👍", "Empty.", "All good"])("gets the answer %j in the owner's chat", (reply) => {
    const kit = givenRunner();
    kit.day.say("09:00:03", "ann", "@kit, what does the health endpoint return?");
    kit.to("09:00:30");
    kit.begin();
    kit.end(reply);
    kit.to("09:01");
    expect(kit.day.texts("relay")).toEqual([expect.stringContaining(reply)]);
  });

  test("gets no marker as its answer", () => {
    expect(replyTo("@kit is it up?", "NO_REPLY").unread("moss")).toEqual([]);
    expect(replyTo("@kit is it up", "OK\n\nNO_REPLY").unread("moss")).toEqual(["OK"]);
  });
});

describe("a permission request", () => {
  test("offers no question, and a denial's words reach the model before it can ask again", () => {
    const kit = givenRunner();
    kit.post("moss", "@kit clean the build");
    kit.begin();
    kit.ask("a");
    expect(kit.day.texts("page")).toEqual([expect.stringContaining("Reply yes or no. Words after a no go to kit.")]);
    expect(kit.owner("/ask I1 which build?").notes).toEqual([
      expect.stringMatching(/^kit cannot answer until I1 has a verdict.*\/deny I1/),
    ]);
    kit.owner("/deny I1 which build?");
    kit.ask("a");
    expect(kit.ask("b", "rm -rf build")).toEqual({ id: null, verdict: "denied" });
    kit.end("NO_REPLY");
    const { messages } = kit.begin();
    expect({
      pages: kit.day.pages.length,
      mail: kit.day.inbox("kit").filter(({ id }) => messages.includes(id)),
    }).toMatchObject({
      pages: 1,
      mail: [{ role: "owner", text: expect.stringMatching(/I1 is denied.*which build\?/) }],
    });
    expect(kit.ask("c")).toEqual({ id: "I2", verdict: "pending" });
  });
});

test("a used-up budget pages once, lets an owner through, and ends by itself", () => {
  const kit = givenRunner({ rules: { turnsPerHour: 5 } });
  for (const topic of ["shards", "billing", "cron", "backups", "logs"]) {
    kit.post("moss", `@kit what about ${topic}?`);
    if (kit.begin()) kit.end("NO_REPLY");
  }
  expect(kit.board()).toMatch(/^Needs you.*kit is out of turns until 10:00/s);
  const { id } = kit.owner("@kit please stop");
  expect(kit.begin()).toMatchObject({ messages: [id] });
  kit.end("NO_REPLY");
  expect(kit.begin()).toBeUndefined();
  kit.to("10:01");
  expect(kit.begin()).toMatchObject({ messages: ["M5"] });
  expect({ pages: kit.day.pages, incidents: kit.day.incidents }).toEqual({
    pages: ["09:00 ann"],
    incidents: ["limit resolved"],
  });
});

test("the page about failing turns names their message and how to skip it", () => {
  const kit = givenRunner();
  kit.post("moss", handoff("kit", "summarise the archive", "P3"));
  for (const time of ["09:00:10", "09:00:20"]) {
    kit.begin();
    kit.end("The model reached its limit of tokens.", "failed");
    kit.to(time);
  }
  expect(kit.day.texts("page")).toEqual([
    expect.stringMatching(/fails on M1 from moss.*watchbill read M1.*kit's token/),
  ]);
});

test("a page about a refused key does not advise skipping the message", () => {
  const kit = givenRunner();
  kit.post("moss", handoff("kit", "summarise the archive", "P3"));
  for (const time of ["09:00:10", "09:00:20"]) {
    kit.begin();
    kit.end("401: the key is invalid", "failed");
    kit.to(time);
  }
  expect(kit.day.texts("page")).toEqual([expect.not.stringContaining("watchbill read")]);
});

test.for([{ fault: "agent exited with status 1.", stopped: true }, { running: false }])(
  "a runner whose agent never started pages nobody: %j",
  (report) => {
    const kit = givenRunner();
    kit.report(report);
    kit.skipTo("09:30");
    expect(kit.day.pages).toEqual([]);
  },
);

test("a test handoff records a turn that ended with no DONE", () => {
  const kit = givenRunner();
  kit.day.do("09:00:05", (ctx) => startTestHandoff(ctx, "kit", instant("09:02"), "ann"));
  kit.to("09:00:06");
  kit.begin();
  kit.end("Hello there, I am ready.");
  expect(JSON.stringify(kit.day.journal("T1"))).toContain("test.turn-ended");
});

test.for([
  { continues: undefined, news: ["test.turn-ended", "test.wake-ended"] },
  { continues: true, news: ["test.turn-started", "test.wake-ended"] },
])("a test handoff records how far a wake's turn has got: $news", ({ continues, news }) => {
  const day = given({ kit: { ...token("kit"), ...bell(), telegram: undefined } });
  day.do("09:01", (ctx) => {
    startTestHandoff(ctx, "kit", instant("09:03"), "ann");
  });
  day.do("09:01:01", (ctx) => {
    recordWakeStart(ctx, "kit");
    recordWakeTurn(ctx, "kit", { continues });
    endWake(ctx, { agent: "kit", about: ["T1"], urgent: false, key: "k" }, undefined, false);
  });
  expect(JSON.stringify(day.journal("T1")).match(/test\.[a-z-]+/g)).toEqual(news);
});
