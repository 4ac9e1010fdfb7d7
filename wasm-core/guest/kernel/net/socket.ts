// A Unix or IP socket, and how data passes between two of them.

import { Errno } from "../abi/errno";
import { FileType, Ioctl, Open, Poll } from "../abi/files";
import { Call } from "../call";
import { NEVER } from "../clock";
import { Inode } from "../fs/inode";
import { File } from "../io/file";
import { Ring } from "../io/ring";
import { Transfer } from "../io/transfer";
import { Credentials } from "../process/credentials";
import { writeI32 } from "../user-memory";
import { WaitQueue } from "../waiting";
import { Address, Family } from "./address";
import { Control } from "./control";
import { interfaceRequest } from "./interfaces";
import { bindForSending, findSocket, unbind } from "./names";
import { closesAbruptly } from "./options";
import { askName, isNameService } from "./outside";

export const enum SocketType {
  STREAM = 1,
  DATAGRAM = 2,
  PACKETS = 5,
}

export const BUFFER_BYTES = 1 << 18;
const MIN_BUFFER_BYTES = 1 << 14;
const MAX_UDP_BYTES = 65507;
const MAX_MESSAGES = 1024;

/** A datagram; or in a stream, a run of bytes that begins with the files that it carries. */
export class Message {
  files: File[] | null = null;
  control: Control | null = null;
  sizeBytes: i32 = 0;
  processId: i32 = Call.process.id;
  credentials: Credentials = Call.process.credentials;

  constructor(public sender: Address) {}

  releaseFiles(): void {
    const files = this.files;
    this.files = null;
    if (files) for (let i = 0; i < files.length; i++) files[i].release();
  }
}

class SocketInode extends Inode {
  describe(): string {
    return `socket:[${this.number}]`;
  }
}

export class Socket extends File {
  local: Address;
  remote: Address | null = null;
  isBound: bool = false;
  /** The file that names a bound Unix socket. */
  nameNode: Inode | null = null;
  /** Set until the other end closes. */
  peer: Socket | null = null;
  /** Connections that wait to be accepted, if it listens. */
  backlog: Socket[] | null = null;
  backlogLimit: i32 = 0;
  /** The host is connecting it. */
  isDialling: bool = false;
  /** The next `connect` tells how the host's dialling went. */
  owesOutcome: bool = false;
  hasEndOfInput: bool = false;
  hasEndOfOutput: bool = false;
  wasReset: bool = false;
  /** Reported once, by the next call or by SO_ERROR. */
  error: i32 = Errno.NONE;
  /** The last byte of urgent data that has come and was not yet taken, or -1. */
  urgentByte: i32 = -1;
  /** Who made it. */
  processId: i32 = Call.process.id;
  credentials: Credentials = Call.process.credentials;
  peerProcessId: i32 = 0;
  peerCredentials: Credentials | null = null;
  /** Options that are only stored, by level and name. */
  options: Map<i32, i64> = new Map();
  receiveTimeout: i64 = NEVER;
  sendTimeout: i64 = NEVER;
  /** What the last receive took from, and that message's full size. */
  received: Message | null = null;
  private bytes: Ring = new Ring(BUFFER_BYTES);
  private messages: Message[] = [];
  private sendersWaiting: Socket[] = [];

  constructor(
    public family: i32,
    public type: i32,
    flags: i32,
  ) {
    super(new SocketInode(FileType.SOCKET | 0o777), Open.RDWR | (flags & Open.NONBLOCK));
    this.local = Address.unbound(family);
    this.queue = new WaitQueue();
  }

  get isStream(): bool {
    return this.type === SocketType.STREAM;
  }

  get needsConnection(): bool {
    return this.type !== SocketType.DATAGRAM;
  }

  /** Makes the two each other's ends. */
  join(other: Socket): void {
    this.meet(other);
    other.meet(this);
  }

  meet(other: Socket): void {
    this.peer = other;
    this.remote = other.local;
    this.peerProcessId = other.processId;
    this.peerCredentials = other.credentials;
  }

