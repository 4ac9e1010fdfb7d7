// Reads and writes zips. Entries stay compressed, so that a workbook's unchanged parts are saved byte for byte.

import { Deflate, deflateSync, inflateSync } from "fflate";
import { joinBytes, toBytes, toText } from "../core/bytes.ts";
import { crc32, joinedCrc } from "./crc.ts";

/** Compressed bytes that end on a byte, and can be followed by others. */
export interface Piece {
  readonly data: Uint8Array;
  readonly crc: number;
  readonly sizeBytes: number;
}

export interface ZipEntry extends Piece {
  readonly method: number;
  readonly dosTime: number;
  /** Its type and permissions, as `stat` gives them. */
  readonly unixMode?: number;
}

export interface ListedZipEntry extends ZipEntry {
  readonly name: Uint8Array;
  readonly isEncrypted: boolean;
}

export const UNIX_TYPE = { mask: 0o170000, file: 0o100000, folder: 0o040000, link: 0o120000 } as const;

const SIGNATURE = { local: 0x04034b50, central: 0x02014b50, end: 0x06054b50, end64: 0x06064b50 };
const HEADER_BYTES = { local: 30, central: 46, end: 22 };
const EXTRA = { zip64: 1, unicodePath: 0x7075 };
const STORED = 0;
const DEFLATED = 8;
const IN_ZIP64 = 0xffffffff;
const ENCRYPTED = 1;
const UTF8_NAMES = 0x800;
const VERSION = 20;
const MADE_ON = { dos: 0, unix: 3, macOs: 19 };
const START_OF_1980 = 0x21_0000;
const LAST_BLOCK = Uint8Array.of(3, 0);

const viewOf = (bytes: Uint8Array): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

/** Each of an entry's extra fields starts with its tag and its size. */
function extraField(fields: Uint8Array, tag: number): Uint8Array | undefined {
  const view = viewOf(fields);
  for (let at = 0, end = 0; at + 4 <= fields.length; at = end) {
    end = at + 4 + view.getUint16(at + 2, true);
    if (view.getUint16(at, true) === tag) return fields.subarray(at + 4, end);
  }
  return undefined;
}

/** A name in a local code page may come in UTF-8 too, after a version and a checksum of the name that it stands for. */
function bestName(name: Uint8Array, fields: Uint8Array): Uint8Array {
  const field = extraField(fields, EXTRA.unicodePath);
  const isCurrent = field?.[0] === 1 && field.length > 5 && viewOf(field).getUint32(1, true) === crc32(name);
  return isCurrent ? field.subarray(5) : name;
}

/** Throws a RangeError if it is not a whole zip. */
export function entriesIn(bytes: Uint8Array): ListedZipEntry[] {
  const view = viewOf(bytes);
  const short = (at: number): number => view.getUint16(at, true);
  const word = (at: number): number => view.getUint32(at, true);
  const long = (at: number): number => Number(view.getBigUint64(at, true));
  let end = bytes.length - HEADER_BYTES.end;
  while (word(end) !== SIGNATURE.end) end--;
  let at = word(end + 16) === IN_ZIP64 ? long(long(end - 12) + 48) : word(end + 16);
  const entries: ListedZipEntry[] = [];
  while (word(at) === SIGNATURE.central) {
    const extra = at + HEADER_BYTES.central + short(at + 28);
    const fields = bytes.subarray(extra, extra + short(at + 30));
    // Sizes that do not fit follow one another in the zip64 field.
    let next = -8;
    const field = (offset: number): number => {
      if (word(at + offset) !== IN_ZIP64) return word(at + offset);
      next += 8;
      return Number(viewOf(extraField(fields, EXTRA.zip64) ?? new Uint8Array()).getBigUint64(next, true));
    };
    const sizeBytes = field(24);
    const storedBytes = field(20);
    const local = field(42);
    const start = local + HEADER_BYTES.local + short(local + 26) + short(local + 28);
    if (word(local) !== SIGNATURE.local || start + storedBytes > bytes.length)
      throw new RangeError("An entry is cut short.");
    const hasMode = [MADE_ON.unix, MADE_ON.macOs].includes(view.getUint8(at + 5));
    entries.push({
      name: bestName(bytes.subarray(at + HEADER_BYTES.central, extra), fields),
      data: bytes.subarray(start, start + storedBytes),
      isEncrypted: (short(at + 8) & ENCRYPTED) !== 0,
      method: short(at + 10),
      dosTime: word(at + 12),
      crc: word(at + 16),
      sizeBytes,
      unixMode: hasMode ? short(at + 40) : undefined,
    });
    at = extra + fields.length + short(at + 32);
  }
  if (at !== end && word(at) !== SIGNATURE.end64) throw new RangeError("Its directory is damaged.");
  return entries;
}

