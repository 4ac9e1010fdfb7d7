// The other end of a read or write: a guest's buffer, a list of them, or the kernel's own memory.

import { Fault, LastFault } from "../../memory/fault";
import { Errno } from "../abi/errno";
import { Iovec } from "../abi/files";
import { Call } from "../call";
import { copyIn, errorOfFault, noteFault } from "../user-memory";

const MAX_VECTORS = 1024;
/** Linux moves no more in one call. */
const MAX_TRANSFER_BYTES = 0x7ffff000;

const VECTORS: usize = memory.data(MAX_VECTORS * offsetof<Iovec>(), 8);

export class Transfer {
  /** Bytes moved, and bytes left. */
  done: i32 = 0;
  remaining: i32 = 0;
  /** Why the last move was cut short. */
  error: Errno = Errno.NONE;
  /** Where in a seekable file the first byte lies. */
  start: i64 = 0;
  private isInKernel: bool = false;
  private address: u64 = 0;
  /** What is left of the current buffer. */
  private room: u64 = 0;
  private nextVector: usize = 0;

  get position(): i64 {
    return this.start + this.done;
  }

  over(address: u64, sizeBytes: u64, isInKernel: bool): Transfer {
    this.done = 0;
    this.remaining = i32(min<u64>(sizeBytes, MAX_TRANSFER_BYTES));
    this.error = Errno.NONE;
    this.start = 0;
    this.isInKernel = isInKernel;
    this.address = address;
    this.room = sizeBytes;
    return this;
  }

  /** A bad list sets `Call.fault`, and gives an empty transfer. */
  overVectors(address: u64, count: u64): Transfer {
    this.over(0, 0, false);
    if (count > u64(MAX_VECTORS)) noteFault(Errno.INVAL);
    if (Call.fault || !copyIn(VECTORS, address, usize(count) * offsetof<Iovec>())) return this;
    let total: u64 = 0;
    for (let i: usize = 0; i < usize(count); i++) {
      const length = changetype<Iovec>(VECTORS + i * offsetof<Iovec>()).length;
      if (i64(length) < 0) noteFault(Errno.INVAL);
      total = min<u64>(total + length, MAX_TRANSFER_BYTES);
    }
    this.remaining = Call.fault ? 0 : i32(total);
    this.nextVector = VECTORS;
    return this;
  }

  /** Copies into the buffers as much as fits, and says how much. */
  put(source: usize, sizeBytes: i32): i32 {
    return this.move(source, sizeBytes, true);
  }

  take(destination: usize, sizeBytes: i32): i32 {
    return this.move(destination, sizeBytes, false);
  }

  /** For a record that must arrive whole. After a failure it does not count, and the transfer is over. */
  putWhole(source: usize, sizeBytes: i32): bool {
    return this.undoIfFailed(this.put(source, sizeBytes));
  }

  takeWhole(destination: usize, sizeBytes: i32): bool {
    return this.undoIfFailed(this.take(destination, sizeBytes));
  }

  skip(sizeBytes: i32): void {
    this.move(0, sizeBytes, false);
  }

  private undoIfFailed(moved: i32): bool {
    if (this.error) this.done -= moved;
    return !this.error;
  }

  private move(kernel: usize, sizeBytes: i32, isToGuest: bool): i32 {
    const wanted = min(sizeBytes, this.remaining);
    let moved = 0;
    while (moved < wanted && !this.error) {
      while (this.room === 0) {
        const vector = changetype<Iovec>(this.nextVector);
        this.address = vector.base;
        this.room = vector.length;
        this.nextVector += offsetof<Iovec>();
      }
      let part = i32(min<u64>(this.room, wanted - moved));
      if (kernel) part = this.copy(kernel + moved, part, isToGuest);
      this.address += part;
      this.room -= part;
      moved += part;
    }
    this.done += moved;
    this.remaining -= moved;
    return moved;
  }

  private copy(kernel: usize, sizeBytes: i32, isToGuest: bool): i32 {
    const address = this.address;
    if (this.isInKernel) {
      memory.copy(isToGuest ? usize(address) : kernel, isToGuest ? kernel : usize(address), sizeBytes);
      return sizeBytes;
    }
    const space = Call.process.space;
    const fault = isToGuest ? space.write(address, kernel, sizeBytes) : space.read(address, kernel, sizeBytes);
    if (fault === Fault.None) return sizeBytes;
    this.error = errorOfFault(fault);
    return i32(LastFault.address - address);
  }
}

// One of each kind is enough, since a system call never sleeps.
const guestSide = new Transfer();
const kernelSide = new Transfer();

export function guestBuffer(address: u64, sizeBytes: u64): Transfer {
  return guestSide.over(address, sizeBytes, false);
}

export function guestVectors(address: u64, count: u64): Transfer {
  return guestSide.overVectors(address, count);
}

export function kernelBuffer(pointer: usize, sizeBytes: i32): Transfer {
  return kernelSide.over(pointer, sizeBytes, true);
}
