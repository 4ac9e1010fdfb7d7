// Writes a pack and its index, both of version 2, after gitformat-pack(5). No object is stored as a delta.

import { joinBytes, toBytes, toHex } from "../core/bytes.ts";
import type { GitCodec } from "../ports/git.ts";
import { crc32 } from "../zip/crc.ts";
import { type GitObject, OID_BYTES, putOid } from "./oids.ts";
import { INDEX_MAGIC, MORE_FOLLOWS, TYPE_CODES, VERSION } from "./pack-format.ts";

export interface NewObject extends GitObject {
  readonly oid: string;
}

export interface Pack {
  /** Of both files, without their endings. */
  readonly name: string;
  readonly pack: Uint8Array;
  readonly index: Uint8Array;
}

interface Placed {
  readonly oid: string;
  readonly crc: number;
  readonly offset: number;
}

/** Four bytes each, in network order. */
function words(values: readonly number[]): Uint8Array {
  const view = new DataView(new ArrayBuffer(4 * values.length));
  for (const [at, value] of values.entries()) view.setUint32(4 * at, value);
  return new Uint8Array(view.buffer);
}

/** The type and the size's lowest four bits, then seven more bits in each further byte. */
function entryHeader({ type, content }: NewObject): Uint8Array {
  const bytes: number[] = [];
  let byte = (TYPE_CODES[type] << 4) | (content.length & 0xf);
  for (let rest = content.length >>> 4; rest > 0; rest >>>= 7) {
    bytes.push(byte | MORE_FOLLOWS);
    byte = rest & 0x7f;
  }
  return Uint8Array.of(...bytes, byte);
}

/** For each value of a byte, how many ids start with it or with a lower one. */
function fanOut(sorted: readonly Placed[]): number[] {
  const firstBytes = sorted.map(({ oid }) => Number.parseInt(oid.slice(0, 2), 16));
  return Array.from({ length: 256 }, (_, byte) => firstBytes.findLastIndex((first) => first <= byte) + 1);
}

/** All but the two sums at its end. */
function indexTables(placed: readonly Placed[]): Uint8Array[] {
  const sorted = placed.toSorted((a, b) => (a.oid < b.oid ? -1 : 1));
  const oids = new Uint8Array(OID_BYTES * sorted.length);
  for (const [at, { oid }] of sorted.entries()) putOid(oids, OID_BYTES * at, oid);
  return [
    words([INDEX_MAGIC, VERSION, ...fanOut(sorted)]),
    oids,
    words(sorted.map(({ crc }) => crc)),
    words(sorted.map(({ offset }) => offset)),
  ];
}

/** The objects must differ, and come to under 2 GiB: past that, an index needs a table of longer offsets. */
export async function packOf(objects: readonly NewObject[], codec: GitCodec): Promise<Pack> {
  const summed = async (parts: readonly Uint8Array[]): Promise<Uint8Array> => {
    const body = joinBytes(parts);
    return joinBytes([body, await codec.sha1(body)]);
  };
  const header = joinBytes([toBytes("PACK"), words([VERSION, objects.length])]);
  const parts = [header];
  const placed: Placed[] = [];
  let offset = header.length;
  for (const object of objects) {
    const entry = joinBytes([entryHeader(object), codec.deflate(object.content)]);
    parts.push(entry);
    placed.push({ oid: object.oid, crc: crc32(entry), offset });
    offset += entry.length;
  }
  const pack = await summed(parts);
  const sum = pack.subarray(-OID_BYTES);
  return { name: `pack-${toHex(sum)}`, pack, index: await summed([...indexTables(placed), sum]) };
}
