// Lazy flags: the record of the last operation that set them, and how each flag follows from it.

import { state } from "./state";

export const CF: u32 = 1 << 0;
export const PF: u32 = 1 << 2;
export const AF: u32 = 1 << 4;
export const ZF: u32 = 1 << 6;
export const SF: u32 = 1 << 7;
export const DF: u32 = 1 << 10;
export const OF: u32 = 1 << 11;
export const STATUS_FLAGS: u32 = CF | PF | AF | ZF | SF | OF;

const ALIGNMENT_CHECK: u32 = 1 << 18;
const ID: u32 = 1 << 21;
/** The reserved bit and the interrupt flag, which user code always sees set. */
const ALWAYS_SET: u32 = 0x202;

/** What set the flags. The operands are named a, b and c. */
export const enum FlagsKind {
  /** a holds the flags themselves. */
  Explicit,
  Sub,
  /** a & b. */
  Test,
  /** a is the result. */
  Logic,
  Add,
  /** a + b + c and a - b - c, where c is the carry. */
  AddCarry,
  SubBorrow,
  /** a * b. */
  MulSigned,
  MulUnsigned,
  /** a shifted by b, which is not 0. */
  ShiftLeft,
  ShiftRight,
  ShiftArithmetic,
  /** a is the result, b the operand before it, and bit 0 of c the last bit shifted out. */
  ShiftDouble,
  /** a and b are the bits of two floats of the size. */
  FloatCompare,
  // These leave some flags as they were.
  /** a is the result. */
  Increment,
  Decrement,
  RotateLeft,
  RotateRight,
  /** Bit 0 of a is the carry. */
  Carry,
}

/** The condition codes, in encoding order. Each odd one is the opposite of the one before. */
export const enum Condition {
  Overflow = 0,
  Below = 2,
  AboveOrEqual = 3,
  Equal = 4,
  NotEqual = 5,
  BelowOrEqual = 6,
  Sign = 8,
  Parity = 10,
  Less = 12,
  LessOrEqual = 14,
}

export function flagsWrittenBy(kind: FlagsKind): u32 {
  if (kind < FlagsKind.Increment) return STATUS_FLAGS;
  if (kind <= FlagsKind.Decrement) return STATUS_FLAGS & ~CF;
  return kind === FlagsKind.Carry ? CF : CF | OF;
}

export function flagsReadBy(condition: u32): u32 {
  switch (condition & ~1) {
    case Condition.Overflow:
      return OF;
    case Condition.Below:
      return CF;
    case Condition.Equal:
      return ZF;
    case Condition.BelowOrEqual:
      return CF | ZF;
    case Condition.Sign:
      return SF;
    case Condition.Parity:
      return PF;
    case Condition.Less:
      return SF | OF;
    default:
      return ZF | SF | OF;
  }
}

/** A kind and an operand size as one number, for `State.flagsKind`. The low byte is how many top bits are unused. */
export function packKind(kind: FlagsKind, sizeBytes: u32): u32 {
  return (kind << 8) | (64 - sizeBytes * 8);
}

export function multiplyHighUnsigned(a: u64, b: u64): u64 {
  const low = <u64>(<u32>a) * <u32>b;
  const middle = (a >> 32) * <u32>b + (low >> 32);
  const other = <u64>(<u32>a) * (b >> 32) + <u32>middle;
  return (a >> 32) * (b >> 32) + (middle >> 32) + (other >> 32);
}

export function multiplyHighSigned(a: i64, b: i64): i64 {
  return <i64>multiplyHighUnsigned(a, b) - ((a >> 63) & b) - ((b >> 63) & a);
}

// Below, values are shifted to the top of 64 bits, so one formula serves every size.

function resultFlags(result: u64, unused: u64): u32 {
  const parity = popcnt<u32>(<u32>(result >> unused) & 0xff) & 1 ? 0 : PF;
  return parity | (result ? 0 : ZF) | (<i64>result < 0 ? SF : 0);
}

/** `carries` has a bit set wherever a carry or borrow came out of that position. */
function arithmeticFlags(result: u64, carries: u64, unused: u64): u32 {
  const overflow = <i64>(carries ^ (carries << 1)) < 0 ? OF : 0;
  return resultFlags(result, unused) | <u32>(carries >> 63) | (((<u32>(carries >> unused)) << 1) & AF) | overflow;
}

function sumFlags(a: u64, b: u64, carry: u64, unused: u64): u32 {
  const sum = a + b + (carry << unused);
  return arithmeticFlags(sum, (a & b) | ((a | b) & ~sum), unused);
}

function differenceFlags(a: u64, b: u64, borrow: u64, unused: u64): u32 {
  const difference = a - b - (borrow << unused);
  return arithmeticFlags(difference, (~a & b) | ((~a | b) & difference), unused);
}

function shiftFlags(result: u64, before: u64, carry: u64, unused: u64): u32 {
  return resultFlags(result, unused) | (<u32>carry & CF) | (<i64>(result ^ before) < 0 ? OF : 0);
}

function floatFlags(a: f64, b: f64): u32 {
  return a > b ? 0 : a < b ? CF : a === b ? ZF : ZF | PF | CF;
}

