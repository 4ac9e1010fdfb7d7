// The x87's state as `fnstenv` and `fnsave` lay it out.

import { setX87StatusWord, x87Register, x87StatusWord } from "../float-state";
import { state, X87_REGISTER_BYTES, X87_REGISTERS, x87Stack } from "../state";
import { Extended, Kind, kindOf } from "./extended";

export const EXTENDED_BYTES: u32 = 10;
export const ENVIRONMENT_BYTES: u32 = 28;
export const FULL_STATE_BYTES: u32 = ENVIRONMENT_BYTES + 8 * EXTENDED_BYTES;

const UNUSED_HALF: u32 = 0xffff0000;
const EMPTY_TAG: u32 = 3;

@unmanaged
class Environment {
  control: u32;
  status: u32;
  tags: u32;
  lastInstruction: u32;
  lastOpcode: u32;
  lastOperand: u32;
  lastSelector: u32;
}

export function loadExtended(at: usize): Extended {
  return i64x2(load<u64>(at), load<u16>(at, 8));
}

export function storeExtended(at: usize, value: Extended): void {
  v128.store64_lane(at, value, 0);
  v128.store16_lane(at + 8, value, 4);
}

export function setControlWord(word: u32): void {
  state().x87Control = <u16>((word & 0x1f3f) | 0x40);
}

function saveEnvironment(at: usize): void {
  let tags: u32 = 0;
  for (let register: u32 = 0; register < 8; register++) {
    const kind = kindOf(v128.load(X87_REGISTERS + register * X87_REGISTER_BYTES));
    const tag: u32 = kind === Kind.Normal ? 0 : kind === Kind.Zero ? 1 : 2;
    tags |= ((<u32>x87Stack().valid >> register) & 1 ? tag : EMPTY_TAG) << (register * 2);
  }
  memory.fill(at, 0, ENVIRONMENT_BYTES);
  const environment = changetype<Environment>(at);
  environment.control = UNUSED_HALF | state().x87Control;
  environment.status = UNUSED_HALF | x87StatusWord();
  environment.tags = UNUSED_HALF | tags;
  environment.lastSelector = UNUSED_HALF;
}

export function loadEnvironment(at: usize): void {
  const environment = changetype<Environment>(at);
  setControlWord(environment.control);
  setX87StatusWord(<u16>environment.status);
  let valid: u32 = 0;
  for (let register: u32 = 0; register < 8; register++) {
    if (((environment.tags >> (register * 2)) & 3) !== EMPTY_TAG) valid |= 1 << register;
  }
  x87Stack().valid = <u8>valid;
}

export function saveFullState(at: usize): void {
  saveEnvironment(at);
  for (let index: u32 = 0; index < 8; index++) {
    storeExtended(at + ENVIRONMENT_BYTES + index * EXTENDED_BYTES, v128.load(x87Register(index)));
  }
}

export function loadFullState(at: usize): void {
  loadEnvironment(at);
  for (let index: u32 = 0; index < 8; index++) {
    v128.store(x87Register(index), loadExtended(at + ENVIRONMENT_BYTES + index * EXTENDED_BYTES));
  }
}
