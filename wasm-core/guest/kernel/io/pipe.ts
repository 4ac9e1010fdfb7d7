// Pipes, named or not.

import { Errno } from "../abi/errno";
import { FileType, Ioctl, Open, Poll } from "../abi/files";
import { refuse } from "../call";
import { Inode } from "../fs/inode";
import { yieldToHost } from "../scheduler";
import { writeI32 } from "../user-memory";
import { block, WaitQueue } from "../waiting";
import { installPair } from "./descriptors";
import { File } from "./file";
import { Ring } from "./ring";
import { Transfer } from "./transfer";

const DEFAULT_CAPACITY = 1 << 16;
const MAX_CAPACITY: u32 = 1 << 20;
/** A write of up to this many bytes is never split. */
const PIPE_BUF = 4096;

export class Fifo extends Inode {
  bytes: Ring = new Ring(DEFAULT_CAPACITY);
  changed: WaitQueue = new WaitQueue();
  readers: i32 = 0;
  writers: i32 = 0;
  /** How many ends of each kind were ever opened, since a peer may come and go while `open` waits for it. */
  readersSeen: i32 = 0;
  writersSeen: i32 = 0;
  /** The host reads it, and must get each write before any on another stream. */
  isReadByHost: bool = false;
  /** The host has stopped reading it, and what is written is dropped. */
  isAbandoned: bool = false;
  /** A reader found it empty. */
  isStarved: bool = false;

  constructor(permissions: i32) {
    super(FileType.FIFO | permissions);
  }

  open(flags: i32): File | null {
    const isRefused = (flags & Open.ACCESS_MASK) === Open.WRONLY && flags & Open.NONBLOCK && this.readers === 0;
    return isRefused && this.entries.length > 0 ? refuse<File>(Errno.NXIO) : new PipeFile(this, flags);
  }

  describe(): string {
    return `pipe:[${this.number}]`;
  }

  consume(sizeBytes: i32): void {
    this.bytes.discard(sizeBytes);
    this.changed.wake(Poll.OUT);
  }

  resize(wantedBytes: u32): i64 {
    if (wantedBytes > MAX_CAPACITY) return Errno.PERM;
    const capacity = wantedBytes <= u32(PIPE_BUF) ? PIPE_BUF : 1 << (32 - clz(i32(wantedBytes) - 1));
    if (capacity < this.bytes.length) return Errno.BUSY;
    this.bytes.capacity = capacity;
    this.changed.wake(Poll.OUT);
    return capacity;
  }
}

export class PipeFile extends File {
  /** The count of peers ever seen, if this end opened with none there; else -1. */
  private peersSeenAlone: i32 = -1;

  constructor(pipe: Fifo, flags: i32) {
    super(pipe, flags);
    this.queue = pipe.changed;
    if (this.isReadable) {
      pipe.readers++;
      pipe.readersSeen++;
    }
    if (this.isWritable) {
      pipe.writers++;
      pipe.writersSeen++;
    }
    const isAlone = (pipe.readers === 0 || pipe.writers === 0) && pipe.entries.length > 0;
    if (isAlone) this.peersSeenAlone = this.isReadable ? pipe.writersSeen : pipe.readersSeen;
    pipe.changed.wake(0);
  }

  get pipe(): Fifo {
    return changetype<Fifo>(this.inode);
  }

  private get hasMetPeer(): bool {
    return this.peersSeenAlone !== (this.isReadable ? this.pipe.writersSeen : this.pipe.readersSeen);
  }

  awaitPeer(): i32 {
    return this.hasMetPeer || !this.isBlocking ? Errno.NONE : block(this.queue);
  }

  peek(into: Transfer): i32 {
    const pipe = this.pipe;
    if (pipe.bytes.peek(into) > 0 || into.error || pipe.writers === 0) return Errno.NONE;
    pipe.isStarved = true;
    return Errno.AGAIN;
  }

  read(into: Transfer): i32 {
    const before = into.done;
    const error = this.peek(into);
    if (into.done > before) this.pipe.consume(into.done - before);
    return error;
  }

  write(from: Transfer): i32 {
    const pipe = this.pipe;
    if (pipe.isAbandoned) {
      from.skip(from.remaining);
      return Errno.NONE;
    }
    if (pipe.readers === 0) return Errno.PIPE;
    const isAtomic = from.done === 0 && from.remaining <= PIPE_BUF;
    if (isAtomic && pipe.bytes.room < from.remaining) return Errno.AGAIN;
    if (pipe.bytes.fill(from) > 0) {
      pipe.isStarved = false;
      pipe.changed.wake(Poll.IN);
      if (pipe.isReadByHost) yieldToHost();
    }
    return from.remaining > 0 ? Errno.AGAIN : Errno.NONE;
  }

  poll(): i32 {
    const pipe = this.pipe;
    let events = 0;
    if (this.isReadable) {
      if (pipe.bytes.length > 0) events |= Poll.READABLE;
      else pipe.isStarved = true;
      if (pipe.writers === 0 && this.hasMetPeer) events |= Poll.HUP;
    }
    if (this.isWritable) {
      if (pipe.bytes.room >= PIPE_BUF) events |= Poll.WRITABLE;
      if (pipe.readers === 0 && !pipe.isAbandoned) events |= Poll.ERR;
    }
    return events;
  }

  ioctl(request: i32, argument: u64): i64 {
    if (request !== Ioctl.FIONREAD) return Errno.NOTTY;
    writeI32(argument, this.pipe.bytes.length);
    return 0;
  }

  close(): void {
    const pipe = this.pipe;
    if (this.isReadable) pipe.readers--;
    if (this.isWritable) pipe.writers--;
    if (pipe.readers === 0 && (pipe.writers === 0 || pipe.isAbandoned)) pipe.bytes.clear();
    pipe.changed.wake();
  }
}

export function pipe(out: u64, flags: i32): i64 {
  if (flags & ~(Open.CLOEXEC | Open.NONBLOCK)) return Errno.INVAL;
  const fifo = new Fifo(0o600);
  fifo.claim();
  const kept = flags & Open.NONBLOCK;
  return installPair(new PipeFile(fifo, Open.RDONLY | kept), new PipeFile(fifo, Open.WRONLY | kept), flags, out);
}