function evaluate(packed: u32, rawA: u64, rawB: u64, c: u64): u32 {
  const unused = <u64>(packed & 0xff);
  const a = rawA << unused;
  const b = rawB << unused;
  const one = (<u64>1) << unused;
  switch (packed >> 8) {
    case FlagsKind.Explicit:
      return <u32>rawA & STATUS_FLAGS;
    case FlagsKind.Sub:
      return differenceFlags(a, b, 0, unused);
    case FlagsKind.Test:
      return resultFlags(a & b, unused);
    case FlagsKind.Logic:
      return resultFlags(a, unused);
    case FlagsKind.Add:
      return sumFlags(a, b, 0, unused);
    case FlagsKind.AddCarry:
      return sumFlags(a, b, c, unused);
    case FlagsKind.SubBorrow:
      return differenceFlags(a, b, c, unused);
    case FlagsKind.MulSigned: {
      const factor = <i64>b >> unused;
      return multiplyHighSigned(a, factor) === (<i64>a * factor) >> 63 ? 0 : CF | OF;
    }
    case FlagsKind.MulUnsigned:
      return multiplyHighUnsigned(a, b >> unused) ? CF | OF : 0;
    case FlagsKind.ShiftLeft:
      return shiftFlags(a << rawB, a, (a << (rawB - 1)) >> 63, unused);
    case FlagsKind.ShiftRight:
      return shiftFlags((a >> rawB) & -one, a, (a >> unused) >> (rawB - 1), unused);
    case FlagsKind.ShiftArithmetic:
      return shiftFlags((<i64>a >> rawB) & -one, a, (<i64>a >> unused) >> (rawB - 1), unused);
    case FlagsKind.ShiftDouble:
      return shiftFlags(a, b, c, unused);
    case FlagsKind.FloatCompare:
      if (unused) return floatFlags(reinterpret<f32>(<u32>rawA), reinterpret<f32>(<u32>rawB));
      return floatFlags(reinterpret<f64>(rawA), reinterpret<f64>(rawB));
    case FlagsKind.Increment:
      return sumFlags(a - one, one, 0, unused);
    case FlagsKind.Decrement:
      return differenceFlags(a + one, one, 0, unused);
    case FlagsKind.RotateLeft:
      return (<u32>rawA & CF) | (((a >> 63) ^ rawA) & 1 ? OF : 0);
    case FlagsKind.RotateRight:
      return <u32>(a >> 63) | (<i64>(a ^ (a << 1)) < 0 ? OF : 0);
    default:
      return <u32>rawA & CF;
  }
}

export function statusFlags(): u32 {
  const now = state();
  return evaluate(now.flagsKind, now.flagsA, now.flagsB, now.flagsC);
}

export function setStatusFlags(flags: u32): void {
  state().flagsKind = packKind(FlagsKind.Explicit, 8);
  state().flagsA = flags;
}

/** Records an operation. One that leaves some flags alone is worked out now, as the old record is about to go. */
export function recordFlags(packed: u32, a: u64, b: u64, c: u64): void {
  const written = flagsWrittenBy(packed >> 8);
  if (written !== STATUS_FLAGS) {
    setStatusFlags((statusFlags() & ~written) | (evaluate(packed, a, b, c) & written));
    return;
  }
  const now = state();
  now.flagsKind = packed;
  now.flagsA = a;
  now.flagsB = b;
  now.flagsC = c;
}

export function conditionHolds(condition: u32): bool {
  const now = state();
  const kind = now.flagsKind >> 8;
  const code = condition & ~1;
  const negated = <bool>(condition & 1);
  // Nearly every branch follows a comparison or a test, and needs no flags worked out.
  if (kind - FlagsKind.Sub <= <u32>(FlagsKind.Logic - FlagsKind.Sub)) {
    const unused = <u64>now.flagsKind;
    const a = (kind === FlagsKind.Test ? now.flagsA & now.flagsB : now.flagsA) << unused;
    const b = kind === FlagsKind.Sub ? now.flagsB << unused : 0;
    if (code === Condition.Equal) return (a === b) !== negated;
    if (code === Condition.BelowOrEqual) return a <= b !== negated;
    if (code === Condition.LessOrEqual) return <i64>a <= <i64>b !== negated;
    if (code === Condition.Below) return a < b !== negated;
    if (code === Condition.Less) return <i64>a < <i64>b !== negated;
  }
  const flags = statusFlags();
  if (code < <u32>Condition.Less) return ((flags & flagsReadBy(code)) !== 0) !== negated;
  const less = ((flags & SF) !== 0) !== ((flags & OF) !== 0);
  return (less || (code === Condition.LessOrEqual && (flags & ZF) !== 0)) !== negated;
}

/** RFLAGS. */
export function readFlags(): u64 {
  return statusFlags() | state().controlFlags | ALWAYS_SET;
}

/** Sets the bits of RFLAGS that user code may set. */
export function writeFlags(flags: u64): void {
  setStatusFlags(<u32>flags & STATUS_FLAGS);
  state().controlFlags = <u32>flags & (DF | ALIGNMENT_CHECK | ID);
}
