// Linux's constants and structures for signals, on x86-64.

export const enum Signal {
  HUP = 1,
  INT = 2,
  QUIT = 3,
  ILL = 4,
  TRAP = 5,
  ABRT = 6,
  BUS = 7,
  FPE = 8,
  KILL = 9,
  SEGV = 11,
  PIPE = 13,
  ALRM = 14,
  CHLD = 17,
  CONT = 18,
  STOP = 19,
  TSTP = 20,
  TTIN = 21,
  TTOU = 22,
  URG = 23,
  XCPU = 24,
  XFSZ = 25,
  VTALRM = 26,
  PROF = 27,
  WINCH = 28,
  IO = 29,
  SYS = 31,
  FIRST_REALTIME = 32,
  LAST = 64,
}

/** A signal's place in a set. */
export function bit(signal: i32): u64 {
  return u64(1) << u64(signal - 1);
}

export const UNBLOCKABLE: u64 = bit(Signal.KILL) | bit(Signal.STOP);
export const STOPPING: u64 = bit(Signal.STOP) | bit(Signal.TSTP) | bit(Signal.TTIN) | bit(Signal.TTOU);
export const IGNORED_BY_DEFAULT: u64 = bit(Signal.CHLD) | bit(Signal.CONT) | bit(Signal.URG) | bit(Signal.WINCH);

export const SIG_DFL: u64 = 0;
export const SIG_IGN: u64 = 1;

export const SA_NOCLDSTOP: u64 = 0x1;
export const SA_NOCLDWAIT: u64 = 0x2;
export const SA_ONSTACK: u64 = 0x8000000;
export const SA_RESTART: u64 = 0x10000000;
export const SA_NODEFER: u64 = 0x40000000;
export const SA_RESETHAND: u64 = 0x80000000;

/** `si_code`: who sent a signal, or what caused it. */
export const enum Cause {
  USER = 0,
  KERNEL = 0x80,
  TIMER = -2,
  TKILL = -6,
  ILLEGAL_OPERAND = 2,
  INTEGER_DIVIDE = 1,
  NOT_MAPPED = 1,
  NOT_PERMITTED = 2,
  NO_SUCH_ADDRESS = 2,
  CHILD_EXITED = 1,
  CHILD_KILLED = 2,
  CHILD_STOPPED = 5,
  CHILD_CONTINUED = 6,
}

export const enum StackFlag {
  ONSTACK = 1,
  DISABLE = 2,
}

@unmanaged
export class Sigaction {
  handler: u64;
  flags: u64;
  restorer: u64;
  mask: u64;
}

export const SIGINFO_BYTES = 128;

/** The head of `siginfo_t`; zeros follow. */
@unmanaged
export class Siginfo {
  signal: i32;
  errno: i32;
  cause: i32;
  /** A fault's address, a sender's pid and uid, or a timer's id and overruns. */
  subject: u64;
  /** A child's status, or a queued value. */
  value: u64;
}

@unmanaged
export class SignalStack {
  base: u64;
  flags: i32;
  size: u64;
}
