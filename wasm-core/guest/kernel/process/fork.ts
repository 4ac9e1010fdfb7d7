// Makes processes and threads.

import { getSlot, Slot, setSlot } from "../../cpu/machine";
import { Errno } from "../abi/errno";
import { Open } from "../abi/files";
import { Signal } from "../abi/signals";
import { Call } from "../call";
import { hasRoomForFile, install } from "../io/descriptors";
import { fetch, writeI32 } from "../user-memory";
import { machineTaskLimit, Resource } from "./limits";
import { ProcessFile } from "./pidfd";
import { nextId, Process, processes, threads } from "./process";
import { Thread } from "./thread";
import { countZombies } from "./wait";

export const enum Clone {
  EXIT_SIGNAL = 0xff,
  VM = 0x100,
  FS = 0x200,
  FILES = 0x400,
  SIGHAND = 0x800,
  PIDFD = 0x1000,
  VFORK = 0x4000,
  PARENT = 0x8000,
  THREAD = 0x10000,
  SYSVSEM = 0x40000,
  SETTLS = 0x80000,
  PARENT_SETTID = 0x100000,
  CHILD_CLEARTID = 0x200000,
  DETACHED = 0x400000,
  UNTRACED = 0x800000,
  CHILD_SETTID = 0x1000000,
}

const SHARED_BY_THREADS = Clone.VM | Clone.FS | Clone.FILES | Clone.SIGHAND;
const ID_FLAGS = Clone.PIDFD | Clone.SETTLS | Clone.PARENT_SETTID | Clone.CHILD_CLEARTID | Clone.CHILD_SETTID;
const OTHER_FLAGS = Clone.VFORK | Clone.PARENT | Clone.THREAD | Clone.SYSVSEM | Clone.DETACHED | Clone.UNTRACED;
const CLEAR_SIGHAND: u64 = u64(1) << 32;
const KNOWN_FLAGS = u64(Clone.EXIT_SIGNAL | SHARED_BY_THREADS | ID_FLAGS | OTHER_FLAGS) | CLEAR_SIGHAND;

function newProcess(id: i32, flags: u64): Process {
  const creator = Call.process;
  if (flags & Clone.VM) creator.image.users++;
  if (flags & Clone.FILES) creator.descriptors.users++;
  const image = flags & Clone.VM ? creator.image : creator.image.fork();
  const descriptors = flags & Clone.FILES ? creator.descriptors : creator.descriptors.copy();
  const child = new Process(id, image, descriptors, creator.root, creator.folder, creator.session);
  child.name = Call.thread.name;
  child.groupId = creator.groupId;
  child.jobId = creator.jobId;
  child.umask = creator.umask;
  child.niceness = creator.niceness;
  child.ioPriority = creator.ioPriority;
  child.personality = creator.personality;
  child.gainsNoPrivileges = creator.gainsNoPrivileges;
  child.credentials = creator.credentials;
  child.limits = creator.limits;
  const actions = creator.actions;
  child.actions = flags & Clone.SIGHAND ? actions : flags & CLEAR_SIGHAND ? actions.afterExec() : actions.copy();
  child.exitSignal = i32(flags & Clone.EXIT_SIGNAL);
  const parent = flags & Clone.PARENT ? creator.parent : creator;
  child.parent = parent;
  if (parent) parent.children.push(child);
  processes.set(id, child);
  return child;
}

/** The child starts with the caller's registers, but for these. */
function giveRegisters(child: Thread, stack: u64, threadPointer: u64): void {
  const number = getSlot(Slot.Rax);
  const ownStack = getSlot(Slot.Rsp);
  const ownPointer = getSlot(Slot.FsBase);
  setSlot(Slot.Rax, 0);
  setSlot(Slot.Rsp, stack ? stack : ownStack);
  setSlot(Slot.FsBase, threadPointer);
  child.context.save();
  setSlot(Slot.Rax, number);
  setSlot(Slot.Rsp, ownStack);
  setSlot(Slot.FsBase, ownPointer);
}

function hasRoomForTask(): bool {
  const tasks = threads.size + countZombies();
  const isExempt = Call.process.credentials.isRoot;
  return tasks < machineTaskLimit() && (isExempt || u64(tasks) < Call.process.limits.current(Resource.NPROC));
}

export function clone(
  flags: u64,
  stack: u64,
  parentIdOut: u64,
  childIdOut: u64,
  threadPointer: u64,
  pidfdOut: u64 = parentIdOut,
): i64 {
  const caller = Call.thread;
  if (caller.progress) return caller.borrower ? Errno.BLOCKED : caller.progress;
  const isThread = (flags & Clone.THREAD) !== 0;
  if (flags & ~KNOWN_FLAGS || (flags & Clone.EXIT_SIGNAL) > u64(Signal.LAST)) return Errno.INVAL;
  if (
    isThread ? (flags & SHARED_BY_THREADS) !== u64(SHARED_BY_THREADS) : flags & Clone.SIGHAND && !(flags & Clone.VM)
  ) {
    return Errno.INVAL;
  }
  if (flags & Clone.PIDFD) {
    if (isThread || (flags & Clone.PARENT_SETTID && pidfdOut === parentIdOut)) return Errno.INVAL;
    if (!hasRoomForFile()) return Errno.MFILE;
    if (!writeI32(pidfdOut, -1)) return Call.fault;
  }
  if (!hasRoomForTask()) return Errno.AGAIN;

  const id = nextId();
  if (flags & Clone.PARENT_SETTID && !writeI32(parentIdOut, id)) return Call.fault;
  const process = isThread ? Call.process : newProcess(id, flags);
  const child = process.addThread(id);
  if (flags & Clone.PIDFD) writeI32(pidfdOut, install(new ProcessFile(process, 0), Open.CLOEXEC));
  child.name = caller.name;
  child.blockedSignals = caller.blockedSignals;
  if (!(flags & Clone.VM) || flags & Clone.VFORK) {
    child.signalStackBase = caller.signalStackBase;
    child.signalStackBytes = caller.signalStackBytes;
  }
  if (flags & Clone.CHILD_CLEARTID) child.exitFutex = childIdOut;
  if (flags & Clone.CHILD_SETTID) {
    store<i32>(CHILD_ID, id);
    process.space.write(childIdOut, CHILD_ID, 4);
  }
  giveRegisters(child, stack, flags & Clone.SETTLS ? threadPointer : getSlot(Slot.FsBase));
  child.wake();
  if (!(flags & Clone.VFORK) || isThread) return id;
  process.lender = caller;
  caller.borrower = process;
  caller.progress = id;
  return Errno.BLOCKED;
}

const CHILD_ID: usize = memory.data(4, 4);

@unmanaged
class CloneArguments {
  flags: u64;
  pidfd: u64;
  childIdOut: u64;
  parentIdOut: u64;
  exitSignal: u64;
  stack: u64;
  stackBytes: u64;
  threadPointer: u64;
}

export function clone3(address: u64, sizeBytes: u64): i64 {
  const caller = Call.thread;
  // The child of vfork may have overwritten the arguments by now.
  if (caller.progress) return caller.borrower ? Errno.BLOCKED : caller.progress;
  const asked = fetch<CloneArguments>(address);
  if (Call.fault || sizeBytes < u64(offsetof<CloneArguments>()) || asked.exitSignal > u64(Signal.LAST))
    return Errno.INVAL;
  const stack = asked.stack + asked.stackBytes;
  return clone(
    asked.flags | asked.exitSignal,
    stack,
    asked.parentIdOut,
    asked.childIdOut,
    asked.threadPointer,
    asked.pidfd,
  );
}
