// Sends and receives on sockets, with addresses and passed descriptors.

import { Errno } from "../abi/errno";
import { Poll } from "../abi/files";
import { Signal } from "../abi/signals";
import { Call } from "../call";
import { signalOwner } from "../io/async-signals";
import { conclude, resume } from "../io/read-write";
import { guestVectors, Transfer } from "../io/transfer";
import { signalCaller } from "../signals/send";
import { fetch, SCRATCH, writeI32, writeI64 } from "../user-memory";
import { Family, readAddress } from "./address";
import { socketAt } from "./calls";
import { Control, ControlWriter, readControl } from "./control";
import { isOn, Option } from "./options";
import { isLink } from "./outside";
import { Socket } from "./socket";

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

/** The last byte goes out of band, unless the other end takes it in line. */
function sendUrgent(socket: Socket, from: Transfer): i32 {
  const peer = socket.peer;
  if (!peer || isLink(peer) || isOn(peer, Option.OOBINLINE) || from.remaining === 0)
    return socket.send(from, null, null);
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

export function sendto(
  fd: i32,
  from: Transfer,
  flags: i32,
  name: u64,
  nameBytes: u32,
  control: Control | null = null,
): i64 {
  const socket = socketAt(fd);
  if (!socket) return Call.error;
  if (Call.fault || (flags & Flag.OOB && !socket.isStream)) return Errno.OPNOTSUPP;
  const isAddressed = name !== 0 && nameBytes > 0 && !socket.needsConnection;
  const to = isAddressed ? readAddress(socket.family, name, nameBytes) : null;
  if (isAddressed && !to) return Call.error;
  const outcome = flags & Flag.OOB ? sendUrgent(socket, resume(from)) : socket.send(resume(from), to, control);
  if (outcome === Errno.PIPE && !(flags & Flag.NOSIGNAL)) signalCaller(Signal.PIPE);
  return conclude(socket, from, outcome, socket.isBlocking && !(flags & Flag.DONTWAIT), true, true);
}

export function sendmsg(fd: i32, address: u64, flags: i32): i64 {
  const header = fetch<MessageHeader>(address);
  const control = readControl(header.control, header.controlBytes);
  return sendto(fd, guestVectors(header.vectors, header.vectorCount), flags, header.name, header.nameBytes, control);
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

export function recvmsg(fd: i32, address: u64, flags: i32): i64 {
  const socket = socketAt(fd);
  if (!socket) return Call.error;
  const header = fetch<MessageHeader>(address);
  const into = guestVectors(header.vectors, header.vectorCount);
  const result = receive(socket, into, flags, header.name, address + offsetof<MessageHeader>("nameBytes"));
  if (result < 0) return result;
  const message = socket.received;
  const control = new ControlWriter(header.control, header.controlBytes);
  if (message) control.addAll(socket, message, (flags & Flag.CMSG_CLOEXEC) !== 0);
  if (message && !(flags & Flag.PEEK)) message.releaseFiles();
  const isCut = message !== null && !socket.isStream && message.sizeBytes > into.done;
  writeI64(address + offsetof<MessageHeader>("controlBytes"), control.writtenBytes);
  writeI32(
    address + offsetof<MessageHeader>("flags"),
    (isCut ? Flag.TRUNC : 0) | (control.isTruncated ? Flag.CTRUNC : 0),
  );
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
