// Reads core.wasm from the package.

import { createHash, type Hash, hash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { Core } from "../../worker/core/core.ts";
import type { Hasher } from "../../worker/ports/host.ts";

let compiled: Promise<WebAssembly.Module> | undefined;

/** Compiles the core once. The module can be posted to a worker thread. */
export function compileCore(): Promise<WebAssembly.Module> {
  // This file and its bundle both lie two folders below the package's root.
  compiled ??= readFile(new URL("../../dist/core.wasm", import.meta.url)).then((bytes) => WebAssembly.compile(bytes));
  return compiled;
}

export function createSha256(): Hasher {
  let stream: Hash | undefined;
  return {
    update: (bytes) => {
      stream = (stream ?? createHash("sha256")).update(bytes);
    },
    // Bytes that come all at once need no stream, which costs more than hashing a kilobyte.
    digest: (last = new Uint8Array()) => (stream ? stream.update(last).digest("hex") : hash("sha256", last)),
  };
}

/** Hashing, strict JSON, diff and merge. */
export async function loadCore(): Promise<Core> {
  return Core.start(await compileCore(), createSha256);
}
