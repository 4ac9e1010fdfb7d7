// The two ends of a pseudo-terminal as open files, with job control.

import { Errno } from "../abi/errno";
import { FileType, Ioctl, Open, Poll } from "../abi/files";
import { bit, SIG_IGN, Signal } from "../abi/signals";
import { Key, Local, TERMIOS_BYTES, TERMIOS2_BYTES } from "../abi/terminal";
import { SECOND } from "../abi/time";
import { Call, refuse } from "../call";
import { Folder } from "../fs/folder";
import { GeneratedFolder } from "../fs/generated";
import { Inode } from "../fs/inode";
import { isOrphaned, membersOf, processes, Session } from "../process/process";
import { yieldToHost } from "../scheduler";
import { kernelSignal, signalGroup, signalProcess } from "../signals/send";
import { copyIn, copyOut, readI32, readI64, SCRATCH, writeI32, writeI64 } from "../user-memory";
import { isWaitOver, limitWait } from "../waiting";
import { install } from "./descriptors";
import { File } from "./file";
import { Terminal } from "./terminal";
import { Transfer } from "./transfer";

const MAX_TERMINALS = 256;
const FIRST_DEVICE = 136 << 8;
const FLUSH_OUTPUT_ONLY = 1;
const BYTE: usize = memory.data(1);

let folder: Folder | null = null;

/** /dev/pts. */
export function terminalFolder(): Folder {
  if (!folder) folder = new GeneratedFolder();
  return folder!;
}

class TerminalNode extends Inode {
  terminal: Terminal | null = null;

  device(): i32 {
    return FIRST_DEVICE + this.terminal!.index;
  }

  open(flags: i32): File | null {
    const terminal = this.terminal!;
    if (terminal.isLocked || terminal.isHungUp) return refuse<File>(Errno.IO);
    const process = Call.process;
    const mayControl = process.session.id === process.id && !process.session.terminal && !terminal.session;
    if (mayControl && !(flags & Open.NOCTTY)) control(terminal, process.session, process.groupId);
    return new SlaveFile(terminal, this, flags);
  }
}

export function control(terminal: Terminal, session: Session, groupId: i32): void {
  terminal.session = session;
  terminal.foregroundGroup = groupId;
  session.terminal = terminal;
}

export function openMaster(device: Inode, flags: i32): MasterFile | null {
  let index = 0;
  while (terminalFolder().names.has(index.toString())) index++;
  if (index >= MAX_TERMINALS) return refuse<MasterFile>(Errno.NOSPC);
  const node = new TerminalNode(FileType.CHARACTER | 0o620);
  const terminal = new Terminal(index, node);
  node.terminal = terminal;
  node.claim();
  terminalFolder().provide(index.toString(), node);
  return new MasterFile(terminal, device, flags);
}

abstract class TerminalFile extends File {
  constructor(
    public terminal: Terminal,
    inode: Inode,
    flags: i32,
  ) {
    super(inode, flags);
  }

  /** Stops a process in the background that reads, or writes or changes settings when it may not. */
  protected checkForeground(signal: Signal): i32 {
    const process = Call.process;
    const terminal = this.terminal;
    if (this instanceof MasterFile || process.session.terminal !== terminal) return Errno.NONE;
    if (terminal.foregroundGroup === process.groupId) return Errno.NONE;
    if (process.actions.of(signal).handler === SIG_IGN || Call.thread.blockedSignals & bit(signal)) {
      return signal === Signal.TTIN ? Errno.IO : Errno.NONE;
    }
    if (isOrphaned(process.groupId)) return Errno.IO;
    signalGroup(process.groupId, kernelSignal(signal));
    return Errno.RESTART;
  }

