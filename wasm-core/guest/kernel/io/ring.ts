// A bounded queue of bytes, which takes memory only as it fills.

import { Transfer } from "./transfer";

const FIRST_BYTES = 4096;
/** What all pipes, terminals and sockets may hold together; past it, each stays as small as it is. */
const MAX_TOTAL_BYTES = 128 << 20;

let totalBytes = 0;

export class Ring {
  length: i32 = 0;
  private buffer: usize = 0;
  /** A power of two. */
  private bufferBytes: i32 = 0;
  private head: i32 = 0;

  constructor(public capacity: i32) {}

  get room(): i32 {
    const most = totalBytes < MAX_TOTAL_BYTES ? this.capacity : min(this.capacity, max(this.bufferBytes, FIRST_BYTES));
    return max(most - this.length, 0);
  }

  /** Takes at most `limit` bytes, and says how many. */
  fill(from: Transfer, limit: i32 = i32.MAX_VALUE): i32 {
    const wanted = min(min(from.remaining, limit), this.room);
    if (wanted === 0) return 0;
    this.reserve(wanted);
    const tail = (this.head + this.length) & (this.bufferBytes - 1);
    const first = min(wanted, this.bufferBytes - tail);
    const moved = from.take(this.buffer + tail, first) + from.take(this.buffer, wanted - first);
    this.length += moved;
    return moved;
  }

  /** A byte that does not fit is dropped. */
  push(byte: i32): void {
    if (this.room === 0) return;
    this.reserve(1);
    store<u8>(this.buffer + ((this.head + this.length++) & (this.bufferBytes - 1)), byte);
  }

  /** Copies at most `limit` bytes from the front, and leaves them there. */
  peek(into: Transfer, limit: i32 = i32.MAX_VALUE): i32 {
    const wanted = min(min(into.remaining, limit), this.length);
    if (wanted === 0) return 0;
    const first = min(wanted, this.bufferBytes - this.head);
    return into.put(this.buffer + this.head, first) + into.put(this.buffer, wanted - first);
  }

  drain(into: Transfer, limit: i32 = i32.MAX_VALUE): i32 {
    const moved = this.peek(into, limit);
    this.discard(moved);
    return moved;
  }

  discard(sizeBytes: i32): void {
    this.length -= sizeBytes;
    this.head = this.length === 0 ? 0 : (this.head + sizeBytes) & (this.bufferBytes - 1);
  }

  /** Empties it and frees its memory. */
  clear(): void {
    if (this.buffer) heap.free(this.buffer);
    totalBytes -= this.bufferBytes;
    this.buffer = 0;
    this.bufferBytes = this.length = this.head = 0;
  }

  private reserve(addedBytes: i32): void {
    const length = this.length;
    if (length + addedBytes <= this.bufferBytes) return;
    const bufferBytes = max(FIRST_BYTES, 1 << (32 - clz(length + addedBytes - 1)));
    const buffer = heap.alloc(bufferBytes);
    const first = min(length, this.bufferBytes - this.head);
    memory.copy(buffer, this.buffer + this.head, first);
    memory.copy(buffer + first, this.buffer, length - first);
    this.clear();
    this.buffer = buffer;
    this.bufferBytes = bufferBytes;
    this.length = length;
    totalBytes += bufferBytes;
  }
}
