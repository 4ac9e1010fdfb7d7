// A pseudo-terminal's line discipline: editing, echo and the keys that send signals.

import { Poll } from "../abi/files";
import { Signal } from "../abi/signals";
import { Input, Key, Local, Output, TERMIOS2_BYTES, Termios } from "../abi/terminal";
import { storeString } from "../bytes";
import { Inode } from "../fs/inode";
import { Session } from "../process/process";
import { kernelSignal, signalGroup } from "../signals/send";
import { WaitQueue } from "../waiting";
import { Ring } from "./ring";

const BUFFER_BYTES = 1 << 16;
const MAX_LINE_BYTES = 4095;
const NEWLINE = 10;
const RETURN = 13;
const TAB = 9;
const SPACE = 32;
const BACKSPACE = 8;
const DELETE = 127;
const CARET = 94;
/** 38400 baud, eight bits, receiver on. */
const DEFAULT_CONTROL = 0o277;
const DEFAULT_KEYS = "\x03\x1c\x7f\x15\x04\x00\x01\x00\x11\x13\x1a\x00\x12\x0f\x17\x16";

function isControl(byte: i32): bool {
  return (byte < SPACE && byte !== TAB && byte !== NEWLINE) || byte === DELETE;
}

export class Terminal {
  /** What the program reads, and what the master reads. */
  input: Ring = new Ring(BUFFER_BYTES);
  output: Ring = new Ring(BUFFER_BYTES);
  /** In canonical mode, the lengths of the finished lines in `input`. An empty one is an end of file. */
  lines: i32[] = [];
  slaveChanged: WaitQueue = new WaitQueue();
  masterChanged: WaitQueue = new WaitQueue();
  session: Session | null = null;
  foregroundGroup: i32 = 0;
  /** `struct winsize`. */
  size: i64 = 0;
  slaves: i32 = 0;
  hadSlave: bool = false;
  isLocked: bool = true;
  isHungUp: bool = false;
  isOutputStopped: bool = false;
  isReadByHost: bool = false;
  private settingsBytes: ArrayBuffer = new ArrayBuffer(TERMIOS2_BYTES);
  private edited: i32[] = [];
  private takesNextLiterally: bool = false;

  constructor(
    public index: i32,
    public node: Inode,
  ) {
    const settings = this.settings;
    settings.input = Input.ICRNL | Input.IXON;
    settings.output = Output.OPOST | Output.ONLCR;
    settings.control = DEFAULT_CONTROL;
    const echoes = Local.ECHO | Local.ECHOE | Local.ECHOK | Local.ECHOCTL | Local.ECHOKE;
    settings.local = Local.ISIG | Local.ICANON | Local.IEXTEN | echoes;
    storeString(changetype<usize>(settings) + offsetof<Termios>(), DEFAULT_KEYS);
  }

  get settings(): Termios {
    return changetype<Termios>(this.settingsBytes);
  }

  get isCanonical(): bool {
    return this.has(Local.ICANON);
  }

  get acceptsInput(): bool {
    return this.input.room > MAX_LINE_BYTES && this.lines.length < BUFFER_BYTES;
  }

  has(flag: Local): bool {
    return (this.settings.local & flag) !== 0;
  }

  key(key: Key): i32 {
    return load<u8>(changetype<usize>(this.settings) + offsetof<Termios>() + key);
  }

  configure(source: usize, sizeBytes: i32): void {
    const wasCanonical = this.isCanonical;
    memory.copy(changetype<usize>(this.settings), source, sizeBytes);
    if (!(this.settings.input & Input.IXON)) this.isOutputStopped = false;
    if (wasCanonical !== this.isCanonical) {
      this.finishLine();
      this.lines = this.isCanonical && this.input.length > 0 ? [this.input.length] : [];
    }
    this.wakeBoth();
  }

  resize(size: i64): void {
    if (size === this.size) return;
    this.size = size;
    this.signalForeground(Signal.WINCH);
  }

  signalForeground(signal: Signal): void {
    if (this.foregroundGroup > 0) signalGroup(this.foregroundGroup, kernelSignal(signal));
  }

  discardInput(): void {
    this.input.clear();
    this.lines = [];
    this.edited = [];
  }

  wakeBoth(): void {
    this.slaveChanged.wake();
    this.masterChanged.wake();
  }

