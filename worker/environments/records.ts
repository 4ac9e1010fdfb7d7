// Files that every environment adds to, such as dpkg's database. Combining merges their records and replaces none.

interface Shape {
  /** Matches one whole record, with its ending. */
  readonly record: RegExp;
  /** Matches the part of a record that names it. */
  readonly key: RegExp;
}

const LINE = /.+\n/g;
const FIRST_LINE = /.*/;

const SHAPES: readonly (readonly [path: RegExp, shape: Shape])[] = [
  [/^var\/lib\/dpkg\/status$/, { record: /(?:[^\n]+\n)+\n/g, key: FIRST_LINE }],
  [/^var\/lib\/dpkg\/diversions$/, { record: /(?:.+\n){3}/g, key: FIRST_LINE }],
  [/^var\/lib\/dpkg\/(statoverride|triggers\/[^/]+)$|^etc\/shells$/, { record: LINE, key: FIRST_LINE }],
  [/^etc\/(passwd|group|shadow|gshadow)$/, { record: LINE, key: /[^:]*/ }],
];

const shapeOf = (path: string): Shape | undefined => SHAPES.find(([pattern]) => pattern.test(path))?.[1];

/** Undefined for an ordinary file. */
export function splitRecords(path: string, content: Uint8Array): string[] | undefined {
  const shape = shapeOf(path);
  return shape && [...(new TextDecoder().decode(content).match(shape.record) ?? [])];
}

export function keyOfRecord(path: string, record: string): string {
  return record.match(shapeOf(path)?.key ?? FIRST_LINE)?.[0] ?? "";
}

/** What a layer has of these files. */
export interface Records {
  readonly records: Readonly<Record<string, readonly string[]>>;
  /** The keys of lower layers' records that it hides. */
  readonly removedRecords?: Readonly<Record<string, readonly string[]>>;
}

/** A later record takes the place of an earlier one with the same key. */
export function foldRecords(path: string, layers: readonly Records[]): string[] {
  const merged = new Map<string, string>();
  for (const { records, removedRecords } of layers) {
    for (const key of removedRecords?.[path] ?? []) merged.delete(key);
    for (const record of records[path] ?? []) merged.set(keyOfRecord(path, record), record);
  }
  return [...merged.values()];
}
