// Sends and receives on sockets, with addresses and passed descriptors.

import { Errno } from "../abi/errno";
import { Open, Poll } from "../abi/files";
import { Signal } from "../abi/signals";
import { Call } from "../call";
import { signalOwner } from "../io/async-signals";
import { anyFileAt, install } from "../io/descriptors";
import { File } from "../io/file";
import { conclude, resume } from "../io/read-write";
import { guestVectors, Transfer } from "../io/transfer";
import { signalCaller } from "../signals/send";
import { blank, fetch, noteFault, put, readI32, SCRATCH, writeI32, writeI64 } from "../user-memory";
import { Family, readAddress } from "./address";
import { socketAt } from "./calls";
import { Level, takesUrgentInLine, wantsCredentials } from "./options";
import { isLink } from "./outside";
import { Message, Socket } from "./socket";

const enum Flag {
  OOB = 0x1,
  PEEK = 0x2,
  CTRUNC = 0x8,
  TRUNC = 0x20,
  DONTWAIT = 0x40,
  WAITALL = 0x100,
  ERRQUEUE = 0x2000,
  NOSIGNAL = 0x4000,
  WAITFORONE = 0x10000,
  CMSG_CLOEXEC = 0x40000000,
}

const SCM_RIGHTS = 1;
const SCM_CREDENTIALS = 2;
/** A process, a user and a group. */
const CREDENTIALS_BYTES: u64 = 12;
const MAX_PASSED_FILES = 253;
const MAX_CONTROL_BYTES: u64 = 1 << 16;
const MAX_BATCH: u32 = 1024;
/** `struct mmsghdr`: a header, then the size of its message. */
const BATCH_ENTRY_BYTES: u64 = 64;
const BATCH_SIZE_OFFSET: u64 = 56;

@unmanaged
class MessageHeader {
  name: u64;
  nameBytes: u32;
  vectors: u64;
  vectorCount: u64;
  control: u64;
  controlBytes: u64;
  flags: i32;
}

@unmanaged
class ControlHeader {
  sizeBytes: u64;
  level: i32;
  type: i32;
}

const CONTROL_HEADER_BYTES: u64 = offsetof<ControlHeader>();

function aligned(sizeBytes: u64): u64 {
  return (sizeBytes + 7) & ~7;
}

/** A message always carries its sender's own, so no others can be claimed. */
function checkCredentials(address: u64): void {
  const who = Call.process.credentials;
  const isOwn = u32(readI32(address + 4)) === who.user && u32(readI32(address + 8)) === who.group;
  if (!isOwn || readI32(address) !== Call.process.id) noteFault(Errno.PERM);
}

/** The last byte goes out of band, unless the other end takes it in line. */
function sendUrgent(socket: Socket, from: Transfer): i32 {
  const peer = socket.peer;
  if (!peer || isLink(peer) || takesUrgentInLine(peer) || from.remaining === 0) return socket.send(from, null, null);
  from.remaining--;
  const outcome = socket.send(from, null, null);
  from.remaining++;
  if (outcome || !from.takeWhole(SCRATCH, 1)) return outcome;
  peer.urgentByte = load<u8>(SCRATCH);
  peer.queue!.wake(Poll.IN);
  signalOwner(peer, Signal.URG);
  return Errno.NONE;
}

function receiveUrgent(socket: Socket, into: Transfer, peeks: bool): i64 {
  if (socket.urgentByte < 0) return Errno.INVAL;
  store<u8>(SCRATCH, socket.urgentByte);
  if (!into.putWhole(SCRATCH, 1)) return into.error;
  if (!peeks) socket.urgentByte = -1;
  return into.done;
}

