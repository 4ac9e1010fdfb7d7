// Translates the operations that compute a slot or a vector from others.

import { Does, Op, sizeMask } from "../ir";
import { Slot } from "../state";
import { pushCondition } from "./conditions";
import {
  close,
  const32,
  const64,
  get,
  Likely,
  Local,
  open,
  put,
  putBytes,
  putSimd,
  putUnsigned,
  set,
  tee,
  with32,
  with64,
} from "./function";
import { popSlot, popVector, pushSlot, pushVector } from "./registers";
import { Lanes, Type, Wasm, widened } from "./wasm";

const FLOAT: usize = memory.data(8, 8);

/** Pushes a slot plus a constant, in 64 bits. */
export function pushSum(slot: u32, constant: i64): void {
  if (slot === <u32>Slot.Zero) {
    const64(constant);
    return;
  }
  pushSlot(slot);
  if (constant) with64(Wasm.I64Add, constant);
}

/** Pushes an operation's address, with another constant than its own. */
export function pushAddress(op: Op, constant: i64): void {
  if (op.b === <u8>Slot.Zero) {
    pushSum(op.a, constant);
    return;
  }
  pushSlot(op.b);
  if (op.detail) with64(Wasm.I64Shl, op.detail);
  if (op.a !== <u8>Slot.Zero) {
    pushSlot(op.a);
    put(Wasm.I64Add);
  }
  if (constant) with64(Wasm.I64Add, constant);
}

function pushNarrow(slot: u32, constant: i64): void {
  if (slot === <u32>Slot.Zero) {
    const32(<u32>constant);
    return;
  }
  pushSlot(slot);
  put(Wasm.I32Wrap);
  if (constant) with32(Wasm.I32Add, <u32>constant);
}

/** Cuts the 32-bit value on the stack to a size, and makes it 64 bits. */
function widenNarrow(size: u32): void {
  if (size < 4) with32(Wasm.I32And, <u32>sizeMask(size));
  put(Wasm.I64ExtendU);
}

function cut(size: u32): void {
  if (size === 8) return;
  put(Wasm.I32Wrap);
  widenNarrow(size);
}

function pushAdd(op: Op): void {
  if (op.a === <u8>Slot.Zero && op.b === <u8>Slot.Zero) {
    const64(op.constant & sizeMask(op.size));
  } else if (op.size === 8) {
    pushAddress(op, op.constant);
  } else {
    pushNarrow(op.a, op.constant);
    if (op.b !== <u8>Slot.Zero) {
      pushNarrow(op.b, 0);
      if (op.detail) with32(Wasm.I32Shl, op.detail);
      put(Wasm.I32Add);
    }
    widenNarrow(op.size);
  }
}

function pushBinary(op: Op, opcode: Wasm): void {
  const size: u32 = op.size;
  if (size === 8) {
    pushSlot(op.a);
    pushSum(op.b, op.constant);
    put(widened(opcode));
    return;
  }
  pushNarrow(op.a, 0);
  if (size < 4 && opcode === Wasm.I32ShrU) with32(Wasm.I32And, <u32>sizeMask(size));
  if (size < 4 && opcode === Wasm.I32ShrS) put(size === 1 ? Wasm.I32Extend8 : Wasm.I32Extend16);
  pushNarrow(op.b, op.constant);
  put(opcode);
  widenNarrow(size);
}

function pushHalf(local: Local, upper: bool): void {
  get(local);
  if (upper) with64(Wasm.I64ShrU, 32);
  else cut(4);
}

function pushHalfProduct(upperA: bool, upperB: bool): void {
  pushHalf(Local.Scratch, upperA);
  pushHalf(Local.Scratch + 1, upperB);
  put(Wasm.I64Mul);
}

/** Wasm has no wide product, so it is made of four narrow ones. */
function pushHighProduct(op: Op): void {
  const middle = Local.Scratch + 2;
  pushSlot(op.a);
  set(Local.Scratch);
  pushSum(op.b, op.constant);
  set(Local.Scratch + 1);
  pushHalfProduct(false, false);
  with64(Wasm.I64ShrU, 32);
  pushHalfProduct(true, false);
  put(Wasm.I64Add);
  tee(middle);
  cut(4);
  pushHalfProduct(false, true);
  put(Wasm.I64Add);
  with64(Wasm.I64ShrU, 32);
  pushHalf(middle, true);
  put(Wasm.I64Add);
  pushHalfProduct(true, true);
  put(Wasm.I64Add);
  if (op.does === <u8>Does.MulHighUnsigned) return;
  for (let negative = 0; negative < 2; negative++) {
    get(Local.Scratch + negative);
    with64(Wasm.I64ShrS, 63);
    get(Local.Scratch + 1 - negative);
    put(Wasm.I64And);
    put(Wasm.I64Sub);
  }
}

function pushInsert(op: Op): void {
  const mask = sizeMask(op.size);
  pushSlot(op.a);
  with64(Wasm.I64And, ~(mask << op.detail));
  pushSum(op.b, op.constant);
  with64(Wasm.I64And, mask);
  if (op.detail) with64(Wasm.I64Shl, op.detail);
  put(Wasm.I64Or);
}

