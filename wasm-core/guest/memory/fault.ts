// Why an access to guest memory failed.

export const enum Fault {
  None,
  /** Nothing is mapped there: SIGSEGV with SEGV_MAPERR, or EFAULT. */
  Unmapped,
  /** The mapping forbids it: SIGSEGV with SEGV_ACCERR, or EFAULT. */
  Denied,
  /** Past the end of the mapped file, or the file could not be read: SIGBUS, or EFAULT. */
  Bus,
  /** The host is fetching the page: park the thread and try again. */
  Pending,
  OutOfMemory,
}

/** The values of PROT_READ, PROT_WRITE and PROT_EXEC, so a protection is a set of these. */
export const enum Access {
  Read = 1,
  Write = 2,
  Execute = 4,
}

/** The latest failure. Whatever returns a null pointer for a guest address or a page has set it. */
export class LastFault {
  static kind: Fault = Fault.None;
  static address: u64 = 0;
  static access: Access = Access.Read;

  static raise(kind: Fault): usize {
    LastFault.kind = kind;
    return 0;
  }
}