function readPassedFiles(control: u64, controlBytes: u64): File[] | null {
  const files: File[] = [];
  if (controlBytes > MAX_CONTROL_BYTES) noteFault(Errno.NOBUFS);
  for (let at: u64 = 0; at + CONTROL_HEADER_BYTES <= controlBytes && !Call.fault; ) {
    const header = fetch<ControlHeader>(control + at);
    const isWhole = header.sizeBytes >= CONTROL_HEADER_BYTES && header.sizeBytes <= controlBytes - at;
    const type = header.level === Level.SOCKET ? header.type : -1;
    if (!isWhole || (type !== -1 && type !== SCM_RIGHTS && type !== SCM_CREDENTIALS)) noteFault(Errno.INVAL);
    if (type === SCM_CREDENTIALS) checkCredentials(control + at + CONTROL_HEADER_BYTES);
    const end = type === SCM_RIGHTS ? header.sizeBytes : 0;
    for (let offset = CONTROL_HEADER_BYTES; offset + 4 <= end && !Call.fault; offset += 4) {
      const file = anyFileAt(readI32(control + at + offset));
      if (file) files.push(file);
      if (!file || files.length > MAX_PASSED_FILES) noteFault(file ? Errno.INVAL : Errno.BADF);
    }
    at += aligned(header.sizeBytes);
  }
  return files.length > 0 ? files : null;
}

export function sendto(
  fd: i32,
  from: Transfer,
  flags: i32,
  name: u64,
  nameBytes: u32,
  files: File[] | null = null,
): i64 {
  const socket = socketAt(fd);
  if (!socket) return Call.error;
  if (Call.fault || (flags & Flag.OOB && !socket.isStream)) return Errno.OPNOTSUPP;
  const isAddressed = name !== 0 && nameBytes > 0 && !socket.needsConnection;
  const to = isAddressed ? readAddress(socket.family, name, nameBytes) : null;
  if (isAddressed && !to) return Call.error;
  const passed = socket.family === Family.UNIX ? files : null;
  const outcome = flags & Flag.OOB ? sendUrgent(socket, resume(from)) : socket.send(resume(from), to, passed);
  if (outcome === Errno.PIPE && !(flags & Flag.NOSIGNAL)) signalCaller(Signal.PIPE);
  return conclude(socket, from, outcome, socket.isBlocking && !(flags & Flag.DONTWAIT), true, true);
}

export function sendmsg(fd: i32, address: u64, flags: i32): i64 {
  const header = fetch<MessageHeader>(address);
  const files = readPassedFiles(header.control, header.controlBytes);
  return sendto(fd, guestVectors(header.vectors, header.vectorCount), flags, header.name, header.nameBytes, files);
}

/** Leaves what was received, if anything, in `socket.received`. */
function receive(socket: Socket, into: Transfer, flags: i32, nameOut: u64, nameSizeAddress: u64): i64 {
  socket.received = null;
  if (Call.fault || flags & Flag.ERRQUEUE) return Errno.AGAIN;
  const peeks = (flags & Flag.PEEK) !== 0;
  if (flags & Flag.OOB) return receiveUrgent(socket, into, peeks);
  const wantsAll = socket.isStream && (flags & Flag.WAITALL) !== 0 && !peeks;
  let outcome = socket.receive(resume(into), peeks);
  while (wantsAll && socket.received && !socket.received!.files && into.remaining > 0 && !into.error) {
    outcome = socket.receive(into, false);
  }
  const result = conclude(socket, into, outcome, socket.isBlocking && !(flags & Flag.DONTWAIT), wantsAll, false);
  const message = socket.received;
  if (result >= 0 && nameOut) {
    const hasName =
      message !== null && (socket.family === Family.UNIX ? message.sender.name.length > 0 : !socket.isStream);
    if (hasName) message!.sender.writeTo(socket.family, nameOut, nameSizeAddress);
    else writeI32(nameSizeAddress, 0);
  }
  return message && !socket.isStream && flags & Flag.TRUNC ? message.sizeBytes : result;
}

