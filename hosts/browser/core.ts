// Fetches core.wasm from beside the page's code.

import { Core } from "../../worker/core/core.ts";
import { BothyError } from "../../worker/errors.ts";

let compiled: Promise<WebAssembly.Module> | undefined;

/** Compiles the core once. The module can be posted to a Worker. */
export function compileCore(): Promise<WebAssembly.Module> {
  compiled ??= downloadCore()
    .then(WebAssembly.compile)
    .catch((cause: unknown) => {
      compiled = undefined;
      throw new BothyError("core-missing", "Bothy could not load core.wasm.", { cause });
    });
  return compiled;
}

// This file and its bundle both lie two folders below the package's root, and bundlers copy what such a URL names.
export const downloadCore = (): Promise<ArrayBuffer> => download(new URL("../../dist/core.wasm", import.meta.url));

export async function download(url: URL): Promise<ArrayBuffer> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url} answered ${response.status}.`);
  return response.arrayBuffer();
}

/** Hashing, strict JSON, diff and merge. */
export async function loadCore(): Promise<Core> {
  return Core.start(await compileCore());
}