  ioctl(request: i32, argument: u64): i64 {
    const terminal = this.terminal;
    const isMaster = this instanceof MasterFile;
    const session = terminal.session;
    const isOwn = Call.process.session === session;
    if (terminal.isHungUp) return Errno.IO;
    switch (request) {
      case Ioctl.TCGETS:
      case Ioctl.TCGETS2:
        copyOut(
          argument,
          changetype<usize>(terminal.settings),
          request === Ioctl.TCGETS ? TERMIOS_BYTES : TERMIOS2_BYTES,
        );
        return 0;
      case Ioctl.TCSETS:
      case Ioctl.TCSETSW:
      case Ioctl.TCSETSF:
        return this.configure(argument, TERMIOS_BYTES, request === Ioctl.TCSETSF);
      case Ioctl.TCSETS2:
      case Ioctl.TCSETSW2:
      case Ioctl.TCSETSF2:
        return this.configure(argument, TERMIOS2_BYTES, request === Ioctl.TCSETSF2);
      case Ioctl.TCSBRK:
      case Ioctl.TCSBRKP:
        return 0;
      case Ioctl.TCXONC:
        if (argument > 3) return Errno.INVAL;
        if (argument < 2) terminal.isOutputStopped = argument === 0;
        else terminal.output.push(terminal.key(argument === 2 ? Key.STOP : Key.START));
        terminal.wakeBoth();
        return 0;
      case Ioctl.TCFLSH:
        if (argument > 2) return Errno.INVAL;
        if (argument === FLUSH_OUTPUT_ONLY) return 0;
        if (isMaster) terminal.output.clear();
        else terminal.discardInput();
        terminal.wakeBoth();
        return 0;
      case Ioctl.TIOCGWINSZ:
        writeI64(argument, terminal.size);
        return 0;
      case Ioctl.TIOCSWINSZ: {
        const size = readI64(argument);
        if (!Call.fault) terminal.resize(size);
        return 0;
      }
      case Ioctl.FIONREAD:
        writeI32(argument, isMaster ? terminal.output.length : terminal.input.length);
        return 0;
      case Ioctl.TIOCOUTQ:
        writeI32(argument, 0);
        return 0;
      case Ioctl.TIOCSCTTY:
        if (isOwn) return 0;
        if (Call.process.session.id !== Call.process.id || Call.process.session.terminal || session) return Errno.PERM;
        control(terminal, Call.process.session, Call.process.groupId);
        return 0;
      case Ioctl.TIOCNOTTY:
        if (isOwn && Call.process.session.id === Call.process.id) terminal.detach();
        return isOwn ? 0 : Errno.NOTTY;
      case Ioctl.TIOCGPGRP:
      case Ioctl.TIOCGSID:
        if (!isOwn && !isMaster) return Errno.NOTTY;
        writeI32(argument, request === Ioctl.TIOCGPGRP ? terminal.foregroundGroup : session ? session.id : 0);
        return 0;
      case Ioctl.TIOCSPGRP:
        return isOwn ? this.bringForward(readI32(argument)) : Errno.NOTTY;
    }
    return Errno.NOTTY;
  }

  private configure(address: u64, sizeBytes: i32, discardsInput: bool): i64 {
    const error = this.checkForeground(Signal.TTOU);
    if (error || !copyIn(SCRATCH, address, sizeBytes)) return error;
    if (discardsInput) this.terminal.discardInput();
    this.terminal.configure(SCRATCH, sizeBytes);
    return 0;
  }

  private bringForward(groupId: i32): i64 {
    const error = Call.fault ? Call.fault : this.checkForeground(Signal.TTOU);
    if (error) return error === Errno.IO ? Errno.NOTTY : error;
    if (groupId < 0) return Errno.INVAL;
    const members = membersOf(groupId);
    if (members.length === 0 && !processes.has(groupId)) return Errno.SRCH;
    if ((members.length > 0 ? members[0] : processes.get(groupId)).session !== Call.process.session) return Errno.PERM;
    this.terminal.foregroundGroup = groupId;
    this.terminal.slaveChanged.wake(0);
    return 0;
  }
}

export class MasterFile extends TerminalFile {
  constructor(terminal: Terminal, device: Inode, flags: i32) {
    super(terminal, device, flags);
    this.queue = terminal.masterChanged;
  }

  private get isAlone(): bool {
    return this.terminal.hadSlave && this.terminal.slaves === 0;
  }

  read(into: Transfer): i32 {
    if (this.terminal.output.length === 0) return this.isAlone ? Errno.IO : Errno.AGAIN;
    this.terminal.output.drain(into);
    this.terminal.slaveChanged.wake(Poll.OUT);
    return Errno.NONE;
  }

