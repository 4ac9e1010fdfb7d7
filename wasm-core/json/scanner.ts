// The one JSON scanner: RFC 8259 on raw bytes, refusing also whatever two readers could take differently.

import { input } from "../bytes/exchange";
import { Decimal } from "./decimal";
import { Fault, fault, faultAt, refuse } from "./fault";
import { repeatedKey } from "./keys";
import { decoded, QUOTE, scanString } from "./strings";
import { Kind, NODE_BYTES, Node, tape } from "./tape";

export const OPEN_OBJECT = 0x7b;
export const OPEN_ARRAY = 0x5b;
/** Each closing bracket is this far above its opening one. */
export const TO_CLOSING = 2;
export const COMMA = 0x2c;
export const COLON = 0x3a;
const TRUE_TEXT: u32 = 0x65757274;
const NULL_TEXT: u32 = 0x6c6c756e;
const FALSE_TEXT: u64 = 0x65736c6166;
/** A number this short, with no exponent, cannot overflow a double. */
const SURELY_FINITE_BYTES: usize = 308;
const NO_PARENT: usize = usize.MAX_VALUE;

class Pass {
  @inline static spaces(from: usize): usize {
    let at = from;
    if (load<u8>(at) === 0x20) at++;
    while (load<u8>(at) <= 0x20) {
      const bytes = v128.load(at);
      // Each of the four spaces has its own low nibble, which looks it up.
      const table = i8x16(0x20, 0, 0, 0, 0, 0, 0, 0, 0, 0x09, 0x0a, 0, 0, 0x0d, 0, 0);
      const others = i8x16.bitmask(i8x16.ne(bytes, i8x16.swizzle(table, v128.and(bytes, i8x16.splat(15)))));
      at += ctz(others | 0x10000);
      if (others) break;
    }
    return at;
  }

  @inline static digits(from: usize): usize {
    let at = from;
    let others: i32;
    do {
      others = i8x16.bitmask(i8x16.gt_u(i8x16.sub(v128.load(at), i8x16.splat(0x30)), i8x16.splat(9)));
      at += ctz(others | 0x10000);
    } while (!others);
    return at;
  }
}

function scanNumber(start: usize): usize {
  const digits = start + <usize>(load<u8>(start) === 0x2d);
  let at = Pass.digits(digits);
  if (at === digits) return refuse(digits === start ? Fault.Unexpected : Fault.BadNumber, at);
  if (load<u8>(digits) === 0x30 && at > digits + 1) return refuse(Fault.BadNumber, digits);
  if (load<u8>(at) === 0x2e) {
    const fraction = at + 1;
    at = Pass.digits(fraction);
    if (at === fraction) return refuse(Fault.BadNumber, at);
  }
  if ((load<u8>(at) | 0x20) === 0x65) {
    const sign = load<u8>(at, 1);
    const exponent = at + 1 + <usize>(sign === 0x2b || sign === 0x2d);
    at = Pass.digits(exponent);
    if (at === exponent) return refuse(Fault.BadNumber, at);
  } else if (at - start <= SURELY_FINITE_BYTES) return at;
  return Decimal.overflows(digits, at) ? refuse(Fault.HugeNumber, start) : at;
}

function scanWord(node: Node, at: usize): usize {
  const word = load<u32>(at);
  if (word === TRUE_TEXT) node.kind = Kind.True;
  else if (word === NULL_TEXT) node.kind = Kind.Null;
  else if ((load<u64>(at) & 0xffffffffff) === FALSE_TEXT) node.kind = Kind.False;
  else return refuse(Fault.Unexpected, at);
  return at + 4 + <usize>(node.kind === Kind.False);
}

/** Returns the position after the value and its trailing spaces, or 0. */
function scanValue(start: usize, maxDepth: u32, maxNodes: usize): usize {
  let at = start;
  let depth: u32 = 0;
  // The open array or object, as an offset into the tape. Until it closes, its link is its parent's offset.
  let open = NO_PARENT;
  let inObject = false;
  tape.size = 0;
  while (true) {
    at = Pass.spaces(at);
    let node = changetype<Node>(tape.reserve(2 * NODE_BYTES));
    if (inObject) {
      if (load<u8>(at) !== QUOTE) return refuse(Fault.Unexpected, at);
      at = inline.always(scanString(node, at));
      if (!at) return 0;
      at = Pass.spaces(at);
      if (load<u8>(at) !== COLON) return refuse(Fault.Unexpected, at);
      at = Pass.spaces(at + 1);
      node = node.first;
    }
    const offset = changetype<usize>(node) - tape.start;
    if (offset / NODE_BYTES >= maxNodes) return refuse(Fault.TooManyNodes, at);
    tape.size = offset + NODE_BYTES;
    node.start = at;
    const byte = <i32>load<u8>(at);
    if (byte === QUOTE) at = inline.always(scanString(node, at));
    else if (byte === OPEN_OBJECT || byte === OPEN_ARRAY) {
      if (depth >= maxDepth) return refuse(Fault.TooDeep, at);
      node.kind = byte === OPEN_OBJECT ? Kind.Object : Kind.Array;
      node.size = 0;
      at = Pass.spaces(at + 1);
      if (load<u8>(at) !== byte + TO_CLOSING) {
        node.link = open;
        open = offset;
        inObject = byte === OPEN_OBJECT;
        depth++;
        continue;
      }
      node.link = NODE_BYTES;
      at++;
    } else {
      node.kind = Kind.Number;
      at = byte <= 0x39 ? inline.always(scanNumber(at)) : inline.always(scanWord(node, at));
      node.size = at - node.start;
    }
    if (!at) return 0;

    // A value has ended, and so may the arrays and objects around it.
    while (true) {
      at = Pass.spaces(at);
      if (!depth) return at;
      const container = changetype<Node>(tape.start + open);
      container.size++;
      inObject = container.kind === Kind.Object;
      const mark = load<u8>(at++);
      if (mark === COMMA) break;
      if (mark !== (inObject ? OPEN_OBJECT : OPEN_ARRAY) + TO_CLOSING) return refuse(Fault.Unexpected, at - 1);
      const parent = container.link;
      container.link = tape.size - open;
      const repeated = inObject && container.size > 1 ? repeatedKey(container) : null;
      if (repeated) return refuse(Fault.DuplicateKey, repeated.link);
      open = parent;
      depth--;
    }
  }
}

/** Scans the input's first bytes onto the tape, in place of the last text. Keys count as nodes. */
export function jsonScan(sizeBytes: usize, maxDepth: u32, maxNodes: usize): Fault {
  const end = input.start + sizeBytes;
  // No rule accepts a zero byte, so nothing else need check for the end.
  store<u8>(end, 0);
  decoded.size = 0;
  decoded.reserve(sizeBytes);
  const at = scanValue(input.start, maxDepth, maxNodes);
  if (at === end) return Fault.None;
  if (at) refuse(Fault.TrailingText, at);
  return faultAt >= end ? Fault.Ended : fault;
}

export function jsonFaultOffset(): usize {
  return faultAt - input.start;
}
