// The x87 instructions that load, store or compute with memory.

import { Access } from "../../memory/fault";
import { resetX87, x87StatusWord } from "../float-state";
import { readGuest, writeGuest } from "../guest-access";
import { Op, signExtend } from "../ir";
import { Run } from "../run-state";
import { getSlot, state } from "../state";
import { Stop } from "../stop";
import { calculate, compare, isInfinite } from "./arithmetic";
import {
  ENVIRONMENT_BYTES,
  EXTENDED_BYTES,
  FULL_STATE_BYTES,
  loadEnvironment,
  loadExtended,
  loadFullState,
  saveFullState,
  setControlWord,
  storeExtended,
} from "./environment";
import {
  Extended,
  fromFloat,
  fromWhole,
  invalid,
  isNumber,
  isSubnormalFloat,
  narrow,
  propagate,
  roundToWhole,
  signOf,
  toFloat,
  widen,
} from "./extended";
import { isEmpty, operand, pop, push, setSt, st } from "./stack";
import { C1, CONDITION_BITS, INVALID, Rounding, raise, rounding, SUBNORMAL, setStatus, ZERO_DIVIDE } from "./status";
import { exponentOf, headOf, wide } from "./wide";

const BUFFER: usize = memory.data(FULL_STATE_BYTES + 4, 16);
const DECIMAL_DIGITS: u32 = 18;
const LARGEST_DECIMAL: u64 = 999_999_999_999_999_999;
const ALL_EXCEPTIONS_MASKED: u16 = 0x3f;
const UNFIT = u64.MAX_VALUE;

const enum Format {
  Float,
  Integer,
  Extended,
  Decimal,
}

function decimalValue(): Extended {
  let value: u64 = 0;
  for (let digit = <i32>DECIMAL_DIGITS - 1; digit >= 0; digit--) {
    value = value * 10 + ((<u32>load<u8>(BUFFER + (digit >> 1)) >> ((digit & 1) * 4)) & 15);
  }
  return narrow(wide(load<i8>(BUFFER, 9) < 0, 63, value));
}

function bufferedValue(format: Format, size: u32): Extended {
  if (format === Format.Float) return fromFloat(load<u64>(BUFFER), size);
  if (format === Format.Integer) return fromWhole(signExtend(load<u64>(BUFFER), size));
  return format === Format.Extended ? loadExtended(BUFFER) : decimalValue();
}

function loadValue(address: u64, format: Format, size: u32): bool {
  if (!readGuest(address, BUFFER, size)) return false;
  setStatus(C1, 0);
  const value = bufferedValue(format, size);
  if (format === Format.Float && isEmpty(7) && isSubnormalFloat(value, size)) raise(SUBNORMAL);
  push(format === Format.Float && !isNumber(value) ? propagate(value, value) : value);
  return true;
}

function compute(address: u64, format: Format, size: u32, variant: u32): bool {
  if (!readGuest(address, BUFFER, size)) return false;
  const earlier = state().x87Status & (INVALID | ZERO_DIVIDE);
  setStatus(C1 | earlier, 0);
  const top = operand(0);
  const value = bufferedValue(format, size);
  if (variant === 2 || variant === 3) setStatus(CONDITION_BITS, compare(top, value, false));
  else setSt(0, calculate(variant, top, value));
  if (variant === 3) pop();
  // A subnormal operand is reported only when nothing graver is.
  const graver = !isNumber(top) || (state().x87Status & (INVALID | ZERO_DIVIDE)) !== 0;
  raise(earlier | (format === Format.Float && !graver && isSubnormalFloat(value, size) ? SUBNORMAL : 0));
  return true;
}

/** The magnitude of x as a whole number, or `UNFIT` if that is past the limit. */
function wholeMagnitude(x: Extended, mode: Rounding, limit: u64): u64 {
  const status = state().x87Status;
  if (isNumber(x) && !isInfinite(x)) {
    const whole = roundToWhole(widen(x), mode);
    if (!headOf(whole)) return 0;
    const magnitude = headOf(whole) >> (63 - exponentOf(whole));
    if (exponentOf(whole) < 64 && magnitude <= limit) return magnitude;
  }
  state().x87Status = status | INVALID;
  return UNFIT;
}

