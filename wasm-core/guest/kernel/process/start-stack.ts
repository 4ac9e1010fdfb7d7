// Lays out what a new program finds on its stack: arguments, variables and the auxiliary vector.

import { HARDWARE_CAPABILITIES } from "../../cpu/machine";
import { PAGE_BYTES } from "../../memory/frames";
import { STACK_TOP } from "../../memory/layout";
import { Errno } from "../abi/errno";
import { SECOND, TICK } from "../abi/time";
import { storeString } from "../bytes";
import { Call } from "../call";
import { takeRandom } from "../random";
import { errorOfFault } from "../user-memory";
import { Elf, SEGMENT_BYTES } from "./elf";
import { Image } from "./process";

const enum Auxiliary {
  NULL = 0,
  PHDR = 3,
  PHENT = 4,
  PHNUM = 5,
  PAGESZ = 6,
  BASE = 7,
  FLAGS = 8,
  ENTRY = 9,
  UID = 11,
  EUID = 12,
  GID = 13,
  EGID = 14,
  PLATFORM = 15,
  HWCAP = 16,
  CLKTCK = 17,
  SECURE = 23,
  RANDOM = 25,
  EXECFN = 31,
}

const PLATFORM = "x86_64";
const RANDOM_BYTES = 16;
const AUXILIARY_COUNT = 18;

function sizeOf(strings: string[]): i32 {
  return strings.reduce<i32>((sum: i32, text: string): i32 => sum + text.length + 1, 0);
}

/** A copy of the top of the stack, filled with words from its start and with strings from above them. */
class StackWriter {
  bytes: ArrayBuffer;
  nextWord: u64;

  constructor(
    public start: u64,
    public nextString: u64,
  ) {
    this.bytes = new ArrayBuffer(i32(STACK_TOP - start));
    this.nextWord = start;
  }

  pointerTo(address: u64): usize {
    return changetype<usize>(this.bytes) + usize(address - this.start);
  }

  word(value: u64): void {
    store<u64>(this.pointerTo(this.nextWord), value);
    this.nextWord += 8;
  }

  pair(key: Auxiliary, value: u64): void {
    this.word(key);
    this.word(value);
  }

  string(text: string): u64 {
    const address = this.nextString;
    storeString(this.pointerTo(address), text);
    this.nextString += text.length + 1;
    return address;
  }

  list(strings: string[]): void {
    for (let i = 0; i < strings.length; i++) this.word(this.string(strings[i]));
    this.word(0);
  }
}

export function writeStartStack(
  image: Image,
  program: Elf,
  linkerBase: u64,
  path: string,
  args: string[],
  variables: string[],
): Errno {
  const randomAddress = STACK_TOP - u64(sizeOf(args) + sizeOf(variables) + sizeOf([path, PLATFORM]) + RANDOM_BYTES + 8);
  const wordCount = 3 + args.length + variables.length + 2 * AUXILIARY_COUNT;
  const stack = new StackWriter((randomAddress - u64(wordCount) * 8) & ~15, randomAddress + RANDOM_BYTES);
  if (STACK_TOP - stack.start > image.stackBytes) return Errno.TOOBIG;
  memory.copy(stack.pointerTo(randomAddress), takeRandom(RANDOM_BYTES), RANDOM_BYTES);
  const platform = stack.string(PLATFORM);

  image.stackStart = stack.start;
  image.argumentsStart = stack.nextString;
  stack.word(args.length);
  stack.list(args);
  image.environmentStart = stack.nextString;
  stack.list(variables);
  image.environmentEnd = stack.nextString;

  const credentials = Call.process.credentials;
  image.auxiliaryStart = stack.nextWord;
  stack.pair(Auxiliary.HWCAP, HARDWARE_CAPABILITIES);
  stack.pair(Auxiliary.PAGESZ, PAGE_BYTES);
  stack.pair(Auxiliary.CLKTCK, SECOND / TICK);
  stack.pair(Auxiliary.PHDR, program.segmentsAddress());
  stack.pair(Auxiliary.PHENT, SEGMENT_BYTES);
  stack.pair(Auxiliary.PHNUM, program.segmentCount);
  stack.pair(Auxiliary.BASE, linkerBase);
  stack.pair(Auxiliary.FLAGS, 0);
  stack.pair(Auxiliary.ENTRY, program.entry);
  stack.pair(Auxiliary.UID, credentials.user);
  stack.pair(Auxiliary.EUID, credentials.effectiveUser);
  stack.pair(Auxiliary.GID, credentials.group);
  stack.pair(Auxiliary.EGID, credentials.effectiveGroup);
  stack.pair(Auxiliary.SECURE, 0);
  stack.pair(Auxiliary.RANDOM, randomAddress);
  stack.pair(Auxiliary.EXECFN, stack.string(path));
  stack.pair(Auxiliary.PLATFORM, platform);
  stack.pair(Auxiliary.NULL, 0);
  image.auxiliaryEnd = stack.nextWord;

  const fault = image.space.write(stack.start, stack.pointerTo(stack.start), stack.bytes.byteLength);
  return fault ? errorOfFault(fault) : Errno.NONE;
}
