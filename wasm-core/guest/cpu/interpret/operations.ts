// Runs the operations of one block, up to the one that ends it.

import { Access } from "../../memory/fault";
import { READ_TLB, Tlb, WRITE_TLB } from "../../memory/tlb";
import { Profile, Table } from "../../profile/profile";
import { conditionHolds, FlagsKind, multiplyHighSigned, multiplyHighUnsigned, packKind, recordFlags } from "../flags";
import { readGuest, writeGuest } from "../guest-access";
import { Does, Op, signExtend, sizeMask } from "../ir";
import { truncateFloat } from "../routines/floats";
import { getSlot, getVector, Slot, setSlot, setVector, state, vectorAddress } from "../state";
import { applyBinary, applyShift, applySigns, applyUnary } from "./vectors";

/** Where an access that misses the TLB passes through. */
const BUFFER: usize = memory.data(16, 16);

function operandB(op: Op): u64 {
  return getSlot(op.b) + op.constant;
}

function addressOf(op: Op): u64 {
  return getSlot(op.a) + (getSlot(op.b) << op.detail) + op.constant;
}

function countOf(op: Op): u64 {
  return operandB(op) & (op.size === 8 ? 63 : 31);
}

function storeSized(at: usize, size: u32, value: u64): void {
  if (size === 8) store<u64>(at, value);
  else if (size === 4) store<u32>(at, <u32>value);
  else if (size === 1) store<u8>(at, <u8>value);
  else store<u16>(at, <u16>value);
}

function loadSized(at: usize, size: u32): u64 {
  if (size === 8) return load<u64>(at);
  if (size === 4) return load<u32>(at);
  return size === 1 ? load<u8>(at) : load<u16>(at);
}

/** A host address with the bytes of a load, or 0 after a fault. */
function bytesToLoad(op: Op, table: usize): usize {
  const address = addressOf(op);
  const host = Tlb.lookUp(table, address, op.size);
  if (host) return host;
  return readGuest(address, BUFFER, op.size, table === READ_TLB ? Access.Read : Access.Write) ? BUFFER : 0;
}

/** The operations that set slot d and are too rare to deserve a place in the main loop. */
function computeRare(op: Op): u64 {
  const a = getSlot(op.a);
  switch (<u32>op.does) {
    case Does.RotateLeft:
      return op.size === 8 ? rotl<u64>(a, operandB(op)) : rotl<u32>(<u32>a, <u32>operandB(op));
    case Does.RotateRight:
      return op.size === 8 ? rotr<u64>(a, operandB(op)) : rotr<u32>(<u32>a, <u32>operandB(op));
    case Does.MulHighUnsigned:
      return multiplyHighUnsigned(a, operandB(op));
    case Does.MulHighSigned:
      return multiplyHighSigned(a, operandB(op));
    case Does.Insert: {
      const field = sizeMask(op.size) << op.detail;
      return (a & ~field) | ((operandB(op) << op.detail) & field);
    }
    case Does.LeadingZeros:
      return clz(a);
    case Does.TrailingZeros:
      return ctz(a);
    case Does.CountOnes:
      return popcnt(a);
    case Does.IntegerToFloat:
      return op.size === 8 ? reinterpret<u64>(<f64>(<i64>a)) : reinterpret<u32>(<f32>(<i64>a));
    case Does.FloatToInteger:
      return truncateFloat(op.detail === 8 ? reinterpret<f64>(a) : reinterpret<f32>(<u32>a), op.size);
    case Does.VectorSigns:
      return applySigns(op.detail, getVector(op.a));
    default:
      return loadSized(vectorAddress(op.a) + op.detail * op.size, op.size);
  }
}