function bufferInteger(x: Extended, size: u32, mode: Rounding): void {
  const lowest = (<u64>1) << (size * 8 - 1);
  const magnitude = wholeMagnitude(x, mode, signOf(x) ? lowest : lowest - 1);
  store<u64>(BUFFER, magnitude === UNFIT ? lowest : signOf(x) ? -magnitude : magnitude);
}

function bufferDecimal(x: Extended): void {
  let magnitude = wholeMagnitude(x, rounding(), LARGEST_DECIMAL);
  if (magnitude === UNFIT) {
    storeExtended(BUFFER, invalid());
    return;
  }
  for (let byte: u32 = 0; byte < DECIMAL_DIGITS / 2; byte++, magnitude /= 100) {
    store<u8>(BUFFER + byte, <u8>((magnitude % 10) | (((magnitude / 10) % 10) << 4)));
  }
  store<u8>(BUFFER, signOf(x) ? 0x80 : 0, 9);
}

function storeValue(address: u64, format: Format, size: u32, pops: bool, mode: Rounding): bool {
  if (!readGuest(address, BUFFER, size, Access.Write)) return false;
  setStatus(C1, 0);
  const x = st(0);
  if (format === Format.Float) store<u64>(BUFFER, toFloat(x, size));
  else if (format === Format.Integer) bufferInteger(x, size, mode);
  else if (format === Format.Extended) storeExtended(BUFFER, x);
  else bufferDecimal(x);
  if (pops) pop();
  return writeGuest(address, BUFFER, size);
}

/** Variants 4 to 7 of D9 and DD, which move the x87's own state. */
function transferState(address: u64, full: bool, variant: u32): bool {
  const size = variant & 1 ? 2 : full ? FULL_STATE_BYTES : ENVIRONMENT_BYTES;
  if (full && variant === 5) return Run.fail(Stop.IllegalInstruction);
  if (variant < 6) {
    if (!readGuest(address, BUFFER, size)) return false;
    if (variant === 5) setControlWord(load<u16>(BUFFER));
    else if (full) loadFullState(BUFFER);
    else loadEnvironment(BUFFER);
    return true;
  }
  if (variant === 7) store<u16>(BUFFER, full ? x87StatusWord() : state().x87Control);
  else saveFullState(BUFFER);
  if (!writeGuest(address, BUFFER, size)) return false;
  if (variant === 6 && full) resetX87();
  else if (variant === 6) state().x87Control |= ALL_EXCEPTIONS_MASKED;
  return true;
}

/** The parameter is the opcode's low three bits, `detail` is ModRM, and slot a is the address. */
export function runMemoryForm(op: Op): bool {
  const address = getSlot(op.a);
  const group = op.parameter;
  const variant = (<u32>op.detail >> 3) & 7;
  const format = group & 2 ? Format.Integer : Format.Float;
  const size: u32 = group < 4 ? 4 : format === Format.Float ? 8 : 2;
  if (!(group & 1)) return compute(address, format, size, variant);
  if (variant === 0) return loadValue(address, format, size);
  if (variant === 1) {
    if (group === 1) return Run.fail(Stop.IllegalInstruction);
    return storeValue(address, Format.Integer, size, true, Rounding.TowardsZero);
  }
  if (variant < 4) return storeValue(address, format, size, variant === 3, rounding());
  if (format === Format.Float) return transferState(address, group === 5, variant);

  if (group === 3 && !(variant & 1)) return Run.fail(Stop.IllegalInstruction);
  const longFormat = group === 3 ? Format.Extended : variant & 1 ? Format.Integer : Format.Decimal;
  const longSize = longFormat === Format.Integer ? 8 : EXTENDED_BYTES;
  return variant < 6
    ? loadValue(address, longFormat, longSize)
    : storeValue(address, longFormat, longSize, true, rounding());
}
