import { expect, test } from "vitest";
import { redact } from "../../../src/packs/redaction.ts";

test.each([
  ["app.ini", "password = correct horse battery\r\nuser = ann", "password = (secret)\r\nuser = ann"],
  ["app.yaml", "  db_pass: swordfish", "  db_pass: (secret)"],
  ["app.json", '{"apiKey": "a\\"b", "name": "x"}', '{"apiKey": "(secret)", "name": "x"}'],
  ["log.json", '"{\\"password\\":\\"abc\\"}"', '"{\\"password\\":\\"(secret)\\"}"'],
  ["run.sh", "export API_TOKEN=abcdef && go", "export API_TOKEN=(secret) && go"],
  ["pom.xml", "<password>abc</password>", "<password>(secret)</password>"],
  ["notes.md", "Log in with password: swordfish today", "Log in with password: (secret) today"],
  ["app.ts", "const password: string = 'abc';", "const password: string = '(secret)';"],
  ["app.py", "# password = hunter2", "# password = (secret)"],
  ["app.go", 'clientSecret := "abc"', 'clientSecret := "(secret)"'],
  ["app.php", "'secret_key' => 'abc',", "'secret_key' => '(secret)',"],
  [
    "a.yaml",
    "db:\n  password: >-\n    sword\n    fish\n  user: ann",
    "db:\n  password: >-\n    (secret)\n    (secret)\n  user: ann",
  ],
  ["a.yaml", "api_key:\r\n  swordfish\r\nuser: ann", "api_key:\r\n  (secret)\r\nuser: ann"],
  ["a.json", '{"password":\n  "swordfish"}', '{"password":\n  "(secret)"}'],
  ["a.ts", 'const apiKey =\n  "swordfish";', 'const apiKey =\n  "(secret)";'],
  ["a.txt", "uses our-own-configured-one here", "uses (secret) here"],
])("%s: %s is redacted", (name, text, redacted) => {
  expect(redact(text, name, ["our-own-configured-one"])).toBe(redacted);
});

test.each([
  ["app.ts", "const token = await sha256(x); let password: string; if (password == other) secret = this.secret;"],
  ["app.ts", 'const password = "", user = "ann";'],
  ["app.yaml", `password: \${DB_PASSWORD}\ntoken: "\${TOKEN}"\nsecret: null\nmax_tokens: 4096\npassword:\nnext: 1`],
  ["a.yaml", 'secret:\n  name: db\ncredentials:\n  - first\ntoken:\n  "kind": bearer'],
  ["package.json", '{"jsonwebtoken": "^9.0.2"}'],
  ["notes.md", "One more token: the last one. The bypass = 3 route."],
])("%s: %s is left as it is", (name, text) => {
  expect(redact(text, name, [])).toBe(text);
});
