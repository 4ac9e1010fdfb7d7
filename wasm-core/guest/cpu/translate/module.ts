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
}

const enum Section {
  Custom = 0,
  Types = 1,
  Imports = 2,
  Functions = 3,
  Elements = 9,
  Code = 10,
}

const FUNCTION_TYPE: u8 = 0x60;
const FUNCTION_REFERENCE: u32 = 0x70;
const IMPORTS_TABLE: u32 = 1;
const IMPORTS_MEMORY: u32 = 2;
const MAGIC_AND_VERSION: usize = memory.data<u8>([0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0]);

const module = new Bytes();
const section = new Bytes();

function endSection(id: Section): void {
  module.byte(id);
  module.unsigned(section.length);
  module.append(section);
  section.length = 0;
}

function writeSignature(parameters: Type[], result: Type): void {
  section.byte(FUNCTION_TYPE);
  section.unsigned(parameters.length);
  for (let index = 0; index < parameters.length; index++) section.byte(parameters[index]);
  section.unsigned(result === Type.None ? 0 : 1);
  if (result !== Type.None) section.byte(result);
}

function writeImports(): void {
  section.unsigned(2);
  section.name("core");
  section.name("memory");
  section.byte(IMPORTS_MEMORY);
  section.byte(0);
  // A least size that covers the core's static data spares every access to a register its bounds check.
  section.unsigned(<u32>(__heap_base >> 16) + 1);
  section.name("core");
  section.name("table");
  section.byte(IMPORTS_TABLE);
  section.byte(FUNCTION_REFERENCE);
  section.byte(0);
  section.unsigned(0);
  endSection(Section.Imports);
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
    module.length = 0;
    module.copy(MAGIC_AND_VERSION, 8);
    section.unsigned(4);
    writeSignature([Type.I32, Type.I32], Type.I64);
    writeSignature([Type.I32], Type.I32);
    writeSignature([Type.I32, Type.I64, Type.I32], Type.I64);
    writeSignature([Type.I32, Type.I64, Type.I64, Type.I64], Type.None);
    endSection(Section.Types);
    writeImports();

    section.unsigned(this.count);
    for (let index: u32 = 0; index < this.count; index++) section.unsigned(Signature.Runner);
    endSection(Section.Functions);

    section.unsigned(1);
    section.unsigned(0);
    section.byte(Wasm.I32Const);
    section.signed(this.firstIndex);
    section.byte(Wasm.End);
    section.unsigned(this.count);
    for (let index: u32 = 0; index < this.count; index++) section.unsigned(index);
    endSection(Section.Elements);

    section.name("metadata.code.branch_hint");
    section.unsigned(this.count);
    section.append(this.hints);
    endSection(Section.Custom);

    section.unsigned(this.count);
    section.append(this.bodies);
    endSection(Section.Code);
    return module;
  }
}
