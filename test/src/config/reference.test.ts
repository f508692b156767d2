import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { DEFAULT_RULES } from "../../../protocols/core/rule-defaults.ts";
import { parseDuration } from "../../../protocols/time/duration.ts";
import { configJsonSchema } from "../../../src/config/json-schema.ts";

test("watchbill.schema.json is current (npm run schema writes it again)", async () => {
  await expect(`${JSON.stringify(configJsonSchema(), null, 2)}\n`).toMatchFileSnapshot(
    "../../../watchbill.schema.json",
  );
});

test("the manual gives every rule with its default", () => {
  const table = readFileSync("docs/configuration.md", "utf8").split("## Rules")[1];
  const rows = [...table.matchAll(/^\| `(\w+)` +\| `(\w+)` +\|/gm)];
  expect(Object.fromEntries(rows.map(([, key, value]) => [key, parseDuration(value) ?? Number(value)]))).toEqual(
    DEFAULT_RULES,
  );
});
