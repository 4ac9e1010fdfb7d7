// Flags in translated code. While the operation that set them is known, a condition is a plain comparison of its
// operands, and its record is stored only on paths where something else may read it.

import { Condition, conditionHolds, FlagsKind, flagsWrittenBy, packKind, recordFlags } from "../flags";
import { Does, Op } from "../ir";
import { Slot, STATE, State } from "../state";
import { callCore, close, const32, const64, get, Local, open, put, putAccess, set, with32, with64 } from "./function";
import { known, OWN_LOCAL } from "./knowledge";
import { Signature } from "./module";
import { cacheRegisters, pushSlot, slotBit } from "./registers";
import { Wasm, widened } from "./wasm";

const A: u32 = 0;
const B: u32 = 1;
const C: u32 = 2;

function operandCount(kind: FlagsKind): u32 {
  if (kind === FlagsKind.AddCarry || kind === FlagsKind.SubBorrow || kind === FlagsKind.ShiftDouble) return 3;
  return kind === FlagsKind.Explicit || kind === FlagsKind.Logic || kind >= FlagsKind.Increment ? 1 : 2;
}

function pushOperand(index: u32): void {
  const operand = known.flagOperand(index);
  if (operand.slot === <u32>Slot.Zero) const64(operand.constant);
  else get(operand.slot === OWN_LOCAL ? Local.FlagOperands + index : Local.Slots + operand.slot);
}

/** Stores the record of the flags, if any of them are live. */
export function storeFlags(live: u32): void {
  if (!live || !known.hasFlags || known.flagsStored) return;
  const32(0);
  const32(packKind(known.flagsKind, known.flagsSize));
  putAccess(Wasm.I32Store, STATE + offsetof<State>("flagsKind"));
  for (let index: u32 = 0; index < operandCount(known.flagsKind); index++) {
    const32(0);
    pushOperand(index);
    putAccess(Wasm.I64Store, STATE + offsetof<State>("flagsA") + index * 8);
  }
  known.flagsStored = true;
}

export function mustStoreFlags(live: u32): bool {
  return live !== 0 && known.hasFlags && !known.flagsStored;
}

function noteOperand(index: u32, slot: u32, constant: i64): void {
  const operand = known.flagOperand(index);
  if (slot !== <u32>Slot.Zero) cacheRegisters(slotBit(slot));
  operand.slot = slot;
  operand.constant = constant;
  if (slot === <u32>Slot.Zero || !constant) return;
  pushSlot(slot);
  with64(Wasm.I64Add, constant);
  set(Local.FlagOperands + index);
  operand.slot = OWN_LOCAL;
}

/** The record depends on the one before it, so the core merges them. */
function recordInCore(op: Op, live: u32): void {
  storeFlags(live);
  known.hasFlags = false;
  cacheRegisters((slotBit(op.a) | slotBit(op.b) | slotBit(op.d)) & ~slotBit(Slot.Zero));
  const counted = op.does === <u8>Does.FlagsIfCounted;
  if (counted) {
    pushSlot(Slot.T2);
    put(Wasm.I32Wrap);
    open(Wasm.If);
  }
  const32(packKind(op.detail, op.size));
  pushSlot(op.a);
  pushSlot(op.b);
  with64(Wasm.I64Add, op.constant);
  pushSlot(op.d);
  callCore(Signature.RecordFlags, recordFlags.index);
  if (counted) close();
}

export function translateFlags(op: Op, liveAfter: u32): void {
  if (op.does === <u8>Does.FlagsIfCounted || liveAfter & ~flagsWrittenBy(op.detail)) {
    recordInCore(op, liveAfter);
    return;
  }
  known.hasFlags = false;
  noteOperand(A, op.a, 0);
  noteOperand(B, operandCount(op.detail) > 1 ? op.b : Slot.Zero, op.constant);
  noteOperand(C, op.d, 0);
  known.hasFlags = true;
  known.flagsStored = false;
  known.flagsKind = op.detail;
  known.flagsSize = op.size;
}

// A value narrower than 64 bits is compared at the top of 32, where signs and carries come out right.

function unusedBits(): u32 {
  return 32 - known.flagsSize * 8;
}

function sized(opcode: Wasm): void {
  put(known.flagsSize === 8 ? widened(opcode) : opcode);
}

function pushAligned(index: u32): void {
  const operand = known.flagOperand(index);
  if (known.flagsSize === 8) {
    pushOperand(index);
  } else if (operand.slot === <u32>Slot.Zero) {
    const32((<u32>operand.constant) << unusedBits());
  } else {
    pushOperand(index);
    put(Wasm.I32Wrap);
    if (unusedBits()) with32(Wasm.I32Shl, unusedBits());
  }
}

function pushBoth(opcode: Wasm): void {
  pushAligned(A);
  pushAligned(B);
  sized(opcode);
}

function pushResult(kind: FlagsKind): void {
  if (kind === FlagsKind.Sub || kind === FlagsKind.Add || kind === FlagsKind.Test) {
    pushBoth(kind === FlagsKind.Sub ? Wasm.I32Sub : kind === FlagsKind.Add ? Wasm.I32Add : Wasm.I32And);
    return;
  }
  pushAligned(A);
  if (kind < FlagsKind.ShiftLeft || kind > FlagsKind.ShiftArithmetic) return;
  pushOperand(B);
  if (known.flagsSize < 8) put(Wasm.I32Wrap);
  sized(kind === FlagsKind.ShiftLeft ? Wasm.I32Shl : kind === FlagsKind.ShiftRight ? Wasm.I32ShrU : Wasm.I32ShrS);
  if (known.flagsSize < 4) with32(Wasm.I32And, u32.MAX_VALUE << unusedBits());
}

