// Reads core.wasm from the package.

import { createHash } from "node:crypto";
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
  const hash = createHash("sha256");
  return { update: (bytes) => void hash.update(bytes), digest: () => hash.digest("hex") };
}

/** Hashing, strict JSON, diff and merge. */
export async function loadCore(): Promise<Core> {
  return Core.start(await compileCore(), createSha256);
}
