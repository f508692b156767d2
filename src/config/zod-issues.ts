import { z } from "zod";
import type { ConfigPath } from "./document.ts";
import { quoteSafely, suggestFix } from "./suggestion.ts";

export type ZodIssue = z.core.$ZodIssue;

const KINDS: Readonly<Record<string, string>> = {
  object: "a section of key: value lines",
  record: "a section of name: value lines",
  array: "a list, such as [a, b]",
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
};

/** The message for an issue whose schema gives none. For unknown keys, the message is the list of known keys. */
export function describeIssue(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case "unrecognized_keys":
      return issue.inst instanceof z.ZodObject ? Object.keys(issue.inst.shape).join(" ") : "";
    case "invalid_type":
      return `must be ${KINDS[issue.expected] ?? issue.expected}`;
    case "invalid_value":
      return `must be one of: ${issue.values.map(String).join(", ")}`;
    case "too_small":
      if (issue.origin === "number") return `must be ${issue.inclusive ? "at least" : "more than"} ${issue.minimum}`;
      return Number(issue.minimum) === 1 ? "must not be empty" : undefined;
    case "too_big":
      return issue.origin === "number" ? `must be at most ${issue.maximum}` : undefined;
    default:
      return undefined;
  }
}

/** Replaces a union's issue by those of the branch that the value was evidently meant for, if there is one. */
export function narrowUnionIssue(issue: ZodIssue): ZodIssue[] {
  if (issue.code !== "invalid_union") return [issue];
  const meant = issue.errors.find((branch) =>
    branch.every(({ code, path }) => path.length > 0 || (code !== "invalid_type" && code !== "invalid_value")),
  );
  return meant?.flatMap((inner) => narrowUnionIssue({ ...inner, path: [...issue.path, ...inner.path] })) ?? [issue];
}

export function formatPath(path: ConfigPath): string {
  const steps = path.map((step) => (typeof step === "number" ? `[${step}]` : `.${String(step)}`));
  return steps.join("").slice(1) || "the config";
}

export interface PathIssue {
  readonly path: ConfigPath;
  readonly cause: string;
  readonly cure: string;
}

/** What to tell the user of an issue at `path`, where the file has `value`. `siblings` are keys checked elsewhere. */
export function explainIssue(
  issue: ZodIssue,
  path: ConfigPath,
  value: unknown,
  siblings: readonly string[],
): PathIssue[] {
  const where = formatPath(path);
  if (issue.code === "unrecognized_keys") {
    const known = [...issue.message.split(" ").filter(Boolean), ...siblings];
    return issue.keys.map((key) => ({
      path: [...path, key],
      cause: `unknown key ${quoteSafely(key)} in ${where}`,
      cure: key.includes(":") ? "Put a space after the colon" : suggestFix(key, known),
    }));
  }
  const demand = issue.message.replace(/\.$/, "").replace(/^expected /, "must be ");
  const cure = demand.startsWith("must ") ? `It ${demand}` : demand.charAt(0).toUpperCase() + demand.slice(1);
  return [{ path, cause: `${where} is ${value === undefined ? "missing" : "not valid"}`, cure }];
}
