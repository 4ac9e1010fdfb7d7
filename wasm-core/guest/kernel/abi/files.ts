// Linux's constants and structures for files, on x86-64.

export const PATH_MAX = 4096;
export const NAME_MAX = 255;
export const AT_FDCWD = -100;

export const enum FileType {
  MASK = 0o170000,
  FIFO = 0o010000,
  CHARACTER = 0o020000,
  FOLDER = 0o040000,
  BLOCK = 0o060000,
  REGULAR = 0o100000,
  LINK = 0o120000,
  SOCKET = 0o140000,
}

export const enum Mode {
  PERMISSIONS = 0o7777,
  SET_USER = 0o4000,
  SET_GROUP = 0o2000,
  STICKY = 0o1000,
  ANY_EXECUTE = 0o111,
}

export const enum Access {
  EXECUTE = 1,
  WRITE = 2,
  READ = 4,
}

export const enum Open {
  RDONLY = 0,
  WRONLY = 1,
  RDWR = 2,
  ACCESS_MASK = 3,
  CREAT = 0o100,
  EXCL = 0o200,
  NOCTTY = 0o400,
  TRUNC = 0o1000,
  APPEND = 0o2000,
  NONBLOCK = 0o4000,
  ASYNC = 0o20000,
  DIRECT = 0o40000,
  LARGEFILE = 0o100000,
  DIRECTORY = 0o200000,
  NOFOLLOW = 0o400000,
  NOATIME = 0o1000000,
  CLOEXEC = 0o2000000,
  PATH = 0o10000000,
  TMPFILE = 0o20000000,
}

export const enum At {
  SYMLINK_NOFOLLOW = 0x100,
  REMOVEDIR = 0x200,
  EACCESS = 0x200,
  SYMLINK_FOLLOW = 0x400,
  EMPTY_PATH = 0x1000,
}

export const enum Seek {
  SET = 0,
  CURRENT = 1,
  END = 2,
  DATA = 3,
  HOLE = 4,
}

export const enum Poll {
  IN = 0x1,
  PRI = 0x2,
  OUT = 0x4,
  ERR = 0x8,
  HUP = 0x10,
  NVAL = 0x20,
  RDHUP = 0x2000,
  /** IN with POLLRDNORM. */
  READABLE = 0x41,
  /** OUT with POLLWRNORM. */
  WRITABLE = 0x104,
  BOTH = 0x145,
}

export const enum Ioctl {
  TCGETS = 0x5401,
  TCSETS = 0x5402,
  TCSETSW = 0x5403,
  TCSETSF = 0x5404,
  TCSBRK = 0x5409,
  TCXONC = 0x540a,
  TCFLSH = 0x540b,
  TIOCSCTTY = 0x540e,
  TIOCGPGRP = 0x540f,
  TIOCSPGRP = 0x5410,
  TIOCOUTQ = 0x5411,
  TIOCGWINSZ = 0x5413,
  TIOCSWINSZ = 0x5414,
  FIONREAD = 0x541b,
  FIONBIO = 0x5421,
  TIOCNOTTY = 0x5422,
  TCSBRKP = 0x5425,
  TIOCGSID = 0x5429,
  TIOCGPTPEER = 0x5441,
  FIONCLEX = 0x5450,
  FIOCLEX = 0x5451,
  FIOASYNC = 0x5452,
  // Requests are compared by their low 16 bits, which leaves out the size and direction that these also encode.
  TCGETS2 = 0x542a,
  TCSETS2 = 0x542b,
  TCSETSW2 = 0x542c,
  TCSETSF2 = 0x542d,
  TIOCGPTN = 0x5430,
  TIOCSPTLCK = 0x5431,
}

/** What may no longer be done to a file from `memfd_create`. */
export const enum Seal {
  SEAL = 1,
  SHRINK = 2,
  GROW = 4,
  WRITE = 8,
  FUTURE_WRITE = 16,
  ANY_WRITE = 24,
  ALL = 31,
}

/** The events of inotify. */
export const enum Watch {
  ACCESS = 0x1,
  MODIFY = 0x2,
  ATTRIB = 0x4,
  CLOSE_WRITE = 0x8,
  CLOSE_NOWRITE = 0x10,
  OPEN = 0x20,
  MOVED_FROM = 0x40,
  MOVED_TO = 0x80,
  CREATE = 0x100,
  DELETE = 0x200,
  DELETE_SELF = 0x400,
  MOVE_SELF = 0x800,
  ALL_EVENTS = 0xfff,
  OVERFLOW = 0x4000,
  IGNORED = 0x8000,
  ONLYDIR = 0x1000000,
  DONT_FOLLOW = 0x2000000,
  MASK_ADD = 0x20000000,
  ISDIR = 0x40000000,
}

@unmanaged
export class Stat {
  device: u64;
  inode: u64;
  links: u64;
  mode: u32;
  user: u32;
  group: u32;
  specialDevice: u64;
  size: i64;
  blockSize: i64;
  blocks: i64;
  accessSeconds: i64;
  accessNanoseconds: i64;
  modifySeconds: i64;
  modifyNanoseconds: i64;
  changeSeconds: i64;
  changeNanoseconds: i64;
  unused0: i64;
  unused1: i64;
  unused2: i64;
}

export const STATX_BYTES = 256;

/** The fields of `struct statx` that are filled; zeros follow. */
@unmanaged
export class Statx {
  mask: u32;
  blockSize: u32;
  attributes: u64;
  links: u32;
  user: u32;
  group: u32;
  mode: u32;
  inode: u64;
  size: i64;
  blocks: i64;
  attributesMask: u64;
  accessSeconds: i64;
  accessNanoseconds: i64;
  birthSeconds: i64;
  birthNanoseconds: i64;
  changeSeconds: i64;
  changeNanoseconds: i64;
  modifySeconds: i64;
  modifyNanoseconds: i64;
  specialMajor: u32;
  specialMinor: u32;
  deviceMajor: u32;
  deviceMinor: u32;
}

@unmanaged
export class Statfs {
  type: i64;
  blockSize: i64;
  blocks: i64;
  freeBlocks: i64;
  availableBlocks: i64;
  files: i64;
  freeFiles: i64;
  id: u64;
  nameLength: i64;
  fragmentSize: i64;
  flags: i64;
  unused0: i64;
  unused1: i64;
  unused2: i64;
  unused3: i64;
}

/** The head of `struct linux_dirent64`; the name follows. */
@unmanaged
export class Dirent {
  inode: u64;
  nextOffset: i64;
  recordBytes: u16;
  type: u8;
}

@unmanaged
export class Iovec {
  base: u64;
  length: u64;
}

@unmanaged
export class PollFd {
  fd: i32;
  events: u16;
  returned: u16;
}

@unmanaged
export class Flock {
  type: i16;
  whence: i16;
  start: i64;
  length: i64;
  pid: i32;
}
