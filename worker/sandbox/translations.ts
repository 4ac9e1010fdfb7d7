// Compiles the Wasm that the guest's translator writes. The other side is wasm-core/guest/cpu/translate/host.ts.

import type { Guest } from "./guest.ts";

/** Growing the table touches every module that uses it, so it grows in steps. */
const TABLE_STEP = 512;
/** A module whose one function ends in a tail call to itself. */
const TAIL_CALL_PROBE = Uint8Array.from(atob("AGFzbQEAAAABBAFgAAADAgEACgYBBAASAAs="), (byte) => byte.charCodeAt(0));

const importsOf = new WeakMap<Guest, WebAssembly.ModuleImports>();

/** `eager` translates all code the first time it runs, which is slow, and tests the translator on everything. */
export function enableTranslation({ exports }: Guest, eager: boolean): void {
  exports.enableTranslator(exports.table.length, WebAssembly.validate(TAIL_CALL_PROBE), eager);
}

export function installModule(guest: Guest, pointer: number, sizeBytes: number, tableLength: number): void {
  const { memory, table } = guest.exports;
  if (table.length < tableLength) table.grow(tableLength - table.length + TABLE_STEP);
  const module = new WebAssembly.Module(guest.view(pointer, sizeBytes) as Uint8Array<ArrayBuffer>);
  const core = importsOf.get(guest) ?? { memory, table };
  importsOf.set(guest, core);
  for (const [name, exported] of Object.entries(new WebAssembly.Instance(module, { core }).exports)) {
    if (/^\d/.test(name)) table.set(Number(name), exported);
    else core[name] = exported;
  }
}
