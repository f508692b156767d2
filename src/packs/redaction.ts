import { isPlaceholder, MASK, maskSecrets } from "../../protocols/core/secrets.ts";

const PASSWORD = "pass(?:word|wd|phrase)|[_.-](?:pass|pwd)";
const NAME = `(?:${PASSWORD}|secret|token|credentials?|(?:api|access|account|private|secret|signing|encryption|master|license)[_.-]?key(?:_base)?)`;
const GAP = "[ \\t]{0,40}";
/** The name's end, any closing quote or type, then the sign. */
const SIGN = `(?:\\\\?["']\\]?)?${GAP}(?:(?:: ?\\w{1,20}${GAP})?=(?![=>])|:=|=>|:(?![:=]))${GAP}`;
const QUOTED = `(?<quote>\\\\?["'\`])(?<inner>(?:\\\\.|[^\\\\\\r\\n]){1,4096}?)\\k<quote>`;
const ASSIGNMENT = new RegExp(`(?<lead>${NAME}${SIGN})(?:(?!""|'')${QUOTED}|(?<bare>[^ \\t\\r\\n]{1,4096}))`, "gi");
/** In a settings file, a password may hold spaces. */
const SETTING = new RegExp(
  `^([ \\t]{0,40}(?:- |export )?[\\w.-]{0,64}(?:${PASSWORD})${GAP}[:=]${GAP})([^\\s"'][^\\r\\n]*)`,
  "gim",
);
const ELEMENT = new RegExp(`(${NAME}>)([^<>\\r\\n]{1,4096})(?=</)`, "gi");
/** A quoted value on the line after its name, as a formatter wraps a long one. */
const WRAPPED = new RegExp(`(?<lead>${NAME}${SIGN}\\(?\\r?\\n${GAP})${QUOTED}(?!${GAP}:)`, "gi");
/** In YAML, a name that ends its line or opens a block, and the lines that are indented below it. */
const BLOCK = new RegExp(
  `^(( {0,40})(?:- )?[\\w.-]{0,64}${NAME}:${GAP}([|>][+-]?)?${GAP})((?:\\r?\\n\\2 {1,40}\\S[^\\r\\n]*){1,200})`,
  "gim",
);
const NAMES_A_PASSWORD = new RegExp(`^(?:${PASSWORD})`, "i");

/** A value that only stands for a secret, says that there is none, or is the version of a package such as jsonwebtoken. */
const PLACEHOLDER =
  /^(?:\$\{\{?[^}]*\}\}?|\$[A-Z_]+|\$\(.*|\{\{.*|\$\{\{|<[^>]*>|%\w+%?|\(secret\)|[~^]?\d{1,3}\.\d{1,3}\.\d{1,3}|null|none|nil|true|false|""|''|[|>[{*-]+)[,;]?$/i;
const isNoSecret = (value: string): boolean => PLACEHOLDER.test(value) || isPlaceholder(value);
const SOURCE_CODE =
  /\.(?:[cm]?[jt]sx?|py|rb|go|rs|java|kt|scala|swift|cs|php|[ch](?:pp)?|cc|lua|dart|exs?|vue|svelte)$/i;

/** In code, a value without quotes is nearly always an expression. Elsewhere it may be a word of a sentence. */
function isSecret(lead: string, bare: string, code: boolean): boolean {
  if (code) return /^[^.([{<]*$/.test(bare) && /\d/.test(bare) && /[a-z]/i.test(bare);
  return NAMES_A_PASSWORD.test(lead) || lead.includes("=") || bare.length >= 12 || /\d/.test(bare);
}

function maskBlock(whole: string, lead: string, _indent: string, mark: string | undefined, lines: string): string {
  // Without a block mark, the lines are a value only if they are not further keys or a list.
  const isValue = mark !== undefined || !/^\s*(?:[-#"']|[^\r\n]*:(?:\s|$))/.test(lines);
  return isValue && !isNoSecret(lines.trim()) ? lead + lines.replace(/\S[^\r\n]*/g, MASK) : whole;
}

function maskAssignments(text: string, code: boolean): string {
  const hide = (whole: string, lead: string, value: string): string => (isNoSecret(value.trim()) ? whole : lead + MASK);
  return (code ? text : text.replace(BLOCK, maskBlock).replace(SETTING, hide))
    .replace(WRAPPED, (whole, lead: string, quote: string, inner: string) =>
      isNoSecret(inner) ? whole : `${lead}${quote}${MASK}${quote}`,
    )
    .replace(ELEMENT, hide)
    .replace(ASSIGNMENT, (whole, lead: string, quote = "", inner?: string, bare = "") => {
      if (inner !== undefined) return isNoSecret(inner) ? whole : `${lead}${quote}${MASK}${quote}`;
      return isSecret(lead, bare, code) ? hide(whole, lead, bare) : whole;
    });
}

export function countLines(text: string): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

/** The text with its secrets masked, and each line still at its number. `name` tells source code from other text. */
export function redact(text: string, name: string, secrets: readonly string[]): string {
  const masked = text.split(/(?=-----BEGIN )/).map((part) => {
    const done = maskSecrets(part, secrets);
    // Only a key spans lines, and it opens its part.
    return done === part ? part : done.replace(MASK, MASK + "\n".repeat(countLines(part) - countLines(done)));
  });
  return maskAssignments(masked.join(""), SOURCE_CODE.test(name));
}
