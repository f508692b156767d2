import { expect, it } from "vitest";
import { maskingWarning, maskSecrets } from "../../../protocols/core/secrets.ts";

const random = (length) => "aB3dE6gH9jK2mN5pQ8sT".repeat(6).slice(0, length);

it.each([
  ["sk-", random(48)],
  ["sk-proj-", `${random(20)}_-${random(20)}`],
  ["sk-ant-", `api03-${random(90)}`],
  ["ghp_", random(36)],
  ["github_pat_", `${random(22)}_${random(59)}`],
  ["glpat-", random(20)],
  ["xoxb-", `123-456-${random(24)}`],
  ["xapp-", `1-${random(30)}`],
  ["123456789:", `AA${random(33)}`],
  ["MT", `${random(22)}.${random(6)}.${random(38)}`],
  ["AKIA", random(16).toUpperCase()],
  ["AIza", random(35)],
  ["ya29.", random(60)],
  ["sk_live_", random(24)],
  ["npm_", random(36)],
  ["pplx-", random(48)],
  ["ntn_", random(46)],
  ["lin_api_", random(40)],
  ["dop_v1_", random(64)],
  ["dckr_pat_", random(27)],
  ["tskey-auth-", `${random(12)}-${random(32)}`],
  ["hvs.", random(90)],
  ["whsec_", `${random(43)}=`],
  ["eyJ", `${random(17)}.eyJ${random(30)}.${random(43)}`],
  ["-----BEGIN RSA ", `PRIVATE KEY-----\n${random(64)}\n-----END RSA PRIVATE KEY-----`],
  ["-----BEGIN ", `PRIVATE KEY-----\n${random(64)}\n${random(64)}`],
])("masks a token that starts with %s", (start, rest) => {
  expect(maskSecrets(`[DONE: set KEY=${start}${rest}] today`, [])).toBe("[DONE: set KEY=(secret)] today");
});

it.each([
  ["postgres://app:", "p@ss:w0rd", "@db.local/app"],
  ["redis://:", "hunter2", "@127.0.0.1:6379"],
  ["Authorization: Bearer ", "abcdefghij", " next"],
  ["use bearer ", random(24), ""],
  ["https://hooks.slack.com/services/", `T01/B02/${random(24)}`, " now"],
  ["https://discord.com/api/webhooks/", `1234/${random(68)}`, ""],
  ["https://api.telegram.org/bot", `123456789:AA${random(33)}`, "/getMe"],
  ["aws_secret_access_key = ", random(40), ""],
  ["https://x.io/?token=", random(12), "&a=1"],
])("masks what follows %s", (before, secret, after) => {
  expect(maskSecrets(before + secret + after, [])).toBe(`${before}(secret)${after}`);
});

it("masks configured secrets whole, but not short ones", () => {
  expect(maskSecrets("a.b*c$d! a.b*c$d!-more short", ["short", "a.b*c$d!", "a.b*c$d!-more"])).toBe(
    "(secret) (secret) short",
  );
});

it.each([
  "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
  "id 123e4567-e89b-12d3-a456-426614174000",
  "the task-management-dashboard-rewrite",
  "sk-learn-compatible-estimators-guide",
  "the bearer responsibilities-and-duties",
  "https://example.com:8080/a@b",
  "git@example.com:team/app.git",
  "at 1700000000:00",
  '["http://db:5432","me@example.com"]',
])("leaves %j alone", (text) => expect(maskSecrets(text, [])).toBe(text));

const CONFIGURED = 'our_own-s3cret/"key"';
const SPELLINGS = {
  "after a JSON line break": (token) => ["one\\n", token, "\\ntwo"],
  "after a line break in JSON within JSON": (token) => ["one\\\\n", token, ""],
  "between colour codes": (token) => ["key\x1b[1;32m", token, "\x1b[0m"],
  "between colour codes in JSON": (token) => ["\\u001b[32m", token, "\\u001b[0m"],
  "with a colour code inside": (token) => ["\x1b[31m", `${token.slice(0, 4)}\x1b[m\x1b[K${token.slice(4)}`, ""],
  "in an encoded URL": (token) => ["next%3D", encodeURIComponent(token), "%26a"],
  "in a URL that is encoded twice": (token) => ["next%253D", encodeURIComponent(encodeURIComponent(token)), ""],
  "escaped for Markdown": (token) => ["see ", token.replace(/[_.-]/g, "\\$&"), " now"],
  "escaped for JSON": (token) => ['"', JSON.stringify(token).slice(1, -1).replaceAll("/", "\\/"), '"'],
  "with HTML entities": (token) => ["", token.replaceAll("_", "&#95;").replaceAll("-", "&#x2d;"), ""],
};

it.each(Object.entries(SPELLINGS))("masks a secret %s", (_, spell) => {
  for (const token of [
    `ghp_${random(36)}`,
    `sk-proj-${random(20)}_${random(20)}`,
    `123456789:AA${random(20)}_${random(12)}`,
    CONFIGURED,
  ]) {
    const [before, written, after] = spell(token);
    expect(maskSecrets(before + written + after, [CONFIGURED])).toBe(`${before}(secret)${after}`);
  }
});

it.each([
  "postgres://app:$DB_PASSWORD@db/app",
  // biome-ignore lint/suspicious/noTemplateCurlyInString: a shell's variable
  "https://x:${TOKEN}@example.com",
  "redis://:{{password}}@cache",
  "amqp://user:<token>@queue",
  "mysql://root:****@db",
  "Authorization: Bearer YOUR_TOKEN_HERE",
  "Authorization: Bearer YOUR\\_TOKEN\\_HERE",
  "https://x.io/?api_key=your-api-key&token=ACCESS_TOKEN",
  "sk-ant-your-api-key-goes-here",
  "C:\\new\\tokens at 100% [1m]",
])("keeps the placeholder in %j", (text) => expect(maskSecrets(text, [])).toBe(text));

// biome-ignore lint/suspicious/noTemplateCurlyInString: a shell's variable
it.each(["$uperS3cret", "$ECRET99", "${PW:-hunter22}", "your-key-9f8e7d6c"])(
  "takes %j for a real password",
  (password) => {
    expect(maskSecrets(`db://app:${password}@host`, [])).toBe("db://app:(secret)@host");
  },
);

it("tells a writer the first line that was masked", () => {
  const told = (text) => maskingWarning(text, maskSecrets(text, []));
  expect(told(`one (secret)\ntwo ghp_${random(36)}`)).toContain("first on line 2");
  expect(told("db://app:$DB_PASSWORD@host")).toBeUndefined();
});
