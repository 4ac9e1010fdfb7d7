// Replaces a process's program. The new one is built aside, so a failure or a wait for the host changes nothing.

import { resetRegisters, Slot, setRip, setSlot } from "../../cpu/machine";
import { AddressSpace } from "../../memory/address-space";
import { Access as Protection } from "../../memory/fault";
import { HEAP_START, STACK_TOP } from "../../memory/layout";
import { Errno } from "../abi/errno";
import { Access, AT_FDCWD, FileType } from "../abi/files";
import { stringOf } from "../bytes";
import { Call, refuse } from "../call";
import { find } from "../fs/lookup";
import { Regular } from "../fs/regular";
import { kernelBuffer } from "../io/transfer";
import { noteFault, readI64, readString, SCRATCH } from "../user-memory";
import { Elf } from "./elf";
import { endOtherThreads, returnBorrowedMemory } from "./exit";
import { releaseFutexes } from "./futex";
import { Resource } from "./limits";
import { growStack } from "./mappings";
import { Image, threads } from "./process";
import { MAX_NAME_LENGTH } from "./settings";
import { writeStartStack } from "./start-stack";

/** How much of a script's first line counts. */
const MAX_SCRIPT_LINE = 255;
const MAX_SCRIPT_DEPTH = 4;
const MAX_ARGUMENT_BYTES = 1 << 17;
const MAX_ALL_ARGUMENTS_BYTES = 1 << 21;

let argumentBytes = 0;
let lastProgramSought = "";

/** After `execute` fails with ENOENT, the interpreter or dynamic linker that was not there. */
export function missingProgram(): string {
  return lastProgramSought;
}

function readStrings(address: u64): string[] {
  const strings: string[] = [];
  for (let at = address; address && !Call.fault; at += 8) {
    const pointer = readI64(at);
    if (!pointer) break;
    const text = readString(pointer, MAX_ARGUMENT_BYTES, Errno.TOOBIG);
    argumentBytes += text.length + 1 + 8;
    if (argumentBytes > MAX_ALL_ARGUMENTS_BYTES) noteFault(Errno.TOOBIG);
    strings.push(text);
  }
  return strings;
}

function findProgram(folderFd: i32, path: string, flags: i32 = 0): Regular | null {
  lastProgramSought = path;
  const inode = find(folderFd, path, flags);
  if (!inode) return null;
  if (inode.type === FileType.LINK) return refuse<Regular>(Errno.LOOP);
  return inode instanceof Regular && inode.permits(Access.EXECUTE) ? (inode as Regular) : refuse<Regular>(Errno.ACCES);
}

function isBlank(code: i32): bool {
  return code === 0x20 || code === 0x09;
}

/** A script's interpreter and its one optional argument; empty for a file that is no script. */
function interpreterOf(file: Regular): string[] | null {
  const head = kernelBuffer(SCRATCH, MAX_SCRIPT_LINE);
  const error = file.read(head, 0);
  if (error) return refuse<string[]>(error);
  if (head.done < 2 || stringOf(SCRATCH, 2) !== "#!") return [];
  const line = stringOf(SCRATCH + 2, head.done - 2)
    .split("\n")[0]
    .split("\0")[0];
  let start = 0;
  let end = line.length;
  while (isBlank(line.charCodeAt(start))) start++;
  while (end > start && isBlank(line.charCodeAt(end - 1))) end--;
  if (start === end) return refuse<string[]>(Errno.NOEXEC);
  let split = start;
  while (split < end && !isBlank(line.charCodeAt(split))) split++;
  const words = [line.substring(start, split)];
  while (split < end && isBlank(line.charCodeAt(split))) split++;
  if (split < end) words.push(line.substring(split, end));
  return words;
}

function linkerOf(program: Elf): Elf | null {
  const file = findProgram(AT_FDCWD, program.interpreter);
  const linker = file ? Elf.read(file) : null;
  return !linker && Call.error === Errno.NOEXEC ? refuse<Elf>(Errno.LIBBAD) : linker;
}

function enter(image: Image, entry: u64, path: string): void {
  const process = Call.process;
  const thread = Call.thread;
  endOtherThreads(thread);
  releaseFutexes(thread);
  threads.delete(thread.id);
  thread.id = process.id;
  threads.set(thread.id, thread);
  returnBorrowedMemory(process);
  process.image.leave();
  process.image = image;
  image.space.activate();

  process.descriptors = process.descriptors.unshared();
  process.descriptors.closeForExec();
  process.actions = process.actions.afterExec();
  const timers = process.timers;
  if (timers) timers.deleteNumbered();
  process.hasExecuted = true;
  const nameStart = path.lastIndexOf("/") + 1;
  process.name = thread.name = path.substring(nameStart, nameStart + MAX_NAME_LENGTH);
  thread.signalStackBase = thread.signalStackBytes = 0;

  resetRegisters();
  setSlot(Slot.Rsp, image.stackStart);
  setRip(entry);
}

function runElf(file: Regular, path: string, args: string[], variables: string[]): i32 {
  const program = Elf.read(file);
  if (!program) return Call.error;
  const linker = program.interpreter.length > 0 ? linkerOf(program) : null;
  if (!linker && program.interpreter.length > 0) return Call.error;

  const image = new Image(new AddressSpace());
  image.program = file;
  file.runs++;
  growStack(image, Call.process.limits.current(Resource.STACK));
  if (program.hasExecutableStack) {
    image.space.protect(
      STACK_TOP - image.stackBytes,
      STACK_TOP,
      Protection.Read | Protection.Write | Protection.Execute,
    );
  }
  let error = program.load(image.space);
  if (!error && linker) error = linker.load(image.space);
  if (!error) error = writeStartStack(image, program, linker ? linker.bias : 0, path, args, variables);
  if (error) {
    image.leave();
    return error;
  }
  image.heapStart = image.heapEnd = program.isMovable ? HEAP_START : program.end;
  enter(image, linker ? linker.entry : program.entry, path);
  return Errno.NO_RESULT;
}

/** NO_RESULT means success. */
export function execute(folderFd: i32, path: string, flags: i32, givenArgs: string[], variables: string[]): i32 {
  let file = findProgram(folderFd, path, flags);
  const isPlain = folderFd === AT_FDCWD || path.startsWith("/");
  const shownPath = isPlain ? path : path.length > 0 ? `/dev/fd/${folderFd}/${path}` : `/dev/fd/${folderFd}`;
  let args = givenArgs.length > 0 ? givenArgs : [""];
  let script = shownPath;
  for (let depth = 0; depth <= MAX_SCRIPT_DEPTH; depth++) {
    const interpreter = file ? interpreterOf(file) : null;
    if (!interpreter) return Call.error;
    if (interpreter.length === 0) return runElf(file!, shownPath, args, variables);
    args[0] = script;
    args = interpreter.concat(args);
    script = interpreter[0];
    file = findProgram(AT_FDCWD, script);
  }
  return Errno.LOOP;
}

export function execve(folderFd: i32, path: string, argv: u64, envp: u64, flags: i32): i64 {
  argumentBytes = 0;
  const args = readStrings(argv);
  return execute(folderFd, path, flags, args, readStrings(envp));
}
