// The MMX registers, which are the significands of the x87's. Vector a is the value, and b the register.

import { Op } from "../ir";
import { getVector, setVector, state, X87_REGISTER_BYTES, X87_REGISTERS } from "../state";

function enter(register: u32): usize {
  state().x87Top = 0;
  state().x87Valid = 0xff;
  return X87_REGISTERS + register * X87_REGISTER_BYTES;
}

export function readMmx(op: Op): bool {
  setVector(op.a, v128.load64_zero(enter(op.b)));
  return true;
}

export function writeMmx(op: Op): bool {
  v128.store(enter(op.b), i64x2.replace_lane(getVector(op.a), 1, 0xffff));
  return true;
}

export function emptyMmx(_op: Op): bool {
  state().x87Top = 0;
  state().x87Valid = 0;
  return true;
}
