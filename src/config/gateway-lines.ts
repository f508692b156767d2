import { z } from "zod";

const MOST_PATTERNS = 100;
const REGULAR_EXPRESSION = /^\^|^\/.*\/[a-z]*$|\$$|\.[*+]\S|\\[dwsb.]|\(\?|[)\]][*+]/;
const SPECIFIC = /(?:[\p{L}\p{N}].*){4}|\p{Extended_Pictographic}|[\p{sc=Han}\p{sc=Hangul}]{2}/u;

const pattern = z
  .string({ error: 'must be the text that the line starts with, such as "Out of credit"' })
  .trim()
  .max(200, { error: "must be at most 200 characters: the start of the line is enough", abort: true })
  .refine((text) => !REGULAR_EXPRESSION.test(text), {
    error: "must be plain text, with * for any text, and not a regular expression",
    abort: true,
  })
  .refine((text) => SPECIFIC.test(text), "must have four letters or an emoji, or it would match an agent's own words");

const patterns = z
  .array(pattern, { error: 'must be a list, such as ["Out of credit"]' })
  .max(MOST_PATTERNS, `must have at most ${MOST_PATTERNS} patterns`)
  .default([]);

export const gatewayLines = z
  .strictObject({ error: patterns, busy: patterns, progress: patterns })
  .optional()
  .describe("How your gateways' own lines start, with * for any text. They are no sign of life, and wake nobody.");
