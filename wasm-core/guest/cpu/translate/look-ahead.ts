// Finds code that has yet to run, for the eager translator. An engine holds too few modules for one to each block.

import { Block, Heat } from "../code/block";
import { Does } from "../ir";
import { lowerBlock } from "../lower/lower-block";

const BLOCK_LIMIT = 3000;

function consider(found: Block[], block: Block | null): void {
  if (!block || block.runs || block.heat !== <u8>Heat.Counting || found.length >= BLOCK_LIMIT) return;
  block.runs = 1;
  found.push(block);
}

/** The block and the rest of its function. Each is lowered, and counts as having run. */
export function blocksAhead(first: Block): Block[] {
  const found: Block[] = [first];
  const lowered: Block[] = [];
  for (let index = 0; index < found.length; index++) {
    const block = found[index];
    if (!block.ops && !lowerBlock(block)) continue;
    lowered.push(block);
    if (block.ending < <u8>Does.Call) consider(found, block.taken);
    consider(found, block.next);
  }
  return lowered;
}
