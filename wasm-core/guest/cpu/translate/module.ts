// Gathers translated functions into a module that puts them in the core's function table.

import { Bytes, Type, Wasm } from "./wasm";

/** The module's types, by index. */
export const enum Signature {
  Runner,
  /** (i32) -> i32 */
  Routine,
  /** (site, address, depth) -> address */
  Miss,
  /** (kind, a, b, c) */
  RecordFlags,
  /** As many more follow, for the relays: each takes an index in the table last. */
  Count,
}

const enum Section {
  Custom = 0,
  Types = 1,
  Imports = 2,
  Functions = 3,
  Exports = 7,
  Elements = 9,
  Code = 10,
}

const FUNCTION_TYPE: u8 = 0x60;
const FUNCTION_REFERENCE: u32 = 0x70;
const FUNCTION: u32 = 0;
const IMPORTS_TABLE: u32 = 1;
const IMPORTS_MEMORY: u32 = 2;
const MAGIC_AND_VERSION: usize = memory.data<u8>([0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0]);

const PARAMETERS: Type[][] = [
  [Type.I32, Type.I32],
  [Type.I32],
  [Type.I32, Type.I64, Type.I32],
  [Type.I32, Type.I64, Type.I64, Type.I64],
];
const RESULTS: Type[] = [Type.I64, Type.I32, Type.I64, Type.None];

/**
 * V8 gives each module that imports the table a copy of it, and keeps all of them current, so thousands of modules
 * would take minutes. The eager translator's modules therefore call through relays, and the host fills the table.
 */
export class Relays {
  /** They are a module's first functions. */
  static count: u32 = 0;
}

const module = new Bytes();
const section = new Bytes();

function endSection(id: Section): void {
  module.byte(id);
  module.unsigned(section.length);
  module.append(section);
  section.length = 0;
}

function beginModule(): void {
  module.length = 0;
  module.copy(MAGIC_AND_VERSION, 8);
  section.unsigned(2 * Signature.Count);
  for (let type = 0; type < 2 * Signature.Count; type++) {
    const parameters = PARAMETERS[type % Signature.Count];
    const result = RESULTS[type % Signature.Count];
    const isRelay = type >= Signature.Count;
    section.byte(FUNCTION_TYPE);
    section.unsigned(parameters.length + i32(isRelay));
    for (let index = 0; index < parameters.length; index++) section.byte(parameters[index]);
    if (isRelay) section.byte(Type.I32);
    section.unsigned(result === Type.None ? 0 : 1);
    if (result !== Type.None) section.byte(result);
  }
  endSection(Section.Types);
}

function writeImports(relayCount: u32): void {
  section.unsigned(1 + max(relayCount, 1));
  section.name("core");
  section.name("memory");
  section.byte(IMPORTS_MEMORY);
  section.byte(0);
  // A least size that covers the core's static data spares every access to a register its bounds check.
  section.unsigned(<u32>(__heap_base >> 16) + 1);
  for (let relay: u32 = 0; relay < relayCount; relay++) {
    section.name("core");
    section.name(`relay${relay}`);
    section.byte(FUNCTION);
    section.unsigned(Signature.Count + relay);
  }
  if (relayCount === 0) {
    section.name("core");
    section.name("table");
    section.byte(IMPORTS_TABLE);
    section.byte(FUNCTION_REFERENCE);
    section.byte(0);
    section.unsigned(0);
  }
  endSection(Section.Imports);
}

function writeExports(count: u32, prefix: string, firstNumber: u32, firstFunction: u32): void {
  section.unsigned(count);
  for (let index: u32 = 0; index < count; index++) {
    section.name(`${prefix}${firstNumber + index}`);
    section.byte(FUNCTION);
    section.unsigned(firstFunction + index);
  }
  endSection(Section.Exports);
}

/** The module that exports the relays. `call` is an indirect call, in tail position if the engine has those. */
export function encodeRelays(call: Wasm): Bytes {
  beginModule();
  writeImports(0);
  section.unsigned(Signature.Count);
  for (let type = 0; type < Signature.Count; type++) section.unsigned(Signature.Count + type);
  endSection(Section.Functions);
  writeExports(Signature.Count, "relay", 0, 0);
  section.unsigned(Signature.Count);
  const body = new Bytes();
  for (let type = 0; type < Signature.Count; type++) {
    body.length = 0;
    body.unsigned(0);
    for (let index = 0; index <= PARAMETERS[type].length; index++) {
      body.byte(Wasm.LocalGet);
      body.unsigned(index);
    }
    body.byte(call);
    body.unsigned(type);
    body.unsigned(0);
    body.byte(Wasm.End);
    section.unsigned(body.length);
    section.append(body);
  }
  endSection(Section.Code);
  return module;
}

export class Batch {
  /** Where its first function goes in the table. */
  firstIndex: u32 = 0;
  count: u32 = 0;
  /** Each function's size and body. */
  readonly bodies: Bytes = new Bytes();
  /** Each function's index and branch hints. */
  readonly hints: Bytes = new Bytes();

  begin(firstIndex: u32): void {
    this.firstIndex = firstIndex;
    this.count = this.bodies.length = this.hints.length = 0;
  }

  /** The module's bytes, good until the next call. */
  encode(): Bytes {
    beginModule();
    writeImports(Relays.count);

    section.unsigned(this.count);
    for (let index: u32 = 0; index < this.count; index++) section.unsigned(Signature.Runner);
    endSection(Section.Functions);

    if (Relays.count) writeExports(this.count, "", this.firstIndex, Relays.count);
    else this.writeElements();

    section.name("metadata.code.branch_hint");
    section.unsigned(this.count);
    section.append(this.hints);
    endSection(Section.Custom);

    section.unsigned(this.count);
    section.append(this.bodies);
    endSection(Section.Code);
    return module;
  }

  private writeElements(): void {
    section.unsigned(1);
    section.unsigned(0);
    section.byte(Wasm.I32Const);
    section.signed(this.firstIndex);
    section.byte(Wasm.End);
    section.unsigned(this.count);
    for (let index: u32 = 0; index < this.count; index++) section.unsigned(index);
    endSection(Section.Elements);
  }
}
