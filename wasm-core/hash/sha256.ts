// Streaming SHA-256 (FIPS 180-4). SIMD expands the message while the scalar units run the rounds.

import { input, output } from "../bytes/exchange";

export const DIGEST_BYTES: usize = 32;
const BLOCK_BYTES: usize = 64;

const INITIAL_STATE = memory.data<u32>(
  [0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19],
  16,
);
const ROUND_CONSTANTS = memory.data<u32>(
  [
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5, 0xd807aa98,
    0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174, 0xe49b69c1, 0xefbe4786,
    0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da, 0x983e5152, 0xa831c66d, 0xb00327c8,
    0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967, 0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13,
    0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85, 0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819,
    0xd6990624, 0xf40e3585, 0x106aa070, 0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a,
    0x5b9cca4f, 0x682e6ff3, 0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7,
    0xc67178f2,
  ],
  16,
);
/** Each round's message word plus its constant. */
const SCHEDULE = memory.data(256, 16);

class Mix {
  @inline static choice(e: u32, f: u32, g: u32): u32 {
    return (g ^ (e & (f ^ g))) + (rotr(e, 6) ^ rotr(e, 11) ^ rotr(e, 25));
  }

  @inline static majority(a: u32, b: u32, c: u32): u32 {
    return (b ^ ((a ^ b) & (b ^ c))) + (rotr(a, 2) ^ rotr(a, 13) ^ rotr(a, 22));
  }

  @inline static bigEndian(x: v128): v128 {
    return i8x16.shuffle(x, x, 3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12);
  }

  /** Two rotations and a shift of each lane, combined. */
  @inline static sigma(x: v128, first: i32, second: i32, shift: i32): v128 {
    const right = v128.xor(v128.xor(i32x4.shr_u(x, first), i32x4.shr_u(x, second)), i32x4.shr_u(x, shift));
    return v128.xor(right, v128.xor(i32x4.shl(x, 32 - first), i32x4.shl(x, 32 - second)));
  }

  /** The next four message words, from the last sixteen. The upper two depend on the lower two. */
  @inline static expand(w0: v128, w4: v128, w8: v128, w12: v128): v128 {
    const zero = i32x4.splat(0);
    const w1 = v128.shuffle<u32>(w0, w4, 1, 2, 3, 4);
    const w9 = v128.shuffle<u32>(w8, w12, 1, 2, 3, 4);
    const sum = i32x4.add(i32x4.add(w0, w9), Mix.sigma(w1, 7, 18, 3));
    const lower = i32x4.add(sum, Mix.sigma(v128.shuffle<u32>(w12, zero, 2, 3, 4, 5), 17, 19, 10));
    return i32x4.add(lower, Mix.sigma(v128.shuffle<u32>(zero, lower, 2, 3, 4, 5), 17, 19, 10));
  }

  @inline static schedule(offset: usize, words: v128): void {
    v128.store(SCHEDULE + offset, i32x4.add(words, v128.load(ROUND_CONSTANTS + offset)));
  }
}

function compress(state: usize, start: usize, end: usize): void {
  for (let block = start; block < end; block += BLOCK_BYTES) {
    let w0 = Mix.bigEndian(v128.load(block, 0));
    let w4 = Mix.bigEndian(v128.load(block, 16));
    let w8 = Mix.bigEndian(v128.load(block, 32));
    let w12 = Mix.bigEndian(v128.load(block, 48));
    Mix.schedule(0, w0);
    Mix.schedule(16, w4);
    Mix.schedule(32, w8);
    Mix.schedule(48, w12);
    let a = load<u32>(state, 0);
    let b = load<u32>(state, 4);
    let c = load<u32>(state, 8);
    let d = load<u32>(state, 12);
    let e = load<u32>(state, 16);
    let f = load<u32>(state, 20);
    let g = load<u32>(state, 24);
    let h = load<u32>(state, 28);
    // Eight rounds a turn, so that the variables trade roles instead of values.
    for (let offset: usize = 0; offset < 256; offset += 32) {
      if (offset < 192) {
        const w16 = Mix.expand(w0, w4, w8, w12);
        const w20 = Mix.expand(w4, w8, w12, w16);
        Mix.schedule(offset + 64, w16);
        Mix.schedule(offset + 80, w20);
        w0 = w8;
        w4 = w12;
        w8 = w16;
        w12 = w20;
      }
      const words = SCHEDULE + offset;
      h += load<u32>(words, 0) + Mix.choice(e, f, g);
      d += h;
      h += Mix.majority(a, b, c);
      g += load<u32>(words, 4) + Mix.choice(d, e, f);
      c += g;
      g += Mix.majority(h, a, b);
      f += load<u32>(words, 8) + Mix.choice(c, d, e);
      b += f;
      f += Mix.majority(g, h, a);
      e += load<u32>(words, 12) + Mix.choice(b, c, d);
      a += e;
      e += Mix.majority(f, g, h);
      d += load<u32>(words, 16) + Mix.choice(a, b, c);
      h += d;
      d += Mix.majority(e, f, g);
      c += load<u32>(words, 20) + Mix.choice(h, a, b);
      g += c;
      c += Mix.majority(d, e, f);
      b += load<u32>(words, 24) + Mix.choice(g, h, a);
      f += b;
      b += Mix.majority(c, d, e);
      a += load<u32>(words, 28) + Mix.choice(f, g, h);
      e += a;
      a += Mix.majority(b, c, d);
    }
    v128.store(state, i32x4.add(v128.load(state), i32x4(a, b, c, d)));
    v128.store(state, i32x4.add(v128.load(state, 16), i32x4(e, f, g, h)), 16);
  }
}

