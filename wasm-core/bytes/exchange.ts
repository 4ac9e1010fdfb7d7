// The two buffers through which the host passes bytes to a call and reads its result.

import { Buffer } from "./buffer";

export const input = new Buffer();
export const output = new Buffer();

/** Returns where the host writes the next call's input. */
export function reserveInput(sizeBytes: usize): usize {
  return input.reset(sizeBytes);
}

export function outputStart(): usize {
  return output.start;
}

export function outputSize(): usize {
  return output.size;
}
