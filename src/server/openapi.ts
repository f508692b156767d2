import { type ZodType, z } from "zod";
import { PROBLEM_TYPE } from "../http/problems.ts";
import { OPERATIONS } from "../operations/catalogue.ts";
import type { Operation } from "../operations/operation.ts";
import { OPERATION_NAMES, type OperationName, PATH_FIELD, ROUTES } from "../operations/routes.ts";
import { yieldIfDue } from "../system/slices.ts";
import { VERSION } from "../system/version.ts";

const PROBLEM = z.object({ type: z.string(), title: z.string(), status: z.int(), detail: z.string() });

function schemaOf(schema: ZodType, io: "input" | "output"): z.core.JSONSchema.BaseSchema {
  const { $schema: _dialect, ...rest } = z.toJSONSchema(schema, { io });
  return rest;
}

function describe(name: OperationName): object {
  const [method, path] = ROUTES[name];
  const { summary, who, input, output, headers = {} }: Operation = OPERATIONS[name];
  const { properties = {}, required = [], ...whole } = schemaOf(input, "input");
  const inPath = [...path.matchAll(PATH_FIELD)].map(([, field]) => field);
  const parameter = (place: string, label: string, field = label): object => ({
    name: label,
    in: place,
    required: required.includes(field),
    schema: properties[field],
  });
  const rest = Object.keys(properties).filter((field) => !inPath.includes(field));
  const body = {
    ...whole,
    properties: Object.fromEntries(rest.map((field) => [field, properties[field]])),
    required: required.filter((field) => rest.includes(field)),
  };
  const inQuery = method === "GET" || method === "DELETE";
  const hasBody = !inQuery && rest.length > 0;
  return {
    operationId: name,
    summary,
    tags: [who === "owner" ? "Owners" : "Members"],
    parameters: [
      ...inPath.map((field) => parameter("path", field as string)),
      ...(inQuery ? rest.map((field) => parameter("query", field)) : []),
      ...Object.entries(headers).map(([header, field]) => parameter("header", header, field)),
    ],
    ...(hasBody && {
      requestBody: { required: body.required.length > 0, content: { "application/json": { schema: body } } },
    }),
    responses: {
      200: { description: "Done.", content: { "application/json": { schema: schemaOf(output, "output") } } },
      default: { $ref: "#/components/responses/Problem" },
    },
  };
}

const pathParameter = (name: string, type: string): object => ({ name, in: "path", required: true, schema: { type } });

/** Its answer is not JSON, so it is no operation. */
const FILE = {
  operationId: "file",
  summary: "A file of a chat message, as a download. For the message's sender, its recipients and owners.",
  tags: ["Members"],
  parameters: [pathParameter("id", "string"), pathParameter("number", "integer")],
  responses: {
    200: { description: "The file.", content: { "*/*": {} } },
    default: { $ref: "#/components/responses/Problem" },
  },
};

async function paths(): Promise<Record<string, Record<string, object>>> {
  const result: Record<string, Record<string, object>> = {};
  for (const name of OPERATION_NAMES) {
    await yieldIfDue();
    const [method, route] = ROUTES[name];
    const path = route.replace(PATH_FIELD, "{$1}");
    result[path] = { ...result[path], [method.toLowerCase()]: describe(name) };
  }
  return { ...result, "/v1/messages/{id}/files/{number}": { get: FILE } };
}

export const OPENAPI: object = {
  openapi: "3.1.0",
  info: { title: "Watchbill", version: VERSION, description: "A referee for AI agents in group chats." },
  security: [{ bearer: [] }],
  paths: await paths(),
  components: {
    securitySchemes: { bearer: { type: "http", scheme: "bearer" } },
    responses: {
      Problem: {
        description: "Refused, with nothing changed. A 429 or 503 has Retry-After.",
        content: { [PROBLEM_TYPE]: { schema: schemaOf(PROBLEM, "output") } },
      },
    },
  },
};
