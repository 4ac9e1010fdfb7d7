// Keeps decoded code true and bounded. It acts only between runs, when no block is in use.

import { Code } from "../../memory/code";
import { Translator } from "../translate/queue";
import { JumpCache } from "./jump-cache";
import { Unit } from "./unit";

/** Past this, everything is decoded afresh. A C compiler needs about a tenth of it. */
const DECODED_LIMIT_BYTES: usize = 256 << 20;
/** Each sweep visits every unit, so it waits for this many to be worth it. */
const SWEEP_COUNT: u32 = 64;

let seenEpoch: u32 = 0;

function sweep(): void {
  const units = Unit.all;
  let kept = 0;
  for (let index = 0; index < units.length; index++) {
    if (units[index].stale) units[index].free();
    else units[kept++] = units[index];
  }
  units.length = kept;
  Code.retiredCount = 0;
}

export function dropStaleCode(): void {
  const overflowing = Unit.heldBytes > DECODED_LIMIT_BYTES || Translator.isFull;
  if (overflowing) Translator.startOver();
  if (overflowing) for (let index = 0; index < Unit.all.length; index++) Unit.all[index].retire();
  if (Code.epoch === seenEpoch) return;
  seenEpoch = Code.epoch;
  JumpCache.flush();
  if (overflowing || Code.retiredCount >= SWEEP_COUNT) sweep();
}
