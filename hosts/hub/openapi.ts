// The API's OpenAPI document, made from the schemas that check its requests.

import { z } from "zod";
import { version } from "../../package.json";
import type { Route } from "./route.ts";
import { STREAM_QUERY } from "./stream.ts";

const schemaOf = (schema: z.ZodType): object => {
  const { $schema: _dialect, ...rest } = z.toJSONSchema(schema, { io: "input", unrepresentable: "any" });
  return rest;
};

const FAILURE = z.object({ code: z.string(), message: z.string(), hint: z.string() });
const EVENTS = {
  name: "GET /api/events",
  about: "Stream events, resuming after the Last-Event-ID header",
  needs: "person",
  input: z.object(STREAM_QUERY),
} as const;

function operationOf({ name, about, needs, input }: Omit<Route, "handle">): object {
  const named = Array.from(name.matchAll(/:(\w+)/g), ([, each]) => each as string);
  const rest = Object.entries(input.shape as Record<string, z.ZodType>).filter(([key]) => !named.includes(key));
  const isRead = name.startsWith("GET");
  const inQuery = ([key, schema]: [string, z.ZodType]): object => ({
    name: key,
    in: "query",
    required: !schema.safeParse(undefined).success,
    schema: schemaOf(schema),
  });
  const body = { "application/json": { schema: schemaOf(z.strictObject(Object.fromEntries(rest))) } };
  const failure = { "application/json": { schema: { $ref: "#/components/schemas/Failure" } } };
  return {
    summary: about,
    "x-needs": needs,
    security: needs === "anyone" ? [] : undefined,
    parameters: [
      ...named.map((key) => ({ name: key, in: "path", required: true, schema: { type: "string" } })),
      ...(isRead ? rest.map(inQuery) : []),
    ],
    requestBody: isRead || rest.length === 0 ? undefined : { content: body },
    responses: { 200: { description: "Done" }, default: { description: "Refused or failed", content: failure } },
  };
}

export function openApi(routes: Iterable<Route>): object {
  const paths: Record<string, Record<string, object>> = {};
  for (const route of [EVENTS, ...routes]) {
    const [method, pattern] = route.name.split(" ") as [string, string];
    const path = pattern.replace(/:(\w+)/g, "{$1}");
    paths[path] = { ...paths[path], [method.toLowerCase()]: operationOf(route) };
  }
  return {
    openapi: "3.1.0",
    info: { title: "Bothy hub", version },
    security: [{ token: [] }],
    components: {
      securitySchemes: { token: { type: "http", scheme: "bearer" } },
      schemas: { Failure: schemaOf(FAILURE) },
    },
    paths,
  };
}