  /** A datagram must fit whole, so only a stream's buffer can be made smaller. */
  limitBuffer(sizeBytes: i64): void {
    if (this.isStream) this.bytes.capacity = i32(max<i64>(MIN_BUFFER_BYTES, min<i64>(BUFFER_BYTES, sizeBytes)));
  }

  reset(): void {
    this.error = Errno.CONNRESET;
    this.hasEndOfOutput = this.wasReset = true;
  }

  takeError(): i32 {
    const error = this.error;
    this.error = Errno.NONE;
    return error;
  }

  /** Has a sender woken when this socket has room again. */
  holdBack(sender: Socket): i32 {
    if (!this.sendersWaiting.includes(sender)) this.sendersWaiting.push(sender);
    return Errno.AGAIN;
  }

  madeRoom(): void {
    while (this.sendersWaiting.length > 0) this.sendersWaiting.pop().queue!.wake(Poll.OUT);
  }

  read(into: Transfer): i32 {
    const error = into.remaining > 0 ? this.receive(into, false) : Errno.NONE;
    const message = this.received;
    if (message) message.releaseFiles();
    return error;
  }

  write(from: Transfer): i32 {
    return this.send(from, null, null);
  }

  receive(into: Transfer, peeks: bool): i32 {
    this.received = null;
    if (this.messages.length === 0) {
      if (this.error) return this.takeError();
      if (this.isDialling) return Errno.AGAIN;
      if (this.needsConnection && !this.remote) return this.family === Family.UNIX ? Errno.INVAL : Errno.NOTCONN;
      return this.hasEndOfInput ? Errno.NONE : Errno.AGAIN;
    }
    const message = this.messages[0];
    const moved = this.bytes.peek(into, message.sizeBytes);
    if (into.error && !this.isStream) into.done = 0;
    if (into.error && (moved === 0 || !this.isStream)) return Errno.NONE;
    this.received = message;
    if (peeks) return Errno.NONE;
    this.bytes.discard(this.isStream ? moved : message.sizeBytes);
    if (this.isStream) message.sizeBytes -= moved;
    if (!this.isStream || message.sizeBytes === 0) this.messages.shift();
    this.madeRoom();
    return Errno.NONE;
  }

  /** `control` goes with the first byte, and its files are retained if that is sent. */
  send(from: Transfer, to: Address | null, control: Control | null): i32 {
    if (this.error) return this.takeError();
    if (this.isDialling) return Errno.AGAIN;
    if (this.hasEndOfOutput) return Errno.PIPE;
    if (this.isStream && this.family !== Family.UNIX && this.remote && !this.peer) {
      // TCP learns that the other end has closed only from the reset that answers this write.
      from.skip(from.remaining);
      this.shutDown(true, true);
      return Errno.NONE;
    }
    if (this.needsConnection && !this.peer)
      return this.family === Family.UNIX && !this.remote ? Errno.NOTCONN : Errno.PIPE;
    const target = this.needsConnection ? this.peer : this.targetOfDatagram(from, to);
    if (!target) return Call.error;
    if (target.hasEndOfInput && this.family === Family.UNIX) return Errno.PIPE;
    if (!this.isStream && from.remaining > BUFFER_BYTES) return Errno.MSGSIZE;
    if (this.isStream && from.remaining === 0) return Errno.NONE;
    if (target.room < (this.isStream ? 1 : max(from.remaining, 1))) {
      if (this.needsConnection || this.family === Family.UNIX) return target.holdBack(this);
      // UDP drops what does not fit.
      from.skip(from.remaining);
      return Errno.NONE;
    }
    const sender =
      this.local.isAny && this.family !== Family.UNIX ? (to ? to : this.remote!).loopback(this.local.port) : this.local;
    target.accept(from, sender, from.done === 0 ? control : null);
    return from.remaining > 0 ? target.holdBack(this) : Errno.NONE;
  }

  /** Takes a datagram from the kernel, or drops it if there is no room. */
  deliver(pointer: usize, sizeBytes: i32, sender: Address): void {
    // What it answers may still be in the shared transfer, as under `splice`.
    if (this.room >= sizeBytes) this.accept(new Transfer().over(pointer, sizeBytes, true), sender, null);
  }

  private get room(): i32 {
    return this.messages.length < MAX_MESSAGES ? this.bytes.room : 0;
  }

