// Translates a block's operations, and the jump, call or return that ends it.

import { Profile } from "../../profile/profile";
import { Block } from "../code/block";
import { isDeadFlags, liveBefore, liveInto } from "../code/flag-liveness";
import { STATUS_FLAGS } from "../flags";
import { runRoutine } from "../interpret/operations";
import { Does, Effect, Op } from "../ir";
import { BUDGET } from "../run-state";
import { Slot, Vector } from "../state";
import { translateAccess } from "./accesses";
import { mustStoreFlags, pushCondition, storeFlags, translateFlags } from "./conditions";
import { callBlock, Exit, exitTo, followLink, isInModule, jumpToBlock, lookUpJump, pushLink } from "./exits";
import { trapped } from "./fallbacks";
import {
  branch,
  branchIf,
  callCore,
  callIndexed,
  close,
  const32,
  get,
  Likely,
  Local,
  loadAt,
  open,
  put,
  putAccess,
  set,
  tee,
  with32,
  with64,
} from "./function";
import { enterSidePath, forgetAll, forgetGroups, known, leaveSidePath } from "./knowledge";
import { Signature } from "./module";
import { entryOf, expectedTarget, Member, memberOf, prefersTaken } from "./region";
import { cacheRegisters, lastingRegisters, pushSlot, slotBit, storeRegisters, vectorBit } from "./registers";
import { isAccess, noteOn, survey } from "./survey";
import { pushSum, translateValue } from "./values";
import { Type, Wasm } from "./wasm";

/** A branch is called unlikely when the other way was taken this many times as often. */
const RARITY: u32 = 50;

/** The label whose code is being written, and the Wasm label of the function's dispatch. */
let current: Member | null = null;
let dispatch: u32 = 0;

/** Takes one from the budget, and leaves what remains on the stack. */
export function spend(): void {
  const32(0);
  loadAt(Wasm.I32Load, BUDGET);
  with32(Wasm.I32Sub, 1);
  tee(Local.Pointer);
  putAccess(Wasm.I32Store, BUDGET);
  get(Local.Pointer);
}

function setSite(pointer: usize): void {
  const32(<u32>pointer);
  set(Local.Site);
}

function callRoutine(op: Op): void {
  const32(<u32>changetype<usize>(op));
  callCore(Signature.Routine, Profile.isOn ? runRoutine.index : op.routineIndex);
}

function translateRoutine(op: Op, liveFlags: u32): void {
  storeRegisters(u64.MAX_VALUE);
  storeFlags(liveFlags);
  callRoutine(op);
  put(Wasm.I32Eqz);
  setSite(changetype<usize>(op));
  branchIf(exitTo(Exit.Failed), Likely.No);
  known.cached = 0;
  if (op.effects & (Effect.SetsFlags | Effect.UsesFlags)) known.hasFlags = false;
  if (op.effects & Effect.Anything) forgetGroups();
}

/** The routine sees only its operands, and changes at most T1, so the main path goes on with all that it knows. */
function translateRareCase(op: Op): void {
  const results = known.unstored & (slotBit(Slot.T1) | vectorBit(Vector.T1));
  pushSlot(op.d);
  with64(Wasm.I64Ne, 0);
  open(Wasm.If, Likely.No);
  enterSidePath();
  storeRegisters(results | slotBit(op.d) | slotBit(op.a) | vectorBit(op.a) | vectorBit(op.b));
  callRoutine(op);
  put(Wasm.Drop);
  known.cached &= ~results;
  cacheRegisters(results);
  leaveSidePath();
  close();
}

/** Returns the operation that ends the block. */
function translateOperations(block: Block): Op {
  survey(block);
  let op = block.ops!;
  let instruction = -1;
  let liveAtStart: u32 = 0;
  for (; !op.endsBlock; op = op.following) {
    const liveAfter = noteOn(op).liveAfter;
    const live = liveBefore(op, liveAfter);
    if (instruction !== <i32>op.offsetBytes) {
      instruction = op.offsetBytes;
      liveAtStart = live;
      // Not within an instruction: after a miss, as in `sete (%rax)`, it starts again and reads its flags again.
      if (!live) known.hasFlags = false;
      known.unstored &= lastingRegisters();
    }
    if (isDeadFlags(op, liveAfter)) continue;
    if (isAccess(op)) translateAccess(op, liveAtStart);
    else if (op.does === <u8>Does.Flags || op.does === <u8>Does.FlagsIfCounted) translateFlags(op, liveAfter);
    else if (op.does === <u8>Does.Routine) translateRoutine(op, live);
    else if (op.does === <u8>Does.RoutineIf) translateRareCase(op);
    else translateValue(op);
  }
  storeRegisters();
  return op;
}

function isInLine(block: Block): bool {
  const member = memberOf(block);
  return member !== null && !member.isLabel;
}

function liveFlagsInto(block: Block): u32 {
  return known.hasFlags ? liveInto(block) : 0;
}

