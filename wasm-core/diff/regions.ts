// A list of regions, each a range of tokens in an old text and a range in a new one.

import { Buffer } from "../bytes/buffer";

@unmanaged
export class Region {
  oldFrom: i32;
  oldTo: i32;
  newFrom: i32;
  newTo: i32;

  @inline set(oldFrom: i32, oldTo: i32, newFrom: i32, newTo: i32): void {
    this.oldFrom = oldFrom;
    this.oldTo = oldTo;
    this.newFrom = newFrom;
    this.newTo = newTo;
  }
}

export class Regions {
  count: i32 = 0;
  private buffer: Buffer = new Buffer();

  /** Good until the next push. */
  @inline at(index: i32): Region {
    return changetype<Region>(this.buffer.start + <usize>index * offsetof<Region>());
  }

  push(oldFrom: i32, oldTo: i32, newFrom: i32, newTo: i32): void {
    this.buffer.size = <usize>this.count * offsetof<Region>();
    this.count++;
    changetype<Region>(this.buffer.reserve(offsetof<Region>())).set(oldFrom, oldTo, newFrom, newTo);
  }
}
