// All that the guest can reach outside its instance. The other side is worker/sandbox/machine.ts.

/** How a tree's ports answer, besides with a count or a kind. */
export const enum Answer {
  PENDING = -1,
  FAILED = -2,
}

export const enum Kind {
  NONE = 0,
  FILE = 1,
  FOLDER = 2,
  LINK = 3,
}

/** What `treeStat` writes; a link's target follows. */
@unmanaged
export class TreeStat {
  mode: f64;
  sizeBytes: f64;
  mtimeMs: f64;
  targetBytes: f64;
}

/** Returns a Kind or an Answer. */
export declare function treeStat(tree: i32, path: usize, pathBytes: i32, out: usize): i32;
/** Stores at `out` a block to free, of each entry's Kind as a digit, its name and a NUL. Returns the block's size. */
export declare function treeList(tree: i32, path: usize, pathBytes: i32, out: usize): i32;
export declare function treeRead(tree: i32, path: usize, pathBytes: i32, offset: f64, length: i32, out: usize): i32;

export declare function monotonicMs(): f64;
/** What to add to `monotonicMs` for the time since 1970. */
export declare function wallOffsetMs(): f64;
/** At most 65,536 bytes. */
export declare function fillRandom(pointer: usize, sizeBytes: i32): void;

/** Whether the guest has been granted any host. */
export declare function hasNetwork(): bool;
/** Replaces a DNS question with its answer, which is at most 16 bytes longer, and gives that one's size, or 0. */
export declare function answerName(job: i32, message: usize, sizeBytes: i32): i32;
/** Starts a TCP connection to an IPv6 or mapped IPv4 address. Gives the number of its link, or an Errno. */
export declare function dial(job: i32, address: usize, port: i32): i32;

/** A sentence for whoever started the job. */
export declare function notice(job: i32, sentence: usize, sentenceBytes: i32): void;

/** The job wrote this to /dev/checkpoint. */
export declare function checkpoint(job: i32, text: usize, textBytes: i32): void;

/** One path that the guest changed. For a file with no origin, calls of `content` follow. */
export declare function touched(
  path: usize,
  pathBytes: i32,
  before: Kind,
  now: Kind,
  mode: i32,
  mtimeMs: f64,
  sizeBytes: f64,
  hasNewAttributes: bool,
  origin: usize,
  originBytes: i32,
): void;
export declare function content(offset: f64, pointer: usize, sizeBytes: i32): void;

/** One row of the system call table, as tab-separated text. */
export declare function systemCall(row: usize, rowBytes: i32): void;
