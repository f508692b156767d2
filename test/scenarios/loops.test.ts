import { describe, expect, test } from "vitest";
import { LOOPS, PRODUCTIVE } from "./exchanges.ts";
import { given, instant } from "./scenario.ts";

type Address = "mention" | "reply" | "nobody";

/** kit and moss take turns, a minute apart. */
function exchange(texts: readonly string[], address: Address = "mention", gap = 60_000) {
  const day = given();
  const at = (i: number) => instant("09:01") + i * gap;
  for (const [i, text] of texts.entries()) {
    const [from, to] = i % 2 ? ["moss", "kit"] : ["kit", "moss"];
    const replyTo = address === "reply" && i > 0 ? `m${i - 1}` : undefined;
    day.say(at(i), from, address === "mention" ? `@${to} ${text}` : text, { id: `m${i}`, ...(replyTo && { replyTo }) });
  }
  day.until(at(texts.length));
  return { incidents: day.incidents, paged: day.sent("page").flatMap(({ to }) => to) };
}

const QUIET = { incidents: [], paged: [] };
const STOPPED = { incidents: ["loop open"], paged: ["ann", "bob"] };

describe("two agents that address each other", () => {
  test.each(Object.entries(PRODUCTIVE))("page nobody over %s", (_, texts) => {
    expect(exchange(texts)).toEqual(QUIET);
  });

  const rounds = (pair) => Array.from({ length: 12 }, (_, i) => pair(i)).flat();

  test("page nobody while more and more tests pass", () => {
    expect(exchange(rounds((i) => [`now ${33 + 3 * i} tests passing`, "keep going"]))).toEqual(QUIET);
  });

  test("are in a loop, and not down, where each asks the other to try again", () => {
    const texts = rounds((i) => [
      `still failing, attempt ${i + 1}. Can you retry?`,
      "retried, same error. Can you check?",
    ]);
    expect(exchange(texts)).toEqual(STOPPED);
  });

  test("are in a loop where only their shown reasoning is new", () => {
    const thoughts = PRODUCTIVE["a code review"] ?? [];
    const texts = rounds((i) =>
      [0, 1].map((k) => `<think>${thoughts[(2 * i + k) % thoughts.length]}</think>After you, I insist.`),
    );
    expect(exchange(texts)).toEqual(STOPPED);
  });

  test("page nobody where one asks for the same fix in file after file", () => {
    const files = "auth billing search users orders mail cache queue jobs audit media admin".split(" ");
    const texts = rounds((i) => [`please fix the lint error in src/${files[i]}.ts`, `fixed, ${12 - i} errors left`]);
    expect(exchange(texts)).toEqual(QUIET);
  });

  test("page nobody where one asks about invoice after invoice", () => {
    expect(exchange(rounds((i) => [`Is invoice INV-${101 + i} paid?`, `Yes, INV-${101 + i} is paid.`]))).toEqual(QUIET);
  });

  test("page nobody where one gives the news and the other only acknowledges it", () => {
    const texts = (PRODUCTIVE["a code review"] ?? []).flatMap((text) => [text, "ok, thanks"]);
    expect(exchange(texts)).toEqual(QUIET);
  });

  test.each(Object.entries(LOOPS))("page both owners once over %s", (_, texts) => {
    expect(exchange(texts)).toEqual(STOPPED);
  });

  test.each(["reply", "nobody"] as const)("are stopped where their thanks are addressed by %s", (address) => {
    expect(exchange(LOOPS["mutual thanks"] ?? [], address)).toEqual(STOPPED);
  });

  const NOISE = [0.8347, 0.1192, 0.5561, 0.9023, 0.3378, 0.7714, 0.2405, 0.6689, 0.4156, 0.0931];
  test.each([
    (n: number) => `You are very welcome, happy to help any time! ${n}`,
    (n: number) => `Thanks again! (message ${Math.round(n * 1000)}, 14:21:${Math.round(n * 59)})`,
  ])("are stopped where only a number changes in their thanks: %#", (thanks) => {
    expect(exchange([...NOISE, ...NOISE.map((n) => 1 - n)].map(thanks))).toEqual(STOPPED);
  });

  test("page nobody where thanks come with work that advances", () => {
    const texts = NOISE.flatMap((_, i) => [`Thanks! batch ${i + 1} of 10 done`, "Thanks so much, I appreciate it!"]);
    expect(exchange(texts)).toEqual(QUIET);
  });

  test("are stopped where good work ends in a loop", () => {
    expect(exchange([...(PRODUCTIVE["a code review"] ?? []), ...(LOOPS["mutual thanks"] ?? [])])).toEqual(STOPPED);
  });

  test("page nobody with a greeting twice a day", () => {
    expect(exchange(Array(14).fill("good morning"), "mention", 12 * 3_600_000)).toEqual(QUIET);
  });
});

test("two agents that report to the room in turn are no loop", () => {
  const texts = Array.from({ length: 30 }, (_, i) => (i % 2 ? `backup ${i} verified` : `build ${i} passed`));
  expect(exchange(texts, "nobody")).toEqual(QUIET);
});

describe("numbered rounds", () => {
  const rounds = (round: (n: number) => string[]) => Array.from({ length: 20 }, (_, i) => round(i + 1)).flat();

  test.each<[string, (n: number) => string[]]>([
    ["a count of rows", (n) => [`please check batch ${n}`, `batch ${n} checked, ${93 + 7 * n} rows ok`]],
    ["a bare result", (n) => [`thanks, now shard-${n}`, `shard-${n} done`]],
    ["a result that nobody numbered first", (n) => ["ok, next", `migrated table ${n}`]],
    ["another language", (n) => [`sprawdź partię ${n}`, `partia ${n}: ${93 + 7 * n} wierszy`]],
  ])("page nobody where each ends in %s", (_, round) => {
    expect(exchange(rounds(round))).toEqual(QUIET);
  });

  test.each<[string, (n: number) => string[]]>([
    ["the same batch", () => ["please check batch 3", "batch 3 checked, 107 rows ok"]],
    ["retries", (n) => [`run it, attempt ${n}`, `attempt ${n} started`]],
    ["acknowledgements", (n) => [`ok, message ${n} received`, `noted ${n}`]],
    [
      "options",
      (n) => [`let me know what you think of option ${2 * n}`, `let me know what you think of option ${2 * n + 1}`],
    ],
  ])("are a loop over %s", (_, round) => {
    expect(exchange(rounds(round))).toEqual(STOPPED);
  });
});