function againstZero(opcode: Wasm): void {
  if (known.flagsSize === 8) const64(0);
  else const32(0);
  sized(opcode);
}

/** The comparison that a condition other than overflow and parity makes of a subtraction's operands. */
function comparison(condition: u32): Wasm {
  const negated = (condition & 1) !== 0;
  switch (condition & ~1) {
    case Condition.Below:
      return negated ? Wasm.I32GeU : Wasm.I32LtU;
    case Condition.Equal:
      return negated ? Wasm.I32Ne : Wasm.I32Eq;
    case Condition.BelowOrEqual:
      return negated ? Wasm.I32GtU : Wasm.I32LeU;
    case Condition.LessOrEqual:
      return negated ? Wasm.I32GtS : Wasm.I32LeS;
    default:
      return negated ? Wasm.I32GeS : Wasm.I32LtS;
  }
}

function pushFloat(index: u32): void {
  pushAligned(index);
  put(known.flagsSize === 8 ? Wasm.F64FromBits : Wasm.F32FromBits);
}

function compareFloats(first: u32, second: u32, opcode: Wasm): void {
  pushFloat(first);
  pushFloat(second);
  put(known.flagsSize === 8 ? opcode : opcode - Wasm.F64Eq + Wasm.F32Eq);
}

/** Pushes the opposite of the condition, since an unordered pair sets all three flags. */
function pushFloatOpposite(code: u32): bool {
  if (code === <u32>Condition.Below || code === <u32>Condition.BelowOrEqual) {
    compareFloats(A, B, code === <u32>Condition.Below ? Wasm.F64Ge : Wasm.F64Gt);
  } else if (code === <u32>Condition.Equal) {
    compareFloats(A, B, Wasm.F64Lt);
    compareFloats(A, B, Wasm.F64Gt);
    put(Wasm.I32Or);
  } else if (code === <u32>Condition.Parity) {
    compareFloats(A, A, Wasm.F64Eq);
    compareFloats(B, B, Wasm.F64Eq);
    put(Wasm.I32And);
  } else {
    return false;
  }
  return true;
}

function pushCarry(kind: FlagsKind): bool {
  if (kind === FlagsKind.Carry) {
    pushOperand(A);
    put(Wasm.I32Wrap);
    with32(Wasm.I32And, 1);
  } else if (kind === FlagsKind.Add) {
    pushResult(kind);
    pushAligned(A);
    sized(Wasm.I32LtU);
  } else if (kind === FlagsKind.AddCarry || kind === FlagsKind.SubBorrow) {
    // a + b + c carries just when ~a - b - c borrows.
    for (let withCarry = 1; withCarry >= 0; withCarry--) {
      pushAligned(A);
      if (kind === FlagsKind.AddCarry && known.flagsSize === 8) with64(widened(Wasm.I32Xor), -1);
      else if (kind === FlagsKind.AddCarry) with32(Wasm.I32Xor, u32.MAX_VALUE << unusedBits());
      pushAligned(B);
      sized(withCarry ? Wasm.I32LeU : Wasm.I32LtU);
    }
    pushOperand(C);
    put(Wasm.I32Wrap);
    put(Wasm.Select);
  } else {
    return false;
  }
  return true;
}

/** Of a sum or a difference: the result's sign differs from a's, though b's sign could not explain that. */
function pushOverflow(kind: FlagsKind): void {
  pushResult(kind);
  pushAligned(A);
  sized(Wasm.I32Xor);
  if (kind === FlagsKind.Add) pushResult(kind);
  else pushAligned(A);
  pushAligned(B);
  sized(Wasm.I32Xor);
  sized(Wasm.I32And);
  againstZero(Wasm.I32LtS);
}

function hasResult(kind: FlagsKind): bool {
  if (kind >= FlagsKind.Sub && kind <= FlagsKind.Add) return true;
  if (kind >= FlagsKind.ShiftLeft && kind <= FlagsKind.ShiftDouble) return true;
  return kind === FlagsKind.Increment || kind === FlagsKind.Decrement;
}

/** False if this pair of operation and condition is too rare to have its own code. */
function pushFused(kind: FlagsKind, condition: u32): bool {
  const code: Condition = condition & ~1;
  const negated = (condition & 1) !== 0;
  const compares = code !== Condition.Overflow && code !== Condition.Parity;
  if (kind === FlagsKind.FloatCompare) {
    if (!pushFloatOpposite(code)) return false;
    if (!negated) put(Wasm.I32Eqz);
  } else if (kind === FlagsKind.Sub && compares && code !== Condition.Sign) {
    pushBoth(comparison(condition));
  } else if (
    ((kind === FlagsKind.Test || kind === FlagsKind.Logic) && compares) ||
    (hasResult(kind) && (code === Condition.Equal || code === Condition.Sign))
  ) {
    pushResult(kind);
    againstZero(comparison(condition));
  } else {
    if (code === Condition.Overflow && (kind === FlagsKind.Add || kind === FlagsKind.Sub)) pushOverflow(kind);
    else if (code !== Condition.Below || !pushCarry(kind)) return false;
    if (negated) put(Wasm.I32Eqz);
  }
  return true;
}

/** Pushes 1 if the condition holds, else 0. */
export function pushCondition(condition: u32): void {
  if (known.hasFlags && pushFused(known.flagsKind, condition)) return;
  storeFlags(u32.MAX_VALUE);
  const32(condition);
  callCore(Signature.Routine, conditionHolds.index);
}
