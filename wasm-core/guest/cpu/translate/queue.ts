// Decides when code is hot enough to translate, and when enough is waiting to be worth a module.

import { Activity, Event, Profile, Table } from "../../profile/profile";
import { Block, Heat } from "../code/block";
import { liveOutOf } from "../code/flag-liveness";
import { JumpCache } from "../code/jump-cache";
import { Unit, unitOf } from "../code/unit";
import { Engine } from "./exits";
import { prepareFallbacks } from "./fallbacks";
import { installModule } from "./host";
import { blocksAhead } from "./look-ahead";
import { Batch, encodeRelays, Relays, Signature } from "./module";
import { entryOf, formRegion, members, restoreRegion } from "./region";
import { translateRegion } from "./translator";
import { Wasm } from "./wasm";

/** A block joins the queue after this many runs. */
const HOT_RUNS: u32 = 100;
/** Compiling costs about as much as interpreting this many blocks for each module, and for each block in it. */
const RUNS_PER_MODULE: u32 = 4000;
const RUNS_PER_BLOCK: u32 = 200;
const QUEUE_LIMIT = 4000;
/** Engines hold only some thousands of modules. Past either limit, all code starts cold again. */
const MODULE_LIMIT: u32 = 2000;
const EAGER_MODULE_LIMIT: u32 = 12_000;
const REGION_LIMIT: u32 = 50_000;

/** The hot blocks, and their units, which may go stale and free them while they wait. */
const queued: Block[] = [];
const units: Unit[] = [];
/** The blocks of each planned region, one region after another, and where each region's end. */
const planned: Block[] = [];
const plannedEnds: i32[] = [];
const batch = new Batch();
let firstIndex: u32 = 0;
let regionCount: u32 = 0;
let moduleCount: u32 = 0;
let waitedRuns: u32 = 0;
let isEager = false;

export class Translator {
  static hotRuns: u32 = u32.MAX_VALUE;

  static get isFull(): bool {
    return moduleCount >= (isEager ? EAGER_MODULE_LIMIT : MODULE_LIMIT) || regionCount >= REGION_LIMIT;
  }

  /** Every unit is about to be retired, so their places in the table are free. */
  static startOver(): void {
    regionCount = moduleCount = 0;
  }
}

/**
 * Translated functions go into the table from `tableLength` on.
 * An eager translator leaves no code to the interpreter.
 */
export function enableTranslator(tableLength: u32, hasTailCalls: bool, eager: bool): void {
  firstIndex = tableLength;
  isEager = eager;
  Engine.hasTailCalls = hasTailCalls;
  Translator.hotRuns = eager ? 1 : HOT_RUNS;
  prepareFallbacks();
  if (!eager) return;
  const relays = encodeRelays(hasTailCalls ? Wasm.ReturnCallIndirect : Wasm.CallIndirect);
  installModule(relays.start, relays.length, tableLength);
  Relays.count = Signature.Count;
}

/** Forms a region, and links its entries to the function that it will be. */
function plan(root: Block): void {
  formRegion(root);
  for (let index = 0; index < members.length; index++) {
    const block = members[index].block;
    planned.push(block);
    if (members[index].entry < 0) {
      // It needs a region of its own only if it keeps being reached some other way.
      block.heat = <u8>Heat.Counting;
      block.hotAt = block.runs + Translator.hotRuns;
      continue;
    }
    block.runner = firstIndex + regionCount;
    block.entry = entryOf(members[index]);
    block.heat = <u8>Heat.Translated;
    JumpCache.update(block);
  }
  plannedEnds.push(planned.length);
  regionCount++;
  Profile.count(Table.Events, Event.Region);
}

function planQueued(onlyCallees: bool): void {
  for (let index = 0; index < queued.length; index++) {
    const block = queued[index];
    if (!units[index].stale && block.heat === <u8>Heat.Queued && (block.isCallee || !onlyCallees)) plan(block);
  }
}

/** All regions are planned before any is written, so that they can call each other directly. */
function translateQueued(): void {
  batch.begin(firstIndex + regionCount);
  planned.length = plannedEnds.length = 0;
  // Starting from where functions start keeps each of them in one piece.
  planQueued(true);
  planQueued(false);
  queued.length = units.length = waitedRuns = 0;
  if (!plannedEnds.length) return;
  for (let region = 0; region < plannedEnds.length; region++) {
    restoreRegion(planned, region ? plannedEnds[region - 1] : 0, plannedEnds[region]);
    translateRegion(batch);
  }
  const module = batch.encode();
  Profile.enter(Activity.Compiling);
  Profile.count(Table.Events, Event.Module);
  installModule(module.start, module.length, firstIndex + regionCount);
  moduleCount++;
}

function enqueue(block: Block): void {
  block.heat = <u8>Heat.Queued;
  queued.push(block);
  units.push(unitOf(block));
  // What lies ahead is lowered now, since another process may be running when the block is translated.
  liveOutOf(block, true);
}

/** The interpreter is about to run a block that has reached its `hotAt`. */
export function noteHot(block: Block): void {
  if (!firstIndex || unitOf(block).stale) {
    block.hotAt = block.runs + HOT_RUNS;
    return;
  }
  if (isEager) {
    const ahead = blocksAhead(block);
    for (let index = 0; index < ahead.length; index++) enqueue(ahead[index]);
  } else if (block.heat === <u8>Heat.Counting) enqueue(block);
  // Starting a module takes longer as the table grows.
  const cost = RUNS_PER_MODULE + regionCount + RUNS_PER_BLOCK * queued.length;
  if (!isEager && ++waitedRuns <= cost && queued.length < QUEUE_LIMIT) return;
  const caller = Profile.enter(Activity.Translating);
  translateQueued();
  Profile.enter(caller);
}
