// A unit: the blocks of one range of code, which may refer to each other directly and are freed together.
//
// A file's unmodified text is one unit for every process that maps it at that address. Any other code is cut into
// units of a page, each private to its address space.

import { AddressSpace } from "../../memory/address-space";
import { Code } from "../../memory/code";
import { Access } from "../../memory/fault";
import { PAGE_BITS, PAGE_BYTES } from "../../memory/frames";
import { Mapping } from "../../memory/mappings";
import { Pages } from "../../memory/pages";
import { Tlb } from "../../memory/tlb";
import { LONGEST_INSTRUCTION_BYTES } from "../decode/decoder";
import { resolve } from "../guest-access";
import { interpreterIndex } from "../interpret/interpreter";
import { BLOCK_BYTES, Block } from "./block";

const FIRST_ARENA_BYTES: u32 = 4 << 10;
const LARGEST_ARENA_BYTES: u32 = 256 << 10;
const FIRST_BUCKET_BITS: u32 = 5;
const GOLDEN_RATIO: u32 = 0x9e3779b1;

export class Unit extends Code {
  static all: Unit[] = [];
  /** What all units have taken from the heap. */
  static heldBytes: usize = 0;

  private buckets: StaticArray<usize> = new StaticArray<usize>(1 << FIRST_BUCKET_BITS);
  private bucketShift: u32 = 32 - FIRST_BUCKET_BITS;
  private blockCount: i32 = 0;
  private arenas: usize[] = [];
  private arenaBytes: usize = 0;
  /** Blocks are taken from the top of the arena's free part and operations from the bottom, so neither is padded. */
  private freeStart: usize = 0;
  private freeEnd: usize = 0;

  constructor(
    start: u64,
    end: u64,
    offsetBytes: u64,
    /** Instructions that start from `start` up to here belong to it. */
    readonly limit: u64,
  ) {
    super(start, end, offsetBytes);
    Unit.all.push(this);
  }

  contains(address: u64): bool {
    return address >= this.start && address < this.limit;
  }

  /** The block at an address, not yet lowered if it is new. One outside the unit only leads there. */
  blockAt(address: u64): Block {
    let block = changetype<Block | null>(unchecked(this.buckets[this.bucketOf(address)]));
    while (block) {
      if (block.address === address) return block;
      block = block.chained;
    }
    if (++this.blockCount > this.buckets.length) this.growIndex();
    this.makeRoom(BLOCK_BYTES);
    this.freeEnd -= BLOCK_BYTES;
    memory.fill(this.freeEnd, 0, BLOCK_BYTES);
    const made = changetype<Block>(this.freeEnd);
    made.runner = interpreterIndex();
    made.entry = this.freeEnd;
    made.address = address;
    made.unit = changetype<usize>(this);
    this.index(made);
    return made;
  }

  allocateOps(sizeBytes: u32): usize {
    this.makeRoom(sizeBytes);
    this.freeStart += sizeBytes;
    return this.freeStart - sizeBytes;
  }

  /** Only when it is stale and nothing is running. */
  free(): void {
    while (this.arenas.length) heap.free(this.arenas.pop());
    Unit.heldBytes -= this.arenaBytes;
  }

  private bucketOf(address: u64): i32 {
    return (<u32>address * GOLDEN_RATIO) >> this.bucketShift;
  }

  private index(block: Block): void {
    const bucket = this.bucketOf(block.address);
    block.chained = changetype<Block | null>(this.buckets[bucket]);
    this.buckets[bucket] = changetype<usize>(block);
  }

  private growIndex(): void {
    const old = this.buckets;
    this.buckets = new StaticArray<usize>(old.length * 4);
    this.bucketShift -= 2;
    for (let bucket = 0; bucket < old.length; bucket++) {
      let block = changetype<Block | null>(old[bucket]);
      while (block) {
        const chained = block.chained;
        this.index(block);
        block = chained;
      }
    }
  }

  private makeRoom(sizeBytes: u32): void {
    if (this.freeEnd - this.freeStart >= sizeBytes) return;
    const grown = min<usize>(max<usize>(this.arenaBytes, FIRST_ARENA_BYTES), LARGEST_ARENA_BYTES) + sizeBytes;
    this.freeStart = heap.alloc(grown);
    this.freeEnd = (this.freeStart + grown) & ~(BLOCK_BYTES - 1);
    this.arenas.push(this.freeStart);
    this.arenaBytes += grown;
    Unit.heldBytes += grown;
  }
}

export function unitOf(block: Block): Unit {
  return changetype<Unit>(block.unit);
}

function sharedUnit(mapping: Mapping, pages: Pages): Unit {
  const decoded = pages.decoded;
  for (let index = decoded.length - 1; index >= 0; index--) {
    const unit = changetype<Unit>(decoded[index]);
    const same = unit.start === mapping.start && unit.end === mapping.end && unit.offsetBytes === mapping.offsetBytes;
    if (unit.stale) decoded.splice(index, 1);
    else if (same && unit.limit < unit.end) return unit;
  }
  // An instruction at the very end could run on into whatever a process has mapped next, so that part is not shared.
  const made = new Unit(mapping.start, mapping.end, mapping.offsetBytes, mapping.end - LONGEST_INSTRUCTION_BYTES);
  decoded.push(made);
  // A write through a shared mapping of the file must miss the TLB to be noticed.
  Tlb.flush();
  return made;
}

function privateUnit(space: AddressSpace, mapping: Mapping, page: u64): Unit {
  if (space.privateCode.has(page) && !space.privateCode.get(page).stale)
    return changetype<Unit>(space.privateCode.get(page));
  const start = page << PAGE_BITS;
  const made = new Unit(start, start + PAGE_BYTES, 0, start + PAGE_BYTES);
  space.privateCode.set(page, made);
  Tlb.forget(page, page + 1);
  const pages = mapping.pages;
  if (pages) {
    pages.decoded.push(made);
    Tlb.flush();
  }
  return made;
}

/** The block at an address of the running process. Null, with the stop recorded, if that is not executable. */
export function findBlock(address: u64): Block | null {
  const space = AddressSpace.active!;
  const mapping = space.mappings.at(address);
  if (!mapping || !mapping.allows(Access.Execute)) {
    resolve(address, Access.Execute);
    return null;
  }
  const pages = mapping.pages;
  if (pages && !mapping.mayDiffer) {
    if (!mapping.code || mapping.code!.stale) mapping.code = sharedUnit(mapping, pages);
    const unit = changetype<Unit>(mapping.code);
    if (unit.contains(address)) return unit.blockAt(address);
  }
  return privateUnit(space, mapping, address >> PAGE_BITS).blockAt(address);
}
