// The frame on which a signal handler runs, laid out as Linux does, since runtimes read and rewrite it.

import {
  FXSAVE_BYTES,
  getRip,
  getSlot,
  readFlags,
  resetFloatingPoint,
  restoreFloatingPoint,
  Slot,
  saveFloatingPoint,
  setRip,
  setSlot,
  writeFlags,
} from "../../cpu/machine";
import { Access, LastFault } from "../../memory/fault";
import { Errno } from "../abi/errno";
import { Cause, SA_ONSTACK, SIGINFO_BYTES, Sigaction, Signal } from "../abi/signals";
import { Call } from "../call";
import { Thread } from "../process/thread";
import { blank, copyIn, copyOut, fetch, put, SCRATCH, writeI64 } from "../user-memory";
import { setMask, signalStackFlags } from "./calls";
import { Pending } from "./pending";
import { force } from "./send";

/** Below the stack pointer, a function may keep data that no handler may touch. */
const RED_ZONE_BYTES = 128;
const DIRECTION_FLAG: u64 = 1 << 10;
/** CS, GS, FS and SS of a 64-bit program. */
const SEGMENTS: u64 = 0x002b_0000_0000_0033;
const PAGE_FAULT_TRAP = 14;
const REGISTER_COUNT = 16;

/** The order of the registers in `struct sigcontext`. */
const SAVED_SLOTS: StaticArray<u8> = [
  u8(Slot.R8),
  u8(Slot.R9),
  u8(Slot.R10),
  u8(Slot.R11),
  u8(Slot.R12),
  u8(Slot.R13),
  u8(Slot.R14),
  u8(Slot.R15),
  u8(Slot.Rdi),
  u8(Slot.Rsi),
  u8(Slot.Rbp),
  u8(Slot.Rbx),
  u8(Slot.Rdx),
  u8(Slot.Rax),
  u8(Slot.Rcx),
  u8(Slot.Rsp),
];

/** `ucontext_t` up to its registers. */
@unmanaged
class ContextHead {
  flags: u64;
  link: u64;
  stackBase: u64;
  stackFlags: i32;
  stackBytes: u64;
}

/** The rest of it. */
@unmanaged
class ContextTail {
  rip: u64;
  flags: u64;
  segments: u64;
  errorCode: u64;
  trap: u64;
  oldMask: u64;
  faultAddress: u64;
  floatingPoint: u64;
  // These fall on multiples of 16, so they add no padding.
  reserved0: v128;
  reserved1: v128;
  reserved2: v128;
  reserved3: v128;
  mask: u64;
}

const REGISTERS_OFFSET: u64 = offsetof<ContextHead>();
const TAIL_OFFSET: u64 = REGISTERS_OFFSET + REGISTER_COUNT * 8;
const CONTEXT_BYTES: u64 = TAIL_OFFSET + offsetof<ContextTail>();

/** The processor's error code for the last page fault: present, written, from user mode, fetched. */
function pageFaultCode(cause: i32): u64 {
  const access = LastFault.access;
  return (
    u64(cause === Cause.NOT_PERMITTED) | (access === Access.Write ? 2 : 0) | 4 | (access === Access.Execute ? 16 : 0)
  );
}

/** Writes the frame and points the registers at the handler. On `Call.fault`, the registers are as they were. */
export function enterHandler(thread: Thread, pending: Pending, action: Sigaction, maskToRestore: u64): void {
  const stackPointer = getSlot(Slot.Rsp);
  const isOnOwnStack = thread.isOnSignalStack(stackPointer);
  const switches = action.flags & SA_ONSTACK && thread.signalStackBytes && !isOnOwnStack;
  const top = switches ? thread.signalStackBase + thread.signalStackBytes : stackPointer - RED_ZONE_BYTES;
  const floatingPoint = (top - FXSAVE_BYTES) & ~63;
  const context = (floatingPoint - SIGINFO_BYTES - CONTEXT_BYTES) & ~15;
  const returnSlot = context - 8;
  if ((switches || isOnOwnStack) && !thread.isOnSignalStack(returnSlot)) {
    Call.fault = Errno.FAULT;
    return;
  }

  const tail = blank<ContextTail>();
  tail.rip = getRip();
  tail.flags = readFlags();
  tail.segments = SEGMENTS;
  tail.oldMask = tail.mask = maskToRestore;
  tail.floatingPoint = floatingPoint;
  if (pending.signal === Signal.SEGV && (pending.cause === Cause.NOT_MAPPED || pending.cause === Cause.NOT_PERMITTED)) {
    tail.trap = PAGE_FAULT_TRAP;
    tail.errorCode = pageFaultCode(pending.cause);
    tail.faultAddress = pending.subject;
  }
  put<ContextTail>(context + TAIL_OFFSET, tail);
  const head = blank<ContextHead>();
  head.stackBase = thread.signalStackBase;
  head.stackFlags = signalStackFlags(thread);
  head.stackBytes = thread.signalStackBytes;
  put<ContextHead>(context, head);
  for (let i = 0; i < REGISTER_COUNT; i++) store<u64>(SCRATCH + i * 8, getSlot(SAVED_SLOTS[i]));
  copyOut(context + REGISTERS_OFFSET, SCRATCH, REGISTER_COUNT * 8);
  memory.fill(SCRATCH, 0, FXSAVE_BYTES);
  saveFloatingPoint(SCRATCH);
  copyOut(floatingPoint, SCRATCH, FXSAVE_BYTES);
  pending.writeTo(context + CONTEXT_BYTES);
  writeI64(returnSlot, action.restorer);
  if (Call.fault) return;

  setSlot(Slot.Rdi, pending.signal);
  setSlot(Slot.Rsi, context + CONTEXT_BYTES);
  setSlot(Slot.Rdx, context);
  setSlot(Slot.Rax, 0);
  setSlot(Slot.Rsp, returnSlot);
  setRip(action.handler);
  writeFlags(readFlags() & ~DIRECTION_FLAG);
  resetFloatingPoint();
}

export function sigreturn(): i64 {
  const context = getSlot(Slot.Rsp);
  const tail = fetch<ContextTail>(context + TAIL_OFFSET);
  const registers = SCRATCH + FXSAVE_BYTES;
  copyIn(registers, context + REGISTERS_OFFSET, REGISTER_COUNT * 8);
  if (tail.floatingPoint) copyIn(SCRATCH, tail.floatingPoint, FXSAVE_BYTES);
  if (Call.fault === Errno.PENDING) return Call.fault;
  if (Call.fault || (tail.floatingPoint && !restoreFloatingPoint(SCRATCH))) {
    force(Signal.SEGV, Cause.KERNEL, 0, "it returned from a signal handler through a damaged frame");
    return Errno.FAULT;
  }
  for (let i = 0; i < REGISTER_COUNT; i++) setSlot(SAVED_SLOTS[i], load<u64>(registers + i * 8));
  setRip(tail.rip);
  writeFlags(tail.flags);
  setMask(Call.thread, tail.mask);
  return Errno.NO_RESULT;
}
