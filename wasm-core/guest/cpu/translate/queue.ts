// Decides when code is hot enough to translate, and when enough is waiting to be worth a module.

import { Block, blockOfEntry, Heat } from "../code/block";
import { JumpCache } from "../code/jump-cache";
import { Unit, unitOf } from "../code/unit";
import { entryOf } from "./blocks";
import { Engine } from "./exits";
import { prepareFallbacks } from "./fallbacks";
import { installModule } from "./host";
import { Batch } from "./module";
import { members } from "./region";
import { translateRegion } from "./translator";

/** Translating and compiling a block costs about as much as interpreting it this many times. */
const HOT_RUNS: u32 = 200;
/** A module is compiled once its regions have been interpreted for about as long as that takes. */
const PATIENCE_RUNS: u32 = 2000;
const BATCH_LIMIT_BYTES: u32 = 1 << 20;
/** Engines hold only some thousands of modules. Past either limit, all code starts cold again. */
const MODULE_LIMIT: u32 = 2000;
const REGION_LIMIT: u32 = 50_000;

const NO_ENTRY = u32.MAX_VALUE;

const batch = new Batch();
// For each block that waits: what it is entered with, its function in the batch, and its unit, which may go stale.
const entries: u32[] = [];
const functions: u32[] = [];
const units: Unit[] = [];
let firstIndex: u32 = 0;
let regionCount: u32 = 0;
let moduleCount: u32 = 0;
let waitedRuns: u32 = 0;
let isEager = false;

export class Translator {
  static hotRuns: u32 = u32.MAX_VALUE;

  static get isFull(): bool {
    return moduleCount >= MODULE_LIMIT || regionCount >= REGION_LIMIT;
  }

  /** Every unit is about to be retired, so their places in the table are free. */
  static startOver(): void {
    regionCount = moduleCount = 0;
    clearBatch();
  }
}

/** Translated functions go into the table from `tableLength` on. An eager translator leaves no code to the interpreter. */
export function enableTranslator(tableLength: u32, hasTailCalls: bool, eager: bool): void {
  firstIndex = tableLength;
  isEager = eager;
  Engine.hasTailCalls = hasTailCalls;
  Translator.hotRuns = eager ? 1 : HOT_RUNS;
  prepareFallbacks();
}

function clearBatch(): void {
  batch.clear();
  entries.length = functions.length = units.length = 0;
  waitedRuns = 0;
}

function install(): void {
  const first = firstIndex + regionCount;
  const module = batch.encode(first);
  installModule(module.start, module.length, first + batch.count);
  for (let index = 0; index < entries.length; index++) {
    if (units[index].stale) continue;
    const block = blockOfEntry(entries[index]);
    if (functions[index] === NO_ENTRY) {
      // It needs a region of its own only if it keeps being reached some other way.
      block.heat = <u8>Heat.Counting;
      block.hotAt = block.runs + Translator.hotRuns;
      continue;
    }
    block.runner = first + functions[index];
    block.entry = entries[index];
    block.heat = <u8>Heat.Translated;
    JumpCache.update(block);
  }
  regionCount += batch.count;
  moduleCount++;
  clearBatch();
}

function enqueue(root: Block): void {
  translateRegion(root, batch);
  for (let index = 0; index < members.length; index++) {
    const member = members[index];
    member.block.heat = <u8>Heat.Queued;
    entries.push(member.entry < 0 ? <u32>changetype<usize>(member.block) : entryOf(member));
    functions.push(member.entry < 0 ? NO_ENTRY : batch.count - 1);
    units.push(unitOf(root));
  }
}

/** The interpreter is about to run a block that has reached its `hotAt`. */
export function noteHot(block: Block): void {
  if (!firstIndex || unitOf(block).stale) {
    block.hotAt = block.runs + HOT_RUNS;
    return;
  }
  if (block.heat === <u8>Heat.Counting) enqueue(block);
  // Starting a module takes longer as the table grows, so batches grow with it.
  if (isEager || ++waitedRuns > PATIENCE_RUNS + regionCount || batch.bodies.length > BATCH_LIMIT_BYTES) install();
}
