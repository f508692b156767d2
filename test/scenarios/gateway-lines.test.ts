import { describe, expect, test } from "vitest";
import { recordHeartbeat } from "../../protocols/standups/standup.ts";
import { bell, given, handoff, instant, type Scenario, standup } from "./scenario.ts";

const DEAD_KEY = "⚠️ The AI service did not accept the stored key. Sign in again, or run `openclaw configure`.";
const minutesOn = (minutes: number) => instant("09:00") + minutes * 60_000;

/** kit asks moss each question, two minutes apart, and moss answers. */
function asked(day: Scenario, answer: (i: number) => string, questions = Array<string>(4).fill("STATUS?")) {
  for (const [i, question] of questions.entries())
    day.say(minutesOn(2 + 2 * i), "kit", `@moss ${question}`).say(minutesOn(2 + 2 * i) + 10_000, "moss", answer(i));
  return day;
}

/** moss answers each reminder and ping with the same text. */
function answersTheReferee(day: Scenario, text: string, minutes: number) {
  for (let minute = 1, answered = 0; minute < minutes; minute++) {
    const reminders = day.until(minutesOn(minute) + 5000).sent("reminder", { to: "moss" }).length;
    if (reminders > answered) day.say(minutesOn(minute) + 10_000, "moss", text);
    answered = reminders;
  }
  return day;
}

const outcome = (day: Scenario, until = "09:40") => ({
  state: day.until(until).agent("moss")?.state,
  pages: day.pages,
});

describe("a gateway whose model is dead", () => {
  test.each([
    ["a known shape", DEAD_KEY],
    ["an unknown language", "Palvelu ei vastaa juuri nyt, yritä hetken kuluttua uudelleen."],
    ["two words", "Palvelu alhaalla"],
  ])("ends as down with one page that shows its banner in %s", (_, banner) => {
    const day = answersTheReferee(given({ standups: true, kit: null, wren: null }), banner, 150);
    expect(day.incidents).toEqual(["agent-down open"]);
    expect(day.texts("page")).toEqual([expect.stringContaining(banner.slice(3, 40))]);
  });

  test("is pinged after a second banner, though nobody asks for its status", () => {
    const day = asked(given(), () => DEAD_KEY, ["which port?", "and which host?"]);
    expect(outcome(day)).toEqual({ state: "down", pages: ["09:14 bob"] });
  });

  test("is paged about after a single banner for a used-up quota", () => {
    const day = asked(given(), () => "You've hit your usage limit. Try again at 3pm.", ["which port?"]);
    expect(outcome(day)).toEqual({ state: "down", pages: ["09:12 bob"] });
  });

  test("is paged about though four unknown banners take turns", () => {
    const banners = [
      "Der Anbieter hat den hinterlegten Schlüssel leider abgelehnt",
      "Zeitüberschreitung bei einer Anfrage an das zweite Modell",
      "Keine Verbindung zum lokalen Ersatzdienst möglich gewesen",
      "Alle konfigurierten Konten sind vorübergehend gesperrt worden",
    ];
    const day = asked(given(), (i) => banners[i % 4], Array(8).fill("STATUS?"));
    expect(outcome(day)).toEqual({ state: "down", pages: [expect.stringMatching(/ bob$/)] });
  });

  test("is paged about though a script keeps sending its heartbeats", () => {
    const day = asked(given(), () => "You've hit your usage limit. Try again at 3pm.", ["which port?"]);
    for (let minute = 3; minute < 39; minute += 2)
      day.do(minutesOn(minute), (ctx) => recordHeartbeat(ctx, "moss", { current: "idle" }));
    expect(outcome(day)).toEqual({ state: "down", pages: ["09:12 bob"] });
  });

  test("is paged about though each banner starts as a placeholder", () => {
    const day = given().say("09:01", "kit", "@moss STATUS?");
    for (const minute of [2, 9])
      day
        .say(minutesOn(minute), "moss", "…", { id: `m${minute}` })
        .say(minutesOn(minute + 1), "moss", DEAD_KEY, { id: `m${minute}` });
    expect(outcome(day)).toEqual({ state: "down", pages: ["09:13 bob"] });
  });

  test("is left alone after one banner, or where it speaks again", () => {
    const day = asked(given(), (i) => (i === 1 ? "Port 8443." : DEAD_KEY), ["port?", "which port?", "host?"]);
    expect(outcome(day)).toEqual({ state: "up", pages: [] });
  });
});

