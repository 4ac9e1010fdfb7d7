// Git's index, after gitformat-index(5). Versions 2 to 4 are read, and 2 or 3 is written.

import { joinBytes, sameBytes, toBytes, toHex, toText } from "../core/bytes.ts";
import { BothyError } from "../errors.ts";
import { nameFromBytes, nameToBytes } from "../ports/names.ts";
import { sha1 } from "./codec.ts";
import { type Item, inGitOrder } from "./objects.ts";
import { OID_BYTES, putOid } from "./oids.ts";

const HEADER_BYTES = 12;
const AT = { ctime: 0, mtime: 8, mode: 24, size: 36, oid: 40, flags: 60, more: 62 } as const;
const FLAG = { assumeValid: 0x8000, extended: 0x4000, nameLength: 0xfff } as const;
const MORE = { skipWorktree: 0x4000, intentToAdd: 0x2000 } as const;
const STAGE_SHIFT = 12;
const REQUIRED_EXTENSIONS: Readonly<Record<string, string>> = { link: "A split index", sdir: "A sparse index" };

/** The file as it was when its content was last known to be the entry's. */
export interface Stamp {
  readonly sizeBytes: number;
  readonly mtimeMs: number;
  readonly changedMs?: number;
}

export interface IndexEntry extends Item {
  readonly stamp?: Stamp;
  /** Git's own record of the file, which is written back as it came. */
  readonly record?: Uint8Array;
  /** Git has been told not to look at the file. */
  readonly isAssumed?: boolean;
  readonly isSkipped?: boolean;
  /** From `git add -N`: it is tracked, and nothing of it is staged. */
  readonly isIntended?: boolean;
}

export type Sides = [base: Item | undefined, ours: Item | undefined, theirs: Item | undefined];

export interface Index {
  readonly entries: Map<string, IndexEntry>;
  readonly conflicts: Map<string, Sides>;
}

export const emptyIndex = (): Index => ({ entries: new Map(), conflicts: new Map() });

/** What a commit would hold. */
export const stagedIn = ({ entries }: Index): Map<string, IndexEntry> =>
  new Map([...entries].filter(([, { isIntended }]) => !isIntended));

/**
 * `writtenMs` is the index's own time.
 * A file that is no older could have changed again without its stamp showing it.
 */
export async function parseIndex(bytes: Uint8Array, writtenMs: number): Promise<Index> {
  const fields = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const sum = bytes.subarray(-OID_BYTES);
  // With index.skipHash the sum is zeros.
  const isWhole = sum.every((byte) => byte === 0) || sameBytes(sum, await sha1(bytes.subarray(0, -OID_BYTES)));
  if (toText(bytes.subarray(0, 4)) !== "DIRC" || !isWhole)
    throw new BothyError("git-damaged", "Git's index is damaged.");
  const isCompressed = fields.getUint32(4) === 4;
  const timeAt = (at: number): number => fields.getUint32(at) * 1000 + fields.getUint32(at + 4) / 1e6;
  const index = emptyIndex();
  let name: Uint8Array = new Uint8Array();
  let at = HEADER_BYTES;
  for (let left = fields.getUint32(8); left > 0; left--) {
    const flags = fields.getUint16(at + AT.flags);
    const more = flags & FLAG.extended ? fields.getUint16(at + AT.more) : 0;
    let start = at + AT.more + (flags & FLAG.extended ? 2 : 0);
    let dropped = -1;
    for (let byte = isCompressed ? 0x80 : 0; byte & 0x80; dropped = (dropped + 1) * 128 + (byte & 0x7f))
      byte = fields.getUint8(start++);
    const end = bytes.indexOf(0, start);
    const rest = bytes.subarray(start, end);
    name = isCompressed ? joinBytes([name.subarray(0, name.length - dropped), rest]) : rest;
    const path = nameFromBytes(name);
    const mode = fields.getUint32(at + AT.mode);
    const oid = toHex(bytes.subarray(at + AT.oid, at + AT.flags));
    const stage = (flags >> STAGE_SHIFT) & 3;
    if (stage > 0) {
      const sides = index.conflicts.get(path) ?? [undefined, undefined, undefined];
      sides[stage - 1] = { mode, oid };
      index.conflicts.set(path, sides);
    } else {
      const mtimeMs = timeAt(at + AT.mtime);
      const isSure = mtimeMs < writtenMs;
      // Git compares whole seconds. In a later index it would trust a record that it doubts in this one.
      const isSureToGit = Math.floor(mtimeMs / 1000) < Math.floor(writtenMs / 1000);
      const changedMs = timeAt(at + AT.ctime) || undefined;
      index.entries.set(path, {
        mode,
        oid,
        stamp: isSure ? { sizeBytes: fields.getUint32(at + AT.size), mtimeMs, changedMs } : undefined,
        record: isSureToGit ? bytes.subarray(at, at + AT.oid) : undefined,
        isAssumed: (flags & FLAG.assumeValid) !== 0,
        isSkipped: (more & MORE.skipWorktree) !== 0,
        isIntended: (more & MORE.intentToAdd) !== 0,
      });
    }
    at = isCompressed ? end + 1 : at + Math.ceil((end + 1 - at) / 8) * 8;
  }
  for (; at + 8 <= bytes.length - OID_BYTES; at += 8 + fields.getUint32(at + 4)) {
    const kind = toText(bytes.subarray(at, at + 4));
    if (/^[a-z]/.test(kind))
      throw new BothyError("git-unsupported", `${REQUIRED_EXTENSIONS[kind] ?? "This index"} is not supported.`);
  }
  return index;
}

