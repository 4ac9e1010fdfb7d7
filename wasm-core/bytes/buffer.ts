// A growable run of bytes outside the collector, reused between calls so that hot paths allocate nothing.

/** Readable bytes past every buffer's capacity, so that a SIMD load may overrun the end. */
export const SLACK_BYTES: usize = 64;
/** The allocator's largest block, less the slack. */
const MAX_BYTES: usize = (1 << 30) - 1024;

export class Buffer {
  start: usize = heap.alloc(SLACK_BYTES);
  size: usize = 0;
  private capacity: usize = 0;

  @inline get end(): usize {
    return this.start + this.size;
  }

  /** Makes room for more bytes and returns where they go. The buffer may move. */
  @inline reserve(moreBytes: usize): usize {
    if (this.size + moreBytes > this.capacity) this.grow(this.size + moreBytes);
    return this.end;
  }

  /** Counts more bytes as written, and returns where they go. */
  @inline extend(moreBytes: usize): usize {
    const at = this.reserve(moreBytes);
    this.size += moreBytes;
    return at;
  }

  /** Drops the contents and takes this size, with bytes that are not cleared. */
  @inline reset(sizeBytes: usize): usize {
    this.size = 0;
    return this.extend(sizeBytes);
  }

  @inline push<T>(value: T): void {
    store<T>(this.extend(sizeof<T>()), value);
  }

  @inline append(from: usize, sizeBytes: usize): void {
    const to = this.extend(sizeBytes);
    // memory.copy is a call into the engine, which costs more than a short copy.
    if (sizeBytes <= 32) {
      v128.store(to, v128.load(from));
      v128.store(to, v128.load(from, 16), 16);
    } else memory.copy(to, from, sizeBytes);
  }

  /** Reads the buffer as an array of i32. */
  @inline int(index: i32): i32 {
    return load<i32>(this.start + ((<usize>index) << 2));
  }

  @inline setInt(index: i32, value: i32): void {
    store<i32>(this.start + ((<usize>index) << 2), value);
  }

  fillInts(count: i32, byte: u8): void {
    const sizeBytes = (<usize>count) << 2;
    memory.fill(this.reset(sizeBytes), byte, sizeBytes);
  }

  private grow(neededBytes: usize): void {
    this.capacity = max(neededBytes, min(this.capacity * 2, MAX_BYTES));
    this.start = heap.realloc(this.start, this.capacity + SLACK_BYTES);
  }
}
