// Which status flags an operation reads and writes, so that work on flags that nothing reads can be left out.

import { flagsReadBy, flagsWrittenBy, STATUS_FLAGS } from "../flags";
import { Does, Effect, Op } from "../ir";
import { lowerBlock } from "../lower/lower-block";
import { Block } from "./block";

/** How many blocks ahead to look for whatever overwrites a flag. */
const HORIZON: i32 = 5;

export function flagsRead(op: Op): u32 {
  switch (<u32>op.does) {
    case Does.SetIf:
    case Does.Select:
    case Does.Branch:
      return flagsReadBy(op.detail);
    case Does.Routine:
      return op.effects & Effect.UsesFlags ? STATUS_FLAGS : 0;
    default:
      return 0;
  }
}

/** Those that it is certain to write. */
export function flagsWritten(op: Op): u32 {
  if (op.does === <u8>Does.Flags) return flagsWrittenBy(op.detail);
  return op.does === <u8>Does.Routine && op.effects & Effect.SetsFlags ? STATUS_FLAGS : 0;
}

export function liveBefore(op: Op, liveAfter: u32): u32 {
  return (liveAfter & ~flagsWritten(op)) | flagsRead(op);
}

export function isDeadFlags(op: Op, liveAfter: u32): bool {
  const setsFlags = op.does === <u8>Does.Flags || op.does === <u8>Does.FlagsIfCounted;
  return setsFlags && !(liveAfter & flagsWrittenBy(op.detail));
}

/** Which of the `wanted` flags may be read from the start of a block on. What cannot be seen counts as reading them. */
export function liveInto(
  block: Block,
  mayLower: bool = false,
  wanted: u32 = STATUS_FLAGS,
  horizon: i32 = HORIZON,
): u32 {
  if (horizon === 0 || (!block.ops && !(mayLower && lowerBlock(block)))) return wanted;
  const passing = wanted & ~(<u32>block.flagsRead | block.flagsWritten);
  return (wanted & block.flagsRead) | (passing ? liveOutOf(block, mayLower, passing, horizon - 1) : 0);
}

export function liveOutOf(
  block: Block,
  mayLower: bool = false,
  wanted: u32 = STATUS_FLAGS,
  horizon: i32 = HORIZON,
): u32 {
  const ending: Does = block.ending;
  if (ending > Does.Call) return wanted;
  const taken = ending === Does.Jump ? 0 : liveInto(block.taken!, mayLower, wanted, horizon);
  return taken | (ending === Does.Call ? 0 : liveInto(block.next!, mayLower, wanted, horizon));
}
