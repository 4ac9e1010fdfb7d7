// The x87 instructions on registers that compilers use all the time. Each kind is a small routine of its own, chosen
// once. An operation's parameter is the opcode's low three bits, and its `detail` is ModRM.

import { CF, PF, setStatusFlags, ZF } from "../flags";
import { Op, Routine } from "../ir";
import { calculate, compare } from "./arithmetic";
import { runRegisterForm } from "./register-forms";
import { operand, pop, push, setSt, st } from "./stack";
import { C0, C1, C2, C3, setStatus } from "./status";

function variantOf(modrm: u32): u32 {
  return (modrm >> 3) & 7;
}

/** The register that the instruction names. All of these begin by clearing C1. */
function begin(op: Op): u32 {
  setStatus(C1, 0);
  return op.detail & 7;
}

/** D8, DC and DE: the result goes to the top, to the other register, or there with a pop. */
function runArithmetic(op: Op): bool {
  const index = begin(op);
  const result = calculate(variantOf(op.detail), operand(0), operand(index));
  setSt(op.parameter ? index : 0, result);
  if (op.parameter === 6) pop();
  return true;
}

function runLoad(op: Op): bool {
  push(st(begin(op)));
  return true;
}

function runStore(op: Op): bool {
  setSt(begin(op), st(0));
  if (op.parameter === 7 || variantOf(op.detail) === 3) pop();
  return true;
}

function runExchange(op: Op): bool {
  const index = begin(op);
  const top = st(0);
  setSt(0, st(index));
  setSt(index, top);
  return true;
}

/** `fcomi` and its kin. */
function runCompareToFlags(op: Op): bool {
  const index = begin(op);
  const bits = compare(st(0), st(index), variantOf(op.detail) === 5);
  setStatusFlags((bits & C0 ? CF : 0) | (bits & C2 ? PF : 0) | (bits & C3 ? ZF : 0));
  if (op.parameter === 7) pop();
  return true;
}

export function routineFor(group: u32, modrm: u32): Routine {
  const variant = variantOf(modrm);
  const isStoreOrCompare = variant === 2 || variant === 3;
  if (group === 2) return runRegisterForm;
  if (!(group & 1)) return isStoreOrCompare ? runRegisterForm : runArithmetic;
  if ((group === 3 || group === 7) && (variant === 5 || variant === 6)) return runCompareToFlags;
  if (group === 3) return runRegisterForm;
  if (variant === 1) return runExchange;
  if (group === 1) return variant === 0 ? runLoad : variant === 3 ? runStore : runRegisterForm;
  return isStoreOrCompare ? runStore : runRegisterForm;
}

export function isRegisterRoutine(index: u32): bool {
  if (index === runArithmetic.index || index === runLoad.index || index === runStore.index) return true;
  return index === runExchange.index || index === runCompareToFlags.index || index === runRegisterForm.index;
}
