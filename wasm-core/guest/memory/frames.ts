// The guest's physical memory: counted 4 KiB frames, handed out from chunks so that neighbours can be adjacent.

export const PAGE_BITS: u32 = 12;
export const PAGE_BYTES: u32 = 1 << PAGE_BITS;
export const PAGE_MASK: u32 = PAGE_BYTES - 1;
export const CHUNK_FRAMES: u32 = 32;

const CHUNK_BITS: u32 = PAGE_BITS + 5;
const CHUNK_BYTES: u32 = 1 << CHUNK_BITS;
const CHUNK_COUNT: u32 = 1 << (32 - CHUNK_BITS);
const ALL_FREE: u32 = 0xffffffff;
const WASM_PAGE_BITS: u32 = 16;
const GROWTH_WASM_PAGES: i32 = 512;
/** Enough for a small command. A large step makes the host collect its own garbage, which such a command would feel. */
const FIRST_GROWTH_WASM_PAGES: i32 = 96;

/** How many tables hold each frame of linear memory. */
const HOLDERS: usize = memory.data(4 << (32 - PAGE_BITS), 16);
const CHUNKS: usize = memory.data(CHUNK_COUNT * 8, 16);

@unmanaged
class Chunk {
  freeFrames: u32;
  /** Chunk numbers. A chunk is in the list of its kind, partly used or empty; a full one is in neither. */
  previous: u16;
  next: u16;
}

// The lowest chunks hold the core's own data, so their records are free to serve as the heads of two rings.
const PARTLY_USED: u32 = 0;
const EMPTY: u32 = 1;
chunkAt(EMPTY).previous = <u16>EMPTY;
chunkAt(EMPTY).next = <u16>EMPTY;

let untouchedStart: usize = 0;
let untouchedEnd: usize = 0;
let framesInUse: u32 = 0;
let frameLimit: u32 = 1 << (30 - PAGE_BITS);

function chunkAt(chunk: u32): Chunk {
  return changetype<Chunk>(CHUNKS + (chunk << 3));
}

function holdersOf(frame: usize): usize {
  return HOLDERS + ((frame >> PAGE_BITS) << 2);
}

function unlink(chunk: u32): void {
  const record = chunkAt(chunk);
  chunkAt(record.previous).next = record.next;
  chunkAt(record.next).previous = record.previous;
}

function link(chunk: u32, ring: u32): void {
  const record = chunkAt(chunk);
  record.previous = <u16>ring;
  record.next = chunkAt(ring).next;
  chunkAt(record.next).previous = <u16>chunk;
  chunkAt(ring).next = <u16>chunk;
}

/** Moves an empty chunk to the front of the partly used ones and returns its address, or 0 if memory cannot grow. */
export function openChunk(): usize {
  let chunk: u32 = chunkAt(EMPTY).next;
  if (chunk !== EMPTY) {
    unlink(chunk);
  } else {
    if (untouchedEnd - untouchedStart < CHUNK_BYTES) {
      const growth = untouchedEnd === 0 ? FIRST_GROWTH_WASM_PAGES : GROWTH_WASM_PAGES;
      const before = memory.grow(growth);
      if (before < 0) return 0;
      untouchedStart = (((<usize>before) << WASM_PAGE_BITS) + CHUNK_BYTES - 1) & ~(CHUNK_BYTES - 1);
      // Short of the end, since the interpreter reads a few bytes past a short value and drops them.
      untouchedEnd = ((<usize>(before + growth)) << WASM_PAGE_BITS) - 1;
    }
    chunk = <u32>(untouchedStart >> CHUNK_BITS);
    untouchedStart += CHUNK_BYTES;
    chunkAt(chunk).freeFrames = ALL_FREE;
  }
  link(chunk, PARTLY_USED);
  return (<usize>chunk) << CHUNK_BITS;
}

/** Takes one particular free frame of a chunk that `openChunk` gave. */
export function claimFrame(frame: usize): usize {
  const chunk = <u32>(frame >> CHUNK_BITS);
  const record = chunkAt(chunk);
  record.freeFrames &= ~(1 << (<u32>(frame >> PAGE_BITS) & (CHUNK_FRAMES - 1)));
  if (record.freeFrames === 0) unlink(chunk);
  store<u32>(holdersOf(frame), 1);
  framesInUse++;
  return frame;
}

/** A frame that still holds whatever its last user left, or 0 at the memory limit. */
export function allocateDirtyFrame(): usize {
  if (framesInUse >= frameLimit) return 0;
  if (<u32>chunkAt(PARTLY_USED).next === PARTLY_USED && !openChunk()) return 0;
  const chunk: u32 = chunkAt(PARTLY_USED).next;
  return claimFrame(((<usize>chunk) << CHUNK_BITS) + (ctz(chunkAt(chunk).freeFrames) << PAGE_BITS));
}

/** A frame of zeros, or 0 at the memory limit. */
export function allocateFrame(): usize {
  const frame = allocateDirtyFrame();
  if (frame) memory.fill(frame, 0, PAGE_BYTES);
  return frame;
}

export function retainFrame(frame: usize): void {
  store<u32>(holdersOf(frame), load<u32>(holdersOf(frame)) + 1);
}

export function releaseFrame(frame: usize): void {
  const holders = load<u32>(holdersOf(frame)) - 1;
  store<u32>(holdersOf(frame), holders);
  if (holders) return;
  framesInUse--;
  const chunk = <u32>(frame >> CHUNK_BITS);
  const record = chunkAt(chunk);
  if (record.freeFrames === 0) link(chunk, PARTLY_USED);
  record.freeFrames |= 1 << (<u32>(frame >> PAGE_BITS) & (CHUNK_FRAMES - 1));
  if (record.freeFrames === ALL_FREE) {
    unlink(chunk);
    link(chunk, EMPTY);
  }
}

export function isSharedFrame(frame: usize): bool {
  return load<u32>(holdersOf(frame)) > 1;
}

export function setMemoryLimit(limitBytes: u64): void {
  frameLimit = <u32>(limitBytes >> PAGE_BITS);
}

export function memoryLimitBytes(): u64 {
  return (<u64>frameLimit) << PAGE_BITS;
}

export function memoryInUseBytes(): u64 {
  return (<u64>framesInUse) << PAGE_BITS;
}
