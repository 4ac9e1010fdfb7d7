// What the ledger knows of each element: its version, and whether someone else holds its lock.

import { Buffer } from "../bytes/buffer";
import { Interner } from "../bytes/interner";
import { Node } from "../json/tape";

/** The host has not yet told the core this element's version. */
export const UNKNOWN = -1;

@unmanaged
export class Element {
  version: i32;
  /** The latest decision that found it locked against the author, and the latest that named it. */
  lockedIn: u32;
  namedIn: u32;
}

const names = new Buffer();
const numbers = new Interner(names);
const elements = new Buffer();

export function forgetElements(): void {
  names.size = elements.size = 0;
  numbers.clear(0);
}

export function elementCount(): i32 {
  return numbers.count;
}

/** Good until the next new name. */
export function elementAt(number: i32): Element {
  return changetype<Element>(elements.start + <usize>number * offsetof<Element>());
}

export function numberOf(name: Node): i32 {
  const offset = names.size;
  const known = numbers.count;
  names.append(name.start, name.size);
  const number = numbers.intern(offset, name.size);
  if (number < known) names.size = offset;
  else {
    const added = changetype<Element>(elements.extend(offsetof<Element>()));
    added.version = UNKNOWN;
    added.lockedIn = added.namedIn = 0;
  }
  return number;
}
