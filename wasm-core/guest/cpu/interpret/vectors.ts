// Runs the Wasm SIMD instruction that an operation names.

import { Simd } from "../simd";

export function applyUnary(opcode: Simd, a: v128): v128 {
  switch (opcode) {
    case Simd.Not:
      return v128.not(a);
    case Simd.I8Abs:
      return i8x16.abs(a);
    case Simd.I16Abs:
      return i16x8.abs(a);
    case Simd.I32Abs:
      return i32x4.abs(a);
    case Simd.I16ExtendSigned:
      return i16x8.extend_low_i8x16_s(a);
    case Simd.I16ExtendUnsigned:
      return i16x8.extend_low_i8x16_u(a);
    case Simd.I32ExtendSigned:
      return i32x4.extend_low_i16x8_s(a);
    case Simd.I32ExtendUnsigned:
      return i32x4.extend_low_i16x8_u(a);
    case Simd.I64ExtendSigned:
      return i64x2.extend_low_i32x4_s(a);
    case Simd.I64ExtendUnsigned:
      return i64x2.extend_low_i32x4_u(a);
    case Simd.F32Sqrt:
      return f32x4.sqrt(a);
    case Simd.F64Sqrt:
      return f64x2.sqrt(a);
    case Simd.F32FromF64:
      return f32x4.demote_f64x2_zero(a);
    case Simd.F64FromF32:
      return f64x2.promote_low_f32x4(a);
    case Simd.F32FromI32:
      return f32x4.convert_i32x4_s(a);
    case Simd.F64FromI32:
      return f64x2.convert_low_i32x4_s(a);
    case Simd.F32Nearest:
      return f32x4.nearest(a);
    case Simd.F32Floor:
      return f32x4.floor(a);
    case Simd.F32Ceil:
      return f32x4.ceil(a);
    case Simd.F32Trunc:
      return f32x4.trunc(a);
    case Simd.F64Nearest:
      return f64x2.nearest(a);
    case Simd.F64Floor:
      return f64x2.floor(a);
    case Simd.F64Ceil:
      return f64x2.ceil(a);
    case Simd.F64Trunc:
      return f64x2.trunc(a);
    default:
      return unreachable();
  }
}

