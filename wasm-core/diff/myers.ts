// Finds where to split a region whose tokens are all common: Myers's search from both ends, up to a cost.

import { Region } from "./regions";
import { ids } from "./tokens";

/** After this many edits from each end, settle for the point that got furthest. */
const MAX_EDITS = 256;
const DIAGONALS = 2 * MAX_EDITS + 3;
const UNREACHED = -1;

/** For each diagonal, how many old tokens the furthest path on it has passed. */
@unmanaged
class Frontier {
  @inline at(diagonal: i32): i32 {
    return load<i32>(changetype<usize>(this) + (diagonal + MAX_EDITS + 1) * 4);
  }

  @inline set(diagonal: i32, passed: i32): void {
    store<i32>(changetype<usize>(this) + (diagonal + MAX_EDITS + 1) * 4, passed);
  }

  begin(): void {
    memory.fill(changetype<usize>(this), <u8>UNREACHED, DIAGONALS * 4);
    this.set(0, 0);
  }

  /** Takes one more edit onto the diagonal, then all the equal tokens after it. `step` is -1 from the far end. */
  @inline advance(diagonal: i32, oldAt: i32, oldCount: i32, newAt: i32, newCount: i32, step: i32): i32 {
    const deleted = this.at(diagonal - 1) + 1;
    const inserted = this.at(diagonal + 1);
    let x = this.at(diagonal);
    if (deleted > 0 && deleted <= oldCount) x = max(x, deleted);
    if (inserted - diagonal <= newCount) x = max(x, inserted);
    if (x === UNREACHED) return x;
    const limit = min(oldCount, newCount + diagonal);
    while (x < limit && ids.int(oldAt + x * step) === ids.int(newAt + (x - diagonal) * step)) x++;
    this.set(diagonal, x);
    return x;
  }
}

const forward = changetype<Frontier>(memory.data(DIAGONALS * 4));
const backward = changetype<Frontier>(memory.data(DIAGONALS * 4));

/** The region's first tokens differ, as do its last. Leaves an empty `split`, and returns the work done. */
export function bisect(oldFrom: i32, oldTo: i32, newFrom: i32, newTo: i32, split: Region): i32 {
  const oldCount = oldTo - oldFrom;
  const newCount = newTo - newFrom;
  let bestX = 0;
  let bestY = 0;
  let hasMet = false;
  let edits = 0;
  forward.begin();
  backward.begin();
  while (!hasMet && edits++ < MAX_EDITS) {
    for (let diagonal = -edits; diagonal <= edits && !hasMet; diagonal += 2) {
      const x = forward.advance(diagonal, oldFrom, oldCount, newFrom, newCount, 1);
      if (x === UNREACHED) continue;
      const opposite = oldCount - newCount - diagonal;
      hasMet = abs(opposite) <= edits && backward.at(opposite) !== UNREACHED && x + backward.at(opposite) >= oldCount;
      if (hasMet || 2 * x - diagonal > bestX + bestY) {
        bestX = x;
        bestY = x - diagonal;
      }
    }
    for (let diagonal = -edits; diagonal <= edits && !hasMet; diagonal += 2) {
      const x = backward.advance(diagonal, oldTo - 1, oldCount, newTo - 1, newCount, -1);
      const opposite = oldCount - newCount - diagonal;
      if (x === UNREACHED || abs(opposite) > edits || forward.at(opposite) === UNREACHED) continue;
      hasMet = x + forward.at(opposite) >= oldCount;
      if (hasMet) {
        bestX = oldCount - x;
        bestY = newCount - (x - diagonal);
      }
    }
  }
  split.set(oldFrom + bestX, oldFrom + bestX, newFrom + bestY, newFrom + bestY);
  return 2 * edits * edits + bestX + bestY;
}
