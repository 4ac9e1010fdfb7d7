// Native streams. Nothing is read until it is asked for, and a write settles once it is taken: that is the backpressure.

import type { Native } from "../channel/capabilities.ts";
import { CHUNK_BYTES } from "../channel/values.ts";

export function closeStream(native: Native, stream: string, abort = false): void {
  // It may have gone already, which is all that was wanted.
  native("stream.close", { stream, abort }).catch(() => {});
}

/** Closes the stream when it ends, fails or is left. */
export async function* chunksOf(native: Native, stream: string, signal?: AbortSignal): AsyncGenerator<Uint8Array> {
  const read = (): Promise<Uint8Array | null> => native("stream.read", { stream }, signal);
  try {
    for (let bytes = await read(); bytes; bytes = await read()) yield bytes;
  } finally {
    closeStream(native, stream);
  }
}

export async function writeStream(native: Native, stream: string, bytes: Uint8Array): Promise<void> {
  for (let at = 0; at < bytes.length; at += CHUNK_BYTES) {
    await native("stream.write", { stream, bytes: bytes.subarray(at, at + CHUNK_BYTES) });
  }
}
