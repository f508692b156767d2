import { describe, expect, test } from "vitest";
import { toPlainText } from "../../protocols/core/text.ts";
import { markRead } from "../../protocols/messages/read-receipts.ts";
import { writeNote } from "../../protocols/notes/notes.ts";
import { needsYouLines } from "../../protocols/reports/board.ts";
import { bell, given, handoff, type Scenario, sos, token } from "./scenario.ts";

const SMALL = { rules: { openPerSender: 3, openPerTeam: 5 } };
const job = (to: string, n: number) => handoff(to, `import batch ${n}`, "P4");
const refused = (words: string) => ({ refused: "conflict", message: expect.stringContaining(words) });

function kitAtItsLimit(changes = {}) {
  const day = given({ ...SMALL, ...changes });
  for (const n of [1, 2, 3]) day.post("09:01", "kit", job("moss", n));
  return day;
}

describe("open tasks", () => {
  test("two agents that answer each handoff with a new one stop at the limit, with one page for each owner", () => {
    const day = given({ rules: { openPerSender: 4 } });
    for (let n = 1; n < 30; n++) day.post("09:01", n % 2 ? "kit" : "moss", job(n % 2 ? "moss" : "kit", n));
    expect({ open: day.records.tasks.size, incidents: day.incidents, pages: day.pages }).toEqual({
      open: 8,
      incidents: ["limit open"],
      pages: ["09:01 ann", "09:01 bob"],
    });
    expect(day.do("09:02", needsYouLines).map(toPlainText)).toEqual([expect.stringContaining("limit of 4 open tasks")]);
  });

  test("the API refuses the post whole, and takes the same one once there is room", () => {
    const day = kitAtItsLimit({ moss: token("moss") });
    expect(day.post("09:02", "kit", job("moss", 4), { key: "k" })).toEqual(refused("limit of 3 open tasks"));
    expect(day.inbox("moss")).toHaveLength(3);
    day.post("09:03", "moss", "[DONE: T1]");
    expect(day.incidents).toEqual(["limit resolved"]);
    expect(day.post("09:04", "kit", job("moss", 4), { key: "k" })).toMatchObject({ about: ["T4"], to: ["moss"] });
  });

  test.each([handoff("moss", "tidy the wiki"), "[HANDLING: tidy the wiki]"])(
    "in a chat, %j is refused in words, and wakes nobody",
    (text) => {
      const day = kitAtItsLimit({ moss: bell() }).say("09:02", "kit", text).until("09:03");
      expect(day.texts("notice", { to: "kit" })).toEqual([expect.stringMatching(/Not recorded.*wiki.*limit of 3/)]);
      expect({ open: day.records.tasks.size, wakes: day.times("wake") }).toEqual({ open: 3, wakes: [] });
    },
  );

  test("an owner cancels a range of them at once, and each agent is told once", () => {
    const day = kitAtItsLimit();
    day.post("09:02", "kit", job("moss", 4));
    expect(day.post("09:03", "ann", "/cancel T2-T99 a runaway")).toMatchObject({
      notes: ["2 tasks cancelled, from T2 to T99."],
    });
    expect({ work: day.work, incidents: day.incidents }).toEqual({
      work: ["offered moss", "cancelled moss", "cancelled moss"],
      incidents: ["limit resolved"],
    });
    expect(day.sent("notice", { text: /Every open task from T2 to T99/ })).toMatchObject([{ to: ["kit", "moss"] }]);
  });

  test("a finished task cannot be reopened past the limit", () => {
    const day = kitAtItsLimit();
    day.post("09:02", "moss", "[DONE: T1]");
    day.post("09:02", "kit", job("moss", 4));
    expect(day.post("09:03", "kit", "[REOPEN: T1]")).toEqual(refused("limit of 3 open tasks"));
  });

  test("open work goes on, an SOS pages, and others still hand off, up to the team's limit", () => {
    const day = kitAtItsLimit();
    day.post("09:02", "moss", "[HANDLING: T1]");
    day.post("09:02", "moss", handoff("wren", "T2"));
    day.post("09:03", "kit", `${job("moss", 9)}\n\n${sos()}`);
    expect(day.work).toEqual(["handling moss", "offered wren", "offered moss"]);
    expect(day.times("page", { text: /jammed/ })).toEqual(["09:03"]);
    for (const n of [4, 5]) day.post("09:04", "wren", job("moss", n));
    expect(day.post("09:05", "wren", job("moss", 6))).toEqual(refused("The team has reached the limit of 5"));
    expect(day.post("09:05", "ann", job("moss", 7))).toMatchObject({ about: ["T6"] });
  });
});

