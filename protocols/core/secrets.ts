import { COLOUR_CODE, escapeRegExp, unescapeText } from "./escapes.ts";

export const MASK = "(secret)";
const SHORTEST_SECRET = 8;

/** Shapes that are secret as a whole. Each starts at a word's edge, so no stretch of text is searched twice. */
const TOKENS = [
  "sk-(?:ant|proj|svcacct|admin|or)-[\\w-]{16,}", // Anthropic, OpenAI, OpenRouter
  "sk-[A-Za-z0-9]{20}[\\w-]*",
  "gh[pousr]_[A-Za-z0-9]{20,}",
  "github_pat_\\w{20,}",
  "gl(?:pat|dt|rt|ptt|cbt|oas)-[\\w-]{16,}(?:\\.[\\w-]+){0,2}",
  "(?:xox[a-z](?:\\.xox[a-z])?|xapp)-\\d[\\w-]{8,}",
  "[MNO][\\w-]{22,27}\\.[\\w-]{6}\\.[\\w-]{27,}", // a bot's token, in three parts
  "(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}(?![A-Za-z0-9])",
  "AIza[\\w-]{30,}",
  "ya29\\.[\\w.-]{20,}",
  "GOCSPX-[\\w-]{20,}",
  "1//0[\\w-]{30,}", // an OAuth refresh token
  "[sr]k_(?:live|test)_[A-Za-z0-9]{16,}", // Stripe
  "whsec_[A-Za-z0-9+/]{16,}={0,2}",
  "(?:npm|hf|gsk)_[A-Za-z0-9]{30,}",
  "wbo_[\\w-]{43}", // our own, for hosted clients
  "(?:xai|pplx)-[A-Za-z0-9]{30,}",
  "(?:ntn|lin_api|do[opr]_v1)_[A-Za-z0-9]{36,}", // Notion, Linear, DigitalOcean
  "dckr_[po]at_[\\w-]{20,}",
  "tskey-[a-z]{3,10}-[A-Za-z0-9]{6,20}-[A-Za-z0-9]{16,}", // Tailscale
  "hv[sb]\\.[\\w-]{24,}", // Vault
  "pypi-AgE[\\w-]{30,}",
  "SG\\.[\\w-]{20,24}\\.[\\w-]{39,}",
  "eyJ[\\w-]{8,}\\.[\\w-]{8,}\\.[\\w-]*", // a JSON web token
];
const TOKEN = new RegExp(
  `(?<![A-Za-z0-9](?<!${COLOUR_CODE}|\\x1b\\[[mK]|=3D)|[\\w-][_-](?=eyJ))(?:${TOKENS.join("|")})`,
  "g",
);
/** A bot's id and its key. It may follow a letter, as it does in a URL. */
const BOT_KEY = /(?<!\d)\d{6,12}:[A-Za-z][\w-]{33,}/g;

