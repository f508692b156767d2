import fc from "fast-check";
import { expect, it } from "vitest";
import { splitText } from "../../../adapters/chat/split.ts";
import { bold, code, mention, type Span, type Text, toPlainText } from "../../../protocols/core/text.ts";

const measure = (span: Span) => toPlainText([span]).replaceAll("&", "&amp;").length;
const split = (text: Text, limit: number, lead?: Text) => splitText(text, { limit, lead, measure });

it("cuts after a line, else after a word, else anywhere", () => {
  expect(split(["one two\nthree four five"], 16)).toEqual([["one two\n"], ["three four five"]]);
  expect(split(["one two three"], 10)).toEqual([["one two "], ["three"]]);
  expect(split(["abcdefghij"], 4)).toEqual([["abcd"], ["efgh"], ["ij"]]);
});

it("finds a line's end in an earlier span", () => {
  expect(split(["first\n", bold("T2"), " is due soon"], 16)).toEqual([["first\n"], [bold("T2"), " is due soon"]]);
});

it("moves inline code whole, and keeps a long block as code", () => {
  expect(split(["now run ", code("a b c")], 12)).toEqual([["now run "], [code("a b c")]]);
  const block = (text: string): Span => ({ type: "code", block: true, language: "sh", text });
  expect(split([block("aaaa\nbbbb\ncccc")], 20)).toEqual([[block("aaaa\nbbbb\n")], [block("cccc")]]);
});

it("spells out a link that no message could hold, and gives an oversized lead once", () => {
  const link: Span = { type: "link", text: "see", url: "https://example.com/long" };
  expect(split([link], 10).map(toPlainText).join("")).toBe(toPlainText([link]));
  expect(split(["abcdef"], 8, ["lead: "])).toEqual([["lead: "], ["abcdef"]]);
});

it("makes no blank part, and at least one part", () => {
  expect(split(["abcd\n"], 4)).toEqual([["abcd"]]);
  expect(split([], 4, ["> "])).toEqual([["> "]]);
});

it("fits, leads, keeps every character in its style, and never halves one", () => {
  const words = fc.string({ unit: fc.constantFrom("a", "b", " ", "\n", "&", "🙂"), maxLength: 80, size: "max" });
  const spans = fc.array(fc.oneof(words, words.map(bold), words.map(code), fc.constant(mention("juno"))));
  const characters = (text: Text) =>
    text.flatMap((span) => {
      const [type, body] = typeof span === "string" ? ["", span] : [span.type, "text" in span ? span.text : "@"];
      return [...body.replace(/\s/g, "")].map((character) => type + character);
    });
  fc.assert(
    fc.property(spans, fc.integer({ min: 12, max: 90 }), (text, limit) => {
      const parts = split(text, limit, ["> "]);
      for (const part of parts) {
        expect(part[0]).toBe("> ");
        expect(part.reduce((sum: number, span) => sum + measure(span), 0)).toBeLessThanOrEqual(limit);
      }
      expect(parts.flatMap((part) => characters(part.slice(1)))).toEqual(characters(text));
    }),
    { seed: 7, numRuns: 300 },
  );
});

it("measures in proportion to the text's length", () => {
  const work = (length: number) => {
    let measured = 0;
    splitText(["&".repeat(length)], {
      limit: 200,
      measure: (span) => {
        measured += toPlainText([span]).length;
        return measure(span);
      },
    });
    return measured;
  };
  expect(work(40_000)).toBeLessThan(11 * work(4000));
});
