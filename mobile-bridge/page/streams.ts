// Native streams. Nothing is read until it is asked for, and a write settles once it is taken: that is the backpressure.

import type { Native } from "../channel/capabilities.ts";
import { CHUNK_BYTES, joined } from "../channel/values.ts";

/** The chunks of one write follow each other without waiting for an answer. */
const WRITE_BYTES = 8 * CHUNK_BYTES;

export interface Writer {
  write(bytes: Uint8Array): Promise<void>;
  /** Settles once all has been taken. */
  flush(): Promise<void>;
}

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
  for (let at = 0; at < bytes.length; at += WRITE_BYTES) {
    await native("stream.write", { stream, bytes: bytes.subarray(at, at + WRITE_BYTES) });
  }
}

/** Gathers small writes, so that each does not cost a crossing. */
export function bufferedWriter(native: Native, stream: string): Writer {
  const pieces: Uint8Array[] = [];
  let heldBytes = 0;
  const flush = (): Promise<void> => {
    heldBytes = 0;
    return writeStream(native, stream, joined(pieces.splice(0)));
  };
  const write = async (bytes: Uint8Array): Promise<void> => {
    heldBytes += bytes.length;
    const isFull = heldBytes >= WRITE_BYTES;
    // The caller may use its buffer again once this has settled.
    pieces.push(isFull ? bytes : bytes.slice());
    if (isFull) await flush();
  };
  return { write, flush };
}
