// Connections and name questions that cross to the host, which decides on each. See worker/sandbox/network/.

import { Errno } from "../abi/errno";
import { Open, Poll } from "../abi/files";
import { bytesOf } from "../bytes";
import { Call } from "../call";
import { answerName, dial } from "../host";
import { kernelBuffer, Transfer } from "../io/transfer";
import { yieldToHost } from "../scheduler";
import { SCRATCH } from "../user-memory";
import { Address, Family } from "./address";
import { admit, chooseSource } from "./calls";
import { findListener } from "./names";
import { Socket, SocketType } from "./socket";

const NAME_SERVICE_PORT = 53;
const MAX_QUESTION_BYTES = 512;

/** The end of a TCP connection that the host reads and writes. */
class Link extends Socket {
  /** The guest's socket, until the host has said how dialling went. */
  caller: Socket | null = null;

  constructor(family: i32) {
    super(family, SocketType.STREAM, Open.NONBLOCK);
  }
}

export function isLink(socket: Socket): bool {
  return socket instanceof Link;
}

/** By the host's number for each. */
const links = new Map<i32, Link>();

function open(id: i32, family: i32): Link {
  const link = new Link(family);
  link.retain();
  links.set(id, link);
  return link;
}

/** INPROGRESS once the host is dialling, else why it will not. */
export function dialOut(socket: Socket, to: Address): i32 {
  const id = dial(Call.process.jobId, bytesOf(to.name), to.port);
  if (id < 0) return id;
  // The other end never sees this address, so the connection can do without one.
  chooseSource(socket, to);
  const link = open(id, socket.family);
  link.local = to;
  link.caller = socket;
  socket.isDialling = true;
  yieldToHost();
  return Errno.INPROGRESS;
}

export function guestLinkDialled(id: i32, error: i32): void {
  const link = links.get(id);
  const caller = link.caller!;
  link.caller = null;
  caller.isDialling = false;
  if (error) caller.error = error;
  else if (!caller.isClosed) link.join(caller);
  caller.queue!.wake(Poll.BOTH);
}

function listenerOn(family: i32, port: i32): Socket | null {
  return findListener(Address.unbound(family).loopback(port));
}

export function guestLinkConnect(id: i32, port: i32): bool {
  const family = listenerOn(Family.INET, port) ? Family.INET : Family.INET6;
  const listener = listenerOn(family, port);
  if (!listener || listener.hasEndOfInput || listener.backlog!.length > listener.backlogLimit) return false;
  if (!admit(listener, open(id, family), Address.unbound(family).loopback(port))) return true;
  guestLinkClose(id, false);
  return false;
}

export function guestLinkRead(id: i32, pointer: usize, capacityBytes: i32): i32 {
  const into = kernelBuffer(pointer, capacityBytes);
  const error = links.get(id).read(into);
  return error ? error : into.done;
}

export function guestLinkWrite(id: i32, pointer: usize, sizeBytes: i32): i32 {
  const link = links.get(id);
  if (!link.peer) return Errno.PIPE;
  const from = kernelBuffer(pointer, sizeBytes);
  const error = link.write(from);
  return from.done > 0 ? from.done : error;
}

export function guestLinkIsHeld(id: i32): bool {
  return links.get(id).peer !== null;
}

export function guestLinkEnd(id: i32): void {
  links.get(id).shutDown(false, true);
}

export function guestLinkClose(id: i32, isBroken: bool): void {
  const link = links.get(id);
  const peer = link.peer;
  if (peer && isBroken) peer.reset();
  links.delete(id);
  link.release();
}

/** Where the C library asks when nothing else is configured. A name server in the guest comes first. */
export function isNameService(address: Address): bool {
  return address.port === NAME_SERVICE_PORT && address.isOnThisMachine;
}

export function askName(socket: Socket, question: Transfer, server: Address): void {
  const sizeBytes = min(question.remaining, MAX_QUESTION_BYTES);
  if (!question.takeWhole(SCRATCH, sizeBytes)) return;
  const answerBytes = answerName(Call.process.jobId, SCRATCH, sizeBytes);
  if (answerBytes > 0) socket.deliver(SCRATCH, answerBytes, server);
}
