import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { score } from "./score.ts";

const episodes = readFileSync(new URL("episodes/tuning-16.jsonl", import.meta.url), "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));
const isAgent = (from: string) => !from.endsWith("-lead");
const play = (changeScript) =>
  score(episodes.map((each) => JSON.stringify({ ...each, script: changeScript(each.script) })).join("\n")).results;
const plain = play((script) => script);

test("a gateway's labels, reasoning and footer change neither the end of an episode nor what the referee says", () => {
  const dress = (text: string) =>
    `<think>Not finished, so no [DONE: x] yet.</think>\n[Mon 2027-03-01 09:04 UTC] [acme/large-2] ${text}\n\nUsage: 1.2k in / 340 out`;
  const dressed = play((script) =>
    script.map(([at, from, text, more]) => [at, from, isAgent(from) ? dress(text) : text, more]),
  );
  const outcome = ({ name, faults, words }) => ({ name, faults, words: words.map(({ kind }) => kind) });
  expect(dressed.map(outcome)).toEqual(plain.map(outcome));
});

test("sending each message twice does not change the end of an episode", () => {
  const resent = play((script) =>
    script.flatMap(([at, from, text, more], i) => {
      const line = { id: `first${i}`, replyTo: more?.replyTo?.replace("line", "first") };
      const isResent = isAgent(from) && script[i + 1]?.[0] !== at;
      return [[at, from, text, line], ...(isResent ? [[`${at}:06`, from, text, { ...line, id: `second${i}` }]] : [])];
    }),
  );
  expect(resent.map(({ faults }) => faults)).toEqual(plain.map(({ faults }) => faults));
});
