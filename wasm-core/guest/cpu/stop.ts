// Why the CPU handed control back to the kernel.

export const enum Stop {
  /** The budget ran out. */
  Budget,
  /** RIP is just past the two bytes of `syscall`, with RCX and R11 set. To retry the call, move it back. */
  SystemCall,
  /** See `LastFault`. For this and all below but `Breakpoint`, RIP is the instruction, which has had no effect. */
  PageFault,
  /** SIGILL. */
  IllegalInstruction,
  /** SIGFPE. */
  DivideError,
  /** SIGSEGV with SI_KERNEL: a privileged instruction, such as `hlt`, or reserved bits set in MXCSR. */
  GeneralProtection,
  /** SIGTRAP. RIP is past the `int3`. */
  Breakpoint,
}
