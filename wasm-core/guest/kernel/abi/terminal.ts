// Linux's constants and structures for terminals, on x86-64.

export const enum Input {
  INLCR = 0o100,
  IGNCR = 0o200,
  ICRNL = 0o400,
  IXON = 0o2000,
  IUTF8 = 0o40000,
}

export const enum Output {
  OPOST = 0o1,
  ONLCR = 0o4,
  OCRNL = 0o10,
}

export const enum Local {
  ISIG = 0o1,
  ICANON = 0o2,
  ECHO = 0o10,
  ECHOE = 0o20,
  ECHOK = 0o40,
  ECHONL = 0o100,
  NOFLSH = 0o200,
  TOSTOP = 0o400,
  ECHOCTL = 0o1000,
  ECHOKE = 0o4000,
  IEXTEN = 0o100000,
}

/** Places in `c_cc`. */
export const enum Key {
  INTR = 0,
  QUIT = 1,
  ERASE = 2,
  KILL = 3,
  EOF = 4,
  TIME = 5,
  MIN = 6,
  START = 8,
  STOP = 9,
  SUSP = 10,
  EOL = 11,
  WERASE = 14,
  LNEXT = 15,
}

export const TERMIOS_BYTES = 36;
/** With the two speeds of `struct termios2`. */
export const TERMIOS2_BYTES = 44;

/** The head of `struct termios`; the control characters follow. */
@unmanaged
export class Termios {
  input: i32;
  output: i32;
  control: i32;
  local: i32;
  discipline: u8;
}
