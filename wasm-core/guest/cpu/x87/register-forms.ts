// The x87 instructions that have no memory operand, but for the everyday ones.

import { Condition, conditionHolds } from "../flags";
import { resetX87, x87Register, x87StatusWord } from "../float-state";
import { Op } from "../ir";
import { Run } from "../run-state";
import { getSlot, Slot, setSlot, state } from "../state";
import { Stop } from "../stop";
import { compare, dividedByZero, isInfinite, isZero, remainder, scaled, squareRoot, whole } from "./arithmetic";
import {
  Extended,
  fromWhole,
  infinity,
  invalid,
  isNumber,
  Kind,
  kindOf,
  narrow,
  noteSubnormal,
  propagate,
  signed,
  signOf,
  widen,
  zero,
} from "./extended";
import { free, isEmpty, operand, pop, push, setSt, st, turn } from "./stack";
import { C0, C1, C2, C3, CONDITION_BITS, setStatus } from "./status";
import {
  angle,
  binaryLogOfTen,
  isAngleTooLarge,
  naturalLogOfTwo,
  pi,
  powerOfTwoLessOne,
  Ratio,
  timesLog,
  trigonometric,
} from "./transcendental";
import { divide, exponentOf, fromInteger, scale, Wide } from "./wide";

const EXCEPTION_BITS: u16 = 0x80ff;

function compareTop(index: u32, quiet: bool, pops: u32): void {
  setStatus(CONDITION_BITS, compare(st(0), st(index), quiet));
  for (; pops; pops--) pop();
}

/** `fxam`. */
function examine(): void {
  const value = v128.load(x87Register(0));
  const kind = kindOf(value);
  let bits: u16 = kind === Kind.Unsupported ? 0 : C0;
  if (isEmpty(0)) bits = C3 | C0;
  else if (kind === Kind.Zero) bits = C3;
  else if (kind === Kind.Normal) bits = C2;
  else if (kind === Kind.Subnormal) bits = C3 | C2;
  else if (kind === Kind.Infinite) bits = C2 | C0;
  setStatus(CONDITION_BITS, bits | (signOf(value) ? C1 : 0));
}

/** Loading a constant rounds it without calling that inexact. */
function pushConstant(value: Wide): void {
  const status = state().x87Status;
  const rounded = narrow(value);
  state().x87Status = status;
  push(rounded);
}

/** The top of the stack, for an instruction with two results. Without room for the second, both are invalid. */
function topToSplit(): Extended {
  return isEmpty(7) ? st(0) : invalid();
}

/** `fxtract`. */
function split(): void {
  const x = topToSplit();
  if (!isNumber(x)) {
    setSt(0, propagate(x, x));
    push(st(0));
  } else if (isZero(x) || isInfinite(x)) {
    setSt(0, isZero(x) ? dividedByZero(true) : infinity(false));
    push(x);
  } else {
    noteSubnormal(x);
    const exponent = exponentOf(widen(x));
    setSt(0, fromWhole(exponent));
    push(narrow(scale(widen(x), -exponent)));
  }
}

/** `fptan` pushes 1 after its result, and `fsincos` the cosine. */
function trigonometry(ratio: Ratio, pushes: bool): void {
  const x = pushes ? topToSplit() : st(0);
  setStatus(C2, isAngleTooLarge(x) ? C2 : 0);
  if (isAngleTooLarge(x)) return;
  const result = trigonometric(ratio, x);
  setSt(0, result);
  if (pushes && ratio === Ratio.Sine) push(trigonometric(Ratio.Cosine, x));
  else if (pushes) push(isNumber(result) ? fromWhole(1) : result);
}

