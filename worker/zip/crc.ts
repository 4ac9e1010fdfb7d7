// The CRC-32 of a zip entry, and of two stretches joined, so that a save need not read again what did not change.

const POLYNOMIAL = 0xedb88320;
const TOP_BIT = 0x80000000;

const shifted = (crc: number): number => (crc & 1 ? POLYNOMIAL ^ (crc >>> 1) : crc >>> 1);
const TABLE = Int32Array.from({ length: 256 }, (_, byte) => Array.from({ length: 8 }).reduce(shifted, byte));
const afterByte = (crc: number): number => (TABLE[crc & 0xff] as number) ^ (crc >>> 8);
/** What a byte becomes with one, two and three more after it, so that four are taken at once. */
const AFTER_ONE = TABLE.map(afterByte);
const AFTER_TWO = AFTER_ONE.map(afterByte);
const AFTER_THREE = AFTER_TWO.map(afterByte);

export function crc32(bytes: Uint8Array): number {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  let crc = -1;
  let at = 0;
  for (; at + 4 <= bytes.length; at += 4) {
    const word = crc ^ view.getInt32(at, true);
    crc =
      (AFTER_THREE[word & 0xff] as number) ^
      (AFTER_TWO[(word >>> 8) & 0xff] as number) ^
      (AFTER_ONE[(word >>> 16) & 0xff] as number) ^
      (TABLE[word >>> 24] as number);
  }
  for (; at < bytes.length; at++) crc = afterByte(crc ^ view.getUint8(at));
  return ~crc >>> 0;
}

/** Of two polynomials, modulo the CRC's own. The top bit is the constant term. */
function product(a: number, b: number): number {
  let result = 0;
  let term = b;
  for (let bit = TOP_BIT; bit !== 0; bit >>>= 1, term = shifted(term)) if (a & bit) result ^= term;
  return result;
}

export function joinedCrc(first: number, second: number, secondBytes: number): number {
  let crc = first;
  let power = TOP_BIT >>> 8;
  for (let left = secondBytes; left > 0; left >>>= 1, power = product(power, power))
    if (left & 1) crc = product(crc, power);
  return (crc ^ second) >>> 0;
}
