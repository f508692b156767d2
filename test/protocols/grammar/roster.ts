import { parse } from "../../../protocols/grammar/parse.ts";

export const names = new Map([
  ["juno", "juno"],
  ["june", "juno"],
  ["atlas", "atlas"],
  ["atlas_bot", "atlas"],
  ["vega", "vega"],
  ["ops", "ops"],
  ["ops-lead", "ops-lead"],
]);

/** Each statement as `type>addressees subject`. */
export const read = (text: string, sender?: string): string[] =>
  parse(text, names, sender).statements.map(({ type, to, subject }) =>
    `${type}${to.length > 0 ? `>${to}` : ""} ${subject}`.trim(),
  );
