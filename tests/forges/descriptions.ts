// Fetches the packages that describe the forges' APIs, and keeps the parts that the contract test needs.

import { execSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import ts from "typescript";

const FOLDER = "node_modules/.cache/bothy-forges";
const PACKAGES = "@octokit/openapi@24.0.0 @linear/sdk@104.2.0 @gitbeaker/core@43.8.0";
const from = `${FOLDER}/packages/node_modules`;
const save = (name, value) =>
  writeFileSync(`${FOLDER}/${name}`, typeof value === "string" ? value : JSON.stringify(value));

mkdirSync(`${FOLDER}/packages`, { recursive: true });
execSync(`npm install --ignore-scripts --prefix ${FOLDER}/packages ${PACKAGES}`, { stdio: "inherit" });

function excerpt(file, wanted) {
  const all = JSON.parse(readFileSync(file));
  const out = {
    info: all.info,
    paths: Object.fromEntries(Object.entries(all.paths).filter(([path]) => wanted.test(path))),
  };
  const follow = (value) => {
    for (const [, ref] of JSON.stringify(value).matchAll(/"\$ref":"#\/([^"]+)"/g)) {
      const keys = ref.split("/"),
        last = keys.pop();
      let holder = out;
      for (const key of keys) {
        holder[key] ??= {};
        holder = holder[key];
      }
      if (holder[last]) continue;
      holder[last] = keys.reduce((at, key) => at[key], all)[last];
      follow(holder[last]);
    }
  };
  follow(out.paths);
  return out;
}
const WANTED = /^\/search\/issues$|^\/repos\/\{owner\}\/\{repo\}\/(issues|pulls)(\/\{\w+\}(\/comments|\/merge)?)?$/;
save("github.json", excerpt(`${from}/@octokit/openapi/generated/api.github.com.json`, WANTED));
save("github-enterprise.json", excerpt(`${from}/@octokit/openapi/generated/ghes-3.17.json`, WANTED));

// Linear: the SDK's types are generated from its GraphQL schema, and are turned back into one.
const source = ts.createSourceFile(
  "l.ts",
  readFileSync(`${from}/@linear/sdk/dist/index-BIx7r7sR.d.mts`, "utf8"),
  99,
  true,
);
const declared = new Map(source.statements.filter((s) => s.name).map((s) => [s.name.text, s]));
const sdl = new Map();
const membersOf = (node) =>
  (node?.members ?? node?.types?.find((t) => t.members)?.members)?.filter((m) => m.name.getText() !== "__typename");
const plain = (name) => name.replace(/\$\d+$/, "");
function typeOf(node, isInput) {
  const name = node.typeName?.getText(),
    [inner] = node.typeArguments ?? [];
  if (/Maybe$/.test(name)) return typeOf(inner, isInput).replace(/!$/, "");
  if (name === "Array") return `[${typeOf(inner, isInput)}]!`;
  const scalar = node.indexType?.literal.text;
  if (scalar && !/^(ID|String|Boolean|Int|Float)$/.test(scalar)) sdl.set(scalar, `scalar ${scalar}`);
  if (!scalar) define(name, isInput);
  return `${scalar ?? plain(name)}!`;
}
const ROOTS = /^(issues?|comments|commentCreate)$/;
function define(name, isInput) {
  if (sdl.has(name)) return;
  sdl.set(name, "");
  const node = declared.get(name),
    own = plain(name);
  if (ts.isEnumDeclaration(node))
    return sdl.set(name, `enum ${own} { ${node.members.map((m) => m.initializer.text).join(" ")} }`);
  const members = membersOf(node.type)?.filter((m) => !/^(Query|Mutation)$/.test(own) || ROOTS.test(m.name.getText()));
  if (!members?.length) return sdl.set(name, `scalar ${own}`);
  const field = (m, input) => typeOf(m.type, input).replace(m.questionToken ? /!$/ : /$^/, "");
  const lines = members.map((m) => {
    const key = m.name.getText();
    const args = !isInput && membersOf(declared.get(`${own}${key[0].toUpperCase()}${key.slice(1)}Args`)?.type);
    return `  ${key}${args ? `(${args.map((a) => `${a.name.getText()}: ${field(a, true)}`).join(", ")})` : ""}: ${field(m, isInput)}`;
  });
  sdl.set(name, `${isInput ? "input" : "type"} ${own} {\n${lines.join("\n")}\n}`);
}
define("Query");
define("Mutation");
save("linear.graphql", [...sdl.values()].join("\n"));