function pushAsDouble(op: Op): void {
  pushSlot(op.a);
  if (op.detail === 8) {
    put(Wasm.F64FromBits);
    return;
  }
  put(Wasm.I32Wrap);
  put(Wasm.F32FromBits);
  put(Wasm.F64Promote);
}

/** A float at or past the negative limit gives the lowest integer either way, so one test of the magnitude does. */
function pushTruncated(op: Op): void {
  const lowest = (<u64>1) << (op.size * 8 - 1);
  pushAsDouble(op);
  put(Wasm.F64Abs);
  put(Wasm.F64Const);
  store<f64>(FLOAT, <f64>lowest);
  putBytes(FLOAT, 8);
  put(Wasm.F64Lt);
  open(Wasm.If, Likely.Yes, Type.I64);
  pushAsDouble(op);
  put(Wasm.I64TruncF64);
  cut(op.size);
  put(Wasm.Else);
  const64(lowest);
  close();
}

function putLane(op: Op, replacing: bool): void {
  const size = op.size;
  const extract =
    size === 1 ? Lanes.Extract8 : size === 2 ? Lanes.Extract16 : size === 4 ? Lanes.Extract32 : Lanes.Extract64;
  putSimd(extract + (replacing ? 1 : 0));
  putUnsigned(op.detail);
}

/** False if the operation does not compute a slot. */
function pushSlotValue(op: Op): bool {
  const does: Does = op.does;
  if (does === Does.Add) pushAdd(op);
  else if (does === Does.Sub) pushBinary(op, Wasm.I32Sub);
  else if (does === Does.And) pushBinary(op, Wasm.I32And);
  else if (does === Does.Or) pushBinary(op, Wasm.I32Or);
  else if (does === Does.Xor) pushBinary(op, Wasm.I32Xor);
  else if (does === Does.Mul) pushBinary(op, Wasm.I32Mul);
  else if (does === Does.ShiftLeft) pushBinary(op, Wasm.I32Shl);
  else if (does === Does.ShiftRight) pushBinary(op, Wasm.I32ShrU);
  else if (does === Does.ShiftArithmetic) pushBinary(op, Wasm.I32ShrS);
  else if (does === Does.RotateLeft) pushBinary(op, Wasm.I32Rotl);
  else if (does === Does.RotateRight) pushBinary(op, Wasm.I32Rotr);
  else if (does === Does.MulHighUnsigned || does === Does.MulHighSigned) pushHighProduct(op);
  else if (does === Does.Insert) pushInsert(op);
  else if (does === Does.FloatToInteger) pushTruncated(op);
  else if (does === Does.Extend) {
    pushSlot(op.a);
    if (op.detail < 8) put(Wasm.I64Extend8 + ctz<u32>(op.detail));
    cut(op.size);
  } else if (does >= Does.LeadingZeros && does <= Does.CountOnes) {
    pushSlot(op.a);
    put(Wasm.I64Clz + does - Does.LeadingZeros);
  } else if (does === Does.IntegerToFloat) {
    pushSlot(op.a);
    put(op.size === 8 ? Wasm.F64ConvertI64 : Wasm.F32ConvertI64);
    put(op.size === 8 ? Wasm.I64FromF64Bits : Wasm.I32FromF32Bits);
    if (op.size < 8) put(Wasm.I64ExtendU);
  } else if (does === Does.SetIf) {
    pushCondition(op.detail);
    put(Wasm.I64ExtendU);
  } else if (does === Does.Select) {
    pushSum(op.b, op.constant);
    pushSlot(op.a);
    pushCondition(op.detail);
    put(Wasm.Select);
    cut(op.size);
  } else if (does === Does.VectorSigns) {
    pushVector(op.a);
    putSimd(op.detail);
    put(Wasm.I64ExtendU);
  } else if (does === Does.VectorExtract) {
    pushVector(op.a);
    putLane(op, false);
    if (op.size < 8) put(Wasm.I64ExtendU);
  } else return false;
  return true;
}

function pushVectorValue(op: Op): void {
  const does: Does = op.does;
  if (does !== Does.VectorConstant) pushVector(op.a);
  if (does === Does.VectorBinary || does === Does.VectorShuffle) pushVector(op.b);
  if (does === Does.VectorShift) const32(<u32>op.constant);

  if (does === Does.VectorConstant || does === Does.VectorShuffle) {
    putSimd(does === Does.VectorConstant ? Lanes.Const : Lanes.Shuffle);
    putBytes(<usize>op.constant, 16);
  } else if (does === Does.VectorInsert) {
    if (op.size === 8) pushSum(op.b, op.constant);
    else pushNarrow(op.b, op.constant);
    putLane(op, true);
  } else if (does !== Does.VectorMove) {
    putSimd(op.detail);
  }
}

export function translateValue(op: Op): void {
  if (pushSlotValue(op)) {
    popSlot(op.d);
  } else {
    pushVectorValue(op);
    popVector(op.d);
  }
}