  private accept(from: Transfer, sender: Address, control: Control | null): void {
    const files = control && this.family === Family.UNIX ? control.files : null;
    const moved = this.bytes.fill(from);
    if (from.error && !this.isStream) {
      this.bytes.length -= moved;
      from.done = 0;
    }
    if (from.error && (moved === 0 || !this.isStream)) return;
    const messages = this.messages;
    if (!this.isStream || files || messages.length === 0 || messages[messages.length - 1].files)
      messages.push(new Message(sender));
    const message = messages[messages.length - 1];
    message.sizeBytes += moved;
    message.control = control;
    if (files) message.files = files.map<File>((file: File): File => file.retain());
    this.queue!.wake(Poll.IN);
  }

  /** Null with `Call.error`, which is 0 if the datagram is simply lost. */
  private targetOfDatagram(from: Transfer, to: Address | null): Socket | null {
    const address = to ? to : this.remote;
    const peer = this.peer;
    Call.error = this.family === Family.UNIX ? Errno.NOTCONN : Errno.DESTADDRREQ;
    if (!address) return null;
    if (this.family === Family.UNIX) {
      Call.error = Errno.CONNREFUSED;
      return to ? findSocket(this, to) : peer && !peer.isClosed ? peer : null;
    }
    Call.error = from.remaining > MAX_UDP_BYTES ? Errno.MSGSIZE : bindForSending(this);
    const target: Socket | null = Call.error ? null : findSocket(this, address);
    if (target || Call.error !== Errno.CONNREFUSED) return target;
    if (isNameService(address)) askName(this, from, address);
    else if (this.remote) this.error = Errno.CONNREFUSED;
    from.skip(from.remaining);
    Call.error = Errno.NONE;
    return null;
  }

  shutDown(input: bool, output: bool): void {
    const peer = this.peer;
    if (input) this.hasEndOfInput = true;
    if (output) this.hasEndOfOutput = true;
    this.queue!.wake();
    if (!peer || !this.needsConnection) return;
    if (output) peer.hasEndOfInput = true;
    if (input && this.family === Family.UNIX) peer.hasEndOfOutput = true;
    peer.queue!.wake();
  }

  patience(isWrite: bool): i64 {
    return isWrite ? this.sendTimeout : this.receiveTimeout;
  }

  poll(): i32 {
    if (this.isDialling) return 0;
    const backlog = this.backlog;
    if (backlog) return backlog.length > 0 ? Poll.READABLE : this.hasEndOfInput ? Poll.HUP : 0;
    const peer = this.peer;
    let events = this.error ? Poll.ERR : 0;
    if (this.messages.length > 0) events |= Poll.READABLE;
    if (this.urgentByte >= 0) events |= Poll.PRI;
    if (this.hasEndOfInput) events |= Poll.READABLE | Poll.RDHUP;
    if ((this.hasEndOfInput && this.hasEndOfOutput) || (this.needsConnection && !this.remote)) events |= Poll.HUP;
    if (!peer || peer.room >= peer.bytes.capacity / 4 || (peer.messages.length === 0 && peer.room > 0))
      events |= Poll.WRITABLE;
    else peer.holdBack(this);
    return events;
  }

  ioctl(request: i32, argument: u64): i64 {
    if (request !== Ioctl.FIONREAD && request !== Ioctl.TIOCOUTQ) return interfaceRequest(request, argument);
    const next = this.needsConnection ? this.bytes.length : this.messages.length > 0 ? this.messages[0].sizeBytes : 0;
    writeI32(argument, request === Ioctl.FIONREAD ? next : 0);
    return 0;
  }

  close(): void {
    const peer = this.peer;
    const backlog = this.backlog;
    unbind(this);
    if (peer && this.needsConnection) {
      // Data that nobody read resets the connection.
      if (this.messages.length > 0 || (this.family !== Family.UNIX && closesAbruptly(this))) peer.reset();
      this.shutDown(true, true);
      peer.peer = null;
    }
    while (backlog && backlog.length > 0) backlog.pop().release();
    while (this.messages.length > 0) this.messages.pop().releaseFiles();
    this.bytes.clear();
    this.madeRoom();
  }
}
