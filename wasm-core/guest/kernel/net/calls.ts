// Makes, names and connects sockets.

import { Errno } from "../abi/errno";
import { Open, Poll } from "../abi/files";
import { Call, refuse } from "../call";
import { fileAt, install, installPair } from "../io/descriptors";
import { conclude } from "../io/read-write";
import { guestBuffer } from "../io/transfer";
import { readI32 } from "../user-memory";
import { Address, Family, readAddress } from "./address";
import { RouteSocket } from "./interfaces";
import { bindForSending, bindTo, findSocket } from "./names";
import { inheritOptions, protocolOf } from "./options";
import { dialOut } from "./outside";
import { Socket, SocketType } from "./socket";

const CREATION_FLAGS = Open.NONBLOCK | Open.CLOEXEC;
const MAX_BACKLOG: u32 = 4096;

const enum Shut {
  INPUT = 0,
  OUTPUT = 1,
  BOTH = 2,
}

export function socketAt(fd: i32): Socket | null {
  const file = fileAt(fd);
  if (!file) return refuse<Socket>(Errno.BADF);
  return file instanceof Socket ? (file as Socket) : refuse<Socket>(Errno.NOTSOCK);
}

function checkKind(family: i32, type: i32, protocol: i32): Errno {
  if (family !== Family.UNIX && family !== Family.INET && family !== Family.INET6) return Errno.AFNOSUPPORT;
  const isKnown = type === SocketType.STREAM || type === SocketType.DATAGRAM;
  if (!isKnown && (type !== SocketType.PACKETS || family !== Family.UNIX)) return Errno.SOCKTNOSUPPORT;
  return protocol === 0 || protocol === protocolOf(family, type === SocketType.STREAM)
    ? Errno.NONE
    : Errno.PROTONOSUPPORT;
}

export function socket(family: i32, typeAndFlags: i32, protocol: i32): i64 {
  const type = typeAndFlags & ~CREATION_FLAGS;
  if (family === Family.NETLINK) {
    return protocol === 0 ? install(new RouteSocket(typeAndFlags), typeAndFlags) : Errno.PROTONOSUPPORT;
  }
  const error = checkKind(family, type, protocol);
  return error ? error : install(new Socket(family, type, typeAndFlags), typeAndFlags);
}

export function socketpair(family: i32, typeAndFlags: i32, protocol: i32, out: u64): i64 {
  const type = typeAndFlags & ~CREATION_FLAGS;
  const error = checkKind(family, type, protocol);
  if (error || family !== Family.UNIX) return error ? error : Errno.OPNOTSUPP;
  const first = new Socket(family, type, typeAndFlags);
  const second = new Socket(family, type, typeAndFlags);
  first.join(second);
  return installPair(first, second, typeAndFlags, out);
}

export function bind(fd: i32, address: u64, sizeBytes: u32): i64 {
  const socket = socketAt(fd);
  const wanted = socket ? readAddress(socket.family, address, sizeBytes) : null;
  return wanted ? bindTo(socket!, wanted) : Call.error;
}

export function listen(fd: i32, backlog: u32): i64 {
  const socket = socketAt(fd);
  if (!socket) return Call.error;
  if (!socket.needsConnection) return Errno.OPNOTSUPP;
  const error = socket.remote ? Errno.INVAL : bindForSending(socket);
  if (error || !socket.isBound) return error ? error : Errno.INVAL;
  if (!socket.backlog) socket.backlog = [];
  // TCP would try again until there was room, so only a Unix socket's own limit is felt.
  socket.backlogLimit = socket.family === Family.UNIX ? min(backlog, MAX_BACKLOG) : MAX_BACKLOG;
  return 0;
}

function waitOrFail(socket: Socket, isWrite: bool): i64 {
  return conclude(socket, guestBuffer(0, 0), Errno.AGAIN, socket.isBlocking, false, isWrite);
}

export function accept(fd: i32, addressOut: u64, sizeAddress: u64, flags: i32): i64 {
  const listener = socketAt(fd);
  if (!listener) return Call.error;
  const backlog = listener.backlog;
  if (!listener.needsConnection) return Errno.OPNOTSUPP;
  if (!backlog || listener.hasEndOfInput || flags & ~CREATION_FLAGS) return Errno.INVAL;
  if (backlog.length === 0) return waitOrFail(listener, false);
  if (Call.process.descriptors.lowestFree(0) < 0) return Errno.MFILE;
  if (addressOut) backlog[0].remote!.writeTo(listener.family, addressOut, sizeAddress);
  if (Call.fault) return Call.fault;
  const connection = backlog.shift();
  connection.flags |= flags & Open.NONBLOCK;
  const accepted = install(connection, flags);
  connection.release();
  listener.madeRoom();
  return accepted;
}