/** Shapes that are secret only after their first group, which stays so that a reader can tell what was there. */
const LABELLED = [
  /(hooks\.slack\.com\/(?:services|workflows|triggers)\/)[\w/-]{16,}/g,
  /(discord(?:app)?\.com\/api\/(?:v\d{1,2}\/)?webhooks\/)\d{1,24}\/[\w-]{16,}/g,
  /(:\/\/[^\s:/@]{0,200}:)[^\s/"<>]{1,256}(?=@[\w[])/g,
  /\b(authorization["']?: {0,3}["']?(?:bearer|basic|token|bot) {1,3})[\w.~+/-]{8,}={0,2}/gi,
  /\b(bearer {1,3})(?=[\w.~+/-]{0,64}\d)[\w.~+/-]{16,}={0,2}/gi,
  /(secret_?access_?key["']? {0,3}[:=] {0,3}["']?)[A-Za-z0-9/+]{40}/gi,
  /([?&](?:access_token|api_?key|client_secret|password|token)=)[\w.~%+/-]{8,}/gi,
];

// A key that was cut short is masked as far as it goes.
const PRIVATE_KEY =
  /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:(?:[^-]|-(?!----))*-----END [A-Z ]{0,30}-----|(?:(?:\s|\\n){0,8}[A-Za-z0-9+/=]{16,})*)/g;

/** Every shape holds a long unbroken run of token characters, or one of the signs. */
const LONG_RUN = /(?:^|[^\w+/-])[\w+/-]{16}/;
const SIGNS = /:\/\/|=|-----BEGIN|uthorization|UTHORIZATION|earer |ya29\./;
const MAY_HAVE_ESCAPE = /[\\%\xad\u200b-\u200d\u2060]|&[#A-Za-z]|#0[13]|`[nrt]|\([B0]|\[[\dmK]/;

const patterns = new WeakMap<readonly string[], RegExp>();

function patternOf(secrets: readonly string[]): RegExp {
  let pattern = patterns.get(secrets);
  if (!pattern) {
    // The longest goes first, or a secret that holds another would be left half shown.
    const long = secrets.filter((secret) => secret.length >= SHORTEST_SECRET).sort((a, b) => b.length - a.length);
    pattern = new RegExp(
      long
        .flatMap((secret) => [JSON.stringify(secret).slice(1, -1), secret])
        .map(escapeRegExp)
        .join("|") || "^(?!)",
      "g",
    );
    patterns.set(secrets, pattern);
  }
  return pattern;
}

const SECRET_WORD = "(?:pass(?:word|wd)?|pwd?|token|secret|key|credentials?)";
const PLACEHOLDERS = [
  /^\$(?:[A-Z_]+|[A-Z][A-Z\d]*(?:_[A-Z\d]+)+|\{[\w.]+(?::?\?[^}]*|:?-[^}]{0,3})?\}|\([^)]*\)?|env:\w+)$/,
  /^(?:\$?\{\{[^{}]*\}\}|#?\{[A-Za-z_.]+\}|<[^<>]*>|\[[A-Za-z_ -]+\]|%[A-Z_]+%|%s|\*+|[xX]{3,8}|\.{3}|…|REDACTED|\(secret\))$/,
  /^%24(?:[A-Z_]+|%7B[A-Z_]+%7D)$/,
  // The examples in services' own manuals.
  /^(?:(?:[a-z]{2,10}[_-]){1,3}(?:x{16,}|X{16,})|AKIA[A-Z0-9]{9}EXAMPLE|T0+\/B0+\/X+)$/,
  new RegExp(`^\\$(?:[a-z]+_){0,4}${SECRET_WORD}$`),
  new RegExp(`^(?:[A-Z]{1,12}_){0,4}${SECRET_WORD.toUpperCase()}(?:_HERE)?$`),
  new RegExp(
    `^(?:[a-z\\d]{1,6}[_-]){0,3}(?:your|insert|paste|replace)[_-](?:[a-z]{1,12}[_-]){0,4}(?:${SECRET_WORD}|here|me)$`,
    "i",
  ),
];
const LONGEST_PLACEHOLDER = 100;

/** Whether a value only stands for a secret, as `$DB_PASSWORD`, `<token>` and `YOUR_TOKEN_HERE` do. */
export function isPlaceholder(value: string): boolean {
  return value.length <= LONGEST_PLACEHOLDER && PLACEHOLDERS.some((shape) => shape.test(value));
}

type Stretch = readonly [start: number, end: number];

const SHAPES = [PRIVATE_KEY, TOKEN, BOT_KEY, ...LABELLED];

function secretsIn(text: string, known: RegExp): Stretch[] {
  const found: Stretch[] = [];
  for (const pattern of LONG_RUN.test(text) || SIGNS.test(text) ? [known, ...SHAPES] : [known]) {
    pattern.lastIndex = 0;
    for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
      const start = match.index + (match[1]?.length ?? 0);
      const end = pattern.lastIndex;
      if (pattern === known || !isPlaceholder(text.slice(start, end))) found.push([start, end]);
    }
  }
  return found;
}

/**
 * Replaces well-known token shapes, URL passwords and each of `secrets` that is 8 characters or longer, also where colour
 * codes or escapes stand before or inside them. Placeholders stay. A pattern is built once for each array, so pass the
 * same one again where you can, and never change it.
 */
export function maskSecrets(text: string, secrets: readonly string[]): string {
  const known = patternOf(secrets);
  const found = secretsIn(text, known);
  const plain = MAY_HAVE_ESCAPE.test(text) ? unescapeText(text) : undefined;
  if (plain) for (const [start, end] of secretsIn(plain.text, known)) found.push(plain.original(start, end));
  let masked = "";
  let from = 0;
  for (const [start, end] of found.sort(([a], [b]) => a - b)) {
    if (start >= from) masked += text.slice(from, start) + MASK;
    from = Math.max(from, end);
  }
  return masked + text.slice(from);
}

/** What to tell a writer whose text held a secret, or nothing if masking left it as it was. */
export function maskingWarning(written: string, masked: string): string | undefined {
  if (masked === written) return undefined;
  const lines = written.split("\n");
  const line =
    masked.split("\n").findIndex((each, i) => each.split(MASK).length > (lines[i] ?? "").split(MASK).length) + 1;
  if (line === 0) return undefined;
  const cure = "If others need it, say where it is kept. For an example, write a placeholder such as <token>.";
  return `Text that looks like a secret was replaced by ${MASK}, first on line ${line}. ${cure}`;
}