  /** Ends the tie to its session. */
  detach(): void {
    const session = this.session;
    if (session) session.terminal = null;
    this.session = null;
    this.foregroundGroup = 0;
  }

  /** A byte on its way to the screen. */
  emit(byte: i32): void {
    const flags = this.settings.output & Output.OPOST ? this.settings.output : 0;
    if (byte === NEWLINE && flags & Output.ONLCR) this.output.push(RETURN);
    this.output.push(byte === RETURN && flags & Output.OCRNL ? NEWLINE : byte);
  }

  /** A byte from the keyboard. */
  receive(typed: i32): void {
    if (this.takesNextLiterally) {
      this.takesNextLiterally = false;
      this.append(typed);
      return;
    }
    const flags = this.settings.input;
    if (this.actOnKey(typed) || (typed === RETURN && flags & Input.IGNCR)) return;
    let byte = typed;
    if (typed === RETURN && flags & Input.ICRNL) byte = NEWLINE;
    else if (typed === NEWLINE && flags & Input.INLCR) byte = RETURN;
    if (this.isCanonical) {
      this.edit(byte);
    } else {
      this.input.push(byte);
      this.echo(byte);
      this.slaveChanged.wake(Poll.IN);
    }
  }

  private is(byte: i32, key: Key): bool {
    return byte !== 0 && byte === this.key(key);
  }

  private actOnKey(byte: i32): bool {
    if (this.settings.input & Input.IXON && (this.is(byte, Key.STOP) || this.is(byte, Key.START))) {
      this.isOutputStopped = this.is(byte, Key.STOP);
      this.slaveChanged.wake(Poll.OUT);
      return true;
    }
    const signal = this.is(byte, Key.INTR) ? Signal.INT : this.is(byte, Key.QUIT) ? Signal.QUIT : Signal.TSTP;
    if (!this.has(Local.ISIG) || (signal === Signal.TSTP && !this.is(byte, Key.SUSP))) return false;
    if (!this.has(Local.NOFLSH)) this.discardInput();
    this.isOutputStopped = false;
    this.echo(byte);
    this.signalForeground(signal);
    return true;
  }

  private edit(byte: i32): void {
    const edited = this.edited;
    if (this.is(byte, Key.ERASE)) {
      this.erase();
    } else if (this.is(byte, Key.KILL)) {
      while (edited.length > 0) this.erase();
    } else if (this.is(byte, Key.WERASE) && this.has(Local.IEXTEN)) {
      while (edited.length > 0 && edited[edited.length - 1] === SPACE) this.erase();
      while (edited.length > 0 && edited[edited.length - 1] !== SPACE) this.erase();
    } else if (this.is(byte, Key.LNEXT) && this.has(Local.IEXTEN)) {
      this.takesNextLiterally = true;
    } else if (this.is(byte, Key.EOF)) {
      this.finishLine();
    } else if (byte === NEWLINE || this.is(byte, Key.EOL)) {
      edited.push(byte);
      if (byte === NEWLINE && this.has(Local.ECHONL)) this.emit(byte);
      else this.echo(byte);
      this.finishLine();
    } else {
      this.append(byte);
    }
  }

  private append(byte: i32): void {
    if (this.edited.length < MAX_LINE_BYTES) this.edited.push(byte);
    this.echo(byte);
  }

  private erase(): void {
    const edited = this.edited;
    if (edited.length === 0) return;
    let byte = edited.pop();
    while (this.settings.input & Input.IUTF8 && (byte & 0xc0) === 0x80 && edited.length > 0) byte = edited.pop();
    if (!this.has(Local.ECHO)) return;
    for (let width = isControl(byte) && this.has(Local.ECHOCTL) ? 2 : 1; width > 0; width--) {
      this.emit(BACKSPACE);
      this.emit(SPACE);
      this.emit(BACKSPACE);
    }
  }

  private finishLine(): void {
    const before = this.input.length;
    for (let i = 0; i < this.edited.length; i++) this.input.push(this.edited[i]);
    this.lines.push(this.input.length - before);
    this.edited.length = 0;
    this.slaveChanged.wake(Poll.IN);
  }

  private echo(byte: i32): void {
    if (!this.has(Local.ECHO)) return;
    const isSpelledOut = isControl(byte) && this.has(Local.ECHOCTL);
    if (isSpelledOut) this.emit(CARET);
    this.emit(isSpelledOut ? byte ^ 0x40 : byte);
  }
}
