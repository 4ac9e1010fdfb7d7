// Turns what stopped the CPU into the signal that Linux would send.

import { getRip, Stop } from "../cpu/machine";
import { Access, Fault, LastFault } from "../memory/fault";
import { memoryLimitBytes } from "../memory/frames";
import { Cause, Signal } from "./abi/signals";
import { relieveMemory } from "./fs/file-pages";
import { tell } from "./jobs";
import { processes } from "./process/process";
import { Thread } from "./process/thread";
import { parkForHost, yieldToOthers } from "./scheduler";
import { force, kernelSignal, signalProcess } from "./signals/send";
import { SCRATCH } from "./user-memory";

const SHOWN_INSTRUCTION_BYTES = 8;
/** What compilers emit where a program must not go on. */
const UD2 = "0f 0b";

function bytesAt(thread: Thread, address: u64): string {
  const bytes: string[] = [];
  for (let i = 0; i < SHOWN_INSTRUCTION_BYTES && !thread.process.space.read(address + i, SCRATCH, 1); i++) {
    bytes.push(load<u8>(SCRATCH).toString(16).padStart(2, "0"));
  }
  return bytes.join(" ");
}

/** As Linux does, frees the cache if it can and else kills the largest process. The instruction is then tried again. */
function recoverMemory(thread: Thread): void {
  if (relieveMemory()) return;
  yieldToOthers();
  const all = processes.values();
  let victim = thread.process;
  let most = victim.residentPages();
  for (let i = 0; i < all.length; i++) {
    if (all[i].hasExited) continue;
    // Its memory is about to be free.
    if (all[i].isKilled) return;
    const pages = all[i].residentPages();
    if (pages <= most) continue;
    victim = all[i];
    most = pages;
  }
  tell(victim, `${victim.name} was killed, since the sandbox's ${memoryLimitBytes() >> 20} MiB of memory ran out.`);
  signalProcess(victim, kernelSignal(Signal.KILL));
}

function handlePageFault(thread: Thread): void {
  const kind = LastFault.kind;
  const address = LastFault.address;
  if (kind === Fault.Pending) {
    parkForHost(thread);
  } else if (kind === Fault.OutOfMemory) {
    recoverMemory(thread);
  } else {
    const verb = LastFault.access === Access.Write ? "write" : LastFault.access === Access.Read ? "read" : "run";
    const what = `the instruction at 0x${getRip().toString(16)} could not ${verb} 0x${address.toString(16)}`;
    if (kind === Fault.Bus) force(Signal.BUS, Cause.NO_SUCH_ADDRESS, address, what);
    else force(Signal.SEGV, kind === Fault.Denied ? Cause.NOT_PERMITTED : Cause.NOT_MAPPED, address, what);
  }
}

export function handleFault(thread: Thread, stop: Stop): void {
  if (stop === Stop.PageFault) {
    handlePageFault(thread);
    return;
  }
  const rip = getRip();
  const where = `at 0x${rip.toString(16)}`;
  if (stop === Stop.DivideError) {
    force(Signal.FPE, Cause.INTEGER_DIVIDE, rip, `a division ${where} had no result`);
  } else if (stop === Stop.Breakpoint) {
    force(Signal.TRAP, Cause.KERNEL, 0, `it reached a breakpoint ${where}`);
  } else if (stop === Stop.GeneralProtection) {
    force(Signal.SEGV, Cause.KERNEL, 0, `the instruction ${where} (${bytesAt(thread, rip)}) is not allowed`);
  } else {
    const bytes = bytesAt(thread, rip);
    const what = bytes.startsWith(UD2)
      ? `it stopped itself with a trap instruction ${where}`
      : `the instruction ${where} (${bytes}) is not one of x86-64-v2`;
    force(Signal.ILL, Cause.ILLEGAL_OPERAND, rip, what);
    // A shell would say only "Illegal instruction", and the bytes are what a report needs.
    if (thread.process.lastFault.length > 0 && !thread.process.leadsJob)
      tell(thread.process, `${thread.name} crashed: ${what}.`);
  }
}
