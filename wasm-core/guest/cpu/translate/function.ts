// Writes one Wasm function: its instructions, its locals as they are first used, and its nesting.

import { Slot, Vector } from "../state";
import { Batch, Relays, Signature } from "./module";
import { Bytes, Type, Wasm } from "./wasm";

export const GROUP_COUNT: u32 = 6;

/** Every local that a function may have. The first two are a `Runner`'s parameters. */
export const enum Local {
  Entry,
  Depth,
  /** The operation or block that a way out of the function is about. */
  Site,
  /** A pointer into a table, for a few instructions. */
  Pointer,
  Hosts,
  // The rest are 64 bits wide, up to the vectors.
  Rooms = Hosts + GROUP_COUNT,
  Address = Rooms + GROUP_COUNT,
  Scratch,
  FlagOperands = Scratch + 3,
  Slots = FlagOperands + 3,
  Vectors = Slots + Slot.Count,
  Count = Vectors + Vector.Count,
}

export const enum Likely {
  No,
  Yes,
  Unknown,
}

const PARAMETER_COUNT: u32 = 2;
const code = new Bytes();
const localTypes = new Bytes();
const head = new Bytes();
/** For each local, its index in this function, or 0 if it is unused so far. */
const LOCAL_INDEXES: usize = memory.data(Local.Count);
/** Offsets in `code`, each doubled and plus 1 if that branch is likely taken. */
const hints: u32[] = [];
let depth: u32 = 0;

export function beginFunction(): void {
  code.length = localTypes.length = depth = 0;
  hints.length = 0;
  memory.fill(LOCAL_INDEXES, 0, Local.Count);
}

export function endFunction(batch: Batch): void {
  code.byte(Wasm.End);
  head.length = 0;
  head.unsigned(localTypes.length);
  for (let index: u32 = 0; index < localTypes.length; index++) {
    head.unsigned(1);
    head.byte(load<u8>(localTypes.start + index));
  }
  batch.bodies.unsigned(head.length + code.length);
  batch.bodies.append(head);
  batch.bodies.append(code);
  batch.hints.unsigned(Relays.count + batch.count++);
  batch.hints.unsigned(hints.length);
  for (let index = 0; index < hints.length; index++) {
    batch.hints.unsigned(head.length + (hints[index] >> 1));
    batch.hints.unsigned(1);
    batch.hints.byte(hints[index] & 1);
  }
}

export function put(opcode: Wasm): void {
  code.byte(opcode);
}

export function putSimd(opcode: u32): void {
  code.byte(Wasm.SimdPrefix);
  code.unsigned(opcode);
}

export function putUnsigned(value: u32): void {
  code.unsigned(value);
}

export function putBytes(source: usize, sizeBytes: u32): void {
  code.copy(source, sizeBytes);
}

export function const32(value: u32): void {
  code.byte(Wasm.I32Const);
  code.signed(<i32>value);
}

export function const64(value: i64): void {
  code.byte(Wasm.I64Const);
  code.signed(value);
}

/** Applies a 32-bit operation to the top of the stack and a constant. */
export function with32(opcode: Wasm, value: u32): void {
  const32(value);
  code.byte(opcode);
}

export function with64(opcode: Wasm, value: i64): void {
  const64(value);
  code.byte(opcode);
}

/** What follows a load's or store's opcode. No alignment is promised. */
export function putOffset(offset: usize): void {
  code.byte(0);
  code.unsigned(<u32>offset);
}

export function putAccess(opcode: Wasm, offset: usize): void {
  code.byte(opcode);
  putOffset(offset);
}

/** Loads from a fixed address. */
export function loadAt(opcode: Wasm, address: usize): void {
  const32(0);
  putAccess(opcode, address);
}

function putLocal(opcode: Wasm, local: Local): void {
  let index: u32 = local < <i32>PARAMETER_COUNT ? local : load<u8>(LOCAL_INDEXES + local);
  if (!index && local !== Local.Entry) {
    index = PARAMETER_COUNT + localTypes.length;
    store<u8>(LOCAL_INDEXES + local, index);
    localTypes.byte(local < Local.Rooms ? Type.I32 : local < Local.Vectors ? Type.I64 : Type.V128);
  }
  code.byte(opcode);
  code.byte(index);
}

export function get(local: Local): void {
  putLocal(Wasm.LocalGet, local);
}

export function set(local: Local): void {
  putLocal(Wasm.LocalSet, local);
}

export function tee(local: Local): void {
  putLocal(Wasm.LocalTee, local);
}

function hint(likely: Likely): void {
  if (likely !== Likely.Unknown) hints.push((code.length << 1) | likely);
}

/** Opens a block, loop or `if`, and returns the label that branches to it. */
export function open(opcode: Wasm, likely: Likely = Likely.Unknown, result: Type = Type.None): u32 {
  hint(likely);
  code.byte(opcode);
  code.byte(result);
  return ++depth;
}

export function close(): void {
  code.byte(Wasm.End);
  depth--;
}

export function putLabel(label: u32): void {
  code.unsigned(depth - label);
}

export function branch(label: u32): void {
  code.byte(Wasm.Br);
  putLabel(label);
}

export function branchIf(label: u32, likely: Likely): void {
  hint(likely);
  code.byte(Wasm.BrIf);
  putLabel(label);
}

/** Calls the function whose index is on the stack. */
export function callIndexed(signature: Signature, opcode: Wasm = Wasm.CallIndirect): void {
  if (Relays.count) {
    code.byte(opcode === Wasm.CallIndirect ? Wasm.Call : Wasm.ReturnCall);
    code.unsigned(signature);
    return;
  }
  code.byte(opcode);
  code.unsigned(signature);
  code.unsigned(0);
}

/** Calls a function of the core. */
export function callCore(signature: Signature, index: u32): void {
  const32(index);
  callIndexed(signature);
}