export function recvfrom(fd: i32, into: Transfer, flags: i32, nameOut: u64, nameSizeAddress: u64): i64 {
  const socket = socketAt(fd);
  if (!socket) return Call.error;
  const result = receive(socket, into, flags, nameOut, nameSizeAddress);
  if (socket.received && !(flags & Flag.PEEK)) socket.received!.releaseFiles();
  return result;
}

/** Returns the room that a control message of that size has taken. */
function finishControl(header: MessageHeader, type: i32, sizeBytes: u64): u64 {
  const control = blank<ControlHeader>();
  control.sizeBytes = sizeBytes;
  control.level = Level.SOCKET;
  control.type = type;
  put<ControlHeader>(header.control, control);
  const taken = min(aligned(sizeBytes), header.controlBytes);
  header.control += taken;
  header.controlBytes -= taken;
  return taken;
}

function handOverCredentials(message: Message, header: MessageHeader): u64 {
  if (header.controlBytes < CONTROL_HEADER_BYTES + CREDENTIALS_BYTES) {
    header.flags |= Flag.CTRUNC;
    return 0;
  }
  const address = header.control + CONTROL_HEADER_BYTES;
  writeI32(address, message.processId);
  writeI32(address + 4, message.credentials.user);
  writeI32(address + 8, message.credentials.group);
  return finishControl(header, SCM_CREDENTIALS, CONTROL_HEADER_BYTES + CREDENTIALS_BYTES);
}

/** Installs as many of a message's files as there is room to name. Returns the control bytes written. */
function handOverFiles(message: Message, header: MessageHeader, flags: i32): u64 {
  const files = message.files;
  if (!files) return 0;
  let sizeBytes = CONTROL_HEADER_BYTES;
  let count = 0;
  for (; count < files.length && sizeBytes + 4 <= header.controlBytes; count++, sizeBytes += 4) {
    const fd = install(files[count], flags & Flag.CMSG_CLOEXEC ? Open.CLOEXEC : 0);
    if (fd < 0) break;
    writeI32(header.control + sizeBytes, fd);
  }
  if (count < files.length) header.flags |= Flag.CTRUNC;
  if (!(flags & Flag.PEEK)) message.releaseFiles();
  return count > 0 ? finishControl(header, SCM_RIGHTS, sizeBytes) : 0;
}

export function recvmsg(fd: i32, address: u64, flags: i32): i64 {
  const socket = socketAt(fd);
  if (!socket) return Call.error;
  const header = fetch<MessageHeader>(address);
  const into = guestVectors(header.vectors, header.vectorCount);
  const result = receive(socket, into, flags, header.name, address + offsetof<MessageHeader>("nameBytes"));
  if (result < 0) return result;
  const message = socket.received;
  header.flags = message && !socket.isStream && message.sizeBytes > into.done ? Flag.TRUNC : 0;
  let controlBytes = message && wantsCredentials(socket) ? handOverCredentials(message, header) : 0;
  if (message) controlBytes += handOverFiles(message, header, flags);
  writeI64(address + offsetof<MessageHeader>("controlBytes"), controlBytes);
  writeI32(address + offsetof<MessageHeader>("flags"), header.flags);
  return result;
}

/** Only the first message of a batch is waited for. */
export function moveBatch(fd: i32, entries: u64, count: u32, flags: i32, isSend: bool): i64 {
  let done: u32 = 0;
  for (; done < min(count, MAX_BATCH); done++) {
    const entry = entries + u64(done) * BATCH_ENTRY_BYTES;
    const own = (flags & ~Flag.WAITFORONE) | (done > 0 ? Flag.DONTWAIT : 0);
    const result = isSend ? sendmsg(fd, entry, own) : recvmsg(fd, entry, own);
    if (result < 0 && done === 0) return result;
    if (result < 0 || !writeI32(entry + BATCH_SIZE_OFFSET, i32(result))) break;
    Call.thread.progress = 0;
  }
  if (done > 0) Call.fault = Errno.NONE;
  return done;
}