// GitLab: Gitbeaker's types for each call's options and answer, as OpenAPI. The paths below are model-written.
const file = `${from}/@gitbeaker/core/dist/index.d.ts`;
const program = ts.createProgram([file], { strict: true, types: [] }),
  checker = program.getTypeChecker();
const named = (name) =>
  checker.getTypeAtLocation(program.getSourceFile(file).statements.find((s) => s.name?.text === name).name);
const snake = (name) => name.replace(/[A-Z]/g, (c) => `_${c.toLowerCase()}`);
function schemaOf(type, depth = 0) {
  const F = ts.TypeFlags;
  if (type.flags & F.BooleanLike) return { type: "boolean" };
  if (type.isUnion())
    return { anyOf: type.types.filter((t) => !(t.flags & F.Undefined)).map((t) => schemaOf(t, depth)) };
  if (type.isStringLiteral()) return { enum: [type.value] };
  for (const [flag, name] of [
    [F.StringLike, "string"],
    [F.NumberLike, "number"],
    [F.Null, "null"],
  ])
    if (type.flags & flag) return { type: name };
  if (checker.isArrayType(type)) return { type: "array", items: schemaOf(checker.getTypeArguments(type)[0], depth) };
  const properties = depth > 1 ? [] : type.getProperties();
  return {
    type: "object",
    properties: Object.fromEntries(
      properties.map((p) => [snake(p.name), schemaOf(checker.getTypeOfSymbol(p), depth + 1)]),
    ),
  };
}
const options = (names, required = []) => ({
  type: "object",
  required,
  properties: Object.assign(
    Object.fromEntries(required.map((name) => [name, { type: "string" }])),
    ...names.map((name) => schemaOf(named(name)).properties),
  ),
});
const PAGING = { page: { type: "number" }, per_page: { type: "number" } };
const answer = (status, name, isList) => ({
  [status]: { schema: isList ? { type: "array", items: schemaOf(named(name)) } : schemaOf(named(name)) },
});
const get = (name, query) => ({
  parameters: Object.entries(query ?? {}).map(([name, schema]) => ({ in: "query", name, schema })),
  responses: answer(200, name, query),
});
const send = (status, name, schema) => ({ parameters: [{ in: "body", schema }], responses: answer(status, name) });
save("gitlab.json", {
  paths: {
    "/projects/{id}/issues": {
      get: get("IssueSchemaWithBasicLabels", { ...options(["AllIssuesOptions"]).properties, ...PAGING }),
    },
    "/projects/{id}/issues/{iid}": { get: get("IssueSchemaWithBasicLabels") },
    "/projects/{id}/issues/{iid}/notes": {
      get: get("NoteSchema", { sort: { enum: ["asc", "desc"] }, ...PAGING }),
      post: send(201, "NoteSchema", options([], ["body"])),
    },
    "/projects/{id}/merge_requests": {
      get: get("MergeRequestSchema", { ...options(["AllMergeRequestsOptions"]).properties, ...PAGING }),
      post: send(
        201,
        "MergeRequestSchema",
        options(["CreateMergeRequestOptions"], ["source_branch", "target_branch", "title"]),
      ),
    },
    "/projects/{id}/merge_requests/{iid}": { get: get("MergeRequestSchema") },
    "/projects/{id}/merge_requests/{iid}/merge": {
      put: send(200, "MergeRequestSchema", options(["AcceptMergeRequestOptions"])),
    },
  },
});