describe("other open records", () => {
  const WORDS = ["alpha", "bravo", "cargo", "delta", "ember", "flint"];
  const write = (day: Scenario, word: string) =>
    day.do("09:01", (ctx) => writeNote(ctx, "kit", { path: `queue/${word}.md`, text: word, state: "ready" }));

  test.each<[string, (day: Scenario, word: string) => unknown]>([
    ["3 open incidents", (day, word) => day.post("09:01", "kit", `[ESCALATE: ${word}]`)],
    ["3 open proposals", (day, word) => day.post("09:01", "kit", `[PROPOSAL: ${word}]`)],
    ["3 open threads", (day, word) => day.post("09:01", "kit", "a question", { thread: word, to: ["moss"] })],
    ["5 ready or claimed queue items", write],
  ])("stop at %s", (limit, add) => {
    const day = given(SMALL);
    expect(WORDS.map((word) => add(day, word)).at(-1)).toEqual(refused(`limit of ${limit}`));
    expect(day.texts("page", { to: "ann", text: /limit of/ })).toEqual([expect.stringContaining(limit)]);
  });

  test("each SOS past the limit is named in a page, and they share one incident", () => {
    const day = given(SMALL);
    for (const [i, word] of WORDS.entries()) day.post(`09:0${i + 1}`, "kit", sos(word));
    const pages = day.until("09:08").texts("page", { to: "ann" }).join();
    expect(WORDS.filter((word) => !pages.includes(word))).toEqual([]);
    expect(day.incidents.filter((each) => each === "sos open")).toHaveLength(4);
  });

  test("a pause holds only so many relays, and the owners are told", () => {
    const day = given({ ...SMALL, slack: true }).say("09:01", "ann", "/pause");
    for (const word of [...WORDS, "gamma"]) day.say("09:02", "kit", `news of ${word}`);
    expect(day.until("09:03").texts("page", { to: "ann" })).toEqual([expect.stringContaining("5 relays held")]);
    expect(day.say("09:04", "ann", "/resume").until("09:05").texts("relay", { text: /news/ })).toHaveLength(5);
    expect(day.incidents).toEqual(["limit resolved"]);
  });
});

describe("unread mail", () => {
  function fullInbox() {
    const day = given({ rules: { unreadPerInbox: 2 }, moss: token("moss") });
    for (const text of ["one", "two"]) day.post("09:01", "kit", text, { to: ["moss"] });
    return day;
  }

  function readAll(day: Scenario) {
    const texts: string[] = [];
    for (let mail = day.inbox("moss"); mail.length > 0; mail = day.inbox("moss")) {
      expect(mail.length).toBeLessThanOrEqual(2);
      texts.push(...mail.map(({ text }) => text));
      const ids = mail.map(({ id }) => id);
      day.do("09:04", (ctx) => markRead(ctx, "moss", ids));
    }
    return texts;
  }

  test("an agent's post to a full inbox is refused until it is read, with one page", () => {
    const day = fullInbox();
    for (const text of ["@moss three", job("moss", 1)])
      expect(day.post("09:02", "kit", text)).toEqual(refused("moss has reached the limit of 2 unread"));
    expect(day.pages).toEqual(["09:02 bob"]);
    expect(readAll(day)).toEqual(["one", "two"]);
    expect(day.post("09:05", "kit", "@moss three")).toMatchObject({ to: ["moss"] });
    expect(day.incidents).toEqual(["limit resolved"]);
  });

  test("what cannot be refused arrives in order as the inbox is read", () => {
    const day = fullInbox().say("09:02", "kit", "@moss three");
    day.post("09:03", "ann", "@moss four");
    day.post("09:03", "kit", `@moss ${sos()}`);
    expect(day.pages).toEqual(["09:02 bob", "09:03 ann"]);
    expect(readAll(day)).toEqual(["one", "two", "@moss three", "@moss four", `@moss ${sos()}`]);
  });
});
