// A job is one command of the host's: its first process, all that descend from it, and the host's ends of its streams.

import { AddressSpace } from "../memory/address-space";
import { Errno } from "./abi/errno";
import { FileType, Open } from "./abi/files";
import { Signal } from "./abi/signals";
import { Input, Key } from "./abi/terminal";
import { bytesOf, decimalOf } from "./bytes";
import { Call } from "./call";
import { wallClock } from "./clock";
import { Folder } from "./fs/folder";
import { Inode } from "./fs/inode";
import { notice } from "./host";
import { Descriptors } from "./io/descriptors";
import { File } from "./io/file";
import { Fifo, PipeFile } from "./io/pipe";
import { Terminal } from "./io/terminal";
import { control, openMaster } from "./io/terminal-files";
import { kernelBuffer } from "./io/transfer";
import { Launch } from "./process/launch";
import { Image, nextId, Process, processes, Session } from "./process/process";
import { killingSignal } from "./process/wait";
import { yieldToHost } from "./scheduler";
import { kernelSignal, signalProcess } from "./signals/send";

const STDIN = 0;
const STDOUT = 1;
const STREAM_COUNT = 3;
const KILLED_BY_SIGNAL = 128;
/** The first signals, up to the last that a crash brings. */
const SIGNAL_NAMES = "HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV";

/** The jobs that the host follows. */
export const jobs = new Map<i32, Job>();

export class Job {
  exitCode: i32 = -1;
  checkpointsAsked: i32 = 0;
  checkpointsDone: i32 = 0;
  terminal: Terminal | null = null;
  /** By stream. On a terminal, the first two are its master. */
  ends: (File | null)[] = [null, null, null];

  /** Bytes read, 0 at the end, or negative when there are none yet. */
  read(stream: i32, pointer: usize, capacityBytes: i32): i32 {
    const end = this.ends[stream];
    if (!end) return 0;
    const into = kernelBuffer(pointer, capacityBytes);
    return end.read(into) === Errno.AGAIN ? -1 : into.done;
  }

  write(pointer: usize, sizeBytes: i32): i32 {
    const end = this.ends[STDIN];
    const from = kernelBuffer(pointer, sizeBytes);
    if (end) end.write(from);
    return from.done > 0 ? from.done : -1;
  }

  /** A terminal must hear Ctrl-C even when nothing reads it. */
  wantsInput(): bool {
    const end = this.ends[STDIN];
    return end !== null && (this.terminal !== null || (end as PipeFile).pipe.isStarved);
  }

  close(stream: i32): void {
    const end = this.ends[stream];
    const terminal = this.terminal;
    this.ends[stream] = null;
    if (terminal && stream === STDIN) terminal.receive(terminal.key(Key.EOF));
    if (terminal && stream === STDOUT) this.close(STDIN);
    if (end) end.release();
  }

  forget(): void {
    for (let stream = 0; stream < STREAM_COUNT; stream++) {
      const end = this.ends[stream];
      this.ends[stream] = null;
      if (end && stream !== STDIN && end instanceof PipeFile) (end as PipeFile).pipe.isAbandoned = true;
      if (end) end.release();
    }
  }

  resize(columns: i32, rows: i32): void {
    const terminal = this.terminal;
    if (terminal) terminal.resize(i64(u16(rows)) | (i64(u16(columns)) << 16));
  }

  connectPipes(descriptors: Descriptors): void {
    for (let stream = 0; stream < STREAM_COUNT; stream++) {
      const pipe = new Fifo(0o666);
      pipe.setTimes(wallClock());
      pipe.isReadByHost = stream !== STDIN;
      this.ends[stream] = new PipeFile(pipe, stream === STDIN ? Open.WRONLY : Open.RDONLY).retain();
      descriptors.set(stream, new PipeFile(pipe, stream === STDIN ? Open.RDONLY : Open.WRONLY), false);
    }
  }

  /** False when the machine has no terminal left. */
  connectTerminal(process: Process): bool {
    const master = openMaster(new Inode(FileType.CHARACTER), Open.RDWR);
    if (!master) return false;
    const terminal = master.terminal;
    terminal.isLocked = false;
    terminal.isReadByHost = true;
    terminal.settings.input |= Input.IUTF8;
    process.session = new Session(process.id);
    process.groupId = process.id;
    control(terminal, process.session, process.groupId);
    this.terminal = terminal;
    this.ends[STDIN] = master.retain();
    this.ends[STDOUT] = master.retain();
    const slave = terminal.node.open(Open.RDWR)!;
    for (let stream = 0; stream < STREAM_COUNT; stream++) process.descriptors.set(stream, slave, false);
    return true;
  }
}

/** The words are a folder, a count of arguments, the arguments and the variables. */
function launchOf(words: string[]): Launch {
  if (words.length < 3) return new Launch("", [], []);
  const variablesStart = 2 + decimalOf(words[1]);
  return new Launch(words[0], words.slice(2, variablesStart), words.slice(variablesStart));
}

export function startJob(id: i32, words: string[], columns: i32, rows: i32, root: Folder, workspace: Folder): void {
  // As under a script, the first process leads neither its group nor its session.
  const session = new Session(nextId());
  const process = new Process(nextId(), new Image(new AddressSpace()), new Descriptors(), root, workspace, session);
  process.groupId = session.id;
  process.jobId = id;
  process.leadsJob = true;
  processes.set(process.id, process);
  const thread = process.addThread(process.id);
  thread.launch = launchOf(words);
  thread.isInCall = true;
  Call.process = process;
  Call.thread = thread;

  const job = new Job();
  jobs.set(id, job);
  if (columns > 0 && job.connectTerminal(process)) job.resize(columns, rows);
  else job.connectPipes(process.descriptors);
  thread.wake();
}

export function signalJob(id: i32, signal: i32): void {
  const all = processes.values();
  for (let i = 0; i < all.length; i++) if (all[i].jobId === id) signalProcess(all[i], kernelSignal(signal));
}

export function tell(process: Process, sentence: string): void {
  notice(process.jobId, bytesOf(sentence), sentence.length);
}

function isCrash(signal: i32): bool {
  return (signal >= Signal.ILL && signal <= Signal.FPE) || signal === Signal.SEGV;
}

export function endJob(process: Process, status: i32): void {
  const signal = killingSignal(status);
  if (isCrash(signal)) {
    const cause = process.lastFault.length > 0 ? `: ${process.lastFault}` : "";
    tell(process, `${process.name} crashed with SIG${SIGNAL_NAMES.split(" ")[signal - 1]}${cause}.`);
  }
  if (jobs.has(process.jobId)) jobs.get(process.jobId).exitCode = signal ? KILLED_BY_SIGNAL + signal : status >> 8;
  yieldToHost();
}
