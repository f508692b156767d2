import { dirname, join } from "node:path";
import { parse } from "dotenv";
import { readTextFile } from "./text-file.ts";

export type Variables = Readonly<Record<string, string | undefined>>;
export type VariableLookup = (name: string) => string | undefined;

const REFERENCE = /\$(\$)?\{(?:([A-Za-z_]\w*)(?::-([^{}]*))?\})?/g;

export function envFileBeside(file: string): string {
  return join(dirname(file), ".env");
}

/** Looks a name up in `env`, then in the `.env` beside the config. An empty value counts as unset. */
export function variableLookupFor(file: string, env: Variables): VariableLookup {
  let saved: Variables | undefined;
  const from = (values: Variables, name: string): string | undefined =>
    (Object.hasOwn(values, name) && values[name]?.trim()) || undefined;
  return (name) => {
    const value = from(env, name);
    if (value !== undefined) return value;
    // Node 20's own parser loses the line after an indented comment, or after one that holds only spaces.
    saved ??= parse(readTextFile(envFileBeside(file)) ?? "");
    return from(saved, name);
  };
}

export interface Substitution {
  readonly text: string;
  /** Names with no value. Their references stay in the text. */
  readonly unset: readonly string[];
  readonly malformed: boolean;
}

/** Fills in each `${NAME}` and `${NAME:-fallback}`. `$${` is a literal `${`. */
export function substitute(template: string, lookUp: VariableLookup): Substitution {
  const unset: string[] = [];
  let malformed = false;
  const text = template.replace(REFERENCE, (whole, escaped?: string, name?: string, fallback?: string) => {
    if (escaped) return whole.slice(1);
    const value = name === undefined ? undefined : (lookUp(name) ?? fallback);
    if (name === undefined) malformed = true;
    else if (value === undefined) unset.push(name);
    return value ?? whole;
  });
  return { text, unset, malformed };
}