/** By name, for a zip that is one document. Modes mean nothing there. */
export function readZip(bytes: Uint8Array): Map<string, ZipEntry> {
  const entries = new Map<string, ZipEntry>();
  for (const { name, unixMode: _mode, ...entry } of entriesIn(bytes)) {
    entries.set(toText(name).replaceAll("\\", "/"), entry);
  }
  return entries;
}

export const hasKnownMethod = ({ method }: ZipEntry): boolean => method === STORED || method === DEFLATED;

export function unpacked({ data, method, crc, sizeBytes }: ZipEntry): Uint8Array {
  const bytes = method === STORED ? data : inflateSync(data, { out: new Uint8Array(sizeBytes) });
  if (bytes.length !== sizeBytes) throw new RangeError("An entry does not match its size.");
  if (crc32(bytes) !== crc) throw new RangeError("An entry does not match its checksum.");
  return bytes;
}

export function pieceOf(text: string): Piece {
  const bytes = toBytes(text);
  const chunks: Uint8Array[] = [];
  const deflate = new Deflate({ level: 2 }, (chunk) => chunks.push(chunk));
  deflate.push(bytes);
  deflate.flush(true);
  return { data: joinBytes(chunks), crc: crc32(bytes), sizeBytes: bytes.length };
}

/** Its time is fixed, so that the same workbook always gives the same bytes. */
export function entryOf(pieces: readonly Piece[]): ZipEntry {
  return {
    data: joinBytes([...pieces.map(({ data }) => data), LAST_BLOCK]),
    crc: pieces.reduce((crc, piece) => joinedCrc(crc, piece.crc, piece.sizeBytes), 0),
    sizeBytes: pieces.reduce((total, piece) => total + piece.sizeBytes, 0),
    method: DEFLATED,
    dosTime: START_OF_1980,
  };
}

/** In local time, to two seconds. */
function dosTimeOf(timeMs: number): number {
  const at = new Date(timeMs);
  const years = at.getFullYear() - 1980;
  if (years < 0) return START_OF_1980;
  const date = (years << 9) | ((at.getMonth() + 1) << 5) | at.getDate();
  const time = (at.getHours() << 11) | (at.getMinutes() << 5) | (at.getSeconds() >> 1);
  return (date << 16) | time;
}

/** Some programs read a link or a folder only if it is not compressed. */
export function packed(bytes: Uint8Array, unixMode: number, mtimeMs: number): ZipEntry {
  const isFile = (unixMode & UNIX_TYPE.mask) === UNIX_TYPE.file;
  return {
    data: isFile ? deflateSync(bytes) : bytes,
    method: isFile ? DEFLATED : STORED,
    crc: crc32(bytes),
    sizeBytes: bytes.length,
    dosTime: dosTimeOf(mtimeMs),
    unixMode,
  };
}

/** Little-endian fields, each of 2 or 4 bytes. */
function record(...fields: (readonly [sizeBytes: 2 | 4, value: number])[]): Uint8Array {
  const bytes: number[] = [];
  for (const [sizeBytes, value] of fields) {
    for (let byte = 0; byte < sizeBytes; byte++) bytes.push(value >>> (8 * byte));
  }
  return new Uint8Array(bytes);
}

export function writeZip(entries: ReadonlyMap<string, ZipEntry>): Uint8Array {
  const body: Uint8Array[] = [];
  const directory: Uint8Array[] = [];
  let offset = 0;
  for (const [text, { data, method, dosTime, crc, sizeBytes, unixMode }] of entries) {
    const name = toBytes(text);
    const madeOn = unixMode === undefined ? MADE_ON.dos : MADE_ON.unix;
    const shared = record(
      [2, VERSION],
      [2, UTF8_NAMES],
      [2, method],
      [4, dosTime],
      [4, crc],
      [4, data.length],
      [4, sizeBytes],
      [4, name.length],
    );
    body.push(record([4, SIGNATURE.local]), shared, name, data);
    const opening = record([4, SIGNATURE.central], [2, (madeOn << 8) | VERSION]);
    const closing = record([2, 0], [4, 0], [2, 0], [2, unixMode ?? 0], [4, offset]);
    directory.push(opening, shared, closing, name);
    offset += HEADER_BYTES.local + name.length + data.length;
  }
  const listing = joinBytes(directory);
  const end = record(
    [4, SIGNATURE.end],
    [4, 0],
    [2, entries.size],
    [2, entries.size],
    [4, listing.length],
    [4, offset],
    [2, 0],
  );
  return joinBytes([...body, listing, end]);
}
