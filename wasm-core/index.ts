// Everything that core.wasm exports.

/** Reserves bytes for the host to fill or read. */
export function allocate(sizeBytes: usize): usize {
  return heap.alloc(sizeBytes);
}

export function release(pointer: usize): void {
  heap.free(pointer);
}
