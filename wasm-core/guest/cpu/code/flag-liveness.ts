// Which status flags an operation reads and writes, so that work on flags that nothing reads can be left out.

import { flagsReadBy, flagsWrittenBy, STATUS_FLAGS } from "../flags";
import { Does, Effect, Op } from "../ir";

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
