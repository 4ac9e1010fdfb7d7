// The registers of the running thread, at fixed addresses so that translated code can name them.

/** The general registers in encoding order, then the other values that an operation can name. */
export const enum Slot {
  Rax,
  Rcx,
  Rdx,
  Rbx,
  Rsp,
  Rbp,
  Rsi,
  Rdi,
  R8,
  R9,
  R10,
  R11,
  R12,
  R13,
  R14,
  R15,
  FsBase,
  GsBase,
  /** An `X87Stack`, which MMX instructions set. */
  X87Stack,
  /** Always 0, so that "a slot plus a constant" covers registers and immediates alike. */
  Zero,
  /** Temporaries last for one instruction. */
  T0,
  T1,
  T2,
  T3,
  T4,
  T5,
  Count,
}

/** XMM0 to XMM15 are vector slots 0 to 15. */
export const enum Vector {
  Xmm0,
  /** Zero while SSE rounds to nearest, as Wasm does, and NaNs otherwise. */
  Directed = 16,
  /** The x87's eight physical registers, whose significands are the MMX registers. */
  X87,
  T0 = X87 + 8,
  T1,
  T2,
  T3,
  T4,
  Count,
}

export const X87_REGISTER_BYTES: u32 = 16;

@unmanaged
export class State {
  rip: u64;
  /** The last operation that set flags, and its operands. They are worked out only when something reads them. */
  flagsA: u64;
  flagsB: u64;
  flagsC: u64;
  flagsKind: u32;
  /** The bits of RFLAGS that no arithmetic changes: direction, alignment check and ID. */
  controlFlags: u32;
  mxcsr: u32;
  x87Control: u16;
  /** The status word without the top of the stack. */
  x87Status: u16;
}

@unmanaged
export class X87Stack {
  top: u8;
  /** One bit for each physical register that holds a value. */
  valid: u8;
}

const SLOTS_OFFSET: u32 = 64;
const VECTORS_OFFSET: u32 = SLOTS_OFFSET + 208;
export const STATE_BYTES: u32 = VECTORS_OFFSET + Vector.Count * 16;

export const STATE: usize = memory.data(STATE_BYTES, 64);
export const SLOTS: usize = STATE + SLOTS_OFFSET;
export const VECTORS: usize = STATE + VECTORS_OFFSET;
export const X87_REGISTERS: usize = VECTORS + Vector.X87 * X87_REGISTER_BYTES;

export function state(): State {
  return changetype<State>(STATE);
}

export function x87Stack(): X87Stack {
  return changetype<X87Stack>(SLOTS + Slot.X87Stack * 8);
}

export function getSlot(slot: u32): u64 {
  return load<u64>(slot << 3, SLOTS);
}

export function setSlot(slot: u32, value: u64): void {
  store<u64>(slot << 3, value, SLOTS);
}

export function vectorAddress(vector: u32): usize {
  return VECTORS + (vector << 4);
}

export function getVector(vector: u32): v128 {
  return v128.load(vector << 4, VECTORS);
}

export function setVector(vector: u32, value: v128): void {
  v128.store(vector << 4, value, VECTORS);
}
