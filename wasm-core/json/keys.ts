// Orders an object's keys as RFC 8785 does, and finds a key that is there twice.

import { Buffer } from "../bytes/buffer";
import { sharedPrefix } from "../bytes/compare";
import { Node } from "./tape";

/** Up to this many keys, comparing every pair beats sorting. */
const FEW_KEYS = 12;

/** A stack of sorted keys, as pointers to their nodes, for the objects that are being written. */
export const sortedKeys = new Buffer();
const spare = new Buffer();

export function keyAt(index: i32): Node {
  return changetype<Node>(sortedKeys.int(index));
}

/** The order of UTF-16 code units, which differs from UTF-8's only in putting U+E000 to U+FFFF last. */
function isAfter(a: Node, b: Node): bool {
  const shortest = min(a.size, b.size);
  const shared = sharedPrefix(a.start, b.start, shortest);
  if (shared === shortest) return a.size > b.size;
  const x = load<u8>(a.start + shared);
  const y = load<u8>(b.start + shared);
  return min(x, y) >= 0xee && x >= 0xf0 !== y >= 0xf0 ? x < y : x > y;
}

/** A stable merge sort, which takes one pass over keys that are already in order. */
function sort(from: i32, to: i32): void {
  if (to - from <= FEW_KEYS) {
    for (let next = from + 1; next < to; next++) {
      const key = keyAt(next);
      let at = next;
      for (; at > from && isAfter(keyAt(at - 1), key); at--) sortedKeys.setInt(at, sortedKeys.int(at - 1));
      sortedKeys.setInt(at, changetype<i32>(key));
    }
    return;
  }
  const middle = (from + to) >> 1;
  sort(from, middle);
  sort(middle, to);
  if (!isAfter(keyAt(middle - 1), keyAt(middle))) return;
  spare.size = 0;
  spare.append(sortedKeys.start + from * 4, (middle - from) * 4);
  for (let left = 0, right = middle, at = from; left < middle - from; at++) {
    const takesRight = right < to && isAfter(changetype<Node>(spare.int(left)), keyAt(right));
    sortedKeys.setInt(at, takesRight ? sortedKeys.int(right++) : spare.int(left++));
  }
}

/** Pushes the object's keys, in order, and returns the index of the first. */
export function pushSortedKeys(object: Node): i32 {
  const first = <i32>(sortedKeys.size >> 2);
  let key = object.first;
  for (let left = object.size; left; left--) {
    sortedKeys.push<i32>(changetype<i32>(key));
    key = key.first.next;
  }
  sort(first, first + <i32>object.size);
  return first;
}

/** The second of two equal keys, if any. */
export function repeatedKey(object: Node): Node | null {
  const count = <i32>object.size;
  sortedKeys.size = 0;
  if (count > FEW_KEYS) {
    pushSortedKeys(object);
    for (let index = 1; index < count; index++) if (keyAt(index).sameText(keyAt(index - 1))) return keyAt(index);
    return null;
  }
  // One bit for each key's length and last byte: only a key whose bit is taken can be a repeat.
  let taken: u64 = 0;
  let key = object.first;
  for (let left = count; left; left--) {
    const last = key.size ? <u64>load<u8>(key.start + key.size - 1) : 0;
    const bit = (<u64>1) << (<u64>key.size * 11 + last);
    if (taken & bit) {
      for (let other = object.first; other !== key; other = other.first.next) if (other.sameText(key)) return key;
    }
    taken |= bit;
    key = key.first.next;
  }
  return null;
}
