// The Wasm binary format: the opcodes that the translator uses, and a buffer to write them to.

export const enum Type {
  I32 = 0x7f,
  I64 = 0x7e,
  V128 = 0x7b,
  None = 0x40,
}

export const enum Wasm {
  Unreachable = 0x00,
  Block = 0x02,
  Loop = 0x03,
  If = 0x04,
  Else = 0x05,
  End = 0x0b,
  Br = 0x0c,
  BrIf = 0x0d,
  BrTable = 0x0e,
  Return = 0x0f,
  Call = 0x10,
  CallIndirect = 0x11,
  ReturnCall = 0x12,
  ReturnCallIndirect = 0x13,
  Drop = 0x1a,
  Select = 0x1b,
  LocalGet = 0x20,
  LocalSet = 0x21,
  LocalTee = 0x22,
  I32Load = 0x28,
  I64Load = 0x29,
  I64Load8 = 0x31,
  I64Load16 = 0x33,
  I64Load32 = 0x35,
  I32Store = 0x36,
  I64Store = 0x37,
  I64Store8 = 0x3c,
  I64Store16 = 0x3d,
  I64Store32 = 0x3e,
  I32Const = 0x41,
  I64Const = 0x42,
  F64Const = 0x44,
  I32Eqz = 0x45,
  I32Eq = 0x46,
  I32Ne = 0x47,
  I32LtS = 0x48,
  I32LtU = 0x49,
  I32GtS = 0x4a,
  I32GtU = 0x4b,
  I32LeS = 0x4c,
  I32LeU = 0x4d,
  I32GeS = 0x4e,
  I32GeU = 0x4f,
  I64Eqz = 0x50,
  I64Eq = 0x51,
  I64Ne = 0x52,
  I64LtU = 0x54,
  I64GeU = 0x5a,
  F32Eq = 0x5b,
  F64Eq = 0x61,
  F64Ne = 0x62,
  F64Lt = 0x63,
  F64Gt = 0x64,
  F64Ge = 0x66,
  I32Add = 0x6a,
  I32Sub = 0x6b,
  I32Mul = 0x6c,
  I32And = 0x71,
  I32Or = 0x72,
  I32Xor = 0x73,
  I32Shl = 0x74,
  I32ShrS = 0x75,
  I32ShrU = 0x76,
  I32Rotl = 0x77,
  I32Rotr = 0x78,
  I64Clz = 0x79,
  I64Ctz = 0x7a,
  I64Popcnt = 0x7b,
  I64Add = 0x7c,
  I64Sub = 0x7d,
  I64Mul = 0x7e,
  I64And = 0x83,
  I64Or = 0x84,
  I64Shl = 0x86,
  I64ShrS = 0x87,
  I64ShrU = 0x88,
  F64Abs = 0x99,
  I32Wrap = 0xa7,
  I64TruncF64 = 0xb0,
  I64ExtendU = 0xad,
  F32ConvertI64 = 0xb4,
  F64ConvertI64 = 0xb9,
  F64Promote = 0xbb,
  I32FromF32Bits = 0xbc,
  I64FromF64Bits = 0xbd,
  F32FromBits = 0xbe,
  F64FromBits = 0xbf,
  I32Extend8 = 0xc0,
  I32Extend16 = 0xc1,
  I64Extend8 = 0xc2,
  I64Extend16 = 0xc3,
  I64Extend32 = 0xc4,
  SimdPrefix = 0xfd,
}

/** What follows `Wasm.SimdPrefix`, besides the `Simd` opcodes. */
export const enum Lanes {
  Load = 0x00,
  Store = 0x0b,
  Const = 0x0c,
  Shuffle = 0x0d,
  Extract8 = 0x16,
  Replace8 = 0x17,
  Extract16 = 0x19,
  Replace16 = 0x1a,
  Extract32 = 0x1b,
  Replace32 = 0x1c,
  Extract64 = 0x1d,
  Replace64 = 0x1e,
  Store32 = 0x5a,
  Store64 = 0x5b,
  Load32 = 0x5c,
  Load64 = 0x5d,
}

/** The 64-bit form of a 32-bit comparison or of an operation from `I32Add` on. */
export function widened(opcode: Wasm): Wasm {
  return opcode + (opcode >= Wasm.I32Add ? Wasm.I64Add - Wasm.I32Add : Wasm.I64Eq - Wasm.I32Eq);
}

export class Bytes {
  start: usize = 0;
  length: u32 = 0;
  private capacity: u32 = 0;

  byte(value: u32): void {
    if (this.length === this.capacity) this.reserve(1);
    store<u8>(this.start + this.length++, value);
  }

  unsigned(value: u32): void {
    for (; value > 0x7f; value >>= 7) this.byte(value | 0x80);
    this.byte(value);
  }

  signed(value: i64): void {
    for (; value < -0x40 || value >= 0x40; value >>= 7) this.byte(<u32>value | 0x80);
    this.byte(<u32>value & 0x7f);
  }

  copy(source: usize, sizeBytes: u32): void {
    this.reserve(sizeBytes);
    memory.copy(this.start + this.length, source, sizeBytes);
    this.length += sizeBytes;
  }

  append(other: Bytes): void {
    this.copy(other.start, other.length);
  }

  /** A name, which is ASCII. */
  name(text: string): void {
    this.unsigned(text.length);
    for (let index = 0; index < text.length; index++) this.byte(text.charCodeAt(index));
  }

  private reserve(sizeBytes: u32): void {
    if (this.length + sizeBytes <= this.capacity) return;
    this.capacity = (this.length + sizeBytes) * 2;
    this.start = this.start ? heap.realloc(this.start, this.capacity) : heap.alloc(this.capacity);
  }
}
