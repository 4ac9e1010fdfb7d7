// Finds where an object starts in a pack, reading only a little of the pack's index.

import { BothyError } from "../errors.ts";
import { compareBytes, OID_BYTES } from "./oids.ts";
import { INDEX_MAGIC, VERSION } from "./pack-format.ts";
import type { ReadPart } from "./pack-windows.ts";

const FAN_OUT_AT = 8;
const OIDS_AT = FAN_OUT_AT + 4 * 256;
/** An offset from this on is a place in the table of 64-bit offsets. */
const LONG_OFFSET = 2 ** 31;

export type FindOffset = (oid: Uint8Array) => Promise<number | undefined>;

export async function openPackIndex(read: ReadPart): Promise<FindOffset> {
  const fieldsAt = async (offsetBytes: number, lengthBytes: number): Promise<DataView> => {
    const bytes = await read(offsetBytes, lengthBytes);
    if (bytes.length < lengthBytes) throw new BothyError("git-damaged", "A pack's index is cut short.");
    return new DataView(bytes.buffer, bytes.byteOffset, lengthBytes);
  };
  const head = await fieldsAt(0, OIDS_AT);
  if (head.getUint32(0) !== INDEX_MAGIC || head.getUint32(4) !== VERSION)
    throw new BothyError("git-unsupported", `A pack's index is not of version ${VERSION}.`);
  const countUpTo = (firstByte: number): number => (firstByte < 0 ? 0 : head.getUint32(FAN_OUT_AT + 4 * firstByte));
  const count = countUpTo(0xff);
  // Each object's CRC lies between the ids and the offsets.
  const offsetsAt = OIDS_AT + count * (OID_BYTES + 4);

  const offsetOf = async (position: number): Promise<number> => {
    const short = (await fieldsAt(offsetsAt + 4 * position, 4)).getUint32(0);
    if (short < LONG_OFFSET) return short;
    return Number((await fieldsAt(offsetsAt + 4 * count + 8 * (short - LONG_OFFSET), 8)).getBigUint64(0));
  };
  return async (oid) => {
    const firstByte = oid[0] as number;
    for (let [low, high] = [countUpTo(firstByte - 1), countUpTo(firstByte)]; low < high; ) {
      const middle = Math.floor((low + high) / 2);
      const order = compareBytes(oid, await read(OIDS_AT + OID_BYTES * middle, OID_BYTES));
      if (order === 0) return offsetOf(middle);
      if (order < 0) high = middle;
      else low = middle + 1;
    }
    return undefined;
  };
}
