// Assembles a Linux program that runs each trial from its starting record, and prints the records that they end with.
// It is written as bytes, so that the same program runs natively and in the sandbox with no assembler at hand.

import { AT, le, STATE_BYTES, WORK } from "./machine-state.ts";

export interface Trial {
  readonly code: readonly number[];
  readonly starts: readonly Buffer[];
}

const TEXT = 0x40_0000;
const HEADER_BYTES = 64 + 3 * 56;
const DATA = 0x1000_0000;
const DATA_BYTES = 0x2_0000;
const RECORDS = 0x2000_0000;
const CURSOR = DATA;
const STACK = DATA + 0x1000;
const SIGNALS = [4, 5, 8, 11];
const SA_SIGINFO_ONSTACK_RESTORER = 0x0c00_0004;
const CONTEXT_RIP = 168;

/** ModRM and SIB for an absolute address. */
export const absolute = (reg: number, address: number) => [((reg & 7) << 3) | 4, 0x25, ...le(address, 4)];
const load = (reg: number, address: number) => [reg < 8 ? 0x48 : 0x4c, 0x8b, ...absolute(reg, address)];
const store = (reg: number, address: number) => [reg < 8 ? 0x48 : 0x4c, 0x89, ...absolute(reg, address)];
const set = (reg: number, value: number) => [0xb8 + reg, ...le(value, 4)];
const sixteen = (each: (index: number) => number[]) => Array.from({ length: 16 }, (_, index) => each(index)).flat();
const SYSCALL = [0x0f, 0x05];
/** An `mprotect` that changes nothing, after which the next access must be checked afresh and so is restarted. */
export const FORGET_PAGES = [
  set(0, 10),
  set(7, DATA),
  set(6, DATA_BYTES),
  set(2, 3),
  SYSCALL,
  [0x41],
  set(3, 0),
].flat();
const copyRecord = [...set(1, STATE_BYTES), 0xf3, 0xa4];

export function buildProgram(trials: readonly Trial[]) {
  const code: number[] = [];
  const add = (...parts: (readonly number[])[]) => {
    const address = TEXT + HEADER_BYTES + code.length;
    for (const part of parts) code.push(...part);
    return address;
  };
  const jumpTo = (address: number) => add([0xe9], le(address - (add() + 5), 4));
  const sizeBytes = trials.reduce((sum, trial) => sum + trial.starts.length * STATE_BYTES, 0);

  // Prints the records, and exits.
  const finish = add(set(6, RECORDS), set(2, sizeBytes));
  add(set(0, 1), set(7, 1), SYSCALL, [0x48, 0x01, 0xc6, 0x48, 0x29, 0xc2, 0x75, -20 & 0xff]);
  add(set(0, 60), set(7, 0), SYSCALL);

  // Loads the next record, and jumps to its trial.
  const next = add(load(6, CURSOR), [0x81, 0xfe], le(RECORDS + sizeBytes, 4), [0x75, 5]);
  jumpTo(finish);
  add(set(7, WORK), copyRecord, [0x0f, 0xae], absolute(1, WORK + AT.fxsave));
  add(set(4, STACK), [0xff], absolute(6, WORK + AT.flags), [0x9d]);
  add(sixteen((reg) => load(reg, WORK + reg * 8)));
  add([0xff], absolute(4, WORK + AT.code));

  // Saves the state over that record.
  const save = add(sixteen((reg) => store(reg, WORK + reg * 8)));
  add(set(4, STACK), [0x9c, 0x8f], absolute(0, WORK + AT.flags), [0xfc, 0x0f, 0xae], absolute(0, WORK + AT.fxsave));
  add(set(6, WORK), load(7, CURSOR), copyRecord, store(7, CURSOR));
  jumpTo(next);

  // A fault ends its trial, with the registers as they were at the fault.
  const handler = add(store(7, WORK + AT.signal), [0x48, 0xc7, 0x82], le(CONTEXT_RIP, 4), le(save, 4), [0xc3]);
  const restorer = add(set(0, 15), SYSCALL);
  const action = add(le(handler, 8), le(SA_SIGINFO_ONSTACK_RESTORER, 8), le(restorer, 8), le(0, 8));
  const signalStack = add(le(DATA + DATA_BYTES / 2, 8), le(0, 8), le(DATA_BYTES / 2, 8));

  const entry = add(set(0, 131), set(7, signalStack), set(6, 0), SYSCALL, [0x41, 0xba], le(8, 4), set(2, 0));
  for (const signal of SIGNALS) add(set(0, 13), set(7, signal), set(6, action), SYSCALL);
  add(set(0, RECORDS), store(0, CURSOR));
  jumpTo(next);

  const conditions = sixteen((condition) => [0x0f, 0x90 + condition, ...absolute(0, WORK + AT.conditions + condition)]);
  const records = trials.flatMap((trial) => {
    const address = add(trial.code, conditions);
    jumpTo(save);
    return trial.starts.map((start) => {
      const record = Buffer.from(start);
      record.writeUInt32LE(address, AT.code);
      return record;
    });
  });

  const textBytes = HEADER_BYTES + code.length;
  const recordsOffset = Math.ceil(textBytes / 4096) * 4096;
  const segment = (rights: number, offset: number, address: number, fileBytes: number, memoryBytes: number) => [
    ...[1, rights].flatMap((value) => le(value, 4)),
    ...[offset, address, address, fileBytes, memoryBytes, 4096].flatMap((value) => le(value, 8)),
  ];
  const header = [
    ...[0x7f, 0x45, 0x4c, 0x46, 2, 1, 1, 0, ...le(0, 8), ...le(2, 2), ...le(62, 2), ...le(1, 4)],
    ...[entry, 64, 0].flatMap((value) => le(value, 8)),
    ...[0, 0, 64, 56, 3, 0, 0, 0].flatMap((value) => le(value, 2)),
    ...segment(5, 0, TEXT, textBytes, textBytes),
    ...segment(6, 0, DATA, 0, DATA_BYTES),
    ...segment(6, recordsOffset, RECORDS, sizeBytes, sizeBytes),
  ];
  return Buffer.concat([Buffer.from(header), Buffer.from(code), Buffer.alloc(recordsOffset - textBytes), ...records]);
}
