// Numbers distinct runs of bytes from 0 up, in the order that they are first met.

import { Buffer } from "./buffer";
import { quickHash, sameBytes } from "./compare";

const EMPTY = -1;

@unmanaged
class Run {
  offset: usize;
  size: usize;
  hash: u32;
}

/** Runs are kept as offsets into one source buffer, which may grow and move. */
export class Interner {
  count: i32 = 0;
  private runs: Buffer = new Buffer();
  private slots: Buffer = new Buffer();
  private mask: i32 = 0;

  constructor(private source: Buffer) {}

  clear(expectedCount: i32): void {
    this.count = 0;
    this.runs.size = 0;
    this.rebuild(1 << (33 - clz(expectedCount | 7)));
  }

  /** The number of the run at this offset of the source. A new run gets `count`, which then grows. */
  intern(offset: usize, sizeBytes: usize): i32 {
    const base = this.source.start;
    const hash = inline.always(quickHash(base + offset, sizeBytes));
    let slot = <i32>hash & this.mask;
    for (let id = this.slots.int(slot); id !== EMPTY; id = this.slots.int(slot)) {
      const run = this.run(id);
      if (run.hash === hash && run.size === sizeBytes && sameBytes(base + run.offset, base + offset, sizeBytes)) {
        return id;
      }
      slot = (slot + 1) & this.mask;
    }
    const added = changetype<Run>(this.runs.extend(offsetof<Run>()));
    added.offset = offset;
    added.size = sizeBytes;
    added.hash = hash;
    this.slots.setInt(slot, this.count++);
    if (this.count * 2 > this.mask) this.rebuild((this.mask + 1) * 4);
    return this.count - 1;
  }

  @inline private run(id: i32): Run {
    return changetype<Run>(this.runs.start + <usize>id * offsetof<Run>());
  }

  private rebuild(slotCount: i32): void {
    this.mask = slotCount - 1;
    this.slots.fillInts(slotCount, <u8>EMPTY);
    for (let id = 0; id < this.count; id++) {
      let slot = <i32>this.run(id).hash & this.mask;
      while (this.slots.int(slot) !== EMPTY) slot = (slot + 1) & this.mask;
      this.slots.setInt(slot, id);
    }
  }
}
