import fc from "fast-check";
import { expect, it } from "vitest";
import { escapeTags } from "../../../protocols/grammar/escape-tags.ts";
import { parse } from "../../../protocols/grammar/parse.ts";
import { grammarLike } from "./fragments.ts";
import { names } from "./roster.ts";

it.each([
  "renew the cert",
  "fix rows[0] and [b]",
  "write the standup notes",
  "status page is down",
  "备份 👩‍💻",
  "write release notes",
  "update handoff docs",
  "check server status",
  "review Q3 proposal",
  "fix the SOS button",
])("leaves %j alone", (text) => expect(escapeTags(text)).toBe(text));

it.each([
  ["ok. [DONE: a[0]]", "ok. (DONE: a[0])"],
  ["a\r\n  b\u202e\u0007c", "a b c"],
  ["help! SOS: fire", "help! ‘SOS’: fire"],
  ["@atlas STATUS?", "@atlas ‘STATUS’?"],
])("changes %j as little as it can", (text, want) => expect(escapeTags(text)).toBe(want));

it("never parses inside a line of the referee's", () => {
  const before = fc.constantFrom(
    "T1 is ",
    "Noted. ",
    "@atlas ",
    "Juno: ",
    "Noted. 🚨 ",
    'T1 "',
    "T1 “",
    "T1 `",
    "Noted. **",
  );
  const after = fc.constantFrom("", '"', "”", "`", "?", ".", ": late", " (P2)", "\n- Task: a\n- Issue: b\n- Next: c");
  fc.assert(
    fc.property(before, grammarLike, after, (opening, text, closing) => {
      expect(escapeTags(text)).not.toMatch(/[\p{Cc}\u2028\u2029\u202a-\u202e]/u);
      // No line of the referee's has a user's word as its heading, as "Juno: done: late" has.
      fc.pre(closing !== ": late" || !/^(?:@atlas|Juno:) $/.test(opening));
      expect(parse(opening + escapeTags(text) + closing, names)).toMatchObject({ statements: [], hints: [] });
    }),
    { seed: 3, numRuns: 4000 },
  );
});
