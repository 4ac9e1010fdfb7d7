// An open file: what descriptors, in one process or many, share.

import { Errno } from "../abi/errno";
import { Open, Poll, Seek, Watch } from "../abi/files";
import { NEVER } from "../clock";
import { Inode } from "../fs/inode";
import { announce } from "../fs/inotify";
import { releaseLocks } from "../fs/locks";
import { WaitQueue } from "../waiting";
import { Transfer } from "./transfer";

let openFileCount = 0;

export function countOpenFiles(): i32 {
  return openFileCount;
}

export class File {
  offset: i64 = 0;
  /** Woken whenever `poll` may answer otherwise. Null for a file that is always ready. */
  queue: WaitQueue | null = null;
  isClosed: bool = false;
  /** Who gets its signals: a process, or if negative a group. */
  ownerId: i32 = 0;
  private references: i32 = 0;

  constructor(
    public inode: Inode,
    public flags: i32,
  ) {
    inode.openFiles++;
    openFileCount++;
  }

  get isReadable(): bool {
    return !(this.flags & Open.WRONLY);
  }

  get isWritable(): bool {
    return (this.flags & Open.ACCESS_MASK) === Open.WRONLY || (this.flags & Open.ACCESS_MASK) === Open.RDWR;
  }

  get isBlocking(): bool {
    return !(this.flags & Open.NONBLOCK);
  }

  /** Moves what it can without waiting. Returns AGAIN if more may come but none is there, else an error or 0. */
  read(_into: Transfer): i32 {
    return Errno.INVAL;
  }

  /** Moves what it can without waiting. Returns AGAIN if the rest must wait for room, else an error or 0. */
  write(_from: Transfer): i32 {
    return Errno.INVAL;
  }

  seek(_offset: i64, _whence: i32): i64 {
    return Errno.SPIPE;
  }

  poll(): i32 {
    return Poll.BOTH;
  }

  ioctl(_request: i32, _argument: u64): i64 {
    return Errno.NOTTY;
  }

  /** How long a read or a write may wait. */
  patience(_isWrite: bool): i64 {
    return NEVER;
  }

  /** 0 once `open` may return. */
  awaitPeer(): i32 {
    return Errno.NONE;
  }

  /** The last reference is gone. */
  close(): void {}

  retain(): File {
    this.references++;
    return this;
  }

  release(): void {
    if (--this.references > 0) return;
    const inode = this.inode;
    this.isClosed = true;
    this.close();
    releaseLocks(inode, changetype<usize>(this));
    if (!(this.flags & Open.PATH)) announce(inode, this.isWritable ? Watch.CLOSE_WRITE : Watch.CLOSE_NOWRITE);
    openFileCount--;
    inode.openFiles--;
    inode.disposeIfUnused();
  }
}

export class SeekableFile extends File {
  seek(offset: i64, whence: i32): i64 {
    const sizeBytes = this.inode.size();
    if (u32(whence) > u32(Seek.HOLE)) return Errno.INVAL;
    if (whence >= Seek.DATA && u64(offset) >= u64(sizeBytes)) return Errno.NXIO;
    const base = whence === Seek.CURRENT ? this.offset : whence === Seek.END ? sizeBytes : 0;
    const target = whence >= Seek.DATA ? this.inode.findExtent(offset, whence === Seek.HOLE) : base + offset;
    if (target < 0) return Errno.INVAL;
    if (whence === Seek.DATA && target === sizeBytes) return Errno.NXIO;
    this.offset = target;
    return target;
  }
}

/** Stands behind a file that no path leads to, such as an eventfd. */
export class AnonymousInode extends Inode {
  constructor(private label: string) {
    super(0o600);
  }

  describe(): string {
    return `anon_inode:${this.label}`;
  }
}
