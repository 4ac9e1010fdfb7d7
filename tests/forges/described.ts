// A server that holds a client to an OpenAPI description, and holds the test's own answers to it too.

import { existsSync, readFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import Ajv from "ajv";
import { expect, onTestFinished } from "vitest";
import { listen } from "../support/listen.ts";

const FOLDER = new URL("../../node_modules/.cache/bothy-forges/", import.meta.url);

export function lacksDescriptions() {
  const isLacking = !existsSync(new URL("linear.graphql", FOLDER));
  if (isLacking) console.warn("Skipped: `npm run test:forges` fetches the forges' API descriptions.");
  return isLacking;
}

export const description = (name: string) => readFileSync(new URL(name, FOLDER), "utf8");

/** With references followed, no property beyond those described, and none required of an answer. */
function closed(api, given, isAnswer: boolean, depth = 0) {
  const schema = resolved(api, given);
  const inner = (each) => closed(api, each, isAnswer, depth + 1);
  if (depth > 4) return {};
  const choices = schema.oneOf ?? schema.anyOf;
  const kept = {
    ...(schema.type && { type: schema.type }),
    ...(schema.enum && { enum: schema.enum }),
    ...(choices && { anyOf: choices.map(inner) }),
    ...(schema.items && { items: inner(schema.items) }),
    ...(!isAnswer && schema.required && { required: schema.required }),
    ...(schema.properties && {
      properties: Object.fromEntries(Object.entries(schema.properties).map(([name, each]) => [name, inner(each)])),
      additionalProperties: false,
    }),
  };
  return schema.nullable ? { anyOf: [kept, { type: "null" }] } : kept;
}

const resolved = (api, value) =>
  value?.$ref
    ? value.$ref
        .split("/")
        .slice(1)
        .reduce((at, key) => at[key], api)
    : value;
const bodyOf = (holder) => holder?.schema ?? holder?.content?.["application/json"]?.schema;

export interface Answer {
  readonly status?: number;
  readonly body?: unknown;
  readonly next?: string;
}

/** Each request takes the next answer in `answers`. */
export async function describedServer(api, root: string) {
  const answers: Answer[] = [];
  const requests: { line: string; query: Record<string, string>; body: unknown; authorization?: string }[] = [];
  const faults: string[] = [];
  const check = (what: string, schema: object, value: unknown, coerceTypes = false) => {
    const ajv = new Ajv({ strict: false, coerceTypes, validateSchema: false });
    if (!ajv.validate(schema, value)) faults.push(`${what}: ${JSON.stringify(ajv.errors)}`);
  };
  const { url } = await listen(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, url);
    const [path, sent, query] = [pathname.slice(root.length), await text(request), Object.fromEntries(searchParams)];
    const line = `${request.method} ${path}`;
    const body = sent ? JSON.parse(sent) : undefined;
    requests.push({ line, query, body, authorization: request.headers.authorization });
    const template = Object.keys(api.paths).find((each) =>
      new RegExp(`^${each.replace(/\{\w+\}/g, "[^/]+")}$`).test(path),
    );
    const operation = pathname.startsWith(root) && api.paths[template]?.[request.method.toLowerCase()];
    const answer = answers.shift();
    if (!operation || !answer) {
      faults.push(`${line} is not ${operation ? "expected" : "described"}`);
      return response.writeHead(418).end();
    }
    const parameters = operation.parameters.map((each) => resolved(api, each));
    const named = parameters.filter((each) => each.in === "query");
    const properties = Object.fromEntries(
      named.map((each) => [each.name, each.schema ?? { type: each.type, enum: each.enum }]),
    );
    const required = named.filter((each) => each.required).map(({ name }) => name);
    check(line, closed(api, { properties, required }, false), { ...query }, true);
    const wanted = bodyOf(operation.requestBody ?? parameters.find((each) => each.in === "body"));
    if (wanted || body) check(line, wanted ? closed(api, wanted, false) : { not: {} }, body);
    const status = answer.status ?? Number(Object.keys(operation.responses)[0]);
    if (status < 500 && !operation.responses[status]) faults.push(`${line} is not described as giving ${status}`);
    if (status < 300 && answer.body)
      check(
        `The answer to ${line}`,
        closed(api, bodyOf(resolved(api, operation.responses[status])), true),
        answer.body,
      );
    searchParams.set("page", answer.next);
    const link = answer.next && {
      link: `<${url}${pathname}?page=9>; rel="last", <${url}${pathname}?${searchParams}>; rel="next"`,
    };
    response.writeHead(status, { ...link }).end(JSON.stringify(answer.body));
  });
  onTestFinished(() => expect([faults, answers]).toEqual([[], []]));
  return { url, requests, will: (...more: Answer[]) => void answers.push(...more) };
}
