// The x87 instructions, which are all routines.

import { define, defineRange, Has } from "../decode/forms";
import { Instruction, MEMORY } from "../decode/instruction";
import { Effect } from "../ir";
import { routineFor } from "../x87/everyday-forms";
import { runMemoryForm } from "../x87/memory-forms";
import { callRoutine, nothing } from "./builder";
import { addressInSlot } from "./operands";

function x87(i: Instruction): void {
  const group = i.opcode & 7;
  if (i.rm === MEMORY) {
    callRoutine(runMemoryForm, Effect.Anything, 0, addressInSlot(i), 0, i.modrm, group);
    return;
  }
  // `fcmov` and `fcomi` are in DA, DB and DF, and `fnstsw ax` in DF.
  const reachesOut = group === 2 || group === 3 || group === 7;
  callRoutine(
    routineFor(group, i.modrm),
    reachesOut ? Effect.Anything | Effect.UsesFlags : Effect.None,
    0,
    0,
    0,
    i.modrm,
    group,
  );
}

export function defineX87(): void {
  defineRange(0xd8, 8, Has.ModRm, x87);
  // `fwait`: no exception is ever pending, since all are handled as if masked.
  define(0x9b, Has.Nothing, nothing);
}