  write(from: Transfer): i32 {
    const terminal = this.terminal;
    while (terminal.acceptsInput && from.take(BYTE, 1) === 1) terminal.receive(load<u8>(BYTE));
    if (terminal.output.length > 0) terminal.masterChanged.wake(Poll.IN);
    return from.remaining > 0 ? Errno.AGAIN : Errno.NONE;
  }

  poll(): i32 {
    const terminal = this.terminal;
    const readable = terminal.output.length > 0 ? Poll.READABLE : 0;
    return readable | (terminal.acceptsInput ? Poll.WRITABLE : 0) | (this.isAlone ? Poll.HUP : 0);
  }

  ioctl(request: i32, argument: u64): i64 {
    const terminal = this.terminal;
    if (request === Ioctl.TIOCGPTN) {
      writeI32(argument, terminal.index);
    } else if (request === Ioctl.TIOCSPTLCK) {
      terminal.isLocked = readI32(argument) !== 0;
    } else if (request === Ioctl.TIOCGPTPEER) {
      const slave = terminal.node.open(i32(argument) & ~Open.CLOEXEC);
      return slave ? install(slave, i32(argument)) : Call.error;
    } else {
      return super.ioctl(request, argument);
    }
    return 0;
  }

  close(): void {
    const terminal = this.terminal;
    const session = terminal.session;
    terminal.isHungUp = true;
    if (session && processes.has(session.id)) {
      signalProcess(processes.get(session.id), kernelSignal(Signal.HUP));
      signalProcess(processes.get(session.id), kernelSignal(Signal.CONT));
    }
    terminal.discardInput();
    terminal.output.clear();
    terminal.wakeBoth();
    terminalFolder().names.delete(terminal.index.toString());
  }
}

class SlaveFile extends TerminalFile {
  constructor(terminal: Terminal, node: Inode, flags: i32) {
    super(terminal, node, flags);
    this.queue = terminal.slaveChanged;
    terminal.slaves++;
    terminal.hadSlave = true;
  }

  read(into: Transfer): i32 {
    const terminal = this.terminal;
    if (terminal.isHungUp) return Errno.NONE;
    const error = this.checkForeground(Signal.TTIN);
    if (error) return error;
    if (terminal.isCanonical) {
      const lines = terminal.lines;
      if (lines.length === 0) return Errno.AGAIN;
      lines[0] -= terminal.input.drain(into, lines[0]);
      if (lines[0] === 0) lines.shift();
    } else {
      if (this.mustWaitForMore(into.remaining)) return Errno.AGAIN;
      terminal.input.drain(into);
    }
    terminal.masterChanged.wake(Poll.OUT);
    return Errno.NONE;
  }

  /** VMIN is how many bytes to wait for, and VTIME for how many tenths of a second. */
  private mustWaitForMore(wantedBytes: i32): bool {
    const length = this.terminal.input.length;
    const least = min(this.terminal.key(Key.MIN), wantedBytes);
    const tenths = this.terminal.key(Key.TIME);
    if (length >= max(least, 1) || (length > 0 && !this.isBlocking)) return false;
    if (least > 0 && (tenths === 0 || length === 0)) return true;
    limitWait((i64(tenths) * SECOND) / 10);
    return !isWaitOver();
  }

  write(from: Transfer): i32 {
    const terminal = this.terminal;
    if (terminal.isHungUp) return Errno.IO;
    const error = terminal.has(Local.TOSTOP) ? this.checkForeground(Signal.TTOU) : Errno.NONE;
    if (error) return error;
    while (this.poll() & Poll.OUT && from.take(BYTE, 1) === 1) terminal.emit(load<u8>(BYTE));
    terminal.masterChanged.wake(Poll.IN);
    if (terminal.isReadByHost) yieldToHost();
    return from.remaining > 0 ? Errno.AGAIN : Errno.NONE;
  }

  poll(): i32 {
    const terminal = this.terminal;
    if (terminal.isHungUp) return Poll.BOTH | Poll.HUP | Poll.ERR;
    const isReadable = terminal.isCanonical ? terminal.lines.length > 0 : terminal.input.length > 0;
    const isWritable = terminal.output.room >= 2 && !terminal.isOutputStopped;
    return (isReadable ? Poll.READABLE : 0) | (isWritable ? Poll.WRITABLE : 0);
  }

  close(): void {
    if (--this.terminal.slaves === 0) this.terminal.masterChanged.wake();
  }
}