export function applyBinary(opcode: Simd, a: v128, b: v128): v128 {
  switch (opcode) {
    case Simd.Swizzle:
      return i8x16.swizzle(a, b);
    case Simd.And:
      return v128.and(a, b);
    case Simd.AndNot:
      return v128.andnot(a, b);
    case Simd.Or:
      return v128.or(a, b);
    case Simd.Xor:
      return v128.xor(a, b);
    case Simd.I8Equal:
      return i8x16.eq(a, b);
    case Simd.I16Equal:
      return i16x8.eq(a, b);
    case Simd.I32Equal:
      return i32x4.eq(a, b);
    case Simd.I64Equal:
      return i64x2.eq(a, b);
    case Simd.F32Equal:
      return f32x4.eq(a, b);
    case Simd.F64Equal:
      return f64x2.eq(a, b);
    case Simd.F32NotEqual:
      return f32x4.ne(a, b);
    case Simd.F64NotEqual:
      return f64x2.ne(a, b);
    case Simd.I8Greater:
      return i8x16.gt_s(a, b);
    case Simd.I16Greater:
      return i16x8.gt_s(a, b);
    case Simd.I32Greater:
      return i32x4.gt_s(a, b);
    case Simd.I64Greater:
      return i64x2.gt_s(a, b);
    case Simd.F32Less:
      return f32x4.lt(a, b);
    case Simd.F64Less:
      return f64x2.lt(a, b);
    case Simd.F32LessOrEqual:
      return f32x4.le(a, b);
    case Simd.F64LessOrEqual:
      return f64x2.le(a, b);
    case Simd.I8Add:
      return i8x16.add(a, b);
    case Simd.I16Add:
      return i16x8.add(a, b);
    case Simd.I32Add:
      return i32x4.add(a, b);
    case Simd.I64Add:
      return i64x2.add(a, b);
    case Simd.F32Add:
      return f32x4.add(a, b);
    case Simd.F64Add:
      return f64x2.add(a, b);
    case Simd.I8Sub:
      return i8x16.sub(a, b);
    case Simd.I16Sub:
      return i16x8.sub(a, b);
    case Simd.I32Sub:
      return i32x4.sub(a, b);
    case Simd.I64Sub:
      return i64x2.sub(a, b);
    case Simd.F32Sub:
      return f32x4.sub(a, b);
    case Simd.F64Sub:
      return f64x2.sub(a, b);
    case Simd.I16Mul:
      return i16x8.mul(a, b);
    case Simd.I32Mul:
      return i32x4.mul(a, b);
    case Simd.F32Mul:
      return f32x4.mul(a, b);
    case Simd.F64Mul:
      return f64x2.mul(a, b);
    case Simd.F32Div:
      return f32x4.div(a, b);
    case Simd.F64Div:
      return f64x2.div(a, b);
    case Simd.F32Min:
      return f32x4.pmin(a, b);
    case Simd.F64Min:
      return f64x2.pmin(a, b);
    case Simd.F32Max:
      return f32x4.pmax(a, b);
    case Simd.F64Max:
      return f64x2.pmax(a, b);
    case Simd.I8AddSigned:
      return i8x16.add_sat_s(a, b);
    case Simd.I16AddSigned:
      return i16x8.add_sat_s(a, b);
    case Simd.I8AddUnsigned:
      return i8x16.add_sat_u(a, b);
    case Simd.I16AddUnsigned:
      return i16x8.add_sat_u(a, b);
    case Simd.I8SubSigned:
      return i8x16.sub_sat_s(a, b);
    case Simd.I16SubSigned:
      return i16x8.sub_sat_s(a, b);
    case Simd.I8SubUnsigned:
      return i8x16.sub_sat_u(a, b);
    case Simd.I16SubUnsigned:
      return i16x8.sub_sat_u(a, b);
    case Simd.I8MinSigned:
      return i8x16.min_s(a, b);
    case Simd.I16MinSigned:
      return i16x8.min_s(a, b);
    case Simd.I32MinSigned:
      return i32x4.min_s(a, b);
    case Simd.I8MinUnsigned:
      return i8x16.min_u(a, b);
    case Simd.I16MinUnsigned:
      return i16x8.min_u(a, b);
    case Simd.I32MinUnsigned:
      return i32x4.min_u(a, b);
    case Simd.I8MaxSigned:
      return i8x16.max_s(a, b);
    case Simd.I16MaxSigned:
      return i16x8.max_s(a, b);
    case Simd.I32MaxSigned:
      return i32x4.max_s(a, b);
    case Simd.I8MaxUnsigned:
      return i8x16.max_u(a, b);
    case Simd.I16MaxUnsigned:
      return i16x8.max_u(a, b);
    case Simd.I32MaxUnsigned:
      return i32x4.max_u(a, b);
    case Simd.I8Average:
      return i8x16.avgr_u(a, b);
    case Simd.I16Average:
      return i16x8.avgr_u(a, b);
    case Simd.I8NarrowSigned:
      return i8x16.narrow_i16x8_s(a, b);
    case Simd.I8NarrowUnsigned:
      return i8x16.narrow_i16x8_u(a, b);
    case Simd.I16NarrowSigned:
      return i16x8.narrow_i32x4_s(a, b);
    case Simd.I16NarrowUnsigned:
      return i16x8.narrow_i32x4_u(a, b);
    case Simd.I32Dot:
      return i32x4.dot_i16x8_s(a, b);
    case Simd.I32MulLowSigned:
      return i32x4.extmul_low_i16x8_s(a, b);
    case Simd.I32MulHighSigned:
      return i32x4.extmul_high_i16x8_s(a, b);
    case Simd.I32MulLowUnsigned:
      return i32x4.extmul_low_i16x8_u(a, b);
    case Simd.I32MulHighUnsigned:
      return i32x4.extmul_high_i16x8_u(a, b);
    case Simd.I64MulLowSigned:
      return i64x2.extmul_low_i32x4_s(a, b);
    case Simd.I64MulLowUnsigned:
      return i64x2.extmul_low_i32x4_u(a, b);
    default:
      return unreachable();
  }
}

export function applyShift(opcode: Simd, a: v128, count: i32): v128 {
  switch (opcode) {
    case Simd.I16ShiftLeft:
      return i16x8.shl(a, count);
    case Simd.I32ShiftLeft:
      return i32x4.shl(a, count);
    case Simd.I64ShiftLeft:
      return i64x2.shl(a, count);
    case Simd.I16ShiftRight:
      return i16x8.shr_u(a, count);
    case Simd.I32ShiftRight:
      return i32x4.shr_u(a, count);
    case Simd.I64ShiftRight:
      return i64x2.shr_u(a, count);
    case Simd.I8ShiftArithmetic:
      return i8x16.shr_s(a, count);
    case Simd.I16ShiftArithmetic:
      return i16x8.shr_s(a, count);
    case Simd.I32ShiftArithmetic:
      return i32x4.shr_s(a, count);
    case Simd.I64ShiftArithmetic:
      return i64x2.shr_s(a, count);
    default:
      return unreachable();
  }
}

export function applySigns(opcode: Simd, a: v128): u32 {
  switch (opcode) {
    case Simd.I8Signs:
      return i8x16.bitmask(a);
    case Simd.I32Signs:
      return i32x4.bitmask(a);
    case Simd.I64Signs:
      return i64x2.bitmask(a);
    default:
      return unreachable();
  }
}
