// Compares and hashes runs of bytes. Each may read up to 15 bytes past a run, which a Buffer allows.

/** How many leading bytes two runs share, up to `limit`. */
export function sharedPrefix(a: usize, b: usize, limit: usize): usize {
  for (let at: usize = 0; at < limit; at += 16) {
    const differing = i8x16.bitmask(i8x16.ne(v128.load(a + at), v128.load(b + at)));
    if (differing) return min(at + <usize>ctz(differing), limit);
  }
  return limit;
}

/** How many bytes before the two ends are the same, up to `limit`. */
export function sharedSuffix(aEnd: usize, bEnd: usize, limit: usize): usize {
  let count: usize = 0;
  while (count + 8 <= limit && load<u64>(aEnd - count - 8) === load<u64>(bEnd - count - 8)) count += 8;
  while (count < limit && load<u8>(aEnd - count - 1) === load<u8>(bEnd - count - 1)) count++;
  return count;
}

export function sameBytes(a: usize, b: usize, sizeBytes: usize): bool {
  return inline.always(sharedPrefix(a, b, sizeBytes)) === sizeBytes;
}

const ODD_MULTIPLIER: u64 = 0x9e3779b97f4a7c15;

/** For hash tables only. */
export function quickHash(start: usize, sizeBytes: usize): u32 {
  let hash = <u64>sizeBytes;
  let at = start;
  let left = sizeBytes;
  for (; left >= 8; left -= 8) {
    hash = rotl<u64>((hash ^ load<u64>(at)) * ODD_MULTIPLIER, 29);
    at += 8;
  }
  const tail = load<u64>(at) & (((<u64>1) << (<u64>left * 8)) - 1);
  hash = (hash ^ tail) * ODD_MULTIPLIER;
  return <u32>(((hash ^ (hash >> 32)) * ODD_MULTIPLIER) >> 32);
}
