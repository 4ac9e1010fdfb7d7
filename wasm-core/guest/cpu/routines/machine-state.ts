// Routines that move the flags, the clock and the floating-point state in and out of the CPU.

import { DF, OF, readFlags, STATUS_FLAGS, setStatusFlags, statusFlags, writeFlags } from "../flags";
import { FXSAVE_BYTES, FXSAVE_USED_BYTES, restoreFloatingPoint, saveFloatingPoint, setMxcsr } from "../float-state";
import { readGuest, writeGuest } from "../guest-access";
import { Op, sizeMask } from "../ir";
import { Run } from "../run-state";
import { getSlot, Slot, setSlot, state } from "../state";
import { Stop } from "../stop";
import { monotonicMs } from "./host";

const AREA: usize = memory.data(FXSAVE_BYTES, 16);

export function flagsToT0(_op: Op): bool {
  setSlot(Slot.T0, readFlags());
  return true;
}

export function flagsFromT0(op: Op): bool {
  writeFlags(getSlot(Slot.T0) | (state().controlFlags & ~sizeMask(op.size)));
  return true;
}

export function flagsFromAh(_op: Op): bool {
  setStatusFlags((statusFlags() & OF) | (<u32>(getSlot(Slot.Rax) >> 8) & STATUS_FLAGS & ~OF));
  return true;
}

export function setDirection(op: Op): bool {
  state().controlFlags = (state().controlFlags & ~DF) | (op.detail ? DF : 0);
  return true;
}

/** The time stamp counter ticks once a nanosecond. */
export function readClock(_op: Op): bool {
  const ticks = <u64>(monotonicMs() * 1e6);
  setSlot(Slot.Rax, <u32>ticks);
  setSlot(Slot.Rdx, ticks >> 32);
  return true;
}

// These three find their address in slot a.

export function saveState(op: Op): bool {
  saveFloatingPoint(AREA);
  return writeGuest(getSlot(op.a), AREA, FXSAVE_USED_BYTES);
}

export function restoreState(op: Op): bool {
  if (!readGuest(getSlot(op.a), AREA, FXSAVE_USED_BYTES)) return false;
  return restoreFloatingPoint(AREA) || Run.fail(Stop.GeneralProtection);
}

/** Stores MXCSR if `detail` is set, else loads it. */
export function transferMxcsr(op: Op): bool {
  store<u32>(AREA, state().mxcsr);
  if (op.detail) return writeGuest(getSlot(op.a), AREA, 4);
  if (!readGuest(getSlot(op.a), AREA, 4)) return false;
  return setMxcsr(load<u32>(AREA)) || Run.fail(Stop.GeneralProtection);
}
