// Chooses the blocks that become one Wasm function, and lays them out.
//
// A block with one way in is written in line after its predecessor, and knows all that the predecessor knew. Any other
// starts at a label. An innermost loop becomes a Wasm loop; other backward jumps go through the function's dispatch.

import { BLOCK_BYTES, Block, Heat } from "../code/block";
import { Does } from "../ir";

/** Engines optimise much larger functions badly. */
const INSTRUCTION_LIMIT: u32 = 400;
const MEMBER_LIMIT = 128;
const NO_LOOP = -1;

export class Member {
  block: Block = changetype<Block>(0);
  waysIn: u32 = 0;
  isLabel: bool = false;
  /** It leads back to the head of the Wasm loop that its code lies in. */
  isInLoop: bool = false;
  /** The place among the labels of the one that its code follows. */
  place: i32 = 0;
  /** For a label: the first and last places of labels that jump to it. */
  firstSource: i32 = 0;
  lastSource: i32 = 0;
  /** For a label: the place of the head of the Wasm loop that it lies in. */
  loop: i32 = NO_LOOP;
  /** For a label: its number as an entry of the function, or -1 if it cannot be entered from outside. */
  entry: i32 = -1;
  /** For a label: the registers that every jump to it leaves in locals. */
  held: u64 = 0;
  /** For a label: the Wasm labels that lead forwards and backwards to it. */
  ahead: u32 = 0;
  back: u32 = 0;
}

const pool: Member[] = [];
const pending: Block[] = [];
/** In reverse postorder. */
export const members: Member[] = [];
export const labels: Member[] = [];
let visit: u32 = 0;

export function memberOf(block: Block | null): Member | null {
  return block && block.visit === visit ? unchecked(pool[block.member]) : null;
}

/** The target that a computed jump or call has had well over half the time. */
export function expectedTarget(block: Block): Block | null {
  return <u32>block.lead * 4 > block.runs ? block.taken : null;
}

/** With `next`, the successors of a block within its function. A call has only the place that it returns to. */
function takenOf(block: Block): Block | null {
  if (block.ending === <u8>Does.JumpTo) return expectedTarget(block);
  return block.ending < <u8>Does.Call ? block.taken : null;
}

export function entryOf(label: Member): u32 {
  return <u32>changetype<usize>(label.block) | label.entry;
}

function consider(block: Block | null): void {
  if (block && block.runs && block.ops && block.heat !== <u8>Heat.Translated) pending.push(block);
}

function enrol(block: Block, index: i32): void {
  if (index === pool.length) pool.push(new Member());
  const member = pool[index];
  member.block = block;
  member.waysIn = 0;
  member.isLabel = member.isInLoop = false;
  member.firstSource = i32.MAX_VALUE;
  member.lastSource = member.entry = -1;
  member.loop = NO_LOOP;
  member.held = 0;
  block.visit = visit;
  block.member = <u16>index;
}

function takeHottest(): Block {
  let best = 0;
  for (let index = 1; index < pending.length; index++) if (pending[index].runs >= pending[best].runs) best = index;
  const block = pending[best];
  pending[best] = pending[pending.length - 1];
  pending.pop();
  return block;
}

/** Takes the blocks that have run, hottest first, as far as code that is translated already. */
function gather(root: Block, memberLimit: i32): void {
  let count = 0;
  let instructions: u32 = 0;
  pending.length = 0;
  pending.push(root);
  while (pending.length && count < memberLimit && instructions < INSTRUCTION_LIMIT) {
    const block = takeHottest();
    if (block.visit === visit) continue;
    enrol(block, count++);
    instructions += block.instructionCount;
    consider(takenOf(block));
    consider(block.next);
  }
}

export function prefersTaken(block: Block): bool {
  return !block.next || block.taken!.runs > block.next!.runs;
}

/** Visiting the colder successor first puts the hotter one next in the order, which keeps loops together. */
function order(block: Block | null): void {
  const member = memberOf(block);
  if (!member || member.waysIn++) return;
  const taken = takenOf(member.block);
  const takenFirst = taken !== null && !prefersTaken(member.block);
  order(takenFirst ? taken : member.block.next);
  order(takenFirst ? member.block.next : taken);
  members.push(member);
}

function connect(from: Member, to: Member | null): void {
  if (!to) return;
  if (!to.isLabel) to.place = from.place;
  to.firstSource = min(to.firstSource, from.place);
  to.lastSource = max(to.lastSource, from.place);
}

function placeLabels(): void {
  labels.length = 0;
  for (let index = 0; index < members.length; index++) {
    const member = members[index];
    const returnedTo = member.block.ending >= <u8>Does.Call ? memberOf(member.block.next) : null;
    // After the calls have been unwound, a return comes in from outside.
    if (returnedTo) returnedTo.isLabel = true;
    if (index === 0 || member.waysIn > 1) member.isLabel = true;
  }
  for (let index = 0; index < members.length; index++) {
    const member = members[index];
    if (member.isLabel) member.place = labels.push(member) - 1;
    connect(member, memberOf(takenOf(member.block)));
    connect(member, memberOf(member.block.next));
  }
}

/** Whether the labels after a head, up to its last source, are reached only forwards and from within. */
function isInnermostLoop(head: Member): bool {
  if (head.lastSource < head.place) return false;
  for (let place = head.place + 1; place <= head.lastSource; place++) {
    if (labels[place].firstSource < head.place || labels[place].lastSource >= place) return false;
  }
  return true;
}

/** False if there are more entries than a block's address has spare bits to number. */
function findLoopsAndEntries(): bool {
  let entries = 0;
  for (let place = 0; place < labels.length; place++) {
    const head = labels[place];
    head.entry = entries++;
    if (!isInnermostLoop(head)) continue;
    for (let inner = place; inner <= head.lastSource; inner++) labels[inner].loop = place;
    place = head.lastSource;
  }
  return entries <= <i32>BLOCK_BYTES;
}

function leadsRound(from: Member, to: Member | null): bool {
  const loop = labels[from.place].loop;
  return to !== null && labels[to.place].loop === loop && (to.isInLoop || (to.isLabel && to.place === loop));
}

function markLoopBodies(): void {
  for (let index = members.length - 1; index >= 0; index--) {
    const member = members[index];
    member.isInLoop =
      leadsRound(member, memberOf(takenOf(member.block))) || leadsRound(member, memberOf(member.block.next));
  }
}

function layOut(root: Block): bool {
  members.length = 0;
  order(root);
  members.reverse();
  placeLabels();
  return findLoopsAndEntries();
}

export function formRegion(root: Block): void {
  let memberLimit = MEMBER_LIMIT;
  do {
    visit++;
    gather(root, memberLimit);
    memberLimit = BLOCK_BYTES;
  } while (!layOut(root));
}

/** Lays out again, in the same way, a region whose `members` had these blocks. */
export function restoreRegion(blocks: Block[], start: i32, end: i32): void {
  visit++;
  for (let index = start; index < end; index++) enrol(blocks[index], index - start);
  layOut(blocks[start]);
  markLoopBodies();
}

/** Whether any jump goes backwards through the dispatch. */
export function needsDispatchLoop(): bool {
  for (let place = 0; place < labels.length; place++) {
    if (labels[place].lastSource >= place && labels[place].loop !== place) return true;
  }
  return false;
}
