// Socket options. Those that only tune a real network are stored and given back.

import { Errno } from "../abi/errno";
import { MICROSECOND, SECOND, TIME_VALUE_BYTES, TimeValue } from "../abi/time";
import { Call } from "../call";
import { NEVER } from "../clock";
import { copyIn, copyOut, readDuration, readI32, SCRATCH, writeI32 } from "../user-memory";
import { Family } from "./address";
import { socketAt } from "./calls";
import { BUFFER_BYTES, Socket } from "./socket";

export const enum Level {
  IP = 0,
  SOCKET = 1,
  TCP = 6,
  UDP = 17,
  IPV6 = 41,
}

/** Each is its level times 256, plus its name. */
export const enum Option {
  REUSEADDR = 0x102,
  TYPE = 0x103,
  ERROR = 0x104,
  SNDBUF = 0x107,
  RCVBUF = 0x108,
  OOBINLINE = 0x10a,
  LINGER = 0x10d,
  REUSEPORT = 0x10f,
  PASSCRED = 0x110,
  PEERCRED = 0x111,
  RCVTIMEO = 0x114,
  SNDTIMEO = 0x115,
  ACCEPTCONN = 0x11e,
  PROTOCOL = 0x126,
  DOMAIN = 0x127,
  V6ONLY = 0x291a,
  RECVHOPLIMIT = 0x2933,
  RECVTCLASS = 0x2942,
}

const MAX_NAME: u32 = 80;

function stored(socket: Socket, option: i32): i64 {
  return socket.options.has(option) ? socket.options.get(option) : 0;
}

export function isOn(socket: Socket, option: Option): bool {
  return stored(socket, option) !== 0;
}

/** SO_LINGER is on, with no time. */
export function closesAbruptly(socket: Socket): bool {
  return stored(socket, Option.LINGER) === 1;
}

export function sharesAddress(socket: Socket, other: Socket): bool {
  if (stored(socket, Option.REUSEPORT) && stored(other, Option.REUSEPORT)) return true;
  return stored(socket, Option.REUSEADDR) !== 0 && stored(other, Option.REUSEADDR) !== 0 && !other.backlog;
}

export function inheritOptions(connection: Socket, listener: Socket): void {
  const options = listener.options.keys();
  for (let i = 0; i < options.length; i++) connection.options.set(options[i], stored(listener, options[i]));
  if (listener.options.has(Option.RCVBUF)) connection.limitBuffer(stored(listener, Option.RCVBUF));
}

export function protocolOf(family: i32, isStream: bool): i32 {
  return family === Family.UNIX ? 0 : isStream ? Level.TCP : Level.UDP;
}

/** The option's key, or an error. */
function optionOf(socket: Socket, level: i32, name: u32): i32 {
  if (level !== Level.SOCKET && socket.family === Family.UNIX) return Errno.OPNOTSUPP;
  const isKnown = level === Level.SOCKET || level === Level.IP || level === protocolOf(socket.family, socket.isStream);
  const applies = isKnown || (level === Level.IPV6 && socket.family === Family.INET6);
  return applies && name <= MAX_NAME ? (level << 8) | i32(name) : Errno.NOPROTOOPT;
}

export function setsockopt(fd: i32, level: i32, name: u32, address: u64, sizeBytes: i32): i64 {
  const socket = socketAt(fd);
  if (!socket) return Call.error;
  const option = optionOf(socket, level, name);
  if (option < 0) return option;
  if (option === Option.RCVTIMEO || option === Option.SNDTIMEO) {
    const timeout = readDuration(address, MICROSECOND);
    if (Call.fault || sizeBytes < i32(TIME_VALUE_BYTES)) return Errno.INVAL;
    if (option === Option.RCVTIMEO) socket.receiveTimeout = timeout ? timeout : NEVER;
    else socket.sendTimeout = timeout ? timeout : NEVER;
    return 0;
  }
  if (sizeBytes < (level === Level.IP ? 1 : 4)) return Errno.INVAL;
  store<i64>(SCRATCH, 0);
  if (!copyIn(SCRATCH, address, min(sizeBytes, option === Option.LINGER ? 8 : 4))) return Call.fault;
  // Linux doubles a buffer's size, for its own records.
  socket.options.set(option, load<i64>(SCRATCH) * (option === Option.SNDBUF || option === Option.RCVBUF ? 2 : 1));
  if (option === Option.RCVBUF) socket.limitBuffer(stored(socket, option));
  return 0;
}

function numberOf(socket: Socket, option: i32): i64 {
  if (option === Option.TYPE) return socket.type;
  if (option === Option.ERROR) return -socket.takeError();
  if (option === Option.ACCEPTCONN) return i64(socket.backlog !== null);
  if (option === Option.PROTOCOL) return protocolOf(socket.family, socket.isStream);
  if (option === Option.DOMAIN) return socket.family;
  const isBuffer = option === Option.SNDBUF || option === Option.RCVBUF;
  return isBuffer && !socket.options.has(option) ? BUFFER_BYTES : stored(socket, option);
}

/** Puts the value in SCRATCH and returns its size. */
function encode(socket: Socket, option: i32): i32 {
  if (option === Option.RCVTIMEO || option === Option.SNDTIMEO) {
    const timeout = socket.patience(option === Option.SNDTIMEO) % NEVER;
    const value = changetype<TimeValue>(SCRATCH);
    value.seconds = timeout / SECOND;
    value.fraction = (timeout % SECOND) / MICROSECOND;
    return i32(TIME_VALUE_BYTES);
  }
  if (option === Option.PEERCRED) {
    const credentials = socket.peerCredentials;
    store<i32>(SCRATCH, socket.peerProcessId);
    store<u32>(SCRATCH + 4, credentials ? credentials.effectiveUser : u32.MAX_VALUE);
    store<u32>(SCRATCH + 8, credentials ? credentials.effectiveGroup : u32.MAX_VALUE);
    return 12;
  }
  store<i64>(SCRATCH, numberOf(socket, option));
  return option === Option.LINGER ? 8 : 4;
}

export function getsockopt(fd: i32, level: i32, name: u32, out: u64, sizeAddress: u64): i64 {
  const socket = socketAt(fd);
  if (!socket) return Call.error;
  const option = optionOf(socket, level, name);
  const room = readI32(sizeAddress);
  if (option < 0 || room < 0 || Call.fault) return option < 0 ? option : Errno.INVAL;
  const sizeBytes = min(room, encode(socket, option));
  copyOut(out, SCRATCH, sizeBytes);
  writeI32(sizeAddress, sizeBytes);
  return 0;
}