function entryBytes(path: string, entry: IndexEntry, stage: number): Uint8Array {
  const { mode, oid, stamp, record, isAssumed, isSkipped, isIntended } = entry;
  const name = nameToBytes(path);
  const more = (isSkipped ? MORE.skipWorktree : 0) | (isIntended ? MORE.intentToAdd : 0);
  const start = AT.more + (more ? 2 : 0);
  const bytes = new Uint8Array(Math.ceil((start + name.length + 1) / 8) * 8);
  const fields = new DataView(bytes.buffer);
  const putTime = (at: number, timeMs = 0): void => {
    fields.setUint32(at, Math.floor(timeMs / 1000));
    fields.setUint32(at + 4, (timeMs % 1000) * 1e6);
  };
  putTime(AT.ctime, stamp?.changedMs);
  putTime(AT.mtime, stamp?.mtimeMs);
  fields.setUint32(AT.size, stamp?.sizeBytes ?? 0);
  if (record) bytes.set(record);
  fields.setUint32(AT.mode, mode);
  putOid(bytes, AT.oid, oid);
  const flags = (isAssumed ? FLAG.assumeValid : 0) | (more ? FLAG.extended : 0) | (stage << STAGE_SHIFT);
  fields.setUint16(AT.flags, flags | Math.min(name.length, FLAG.nameLength));
  if (more) fields.setUint16(AT.more, more);
  bytes.set(name, start);
  return bytes;
}

export async function indexBytes({ entries, conflicts }: Index): Promise<Uint8Array> {
  const rows: [path: string, entry: IndexEntry, stage: number][] = Array.from(entries, (row) => [...row, 0]);
  for (const [path, sides] of conflicts)
    for (const [at, side] of sides.entries()) if (side) rows.push([path, { mode: side.mode, oid: side.oid }, at + 1]);
  const header = joinBytes([toBytes("DIRC"), new Uint8Array(8)]);
  const fields = new DataView(header.buffer);
  fields.setUint32(4, rows.some(([, { isSkipped, isIntended }]) => isSkipped || isIntended) ? 3 : 2);
  fields.setUint32(8, rows.length);
  const body = joinBytes([header, ...inGitOrder(rows, ([path]) => path).map((row) => entryBytes(...row))]);
  return joinBytes([body, await sha1(body)]);
}
