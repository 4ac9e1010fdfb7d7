// How much one sandbox may use.

import { BothyError } from "../errors.ts";
import type { Limits } from "./port.ts";

const MIB = 2 ** 20;
const DEFAULTS: Limits = { memoryBytes: 1024 * MIB, processes: 512 };
export const PHONE_MEMORY_BYTES = 512 * MIB;
const MIN_MEMORY_MIB = 16;
/** The kernel and the translations share the core's 4 GiB with the guest. */
const MAX_MEMORY_MIB = 3072;
const MAX_PROCESSES = 32_768;

export function limitsFrom(given: Partial<Limits> = {}): Limits {
  const { memoryBytes = DEFAULTS.memoryBytes, processes = DEFAULTS.processes } = given;
  if (!(memoryBytes >= MIN_MEMORY_MIB * MIB && memoryBytes <= MAX_MEMORY_MIB * MIB)) {
    throw new BothyError("usage", `A sandbox's memory must be from ${MIN_MEMORY_MIB} to ${MAX_MEMORY_MIB} MiB.`);
  }
  if (!(processes >= 1 && processes <= MAX_PROCESSES)) {
    throw new BothyError("usage", `A sandbox's limit on processes must be from 1 to ${MAX_PROCESSES}.`);
  }
  return { memoryBytes, processes };
}