/** False after a fault. */
function runVectorOp(op: Op): bool {
  const size: u32 = op.size;
  switch (<u32>op.does) {
    case Does.VectorLoad: {
      const at = bytesToLoad(op, READ_TLB);
      if (!at) return false;
      setVector(op.d, size === 16 ? v128.load(at) : i64x2.replace_lane(i64x2.splat(0), 0, loadSized(at, size)));
      break;
    }
    case Does.VectorStore: {
      const at = Tlb.lookUp(WRITE_TLB, addressOf(op), size);
      if (!at) return writeGuest(addressOf(op), vectorAddress(op.d), size);
      if (size === 16) v128.store(at, getVector(op.d));
      else storeSized(at, size, load<u64>(vectorAddress(op.d)));
      break;
    }
    case Does.VectorMove:
      setVector(op.d, getVector(op.a));
      break;
    case Does.VectorConstant:
      setVector(op.d, v128.load(<usize>op.constant));
      break;
    case Does.VectorUnary:
      setVector(op.d, applyUnary(op.detail, getVector(op.a)));
      break;
    case Does.VectorBinary:
      setVector(op.d, applyBinary(op.detail, getVector(op.a), getVector(op.b)));
      break;
    case Does.VectorShift:
      setVector(op.d, applyShift(op.detail, getVector(op.a), <i32>op.constant));
      break;
    case Does.VectorShuffle: {
      const lanes = v128.load(<usize>op.constant);
      const fromB = i8x16.swizzle(getVector(op.b), i8x16.sub(lanes, i8x16.splat(16)));
      setVector(op.d, v128.or(i8x16.swizzle(getVector(op.a), lanes), fromB));
      break;
    }
    default:
      setVector(op.d, getVector(op.a));
      storeSized(vectorAddress(op.d) + op.detail * size, size, operandB(op));
  }
  return true;
}

export function runRoutine(op: Op): bool {
  Profile.count(Table.Routines, op.routineIndex);
  return call_indirect<bool>(op.routineIndex, op);
}

/** Returns the operation that ends the block, or else the one that failed. */
export function runOperations(first: Op): Op {
  let op = first.preceding;
  while (true) {
    op = op.following;
    let result: u64;
    switch (<u32>op.does) {
      case Does.Add:
        result = addressOf(op);
        break;
      case Does.Sub:
        result = getSlot(op.a) - operandB(op);
        break;
      case Does.And:
        result = getSlot(op.a) & operandB(op);
        break;
      case Does.Or:
        result = getSlot(op.a) | operandB(op);
        break;
      case Does.Xor:
        result = getSlot(op.a) ^ operandB(op);
        break;
      case Does.Mul:
        result = getSlot(op.a) * operandB(op);
        break;
      case Does.ShiftLeft:
        result = getSlot(op.a) << countOf(op);
        break;
      case Does.ShiftRight:
        result = (getSlot(op.a) & sizeMask(op.size)) >> countOf(op);
        break;
      case Does.ShiftArithmetic:
        result = signExtend(getSlot(op.a), op.size) >> <i64>countOf(op);
        break;
      case Does.Extend:
        result = signExtend(getSlot(op.a), op.detail);
        break;
      case Does.Load:
      case Does.LoadToWrite: {
        const table = op.does === <u8>Does.Load ? READ_TLB : WRITE_TLB;
        const at = bytesToLoad(op, table);
        if (!at) return op;
        // Linear memory never ends in a frame, so the bytes after a short value are there to be read and dropped.
        result = load<u64>(at);
        break;
      }
      case Does.Store: {
        const address = addressOf(op);
        const at = Tlb.lookUp(WRITE_TLB, address, op.size);
        storeSized(at ? at : BUFFER, op.size, getSlot(op.d));
        if (!at && !writeGuest(address, BUFFER, op.size)) return op;
        continue;
      }
      case Does.Flags:
        if (op.detail >= <u8>FlagsKind.Increment) {
          recordFlags(packKind(op.detail, op.size), getSlot(op.a), 0, 0);
          continue;
        }
        state().flagsKind = packKind(op.detail, op.size);
        state().flagsA = getSlot(op.a);
        state().flagsB = operandB(op);
        state().flagsC = getSlot(op.d);
        continue;
      case Does.FlagsIfCounted:
        if (getSlot(Slot.T2)) recordFlags(packKind(op.detail, op.size), getSlot(op.a), operandB(op), getSlot(op.d));
        continue;
      case Does.SetIf:
        result = <u64>conditionHolds(op.detail);
        break;
      case Does.Select:
        result = conditionHolds(op.detail) ? operandB(op) : getSlot(op.a);
        break;
      case Does.VectorLoad:
      case Does.VectorStore:
      case Does.VectorMove:
      case Does.VectorConstant:
      case Does.VectorUnary:
      case Does.VectorBinary:
      case Does.VectorShift:
      case Does.VectorShuffle:
      case Does.VectorInsert:
        if (!runVectorOp(op)) return op;
        continue;
      case Does.RoutineIf:
        if (getSlot(op.d)) runRoutine(op);
        continue;
      case Does.Routine:
        if (!runRoutine(op)) return op;
        continue;
      default:
        if (op.endsBlock) return op;
        setSlot(op.d, computeRare(op));
        continue;
    }
    setSlot(op.d, result & sizeMask(op.size));
  }
}
