import { expect, test } from "vitest";
import { maskSecrets } from "../../../protocols/core/secrets.ts";

const TOKEN = `ghp_${"aB3d".repeat(9)}`;

test.each(["\x1b(B", "\\033(B", "x#012", "x#011", "a`n", "a`r`n"])("a token after %j is masked", (before) => {
  expect(maskSecrets(`${before}${TOKEN} end`, [])).toBe(`${before}(secret) end`);
});

test("a token with named HTML entities is masked", () => {
  expect(maskSecrets(`${TOKEN.replace("_", "&lowbar;")} own&lowbar;token&period;1`, ["own_token.1"])).toBe(
    "(secret) (secret)",
  );
});

test.each([
  `postgres://app:$\{DB_PASSWORD:-x}@db/x`,
  "https://example.test/?api_key=%24API_KEY",
  `ghp_${"x".repeat(36)}`,
  "AKIAIOSFODNN7EXAMPLE",
  `https://hooks.slack.com/services/T00000000/B00000000/${"X".repeat(24)}`,
])("the placeholder in %s stays", (text) => {
  expect(maskSecrets(text, [])).toBe(text);
});

test("a default that could be a real password is masked", () => {
  expect(maskSecrets(`postgres://app:$\{DB_PASSWORD:-hunter22}@db/x`, [])).toBe("postgres://app:(secret)@db/x");
});
