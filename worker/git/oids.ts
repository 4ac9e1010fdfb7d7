// Git's objects as bytes, and their ids.

import { joinBytes, toBytes } from "../core/bytes.ts";

export const OID_BYTES = 20;
export const MAX_OBJECT_BYTES = 256 * 2 ** 20;

export type ObjectType = "blob" | "tree" | "commit" | "tag";

export interface GitObject {
  readonly type: ObjectType;
  readonly content: Uint8Array;
}

/** What an id is the hash of, and a loose object holds. */
export const withHeader = (type: ObjectType, content: Uint8Array): Uint8Array =>
  joinBytes([toBytes(`${type} ${content.length}\0`), content]);

export const looseNameOf = (oid: string): string => `objects/${oid.slice(0, 2)}/${oid.slice(2)}`;

export function putOid(into: Uint8Array, at: number, oid: string): void {
  for (let index = 0; index < OID_BYTES; index++)
    into[at + index] = Number.parseInt(oid.slice(2 * index, 2 * index + 2), 16);
}

export function compareBytes(a: Uint8Array, b: Uint8Array): number {
  const at = a.findIndex((byte, index) => byte !== b[index]);
  return at < 0 ? a.length - b.length : (a[at] as number) - (b[at] ?? -1);
}
