// Linear's SDK has types that are generated from its GraphQL schema. This turns them back into one.

import { readFileSync } from "node:fs";
import ts from "typescript";

const ROOT_TYPES = ["Query", "Mutation"];
const ROOT_FIELDS = ["issue", "issues", "comments", "commentCreate"];
const BUILT_IN = ["ID", "String", "Boolean", "Int", "Float"];

const nameOf = (member) => member.name.getText();
const nullable = (type: string) => type.replace(/!$/, "");
/** The bundler numbers a name that the SDK also uses for a class. */
const unnumbered = (name: string) => name.replace(/\$\d+$/, "");

/** A type that implements an interface is an intersection, with its fields in one part. */
function membersOf(declaration) {
  const { members, types = [] } = declaration?.type ?? {};
  const all = members ?? types.find((part) => part.members)?.members ?? [];
  return all.filter((member) => nameOf(member) !== "__typename");
}

export function linearSchema(file: string) {
  const { statements } = ts.createSourceFile(file, readFileSync(file, "utf8"), ts.ScriptTarget.Latest, true);
  const declared = new Map(statements.filter((each) => each.name).map((each) => [each.name.text, each]));
  const definitions = new Map<string, string>();

  function typeOf(node, isInput: boolean): string {
    const scalar = node.indexType?.literal.text;
    if (scalar) {
      if (!BUILT_IN.includes(scalar)) definitions.set(scalar, `scalar ${scalar}`);
      return `${scalar}!`;
    }
    const name = node.typeName.getText();
    if (name.endsWith("Maybe")) return nullable(typeOf(node.typeArguments[0], isInput));
    if (name === "Array") return `[${typeOf(node.typeArguments[0], isInput)}]!`;
    define(name, isInput);
    return `${unnumbered(name)}!`;
  }

  function typeOfMember(member, isInput: boolean) {
    const type = typeOf(member.type, isInput);
    return member.questionToken ? nullable(type) : type;
  }

  /** Those of `Query.issues` are the members of `QueryIssuesArgs`. */
  function argumentsOf(owner: string, field: string) {
    const members = membersOf(declared.get(`${owner}${field[0].toUpperCase()}${field.slice(1)}Args`));
    const list = members.map((member) => `${nameOf(member)}: ${typeOfMember(member, true)}`);
    return list.length > 0 ? `(${list.join(", ")})` : "";
  }

  function definitionOf(declaration, name: string, isInput: boolean) {
    if (ts.isEnumDeclaration(declaration))
      return `enum ${name} { ${declaration.members.map((member) => member.initializer.text).join(" ")} }`;
    const isWanted = (member) => !ROOT_TYPES.includes(name) || ROOT_FIELDS.includes(nameOf(member));
    const members = membersOf(declaration).filter(isWanted);
    // A union, which no query of Bothy's looks into.
    if (members.length === 0) return `scalar ${name}`;
    const lines = members.map((member) => {
      const given = isInput ? "" : argumentsOf(name, nameOf(member));
      return `  ${nameOf(member)}${given}: ${typeOfMember(member, isInput)}`;
    });
    return `${isInput ? "input" : "type"} ${name} {\n${lines.join("\n")}\n}`;
  }

  function define(name: string, isInput: boolean) {
    if (definitions.has(name)) return;
    // Types refer to each other in circles.
    definitions.set(name, "");
    definitions.set(name, definitionOf(declared.get(name), unnumbered(name), isInput));
  }

  for (const name of ROOT_TYPES) define(name, false);
  return [...definitions.values()].join("\n");
}