describe("the same answer to different messages", () => {
  test.each<[string, (i: number) => string]>([
    ["that says “we”", () => "We are unable to serve anybody at present."],
    ["that speaks of a deployment", () => "The deployment for this resource is unavailable."],
    ["in Chinese", () => "服务暂时不可用"],
    [
      "with a changing wait and id",
      (i) => `⚠️ Dienst ausgelastet, bitte in ${17 * i + 9} Sekunden erneut (req_${i}f3a9)`,
    ],
    ["that takes turns with a known banner", (i) => (i === 1 ? DEAD_KEY : "The hamsters behind this bot are asleep.")],
  ])("is a banner %s", (_, answer) => {
    expect(outcome(asked(given(), answer))).toMatchObject({ state: "down", pages: [expect.stringContaining("bob")] });
  });

  test("is no banner where it asks a peer about one time after another", () => {
    const day = given();
    for (let i = 0; i < 9; i++) {
      day.say(minutesOn(2 + 2 * i), "moss", `@kit Does Monday ${9 + i}:00 work for the maintenance window?`);
      day.say(minutesOn(3 + 2 * i), "kit", `@moss No, I have job ${"abcdefghi"[i]} then. Which other time?`);
    }
    expect(day.until("09:40").incidents).not.toContain("agent-down open");
    expect(day.texts("reminder", { to: "moss" })).toEqual([]);
  });

  test("is a banner though one of its words is in the agent's task", () => {
    const day = given().say("09:01", "moss", "[HANDLING: Dienst umziehen]");
    expect(outcome(asked(day, () => "⚠️ Dienst nicht verfügbar")).state).toBe("down");
  });

  test("wakes nobody and is not relayed from the third on, and the agent is back once it says something else", () => {
    const day = given({ slack: true, kit: bell() });
    for (const i of [1, 2, 3, 4]) {
      day.say(minutesOn(2 * i), "kit", `@moss question ${i}?`, { id: `q${i}` });
      day.say(minutesOn(2 * i + 1), "moss", "Сервис временно недоступен.", { replyTo: `q${i}` });
    }
    day.until("09:30");
    expect(day.times("wake", { to: "kit" })).toEqual(["09:03", "09:05"]);
    expect(day.times("relay", { text: /Сервис/ })).toEqual(["09:03", "09:05"]);
    expect(day.texts("reminder", { to: "moss" })).toEqual([expect.stringContaining("Answer in other words")]);
    expect(day.texts("page")).toEqual([expect.stringContaining("moss was never heard")]);
    expect(day.say("09:31", "moss", "Сервис временно недоступен.").until("09:32").incidents).toEqual([
      "agent-down open",
    ]);
    expect(day.say("09:33", "moss", "Я снова на связи").until("09:34").incidents).toEqual(["agent-down resolved"]);
  });

  test.each([
    standup(),
    "yes",
    "Ja, bin noch da.",
    "Still working on the import, nothing new to report.",
    "No errors, all good on this side.",
    "Deploy failed again with 502, run id 8f3a21",
    "Stripe is still returning 503. Will retry in 5 minutes.",
    "The nightly build failed with exit code 2.",
    "Sigo con la migración de clientes, sin novedades por ahora.",
    "T1 läuft weiter, es gibt keine Neuigkeiten dazu.",
  ])("is no banner where it is %j", (answer) => {
    const day = given().say("09:01", "moss", "[HANDLING: migración de clientes]");
    expect(outcome(asked(day, () => answer, Array(6).fill("STATUS?")))).toEqual({ state: "up", pages: [] });
  });

  test.each([
    ["Palvelu ei vastaa juuri nyt, odota hetki.", 2],
    ["Palvelu alhaalla", 3],
    ["额度用尽", 3],
    ["(no response)", 3],
    ["I'm taking a short break right now.", 8],
    ["Still working on the last thing, hang on", 8],
  ])("is no sign of life where %j has answered %i pings", (answer, times) => {
    const after = (count: number) => outcome(asked(given(), () => answer, Array(count).fill("STATUS?"))).state;
    expect({ sooner: after(times - 1), onTime: after(times) }).toEqual({ sooner: "up", onTime: "down" });
  });

  test("from a terse agent is still delivered, and other words end the pings", () => {
    const day = given({ slack: true });
    asked(day, () => "Paikalla", Array(3).fill("STATUS?")).until("09:12");
    expect(day.times("relay", { text: /Paikalla/ })).toEqual(["09:02", "09:04", "09:06"]);
    expect(day.texts("reminder", { to: "moss" })).toEqual([expect.stringContaining("Answer in other words")]);
    day.say("09:12", "moss", "Olen hereillä").say("09:20", "kit", "@moss STATUS?").say("09:21", "moss", "Paikalla");
    expect(outcome(day)).toEqual({ state: "up", pages: [] });
  });

  test("is no banner where nobody asked", () => {
    const day = given();
    for (let i = 1; i < 6; i++) day.say(minutesOn(5 * i), "moss", "Sicherung auf allen Servern geprüft und abgelegt.");
    expect(outcome(day, "10:00")).toEqual({ state: "up", pages: [] });
  });
});