/** Jumps to a label, or out of the function. */
function leaveFor(target: Block): void {
  const label = memberOf(target);
  storeFlags(liveFlagsInto(target));
  if (!label && isInModule(target)) {
    jumpToBlock(target);
  } else if (!label) {
    setSite(changetype<usize>(target));
    branch(exitTo(Exit.Follow));
  } else if (label.place > current!.place) {
    // Entering a loop, its registers are loaded after the label.
    if (label.loop === current!.loop) cacheRegisters(label.held);
    branch(label.ahead);
  } else {
    const loops = label.place === current!.loop;
    if (loops) {
      cacheRegisters(label.held);
      spend();
      with32(Wasm.I32GeS, 0);
      branchIf(label.back, Likely.Yes);
    }
    const32(entryOf(label));
    set(Local.Entry);
    branch(loops ? exitTo(Exit.Pause) : dispatch);
  }
}

/** Writes the colder way of a branch, and returns the hotter. */
function translateBranch(block: Block, op: Op): Block {
  const takenIsHot = prefersTaken(block);
  const hot = takenIsHot ? block.taken! : block.next!;
  const cold = takenIsHot ? block.next! : block.taken!;
  if (op.does === <u8>Does.Branch) {
    pushCondition(op.detail ^ (takenIsHot ? 1 : 0));
  } else {
    pushSum(op.b, op.constant);
    with64(takenIsHot ? Wasm.I64Eq : Wasm.I64Ne, 0);
  }
  const likely = cold.runs * RARITY < hot.runs ? Likely.No : Likely.Unknown;
  const label = memberOf(cold);
  if (!isInLine(cold) && !mustStoreFlags(liveFlagsInto(cold))) {
    if (!label && !isInModule(cold)) {
      setSite(changetype<usize>(cold));
      branchIf(exitTo(Exit.Follow), likely);
      return hot;
    }
    if (label && label.place > current!.place && !(label.held & ~known.cached)) {
      branchIf(label.ahead, likely);
      return hot;
    }
  }
  open(Wasm.If, likely);
  enterSidePath();
  if (isInLine(cold)) translatePath(cold);
  else leaveFor(cold);
  leaveSidePath();
  close();
  return hot;
}

/** A stub that only jumps through a table of imports. */
function isImportStub(block: Block): bool {
  return block.ops !== null && block.ending === <u8>Does.JumpTo && block.instructionCount <= 2;
}

/** Pushes whether a computed jump or call goes elsewhere than expected. */
function pushIsUnexpected(op: Op, expected: Block): void {
  pushSum(op.b, op.constant);
  with64(Wasm.I64Ne, expected.address);
}

function callComputed(op: Op): void {
  pushSum(op.b, op.constant);
  lookUpJump();
  pushLink(Local.Pointer, true);
  callIndexed(Signature.Runner);
}

function translateCall(block: Block, op: Op): void {
  const callee = op.does === <u8>Does.Call ? block.taken : null;
  if (callee && !isImportStub(callee)) {
    storeFlags(liveFlagsInto(callee));
    callBlock(callee);
  } else {
    const jump = callee ? translateOperations(callee) : op;
    const expected = expectedTarget(callee ? callee : block);
    storeFlags(STATUS_FLAGS);
    if (expected) {
      pushIsUnexpected(jump, expected);
      open(Wasm.If, Likely.Unknown, Type.I64);
      callComputed(jump);
      put(Wasm.Else);
      callBlock(expected);
      close();
    } else {
      callComputed(jump);
    }
  }
  tee(Local.Address);
  with64(Wasm.I64Ne, block.next!.address);
  branchIf(exitTo(Exit.Return), Likely.No);
  forgetAll();
}

/** Ends a path whose target is not a block of this unit. */
function translateDeparture(op: Op): void {
  storeFlags(STATUS_FLAGS);
  if (op.does === <u8>Does.Trap) {
    const32(<u32>changetype<usize>(op));
    callCore(Signature.Routine, trapped.index);
    put(Wasm.I64ExtendU);
    put(Wasm.Return);
    return;
  }
  pushSum(op.b, op.constant);
  if (op.does === <u8>Does.Return) {
    put(Wasm.Return);
  } else {
    lookUpJump();
    followLink(Local.Pointer);
  }
}

/** Writes the end of a block. Returns where the path goes on, if it does. */
function translateEnding(block: Block, op: Op): Block | null {
  const ending: Does = op.does;
  if (ending === Does.Branch || ending === Does.BranchIfNonZero) return translateBranch(block, op);
  if (ending === Does.Call || ending === Does.CallTo) translateCall(block, op);
  if (ending <= Does.CallTo) return block.next;
  const expected = ending === Does.JumpTo ? expectedTarget(block) : null;
  if (!expected) {
    translateDeparture(op);
    return null;
  }
  pushIsUnexpected(op, expected);
  open(Wasm.If);
  enterSidePath();
  translateDeparture(op);
  leaveSidePath();
  close();
  return expected;
}

/** Writes a block and all that follows it in line. */
function translatePath(first: Block): void {
  let block = translateEnding(first, translateOperations(first));
  while (block && isInLine(block)) block = translateEnding(block, translateOperations(block));
  if (block) leaveFor(block);
}

export function translateLabel(label: Member, dispatchLabel: u32): void {
  current = label;
  dispatch = dispatchLabel;
  forgetAll();
  known.cached = label.held;
  translatePath(label.block);
}
