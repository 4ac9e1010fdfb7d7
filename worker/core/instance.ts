// Starts one instance of core.wasm, and moves bytes in and out of its memory.

import { ConsoleStdout, File, OpenFile, WASI } from "@bjorn3/browser_wasi_shim";

/** What every user of core.wasm needs. Each part of the engine extends it with the exports that it calls. */
export interface CoreExports {
  readonly memory: WebAssembly.Memory;
  allocate(sizeBytes: number): number;
  release(pointer: number): void;
  /** Frees unreachable objects. Call it only between calls into the core. */
  __collect(): void;
}

/** The guest's ports: what core.wasm imports from the module named `host`. */
export type HostImports = WebAssembly.ModuleImports;

export class CoreInstance<Exports extends CoreExports = CoreExports> {
  readonly exports: Exports;

  constructor(exports: Exports) {
    this.exports = exports;
  }

  /** A window on the core's memory, good until the next call into the core, which may grow it. */
  view(pointer: number, sizeBytes: number): Uint8Array {
    return new Uint8Array(this.exports.memory.buffer, pointer >>> 0, sizeBytes >>> 0);
  }

  /** Copies the bytes into the core. The caller releases the pointer. */
  copyIn(bytes: Uint8Array): number {
    const pointer = this.exports.allocate(bytes.length);
    this.view(pointer, bytes.length).set(bytes);
    return pointer;
  }
}

/** A `host` function that the caller leaves out throws when called: an instance that runs no guest needs none. */
export async function instantiateCore<Exports extends CoreExports>(
  module: WebAssembly.Module,
  host: HostImports = {},
): Promise<CoreInstance<Exports>> {
  let lastWords = "";
  const log = ConsoleStdout.lineBuffered((line) => {
    if (line.startsWith("abort: ")) lastWords = line;
    else console.error(line);
  });
  const wasi = new WASI([], [], [new OpenFile(new File([])), log, log], { debug: false });
  const missing = WebAssembly.Module.imports(module)
    .filter((wanted) => wanted.module === "host")
    .map(({ name }) => [name, () => fail(`This instance of the core has no ${name} port.`)]);
  const { exports } = await WebAssembly.instantiate(module, {
    wasi_snapshot_preview1: { ...wasi.wasiImport, proc_exit: () => fail(`The core stopped: ${lastWords}`) },
    host: { ...Object.fromEntries(missing), ...host },
  });
  const typed = exports as unknown as Exports;
  wasi.initialize({ exports: typed });
  return new CoreInstance(typed);
}

function fail(message: string): never {
  throw new Error(message);
}
