// The intermediate form: what an instruction is lowered to, once, for the interpreter and the translator alike.
//
// `d`, `a` and `b` name slots. B is slot b plus the constant, and the address is `a + (b << detail) + constant`.
// An operation ignores the bits of its inputs above `size`, and clears them in its result.
//
// An instruction's accesses to memory that can fail come before its other effects, so it can always be restarted.

export const enum Does {
  /** d = the address. Also every move and zero extension. */
  Add,
  // d = a op B. A count is taken modulo 64 at size 8, else modulo 32. Rotations are of size 4 or 8.
  Sub,
  And,
  Or,
  Xor,
  Mul,
  ShiftLeft,
  ShiftRight,
  ShiftArithmetic,
  RotateLeft,
  RotateRight,
  MulHighUnsigned,
  MulHighSigned,
  /** d = a, sign-extended from `detail` bytes. */
  Extend,
  /** d = all of a, with `size` bytes at bit `detail` replaced by B. */
  Insert,
  // Of all 64 bits of a.
  LeadingZeros,
  TrailingZeros,
  CountOnes,
  /** d = the bits of the float of `size` nearest to the signed a. */
  IntegerToFloat,
  /** d = a, the bits of a float of `detail` bytes, truncated; the lowest integer if it does not fit. */
  FloatToInteger,

  Load,
  /** A load that fails where a store would, so that the store which follows cannot. */
  LoadToWrite,
  /** Stores slot d. */
  Store,
  /** The rest of the vector becomes zero. */
  VectorLoad,
  VectorStore,

  /** Records the `FlagsKind` in `detail`, of a, B and slot d. */
  Flags,
  /** The same, unless the count in T2 is 0. */
  FlagsIfCounted,
  /** d = 1 if the condition in `detail` holds, else 0. */
  SetIf,
  /** d = B if it holds, else a. */
  Select,

  VectorMove,
  /** d = the 16 bytes at the host address in the constant. */
  VectorConstant,
  // `detail` is a `Simd` opcode.
  VectorUnary,
  VectorBinary,
  /** By the constant. */
  VectorShift,
  /** Slot d = the top bit of each lane of vector a. */
  VectorSigns,
  /** d = bytes of a (0-15) and b (16-31), chosen by the 16 bytes at the host address in the constant. */
  VectorShuffle,
  /** Slot d = lane `detail` of vector a. */
  VectorExtract,
  /** d = a, with lane `detail` replaced by B. */
  VectorInsert,

  /** A `Routine` that is called only if slot d is not 0. It may change only T1, the slot or the vector. */
  RoutineIf,
  /** Calls a function of the core, for what is rare or long. */
  Routine,

  // One of these ends each block.
  /** To the block's `next`. */
  Jump,
  /** To its `taken` if the condition in `detail` holds, else to `next`. */
  Branch,
  BranchIfNonZero,
  /** To `taken`, expecting a return to `next`. */
  Call,
  /** These three go to the address B. */
  CallTo,
  JumpTo,
  Return,
  /** Stops for the reason in `detail`, at the address B. */
  Trap,
}

/** What a routine does besides writing T0 to T3 and vectors. */
export const enum Effect {
  None = 0,
  SetsFlags = 1,
  /** Reads them, or changes only some. */
  UsesFlags = 2,
  /** Touches guest memory or general registers. */
  Anything = 4,
}

export const OP_BYTES: u32 = 16;

@unmanaged
export class Op {
  does: u8;
  size: u8;
  d: u8;
  a: u8;
  b: u8;
  detail: u8;
  /** How far into its block this operation's instruction starts. */
  offsetBytes: u16;
  constant: i64;

  @inline
  get following(): Op {
    return changetype<Op>(changetype<usize>(this) + OP_BYTES);
  }

  @inline
  get preceding(): Op {
    return changetype<Op>(changetype<usize>(this) - OP_BYTES);
  }

  @inline
  get endsBlock(): bool {
    return this.does >= <u8>Does.Jump;
  }

  // A routine's constant holds these three.
  @inline
  get routineIndex(): u32 {
    return <u32>this.constant;
  }

  @inline
  get parameter(): u32 {
    return <u16>(this.constant >> 32);
  }

  @inline
  get effects(): u32 {
    return <u32>(this.constant >> 48);
  }
}

/** Returns false when the instruction cannot finish, having said why with `Run.fail`. */
export type Routine = (op: Op) => bool;

export function sizeMask(sizeBytes: u32): u64 {
  return u64.MAX_VALUE >> (64 - sizeBytes * 8);
}

export function signExtend(value: u64, sizeBytes: u32): i64 {
  const unused = <i64>(64 - sizeBytes * 8);
  return ((<i64>value) << unused) >> unused;
}
