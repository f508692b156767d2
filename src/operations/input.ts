import type { ZodObject, z } from "zod";
import { type Refusal, refuse } from "../../protocols/core/refusal.ts";
import { missingField } from "./problem.ts";

function explainIssue(issue: z.core.$ZodIssue, given: Record<string, unknown>, schema: ZodObject): string {
  if (issue.code === "unrecognized_keys") {
    const known = Object.keys(schema.shape);
    const cure = known.length > 0 ? `The fields are ${known.join(", ")}.` : "This call takes none.";
    return `There is no field ${JSON.stringify(issue.keys[0]?.slice(0, 40))}. ${cure}`;
  }
  const field = issue.path.join(".");
  if (given[String(issue.path[0])] === undefined) return missingField(field);
  const fault = issue.message.replace("Invalid input: ", "").replace(", received NaN", "");
  return `The field \`${field}\` is wrong: ${fault.charAt(0).toLowerCase()}${fault.slice(1)}.`;
}

/**
 * Checks a caller's input. A null or empty field is an absent one, since that is how models and forms leave one out,
 * unless its schema says `min(0)`.
 */
export function readInput<Schema extends ZodObject>(schema: Schema, input: unknown): z.output<Schema> | Refusal {
  if (typeof input !== "object" || input === null || Array.isArray(input)) {
    return refuse("invalid", 'The input must be a JSON object, such as {"text": "hello"}.');
  }
  const mayBeEmpty = (field: string): boolean => schema.shape[field]?.minLength === 0;
  const given = Object.fromEntries(
    Object.entries(input).filter(([field, value]) => (value ?? "") !== "" || (value === "" && mayBeEmpty(field))),
  );
  const result = schema.safeParse(given);
  if (result.success) return result.data;
  const { issues } = result.error;
  // A misspelt field also shows as a missing one, and the spelling is the cause.
  const issue = issues.find(({ code }) => code === "unrecognized_keys") ?? (issues[0] as z.core.$ZodIssue);
  return refuse("invalid", explainIssue(issue, given, schema));
}
