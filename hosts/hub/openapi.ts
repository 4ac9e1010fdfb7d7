// The API's OpenAPI document, made from the schemas that check its requests and the types of its answers.

import { readFile } from "node:fs/promises";
import { z } from "zod";
import { version } from "../../package.json";
import { errorCodes } from "../../worker/errors.ts";
import { OTHER_STATUS, type Route, STATUSES } from "./route.ts";
import { STREAM_QUERY } from "./stream.ts";

/** What the build has read from the types of the routes' code. */
export interface Answers {
  /** By the route's name. One that answers with text is left out. */
  readonly routes: Readonly<Record<string, object>>;
  readonly schemas: Readonly<Record<string, object>>;
}

// This file and its bundle both lie two folders below the package's root.
const ANSWERS_FILE = new URL("../../dist/answers.json", import.meta.url);

const schemaOf = (schema: z.ZodType): object => {
  const { $schema: _dialect, ...rest } = z.toJSONSchema(schema, { io: "input", unrepresentable: "any" });
  return rest;
};

const FAILURE = z.strictObject({
  code: z.enum(errorCodes()),
  message: z.string().describe("One sentence, for a person"),
  hint: z.string().describe("What to do next"),
});
const REFUSALS: Readonly<Record<number, string>> = {
  400: "The request has the wrong shape",
  401: "There is no token, or the hub does not know it",
  403: "The caller's role, the invitation, the Host or the Origin does not allow it",
  409: "The name is taken, or no window is open",
  413: "The body, or what it asks for, is too large",
  [OTHER_STATUS]: "It was understood, and could not be done",
  429: "The caller asks too often, or has not read earlier answers",
  500: "The hub failed",
  503: "The hub is full or busy, or cannot reach its database",
  507: "The room is full",
};
const RETRY = { "Retry-After": { description: "Seconds", schema: { type: "integer" } } };
const HEADERS: Readonly<Record<number, object>> = {
  401: { "WWW-Authenticate": { schema: { const: "Bearer" } } },
  429: RETRY,
  503: RETRY,
};
/** All other answers are JSON. */
const TEXTS: Readonly<Record<string, string>> = {
  "GET /api/events": "text/event-stream",
  "GET /api/metrics": "text/plain",
};
const TOKEN = {
  type: "http",
  scheme: "bearer",
  description: "A device's token, as `bothy serve` prints it or `POST /api/join` gives it. `x-needs` says whose.",
};
const EVENTS = {
  name: "GET /api/events",
  about: "Stream events, resuming after the Last-Event-ID header",
  needs: "person",
  input: z.object(STREAM_QUERY),
} as const;

function refusalOf(status: number): object {
  const codes = errorCodes().filter((code) => (STATUSES[code] ?? OTHER_STATUS) === status);
  const schema = { $ref: "#/components/schemas/Failure", properties: { code: { enum: codes } } };
  return { description: REFUSALS[status], headers: HEADERS[status], content: { "application/json": { schema } } };
}

function responsesOf({ name, needs }: Pick<Route, "name" | "needs">, answers: Answers): object {
  const isRead = name.startsWith("GET");
  const ruledOut = [needs === "anyone" && 401, isRead && [409, 413, 507], !name.includes("/:workspace") && 507].flat();
  const refusals = Object.keys(REFUSALS)
    .filter((status) => !ruledOut.includes(Number(status)))
    .map((status) => [status, { $ref: `#/components/responses/${status}` }]);
  const schema = TEXTS[name] ? { type: "string" } : answers.routes[name];
  const content = { [TEXTS[name] ?? "application/json"]: { schema } };
  return { 200: { description: "Done, and on the disk", content }, ...Object.fromEntries(refusals) };
}

function operationOf({ name, about, needs, input }: Omit<Route, "handle">, answers: Answers): object {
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
  return {
    summary: about,
    "x-needs": needs,
    security: needs === "anyone" ? [{}, { token: [] }] : undefined,
    parameters: [
      ...named.map((key) => ({ name: key, in: "path", required: true, schema: { type: "string" } })),
      ...(isRead ? rest.map(inQuery) : []),
    ],
    requestBody: isRead || rest.length === 0 ? undefined : { content: body },
    responses: responsesOf({ name, needs }, answers),
  };
}

export async function openApi(routes: Iterable<Route>): Promise<object> {
  const answers: Answers = JSON.parse(await readFile(ANSWERS_FILE, "utf8"));
  const paths: Record<string, Record<string, object>> = {};
  for (const route of [EVENTS, ...routes]) {
    const [method, pattern] = route.name.split(" ") as [string, string];
    const path = pattern.replace(/:(\w+)/g, "{$1}");
    paths[path] = { ...paths[path], [method.toLowerCase()]: operationOf(route, answers) };
  }
  return {
    openapi: "3.1.0",
    info: { title: "Bothy hub", version },
    security: [{ token: [] }],
    components: {
      securitySchemes: { token: TOKEN },
      responses: Object.fromEntries(Object.keys(REFUSALS).map((status) => [status, refusalOf(Number(status))])),
      schemas: { ...answers.schemas, Failure: schemaOf(FAILURE) },
    },
    paths,
  };
}
