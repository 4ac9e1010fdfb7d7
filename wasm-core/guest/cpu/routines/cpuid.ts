// `cpuid`: an x86-64-v2 processor, and nothing that it does not have.
//
// C libraries choose their string functions by maker and model. They know this model, a Silvermont, for one that is
// fast on unaligned vectors and slow on SSE4.2's string instructions, which is true here too.

import { Op } from "../ir";
import { getSlot, Slot, setSlot } from "../state";

/** FPU, TSC, CMPXCHG8B, CMOV, CLFLUSH, MMX, FXSR, SSE and SSE2. */
export const BASE_FEATURES: u32 = 0x0788_8111;
/** SSE3, SSSE3, CMPXCHG16B, SSE4.1, SSE4.2 and POPCNT. */
const V2_FEATURES: u32 = 0x0098_2201;
/** SYSCALL, no-execute pages and long mode. */
const LONG_MODE_FEATURES: u32 = 0x2010_0800;
const LAHF: u32 = 1;
const SIGNATURE: u32 = 0x0004_06d8;
/** One logical processor, and cache lines of 64 bytes. */
const TOPOLOGY: u32 = 0x0001_0800;
/** "The caches are described in leaf 4." */
const CACHE_DESCRIPTORS: u32 = 0x0000_ff01;
/** 48 bits of virtual address, 36 of physical. */
const ADDRESS_SIZES: u32 = 0x3024;
const CACHE_WAYS: u32 = 8;
const LINE_BYTES: u32 = 64;

const LAST_LEAF: u32 = 4;
const EXTENDED: u32 = 0x8000_0000;
const VENDOR = "GenuineIntel";
const BRAND = "Bothy x86-64-v2 processor";

function answer(eax: u32, ebx: u32, ecx: u32, edx: u32): bool {
  setSlot(Slot.Rax, eax);
  setSlot(Slot.Rbx, ebx);
  setSlot(Slot.Rcx, ecx);
  setSlot(Slot.Rdx, edx);
  return true;
}

/** Four characters of a text, which ends in zeros. */
function word(text: string, index: i32): u32 {
  let packed: u32 = 0;
  for (let at = min(index * 4 + 4, text.length) - 1; at >= index * 4; at--)
    packed = (packed << 8) | text.charCodeAt(at);
  return packed;
}

/** A kind is 1 for data, 2 for instructions and 3 for both. */
function describeCache(kind: u32, level: u32, sizeBytes: u32): bool {
  const sets = sizeBytes / CACHE_WAYS / LINE_BYTES;
  return answer(kind | (level << 5) | 0x100, ((CACHE_WAYS - 1) << 22) | (LINE_BYTES - 1), sets - 1, 0);
}

export function identify(_op: Op): bool {
  const leaf = <u32>getSlot(Slot.Rax);
  const cache = <u32>getSlot(Slot.Rcx);
  if (leaf === 0) return answer(LAST_LEAF, word(VENDOR, 0), word(VENDOR, 2), word(VENDOR, 1));
  if (leaf === 1) return answer(SIGNATURE, TOPOLOGY, V2_FEATURES, BASE_FEATURES);
  if (leaf === 2) return answer(CACHE_DESCRIPTORS, 0, 0, 0);
  if (leaf === 4 && cache < 2) return describeCache(cache + 1, 1, 32 << 10);
  if (leaf === 4 && cache < 4) return describeCache(3, cache, cache === 2 ? 1 << 20 : 16 << 20);
  if (leaf === EXTENDED) return answer(EXTENDED + 8, 0, 0, 0);
  if (leaf === EXTENDED + 1) return answer(0, 0, LAHF, LONG_MODE_FEATURES);
  if (leaf === EXTENDED + 8) return answer(ADDRESS_SIZES, 0, 0, 0);
  if (leaf < EXTENDED + 2 || leaf > EXTENDED + 4) return answer(0, 0, 0, 0);
  const first = <i32>(leaf - EXTENDED - 2) * 4;
  return answer(word(BRAND, first), word(BRAND, first + 1), word(BRAND, first + 2), word(BRAND, first + 3));
}
