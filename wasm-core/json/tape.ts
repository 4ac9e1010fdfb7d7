// What the scanner leaves behind: every key and value as one node, in the order of the text.

import { Buffer } from "../bytes/buffer";
import { sameBytes } from "../bytes/compare";

export const enum Kind {
  Object,
  Array,
  /** A string whose bytes in the text are its value. */
  PlainString,
  /** A string that had escapes. Its node points at a decoded copy. */
  DecodedString,
  Number,
  True,
  False,
  Null,
}

export const NODE_BYTES: usize = 16;
export const tape = new Buffer();

@unmanaged
export class Node {
  kind: Kind;
  /** A string's UTF-8 value; for anything else, its text. */
  start: usize;
  /** In bytes; for an array or object, in members. */
  size: usize;
  /** For an array or object, the bytes of tape that it spans. For a string, where it is in the text. */
  link: usize;

  /** An array's first item, an object's first key, or a key's value. */
  @inline get first(): Node {
    return changetype<Node>(changetype<usize>(this) + NODE_BYTES);
  }

  /** The node after this one and all that it holds. */
  @inline get next(): Node {
    return changetype<Node>(changetype<usize>(this) + (this.kind <= Kind.Array ? this.link : NODE_BYTES));
  }

  @inline get isString(): bool {
    return this.kind === Kind.PlainString || this.kind === Kind.DecodedString;
  }

  @inline sameText(other: Node): bool {
    return this.size === other.size && sameBytes(this.start, other.start, this.size);
  }

  /** An object's value for an ASCII key. */
  @inline member(name: string): Node | null {
    if (this.kind !== Kind.Object) return null;
    let key = this.first;
    for (let left = this.size; left; left--) {
      if (key.size === <usize>name.length && key.spells(name)) return key.first;
      key = key.first.next;
    }
    return null;
  }

  /** The value of a whole number of at most nine digits, else -1. */
  get count(): i32 {
    if (this.kind !== Kind.Number || this.size > 9) return -1;
    let value = 0;
    for (let at: usize = 0; at < this.size; at++) {
      const digit = <u32>load<u8>(this.start + at) - 0x30;
      if (digit > 9) return -1;
      value = value * 10 + <i32>digit;
    }
    return value;
  }

  @inline private spells(name: string): bool {
    let at = 0;
    while (at < name.length && load<u8>(this.start + at) === load<u16>(changetype<usize>(name) + at * 2)) at++;
    return at === name.length;
  }
}

export function root(): Node {
  return changetype<Node>(tape.start);
}
