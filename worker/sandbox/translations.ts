// Compiles the Wasm that the guest's translator writes. The other side is wasm-core/guest/cpu/translate/host.ts.

import type { Guest } from "./guest.ts";

/** Growing the table touches every module that uses it, so it grows in steps. */
const TABLE_STEP = 512;
/** A module whose one function ends in a tail call to itself. */
const TAIL_CALL_PROBE = Uint8Array.of(
  0,
  97,
  115,
  109,
  1,
  0,
  0,
  0,
  1,
  4,
  1,
  96,
  0,
  0,
  3,
  2,
  1,
  0,
  10,
  6,
  1,
  4,
  0,
  18,
  0,
  11,
);

/** `eager` translates all code the first time it runs, which is slow, and tests the translator on everything. */
export function enableTranslation({ exports }: Guest, eager: boolean): void {
  exports.enableTranslator(exports.table.length, WebAssembly.validate(TAIL_CALL_PROBE), eager);
}

export function installModule(guest: Guest, pointer: number, sizeBytes: number, tableLength: number): void {
  const { memory, table } = guest.exports;
  if (table.length < tableLength) table.grow(tableLength - table.length + TABLE_STEP);
  const module = new WebAssembly.Module(guest.view(pointer, sizeBytes) as Uint8Array<ArrayBuffer>);
  new WebAssembly.Instance(module, { core: { memory, table } });
}
