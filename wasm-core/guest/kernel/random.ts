// Random bytes from the host. Every new program wants a few, and asking is slow, so they are fetched in bulk.

import { fillRandom } from "./host";
import { Transfer } from "./io/transfer";

const POOL_BYTES = 1 << 14;
const POOL: usize = memory.data(POOL_BYTES);
let unusedBytes = 0;

/** Points at fresh bytes, which are good until the next call. */
export function takeRandom(sizeBytes: i32): usize {
  if (unusedBytes < sizeBytes) {
    fillRandom(POOL, POOL_BYTES);
    unusedBytes = POOL_BYTES;
  }
  unusedBytes -= sizeBytes;
  return POOL + unusedBytes;
}

export function putRandom(into: Transfer): void {
  while (into.remaining > 0 && !into.error) {
    const sizeBytes = min(into.remaining, POOL_BYTES);
    into.put(takeRandom(sizeBytes), sizeBytes);
  }
}
