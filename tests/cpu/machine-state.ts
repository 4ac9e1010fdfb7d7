// The record of registers and memory that one trial starts from and ends with.

export const AT = {
  registers: 0,
  flags: 128,
  /** Where the trial's code is. */
  code: 136,
  signal: 144,
  /** How many turns a looping trial has left. */
  turns: 152,
  /** What each of the sixteen conditions gave, straight after the instruction. */
  conditions: 160,
  fxsave: 176,
  x87Status: 176 + 2,
  x87Valid: 176 + 4,
  mxcsr: 176 + 24,
  x87Stack: 176 + 32,
  vectors: 176 + 160,
  memory: 176 + 512,
};
export const MEMORY_BYTES = 320;
export const STATE_BYTES = AT.memory + MEMORY_BYTES;

/** The record's place while a trial runs. A page ends inside its memory, so that some accesses cross into the next. */
export const WORK = 0x1000_2000 - AT.memory - 160;
export const MEMORY = WORK + AT.memory;

export const [RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI] = [0, 1, 2, 3, 4, 5, 6, 7];
export const FLAG = { CF: 0x1, PF: 0x4, AF: 0x10, ZF: 0x40, SF: 0x80, DF: 0x400, OF: 0x800 };
export const STATUS_FLAGS = 0x8d5;

export const register = (state: Buffer, index: number) => state.readBigUInt64LE(index * 8);
export const setRegister = (state: Buffer, index: number, value: bigint | number) =>
  state.writeBigUInt64LE(BigInt.asUintN(64, BigInt(value)), index * 8);

export function le(value: number | bigint, sizeBytes: number) {
  const bytes = Buffer.alloc(8);
  bytes.writeBigUInt64LE(BigInt.asUintN(64, BigInt(value)));
  return [...bytes.subarray(0, sizeBytes)];
}
