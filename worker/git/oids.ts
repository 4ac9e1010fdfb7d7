// The ids of Git's objects.

import { joinBytes, toBytes } from "../core/bytes.ts";

export const OID_BYTES = 20;

export type ObjectType = "blob" | "tree";

/** What an id is the hash of, and a loose object holds. */
export const withHeader = (type: ObjectType, content: Uint8Array): Uint8Array =>
  joinBytes([toBytes(`${type} ${content.length}\0`), content]);

export function putOid(into: Uint8Array, at: number, oid: string): void {
  for (let index = 0; index < OID_BYTES; index++)
    into[at + index] = Number.parseInt(oid.slice(2 * index, 2 * index + 2), 16);
}
