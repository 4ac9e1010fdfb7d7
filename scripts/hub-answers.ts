// Describes the hub's successful answers from the types of the code that gives them, so no shape is written twice.

import { readdirSync } from "node:fs";
import { join } from "node:path";
import ts from "typescript";
import { ENGINE_METHODS } from "../hosts/hub/engine-methods.ts";
import type { Answers } from "../hosts/hub/openapi.ts";
import { CREW_METHODS } from "../worker/crew/methods.ts";
import { anyOf, isAbsent, membersOf, objectOf, type Schema, Schemas } from "./json-schemas.ts";

const ROUTES_FOLDER = "hosts/hub/routes";
const PROJECT = "hosts/node";
/** Packages' types take seconds to read, and only zod's reach an answer. */
const UNNEEDED = /node_modules\/(?!zod\/)/;
const IN_WORKSPACE = "POST /api/workspaces/:workspace";
/** These answer `isPending` while they are still at work, and are asked again. */
const LENGTHY = ["consult", "merge"];

function load(files: readonly string[]): ts.Program {
  const { config } = ts.readConfigFile(join(PROJECT, "tsconfig.json"), ts.sys.readFile);
  const options = { ...ts.parseJsonConfigFileContent(config, ts.sys, PROJECT).options, types: [] };
  const host = ts.createCompilerHost(options);
  host.fileExists = (path) => !UNNEEDED.test(path) && ts.sys.fileExists(path);
  return ts.createProgram(files, options, host);
}

/** Each `route("NAME", …, handler)` whose name is written out. */
function handlersIn(node: ts.Node): [name: string, handler: ts.Node][] {
  if (!ts.isCallExpression(node) || node.expression.getText() !== "route")
    return node.getChildren().flatMap(handlersIn);
  const [name, , handler] = node.arguments;
  return name && handler && ts.isStringLiteral(name) ? [[name.text, handler]] : [];
}

export function describeAnswers(): Answers {
  const files = readdirSync(ROUTES_FOLDER).map((name) => join(ROUTES_FOLDER, name));
  const program = load(files);
  const checker = program.getTypeChecker();
  const schemas = new Schemas(checker);
  const sourceOf = (file: string): ts.SourceFile => program.getSourceFile(file) as ts.SourceFile;
  const resultOf = (method: ts.Type): ts.Type =>
    checker.getAwaitedType((method.getCallSignatures()[0] as ts.Signature).getReturnType()) as ts.Type;
  const memberOf = (type: ts.Type, name: string): ts.Type =>
    checker.getTypeOfSymbol(type.getProperty(name) as ts.Symbol);
  const exported = (file: string, name: string): ts.Type => {
    const module = checker.getSymbolAtLocation(sourceOf(file)) as ts.Symbol;
    return checker.getDeclaredTypeOfSymbol(checker.tryGetMemberInModuleExports(name, module) as ts.Symbol);
  };
  const routes: Record<string, Schema> = {};

  for (const [name, handler] of files.map(sourceOf).flatMap(handlersIn)) {
    const result = resultOf(checker.getTypeAtLocation(handler));
    if (result.getSymbol()?.name === "Response") continue;
    // A handler that gives nothing is answered with an empty object.
    const describe = (member: ts.Type): Schema => (isAbsent(member) ? objectOf({}) : schemas.of(member));
    routes[name] = anyOf(membersOf(result).map(describe));
  }

  const engine = exported("worker/app/engine.ts", "AppEngine");
  for (const name of Object.keys(ENGINE_METHODS)) {
    const result = resultOf(name.split(".").reduce(memberOf, engine));
    routes[`${IN_WORKSPACE}/engine/${name}`] = schemas.fields({ result });
  }

  const crew = exported("worker/crew/api.ts", "CrewApi");
  for (const name of Object.keys(CREW_METHODS)) {
    const done = schemas.fields({ result: resultOf(memberOf(crew, name)) });
    const pending = objectOf({ isPending: { const: true } });
    routes[`${IN_WORKSPACE}/crew/${name}`] = LENGTHY.includes(name) ? anyOf([done, pending]) : done;
  }
  return { routes, schemas: schemas.named };
}