// memory.copy and memory.fill are calls into the engine, which cost more than a block's four vectors.

function copyBlock(to: usize, from: usize): void {
  for (let lane: usize = 0; lane < BLOCK_BYTES; lane += 16) v128.store(to + lane, v128.load(from + lane));
}

function clearFrom(block: usize, first: usize): void {
  const places = i8x16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  for (let lane: usize = 0; lane < BLOCK_BYTES; lane += 16) {
    const kept = i8x16.lt_s(places, i8x16.splat(<i8>(first - lane)));
    v128.store(block + lane, v128.and(v128.load(block + lane), kept));
  }
}

const STATE_BYTES: usize = 112;

/** A view of STATE_BYTES bytes: eight words, the unfinished block, then the count of bytes taken. */
@unmanaged
export class Sha256 {
  @inline private get words(): usize {
    return changetype<usize>(this);
  }

  @inline private get block(): usize {
    return this.words + DIGEST_BYTES;
  }

  @inline private get counter(): usize {
    return this.block + BLOCK_BYTES;
  }

  begin(): Sha256 {
    v128.store(this.words, v128.load(INITIAL_STATE));
    v128.store(this.words, v128.load(INITIAL_STATE, 16), 16);
    store<u64>(this.counter, 0);
    return this;
  }

  /** It may read a block past the end, which a Buffer allows. */
  update(start: usize, sizeBytes: usize): Sha256 {
    const end = start + sizeBytes;
    const held = <usize>load<u64>(this.counter) % BLOCK_BYTES;
    store<u64>(this.counter, load<u64>(this.counter) + <u64>sizeBytes);
    let at = start;
    if (held) {
      const taken = min(BLOCK_BYTES - held, sizeBytes);
      memory.copy(this.block + held, at, taken);
      if (held + taken < BLOCK_BYTES) return this;
      compress(this.words, this.block, this.block + BLOCK_BYTES);
      at += taken;
    }
    const wholeEnd = end - ((end - at) % BLOCK_BYTES);
    compress(this.words, at, wholeEnd);
    copyBlock(this.block, wholeEnd);
    return this;
  }

  finish(digest: usize): void {
    const totalBytes = load<u64>(this.counter);
    const block = this.block;
    let held = <usize>totalBytes % BLOCK_BYTES;
    store<u8>(block + held++, 0x80);
    clearFrom(block, held);
    if (held > BLOCK_BYTES - 8) {
      compress(this.words, block, block + BLOCK_BYTES);
      clearFrom(block, 0);
    }
    store<u64>(block, bswap(totalBytes * 8), BLOCK_BYTES - 8);
    compress(this.words, block, block + BLOCK_BYTES);
    v128.store(digest, Mix.bigEndian(v128.load(this.words)));
    v128.store(digest, Mix.bigEndian(v128.load(this.words, 16)), 16);
  }
}

/** For a digest that is begun and finished within one call. */
export const sha256 = changetype<Sha256>(memory.data(<i32>STATE_BYTES, 16));

// The host keeps each stream's state between calls, so a stream that is abandoned leaks nothing.

export function sha256State(): usize {
  return changetype<usize>(sha256);
}

export function sha256Begin(): void {
  sha256.begin();
}

export function sha256Update(): void {
  sha256.update(input.start, input.size);
}

/** Takes the last call's output, in place of an input. */
export function sha256OfOutput(): void {
  sha256.begin().update(output.start, output.size);
}

/** Leaves the digest at the start of the state. */
export function sha256Finish(): void {
  sha256.finish(sha256State());
}