describe("busy lines and tool progress", () => {
  const BUSY = "⏳ Another run is active (iteration 3/40). Your message is queued.";

  test.each([BUSY, '💻 terminal: "make"'])("%j answers no handoff, wakes nobody and is not relayed", (line) => {
    const day = given({ slack: true, kit: bell() }).say("09:01", "kit", handoff("moss", "rotate keys", "P1"), {
      id: "h",
    });
    day.say("09:02", "moss", line, { replyTo: "h" }).until("09:07");
    expect({ pages: day.pages, wakes: day.times("wake"), relays: day.times("relay") }).toEqual({
      pages: ["09:06 bob"],
      wakes: [],
      relays: ["09:01"],
    });
  });

  test("a busy line is no sign of life, and the page shows it", () => {
    const day = asked(given(), () => BUSY);
    expect(outcome(day)).toEqual({ state: "down", pages: ["09:12 bob"] });
    expect(day.texts("page")[0]).toMatch(/long or stuck run.*Another run is active/);
  });

  test.each<[string, (i: number) => string, string]>([
    ["new tool calls are progress", (i) => `📖 read_file: "part-${i}.csv"`, "10:30"],
    ["the same two calls are progress only once", (i) => `📖 read_file: "part-${i % 2}.csv"`, "09:50"],
    ["a busy line is no progress", () => BUSY, "09:32"],
  ])("%s", (_, line, reminded) => {
    const day = given().say("09:01", "kit", handoff("moss", "restore the orders table", "P1"));
    day.say("09:02", "moss", "[HANDLING: T1]");
    for (let i = 1; i <= 6; i++) day.say(minutesOn(10 * i), "moss", line(i));
    expect(day.until("11:00").times("reminder", { text: /no progress/ })).toEqual([reminded]);
  });

  test("among several tasks, a tool call is progress only for the one that it names", () => {
    const day = given().say("09:01", "kit", handoff("moss", "restore the orders table", "P1"));
    day.say("09:01", "kit", handoff("moss", "rotate the keys", "P1")).say("09:02", "moss", "[HANDLING: T1, T2]");
    day.say("09:20", "moss", '📖 read_file: "orders.sql"').until("09:40");
    expect(day.sent("reminder", { text: /no progress/ }).map(({ about }) => about)).toEqual([["T2"]]);
  });

  test("new tool calls hold the count to down, until they stop", () => {
    const day = given().say("09:01", "kit", "@moss STATUS?");
    for (let i = 1; i < 8; i++) day.say(minutesOn(4 * i), "moss", `📖 read_file: "part-${i}.csv"`);
    expect(outcome(day, "10:00")).toEqual({ state: "down", pages: ["09:38 bob"] });
  });
});

test("an owner's words are never a banner", () => {
  const day = given({ slack: true, moss: bell() }).say("09:01", "ann", `@moss ${DEAD_KEY}`).until("09:02");
  expect({ wakes: day.times("wake"), relays: day.times("relay") }).toEqual({ wakes: ["09:01"], relays: ["09:01"] });
});

describe("a team's own patterns", () => {
  const gatewayLines = { error: ["Kiintiö * täynnä", "💤"] };

  test.each([
    ["[MOSS]: ⚠️ kiintiö (gpt) on TÄYNNÄ.", "down"],
    ["💤 zzz", "down"],
    ["Asiakkaan kiintiö on täynnä, korjaan sen.", "up"],
  ])("after %j the agent is %s", (text, state) => {
    expect(outcome(asked(given({ gatewayLines }), () => text, ["STATUS?"])).state).toBe(state);
  });

  test("never hide a statement", () => {
    const day = given({ gatewayLines }).say("09:01", "moss", "💤 tired\n🚨 SOS\n- Issue: disk full");
    expect(day.until("09:02").pages).toEqual(["09:01 bob"]);
  });

  test("with many stars, still leave a long message as talk", () => {
    const day = given({ gatewayLines: { error: [`${"a*".repeat(90)}b`] } });
    expect(outcome(asked(day, () => "a".repeat(60_000), ["STATUS?"])).state).toBe("up");
  });

  test.each([
    ["^(a+)+$", /gatewayLines\.error.*not a regular expression/s],
    ["*", /gatewayLines\.error.*four letters/s],
    [7, /gatewayLines\.error/],
  ])("%j is refused with its cause", (pattern, cause) => {
    expect(() => given({ gatewayLines: { error: [pattern] } })).toThrow(cause);
  });
});