/** Settles the address that an IP socket sends from. */
export function chooseSource(socket: Socket, to: Address): i32 {
  const error = bindForSending(socket);
  if (!error && socket.family !== Family.UNIX && socket.local.isAny) socket.local = to.loopback(socket.local.port);
  return error;
}

function connectDatagrams(socket: Socket, to: Address): i64 {
  if (socket.family === Family.NETLINK) return 0;
  const target = findSocket(socket, to);
  if (socket.family === Family.UNIX) {
    if (target) socket.meet(target);
    return target ? 0 : Call.error;
  }
  if (!to.isOnThisMachine) return Errno.NETUNREACH;
  socket.remote = to.isAny ? to.loopback(to.port) : to;
  return chooseSource(socket, to);
}

export function connect(fd: i32, address: u64, sizeBytes: u32): i64 {
  const socket = socketAt(fd);
  if (!socket) return Call.error;
  if (!socket.needsConnection && (readI32(address) & 0xffff) === Family.UNSPECIFIED && !Call.fault) {
    socket.remote = null;
    socket.peer = null;
    return 0;
  }
  const to = readAddress(socket.family, address, sizeBytes);
  if (!to) return Call.error;
  if (!socket.needsConnection) return connectDatagrams(socket, to);
  if (socket.isDialling) return socket.isBlocking ? waitOrFail(socket, true) : Errno.ALREADY;
  if (socket.owesOutcome) {
    socket.owesOutcome = false;
    if (socket.remote || socket.error) return socket.remote ? 0 : socket.takeError();
  }
  if (socket.remote || socket.backlog) return Errno.ISCONN;
  const listener = findSocket(socket, to);
  if (!listener && socket.family !== Family.UNIX) return connectOutside(socket, to);
  if (!listener || listener.hasEndOfInput) return listener ? Errno.CONNREFUSED : Call.error;
  if (listener.backlog!.length > listener.backlogLimit) {
    listener.holdBack(socket);
    return waitOrFail(socket, true);
  }
  const error = admit(listener, socket, to);
  return error || socket.family === Family.UNIX || socket.isBlocking ? error : Errno.INPROGRESS;
}

function connectOutside(socket: Socket, to: Address): i64 {
  const outcome = dialOut(socket, to.isAny ? to.loopback(to.port) : to);
  socket.owesOutcome = outcome === Errno.INPROGRESS;
  return socket.owesOutcome && socket.isBlocking ? waitOrFail(socket, true) : outcome;
}

/** Gives the socket another end, which waits to be accepted. */
export function admit(listener: Socket, socket: Socket, to: Address): i32 {
  const error = chooseSource(socket, to);
  if (error) return error;
  const isUnix = socket.family === Family.UNIX;
  const served = new Socket(listener.family, listener.type, 0);
  served.local = isUnix ? listener.local : to.isAny ? to.loopback(to.port) : to;
  served.processId = listener.processId;
  served.credentials = listener.credentials;
  inheritOptions(served, listener);
  served.join(socket);
  served.retain();
  listener.backlog!.push(served);
  listener.queue!.wake(Poll.IN);
  socket.queue!.wake(Poll.OUT);
  return Errno.NONE;
}

export function shutdown(fd: i32, how: i32): i64 {
  const socket = socketAt(fd);
  if (!socket) return Call.error;
  if (u32(how) > u32(Shut.BOTH)) return Errno.INVAL;
  if (!socket.remote && !socket.backlog && socket.family !== Family.UNIX) return Errno.NOTCONN;
  socket.shutDown(how !== Shut.OUTPUT, how !== Shut.INPUT);
  return 0;
}

export function socketName(fd: i32, isOfPeer: bool, out: u64, sizeAddress: u64): i64 {
  const socket = socketAt(fd);
  if (!socket) return Call.error;
  const address = isOfPeer ? socket.remote : socket.local;
  if (!address || (isOfPeer && socket.wasReset && socket.family !== Family.UNIX)) return Errno.NOTCONN;
  address.writeTo(socket.family, out, sizeAddress);
  return 0;
}
