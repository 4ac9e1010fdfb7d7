// Turns TypeScript's types into JSON Schema, for values as worker/sync/wire.ts sends them.

import ts from "typescript";

export type Schema = Readonly<Record<string, unknown>>;

const { TypeFlags } = ts;
const ABSENT = TypeFlags.Undefined | TypeFlags.Void;
const PRIMITIVES = [
  [TypeFlags.StringLike, "string"],
  [TypeFlags.NumberLike, "number"],
  [TypeFlags.BooleanLike, "boolean"],
  [TypeFlags.Null, "null"],
] as const;

export const objectOf = (properties: Record<string, Schema>, required = Object.keys(properties)): Schema => ({
  type: "object",
  properties,
  ...(required.length > 0 && { required }),
});

const referenceTo = (name: string): Schema => ({ $ref: `#/components/schemas/${name}` });

export const membersOf = (type: ts.Type): readonly ts.Type[] => (type.isUnion() ? type.types : [type]);

export const isAbsent = ({ flags }: ts.Type): boolean => (flags & ABSENT) !== 0;

/** Constants are gathered into one list. */
export function anyOf(schemas: readonly Schema[]): Schema {
  const distinct = [...new Map(schemas.map((schema) => [JSON.stringify(schema), schema])).values()];
  const constants = distinct.filter((schema) => "const" in schema);
  const others = distinct.filter((schema) => !("const" in schema));
  const values = constants.map((schema) => schema.const);
  const isBoolean = values.length === 2 && values.every((value) => typeof value === "boolean");
  const gathered = isBoolean ? { type: "boolean" } : { enum: values };
  const all = [...(constants.length > 1 ? [gathered] : constants), ...others];
  return all.length === 1 ? (all[0] as Schema) : { anyOf: all };
}

export class Schemas {
  /** Each type that has a name is described once, here. */
  readonly named: Record<string, Schema> = {
    Bytes: objectOf({ $: { const: "bytes" }, value: { type: "string", contentEncoding: "base64" } }),
    Undefined: objectOf({ $: { const: "undefined" } }),
  };
  readonly #checker: ts.TypeChecker;
  readonly #names = new Map<ts.Type, string>();

  constructor(checker: ts.TypeChecker) {
    this.#checker = checker;
  }

  of(type: ts.Type): Schema {
    if (type.flags & TypeFlags.Any) throw new Error("An answer holds `any`, or a type that was not read.");
    if (type.flags & TypeFlags.Unknown) return {};
    if (isAbsent(type)) return referenceTo("Undefined");
    if (type.isStringLiteral() || type.isNumberLiteral()) return { const: type.value };
    if (type.flags & TypeFlags.BooleanLiteral) return { const: this.#checker.typeToString(type) === "true" };
    const primitive = PRIMITIVES.find(([flags]) => type.flags & flags);
    if (primitive) return { type: primitive[1] };
    if (type.getSymbol()?.name === "Uint8Array") return referenceTo("Bytes");
    const name = this.#nameOf(type);
    return name ? referenceTo(name) : this.#structureOf(type);
  }

  /** A field that is undefined is left out. */
  fields(types: Record<string, ts.Type>, descriptions: Record<string, string> = {}): Schema {
    const properties: Record<string, Schema> = {};
    const required: string[] = [];
    for (const [name, type] of Object.entries(types)) {
      if (membersOf(type).every(isAbsent)) continue;
      const mayBeAbsent = membersOf(type).some(isAbsent);
      const schema = this.#ofPresent(type);
      properties[name] = { ...schema, description: descriptions[name] || undefined };
      if (!mayBeAbsent && !(type.flags & TypeFlags.Unknown)) required.push(name);
    }
    return objectOf(properties, required);
  }

  /** Without `undefined`. What remains may be a type with a name, as `Json` is of `Json | undefined`. */
  #ofPresent(type: ts.Type): Schema {
    if (!membersOf(type).some(isAbsent)) return this.of(type);
    const present = membersOf(type).filter((member) => !isAbsent(member));
    const isSame = (other: ts.Type): boolean =>
      membersOf(other).length === present.length && membersOf(other).every((member) => present.includes(member));
    const known = [...this.#names.keys()].find(isSame);
    if (known) return this.of(known);
    const hasNull = present.some(({ flags }) => flags & TypeFlags.Null);
    return hasNull ? anyOf(present.map((member) => this.of(member))) : this.of(type.getNonNullableType());
  }

  /** Describes a named type when it is first met. Two of one name are told apart by a number. */
  #nameOf(type: ts.Type): string | undefined {
    if (this.#names.has(type)) return this.#names.get(type);
    const symbol = type.aliasSymbol ?? (type.isClassOrInterface() ? type.symbol : undefined);
    if (!symbol || type.aliasTypeArguments) return undefined;
    let name = symbol.name;
    for (let count = 2; name in this.named; count++) name = `${symbol.name}${count}`;
    this.#names.set(type, name);
    // It may hold others of its name, or itself.
    this.named[name] = {};
    this.named[name] = { description: this.#commentOn(symbol) || undefined, ...this.#structureOf(type) };
    return name;
  }

  #structureOf(type: ts.Type): Schema {
    const checker = this.#checker;
    if (type.isUnion()) return anyOf(type.types.map((member) => this.of(member)));
    if (checker.isArrayType(type) || checker.isTupleType(type)) {
      const items = checker.getTypeArguments(type as ts.TypeReference).map((item) => this.of(item));
      if (checker.isArrayType(type)) return { type: "array", items: items[0] };
      return { type: "array", prefixItems: items };
    }
    if (type.getCallSignatures().length > 0) throw new Error(`${checker.typeToString(type)} is not plain data.`);
    const properties = type.getProperties();
    const types = Object.fromEntries(properties.map((each) => [each.name, checker.getTypeOfSymbol(each)]));
    const comments = Object.fromEntries(properties.map((each) => [each.name, this.#commentOn(each)]));
    const [index] = checker.getIndexInfosOfType(type);
    return { ...this.fields(types, comments), additionalProperties: index && this.#ofPresent(index.type) };
  }

  #commentOn(symbol: ts.Symbol): string {
    return ts.displayPartsToString(symbol.getDocumentationComment(this.#checker)).replaceAll("\n", " ");
  }
}