/** Those from D9 E0 on, which name no register. */
function runOnTop(modrm: u32): bool {
  if (modrm === 0xe0 || modrm === 0xe1) setSt(0, isEmpty(0) ? st(0) : signed(st(0), modrm === 0xe0 && !signOf(st(0))));
  else if (modrm === 0xe4) setStatus(CONDITION_BITS, compare(st(0), zero(false), false));
  else if (modrm === 0xe5) examine();
  else if (modrm === 0xe8) push(fromWhole(1));
  else if (modrm === 0xe9) pushConstant(binaryLogOfTen());
  else if (modrm === 0xea) pushConstant(divide(fromInteger(1), naturalLogOfTwo()));
  else if (modrm === 0xeb) pushConstant(pi());
  else if (modrm === 0xec) pushConstant(divide(fromInteger(1), binaryLogOfTen()));
  else if (modrm === 0xed) pushConstant(naturalLogOfTwo());
  else if (modrm === 0xee) push(zero(false));
  else if (modrm === 0xf0) setSt(0, powerOfTwoLessOne(st(0)));
  else if (modrm === 0xf1 || modrm === 0xf9) setSt(1, timesLog(operand(1), operand(0), modrm === 0xf9));
  else if (modrm === 0xf2) trigonometry(Ratio.Tangent, true);
  else if (modrm === 0xf3) setSt(1, angle(operand(1), operand(0)));
  else if (modrm === 0xf4) split();
  else if (modrm === 0xf5 || modrm === 0xf8) setSt(0, remainder(operand(0), operand(1), modrm === 0xf5));
  else if (modrm === 0xf6 || modrm === 0xf7) turn(modrm === 0xf6 ? -1 : 1);
  else if (modrm === 0xfa) setSt(0, squareRoot(st(0)));
  else if (modrm === 0xfb || modrm === 0xfe) trigonometry(Ratio.Sine, modrm === 0xfb);
  else if (modrm === 0xfc) setSt(0, whole(st(0)));
  else if (modrm === 0xfd) setSt(0, scaled(operand(0), operand(1)));
  else if (modrm === 0xff) trigonometry(Ratio.Cosine, false);
  else return false;
  if (modrm === 0xf1 || modrm === 0xf3 || modrm === 0xf9) pop();
  return true;
}

/** `fcom`, `fcomp` and `fcompp`, in D8, DC and DE. */
function runComparison(group: u32, variant: u32, index: u32): bool {
  if (group === 6 && variant === 3 && index !== 1) return false;
  compareTop(index, false, (variant & 1) + (group === 6 ? 1 : 0));
  return true;
}

function moveIf(group: u32, variant: u32, index: u32): void {
  const condition = variant === 3 ? Condition.Parity : Condition.Below + variant * 2;
  if (isEmpty(0) || isEmpty(index)) setSt(0, st(isEmpty(0) ? 0 : index));
  else if (conditionHolds(condition | (group & 1))) setSt(0, st(index));
}

/** Those that leave C1 alone. */
function runControl(group: u32, modrm: u32): bool {
  if (group === 7 && modrm === 0xe0) setSlot(Slot.Rax, (getSlot(Slot.Rax) & ~(<u64>0xffff)) | x87StatusWord());
  else if (group === 3 && modrm === 0xe2) setStatus(EXCEPTION_BITS, 0);
  else if (group === 3 && modrm === 0xe3) resetX87();
  // `fnop`, and three that only the earliest x87s needed.
  else return group === 1 ? modrm === 0xd0 : group === 3 && (modrm === 0xe0 || modrm === 0xe1 || modrm === 0xe4);
  return true;
}

function runOnStack(group: u32, modrm: u32): bool {
  const variant = (modrm >> 3) & 7;
  const index = modrm & 7;
  if (group !== 2 && !(group & 1)) return runComparison(group, variant, index);
  if (group === 1 && variant >= 4) return runOnTop(modrm);
  if (group === 2 && modrm === 0xe9) compareTop(1, true, 2);
  else if (group === 5 && (variant === 4 || variant === 5)) compareTop(index, true, variant & 1);
  else if (variant >= 4 || group === 1) return false;
  else if (group === 2 || group === 3) moveIf(group, variant, index);
  else {
    free(index);
    if (group === 7) pop();
  }
  return true;
}

/** The parameter is the opcode's low three bits, and `detail` is ModRM. */
export function runRegisterForm(op: Op): bool {
  if (runControl(op.parameter, op.detail)) return true;
  setStatus(C1, 0);
  return runOnStack(op.parameter, op.detail) || Run.fail(Stop.IllegalInstruction);
}
