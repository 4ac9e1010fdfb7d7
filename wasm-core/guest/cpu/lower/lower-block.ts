// Turns the instructions of a basic block into its operations.

import { Access } from "../../memory/fault";
import { PAGE_BITS, PAGE_BYTES, PAGE_MASK } from "../../memory/frames";
import { Tlb } from "../../memory/tlb";
import { Activity, Profile } from "../../profile/profile";
import { Block } from "../code/block";
import { flagsRead, flagsWritten, isDeadFlags, liveBefore } from "../code/flag-liveness";
import { Unit, unitOf } from "../code/unit";
import { DECODER_WINDOW_BYTES, decode, LONGEST_INSTRUCTION_BYTES } from "../decode/decoder";
import { Instruction } from "../decode/instruction";
import { STATUS_FLAGS } from "../flags";
import { resolve } from "../guest-access";
import { Does, OP_BYTES, Op } from "../ir";
import { Slot } from "../state";
import { Translator } from "../translate/queue";
import { defineArithmetic } from "./arithmetic";
import { defineBits } from "./bits";
import { BLOCK_INSTRUCTION_LIMIT, Draft, illegal, jump, leaveTo } from "./builder";
import { defineControl } from "./control";
import { defineMoves } from "./moves";
import { defineSystem } from "./system";
import { defineVectorFloats } from "./vector-floats";
import { defineVectorIntegers } from "./vector-integers";
import { defineVectorMoves } from "./vector-moves";
import { defineVectorShuffles } from "./vector-shuffles";
import { defineX87 } from "./x87";

const WINDOW: usize = memory.data(DECODER_WINDOW_BYTES, 16);
const instruction = new Instruction();
let tableFilled = false;
let fetchedPage: u64 = 0;
let fetchedFrame: usize = 0;

/** Left until now because an instance that only keeps a ledger never needs it. */
function fillTable(): void {
  tableFilled = true;
  defineArithmetic();
  defineBits();
  defineMoves();
  defineControl();
  defineSystem();
  defineVectorMoves();
  defineVectorShuffles();
  defineVectorIntegers();
  defineVectorFloats();
  defineX87();
}

function fetch(address: u64): usize {
  if (!fetchedFrame || fetchedPage !== address >> PAGE_BITS) {
    fetchedFrame = resolve(address, Access.Execute) & ~PAGE_MASK;
    fetchedPage = address >> PAGE_BITS;
  }
  return fetchedFrame ? fetchedFrame + (<usize>address & PAGE_MASK) : 0;
}

/** False if the instruction cannot be fetched. */
function lowerInstruction(unit: Unit, address: u64): bool {
  let bytes = fetch(address);
  if (!bytes) return false;
  const room = PAGE_BYTES - (<u32>address & PAGE_MASK);
  if (room < DECODER_WINDOW_BYTES) {
    memory.fill(WINDOW, 0, DECODER_WINDOW_BYTES);
    memory.copy(WINDOW, bytes, room);
    bytes = WINDOW;
  }
  let form = decode(bytes, address, instruction);
  // The next page is touched only if the instruction needs it, since it may not be there.
  if (instruction.end - address > room && room < LONGEST_INSTRUCTION_BYTES) {
    const rest = fetch(address + room);
    if (!rest) return false;
    memory.copy(WINDOW + room, rest, LONGEST_INSTRUCTION_BYTES);
    form = decode(WINDOW, address, instruction);
    if (address + room === unit.end) {
      unit.straddles = true;
      Tlb.forget(fetchedPage, fetchedPage + 1);
    }
  }
  if (form) form.lower(instruction);
  else illegal(instruction);
  return true;
}

/** Copies the draft into the unit, without the flags that the block itself overwrites unread. */
function keepDraft(block: Block, unit: Unit): void {
  let first = Draft.count;
  let live = STATUS_FLAGS;
  let read: u32 = 0;
  for (let index = <i32>Draft.count - 1; index >= 0; index--) {
    const op = Draft.op(index);
    if (isDeadFlags(op, live)) continue;
    live = liveBefore(op, live);
    read = (read & ~flagsWritten(op)) | flagsRead(op);
    block.flagsWritten |= <u16>flagsWritten(op);
    v128.store(changetype<usize>(Draft.op(--first)), v128.load(changetype<usize>(op)));
  }
  block.flagsRead = <u16>read;
  const sizeBytes = (Draft.count - first) * OP_BYTES;
  const ops = unit.allocateOps(sizeBytes + OP_BYTES);
  memory.copy(ops, changetype<usize>(Draft.op(first)), sizeBytes);
  store<Block>(ops + sizeBytes, block);
  block.ops = changetype<Op>(ops);

  const ending: Does = Draft.op(Draft.count - 1).does;
  block.ending = <u8>ending;
  if (ending <= Does.CallTo) block.next = unit.blockAt(Draft.next);
  if (ending >= Does.Branch && ending <= Does.Call) block.taken = unit.blockAt(Draft.taken);
}

/**
 * Lowers a block of a unit that `AddressSpace.active` has mapped.
 * False, with the stop recorded, if it cannot be read.
 */
export function lowerBlock(block: Block): bool {
  const caller = Profile.enter(Activity.Decoding);
  if (!tableFilled) fillTable();
  const lowered = lowerInstructions(block);
  Profile.enter(caller);
  return lowered;
}

function lowerInstructions(block: Block): bool {
  const unit = unitOf(block);
  Draft.count = Draft.offsetBytes = 0;
  fetchedFrame = 0;
  if (!unit.contains(block.address)) leaveTo(Does.JumpTo, Slot.Zero, block.address);
  let count: u32 = 0;
  for (let address = block.address; !Draft.ended; address = instruction.end) {
    Draft.offsetBytes = <u32>(address - block.address);
    if (count < BLOCK_INSTRUCTION_LIMIT && unit.contains(address) && lowerInstruction(unit, address)) count++;
    else if (count) jump(address);
    else return false;
  }
  block.instructionCount = <u8>count;
  block.hotAt = Translator.hotRuns;
  keepDraft(block, unit);
  return true;
}
