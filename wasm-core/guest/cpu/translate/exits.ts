// The ways out of a translated function. Each is written once, after the code, and reached by a plain branch.

import { Block, Heat, Link } from "../code/block";
import { CachedJump, JUMP_CACHE, JUMP_HASH, JUMP_MASK, JUMP_SHIFT } from "../code/jump-cache";
import { pause } from "../interpret/interpreter";
import { STATE, State } from "../state";
import { missed, routineFailed, UNCACHED_LINK } from "./fallbacks";
import {
  callCore,
  callIndexed,
  close,
  const32,
  get,
  Likely,
  Local,
  open,
  put,
  putAccess,
  putUnsigned,
  set,
  tee,
  with32,
} from "./function";
import { Relays, Signature } from "./module";
import { Wasm } from "./wasm";

export const enum Exit {
  /** Return `Local.Address`. */
  Return,
  /** Follow the link at `Local.Site`. */
  Follow,
  /** The check of `Local.Address`, for the operation at `Local.Site`, failed. */
  Miss,
  /** The routine at `Local.Site` failed. */
  Failed,
  /** Give the kernel its turn, and then come back to `Local.Entry`. */
  Pause,
  Count,
}

export class Engine {
  /** Without them, leaving a function nests deeper, until the limit on depth unwinds it. */
  static hasTailCalls: bool = true;
}

let used: u32 = 0;
let firstOfModule: u32 = 0;

/** The label of a way out. They are the function's outermost blocks. */
export function exitTo(exit: Exit): u32 {
  used |= 1 << exit;
  return Exit.Count - exit;
}

export function openExits(firstIndex: u32): void {
  firstOfModule = firstIndex;
  used = 0;
  for (let exit = 0; exit < Exit.Count; exit++) open(Wasm.Block);
}

function pushDepth(nesting: bool): void {
  get(Local.Depth);
  if (nesting || !Engine.hasTailCalls) with32(Wasm.I32Sub, 1);
}

function tailCall(signature: Signature): void {
  callIndexed(signature, Engine.hasTailCalls ? Wasm.ReturnCallIndirect : Wasm.CallIndirect);
  if (!Engine.hasTailCalls) put(Wasm.Return);
}

/** Pushes what it takes to call the link at a local. */
export function pushLink(local: Local, nesting: bool): void {
  get(local);
  putAccess(Wasm.I32Load, offsetof<Link>("entry"));
  pushDepth(nesting);
  get(local);
  putAccess(Wasm.I32Load, offsetof<Link>("runner"));
}

/** Whether a block is entered through a function of the module that is being written. */
export function isInModule(block: Block): bool {
  return block.heat === <u8>Heat.Translated && block.runner >= firstOfModule;
}

/** Calls a block, by the shortest way that its state allows. */
export function callBlock(block: Block): void {
  if (block.heat !== <u8>Heat.Translated) {
    const32(<u32>changetype<usize>(block));
    set(Local.Site);
    pushLink(Local.Site, true);
    callIndexed(Signature.Runner);
    return;
  }
  const32(<u32>block.entry);
  pushDepth(true);
  if (isInModule(block)) {
    put(Wasm.Call);
    putUnsigned(Relays.count + block.runner - firstOfModule);
  } else {
    callCore(Signature.Runner, block.runner);
  }
}

/** Leaves for a block of this module. */
export function jumpToBlock(block: Block): void {
  const32(<u32>block.entry);
  pushDepth(false);
  put(Engine.hasTailCalls ? Wasm.ReturnCall : Wasm.Call);
  putUnsigned(Relays.count + block.runner - firstOfModule);
  if (!Engine.hasTailCalls) put(Wasm.Return);
}

export function followLink(local: Local): void {
  pushLink(local, false);
  tailCall(Signature.Runner);
}

/** Points `Local.Pointer` at the link for the guest address on the stack. */
export function lookUpJump(): void {
  tee(Local.Address);
  put(Wasm.I32Wrap);
  with32(Wasm.I32Mul, JUMP_HASH);
  with32(Wasm.I32ShrU, JUMP_SHIFT);
  with32(Wasm.I32And, JUMP_MASK);
  with32(Wasm.I32Add, <u32>JUMP_CACHE);
  tee(Local.Pointer);
  putAccess(Wasm.I64Load, offsetof<CachedJump>("address"));
  get(Local.Address);
  put(Wasm.I64Ne);
  open(Wasm.If, Likely.No);
  const32(0);
  get(Local.Address);
  putAccess(Wasm.I64Store, STATE + offsetof<State>("rip"));
  const32(<u32>UNCACHED_LINK);
  set(Local.Pointer);
  close();
}

function writeExit(exit: Exit): void {
  if (exit === Exit.Return) {
    get(Local.Address);
    put(Wasm.Return);
  } else if (exit === Exit.Follow) {
    followLink(Local.Site);
  } else {
    get(exit === Exit.Pause ? Local.Entry : Local.Site);
    if (exit === Exit.Miss) get(Local.Address);
    pushDepth(false);
    const32(exit === Exit.Miss ? missed.index : exit === Exit.Failed ? routineFailed.index : pause.index);
    tailCall(exit === Exit.Miss ? Signature.Miss : Signature.Runner);
  }
}

export function closeExits(): void {
  for (let exit = 0; exit < Exit.Count; exit++) {
    put(Wasm.Unreachable);
    close();
    if (used & (1 << exit)) writeExit(exit);
  }
}
