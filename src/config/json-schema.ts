import { z } from "zod";
import { PAGER_KINDS, WAKE_METHODS } from "../adapters.ts";
import { NO_WAKE } from "./adapter-settings.ts";
import { configSchema, wakeKeys } from "./schema.ts";

type JsonSchema = z.core.JSONSchema.BaseSchema;

/** Lets an editor accept what the loader does: a variable for any single value, and an empty section. */
function loosen(schema: JsonSchema): void {
  const { type, pattern, format, minLength = 0 } = schema;
  if (schema.maximum === Number.MAX_SAFE_INTEGER) delete schema.maximum;
  if (type === "object" && !schema.required?.length) Object.assign(schema, { type: ["object", "null"] });
  if (type !== "integer" && type !== "number" && type !== "boolean" && !pattern && !format && minLength <= 1) return;
  const { description: _description, default: _default, ...strict } = schema;
  for (const key of Object.keys(strict)) delete schema[key];
  schema.anyOf = [strict, { type: "string", pattern: String.raw`\$\{` }];
}

function jsonOf(schema: z.ZodType): JsonSchema {
  return z.toJSONSchema(schema, { io: "input", target: "draft-7", override: ({ jsonSchema }) => loosen(jsonSchema) });
}

/** One branch for each `type`, holding the adapter's own keys beside the common ones. */
function byType(kinds: readonly { type: string; settings: z.ZodType }[], common: z.ZodRawShape): z.ZodType {
  const shared = jsonOf(z.object(common)).properties;
  const oneOf = kinds.map(({ type, settings }) => {
    const { properties, required = [] } = jsonOf(settings);
    return {
      type: "object",
      properties: { ...shared, type: { const: type }, ...properties },
      required: ["type", ...required],
      additionalProperties: false,
    };
  });
  return z.unknown().meta({ oneOf });
}

/** The config's JSON Schema, for editors. It knows keys and types; the loader checks much more. */
export function configJsonSchema(): JsonSchema {
  const schema = configSchema({
    section: (part) => part,
    wake: byType([...WAKE_METHODS, { type: NO_WAKE, settings: z.object({}) }], wakeKeys),
    pager: byType(PAGER_KINDS, {}),
  });
  return { title: "Watchbill config", ...jsonOf(schema) };
}
