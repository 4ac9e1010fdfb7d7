// Which socket has which address. Other machines' addresses are the host's business.

import { Errno } from "../abi/errno";
import { Access, AT_FDCWD, FileType } from "../abi/files";
import { removeFrom } from "../bytes";
import { Call, refuse } from "../call";
import { Inode } from "../fs/inode";
import { Follow, find, locate } from "../fs/lookup";
import { create } from "../fs/names";
import { Address, ANY_4, ANY_6, Family } from "./address";
import { isOn, Option, sharesAddress } from "./options";
import { Socket, SocketType } from "./socket";

const FIRST_FREE_PORT = 32768;
const LAST_FREE_PORT = 60999;

export const boundSockets: Socket[] = [];
let lastPort = FIRST_FREE_PORT;
let lastAutomaticName = 0;

export function unbind(socket: Socket): void {
  if (socket.isBound) removeFrom<Socket>(boundSockets, socket);
}

/** Whether what is sent to that IP address and port would reach the socket. */
function hears(socket: Socket, address: Address): bool {
  const own = socket.local;
  if (socket.family === Family.UNIX || own.port !== address.port) return false;
  if (own.name === ANY_6) return !address.isVersion4 || !isOn(socket, Option.V6ONLY);
  return own.name === ANY_4 ? address.isVersion4 : own.name === address.name;
}

function isTaken(socket: Socket, mayShare: bool): bool {
  for (let i = 0; i < boundSockets.length; i++) {
    const other = boundSockets[i];
    if (
      other.type !== socket.type ||
      !(hears(other, socket.local) || (other.family !== Family.UNIX && hears(socket, other.local)))
    )
      continue;
    if (!mayShare || !sharesAddress(socket, other)) return true;
  }
  return false;
}

function claimPort(socket: Socket, address: Address): Errno {
  if (!address.isOnThisMachine) return Errno.ADDRNOTAVAIL;
  socket.local = address;
  if (address.port !== 0) return isTaken(socket, true) ? Errno.ADDRINUSE : Errno.NONE;
  for (let tries = FIRST_FREE_PORT; tries <= LAST_FREE_PORT; tries++) {
    lastPort = lastPort === LAST_FREE_PORT ? FIRST_FREE_PORT : lastPort + 1;
    socket.local = new Address(address.name, lastPort);
    if (!isTaken(socket, false)) return Errno.NONE;
  }
  return Errno.ADDRINUSE;
}

function withAbstractName(name: string): Socket | null {
  for (let i = 0; i < boundSockets.length; i++)
    if (boundSockets[i].family === Family.UNIX && boundSockets[i].local.name === name) return boundSockets[i];
  return null;
}

function claimName(socket: Socket, address: Address): i32 {
  const name = address.name.length > 0 ? address.name : `\0${(++lastAutomaticName).toString(16).padStart(5, "0")}`;
  socket.local = new Address(name);
  if (name.charCodeAt(0) === 0) return withAbstractName(name) ? Errno.ADDRINUSE : Errno.NONE;
  const place = locate(AT_FDCWD, name, Follow.NEVER);
  if (!place) return Call.error;
  const node = new Inode(FileType.SOCKET | 0o777);
  socket.nameNode = node;
  return place.inode ? Errno.ADDRINUSE : create(place, node);
}

export function bindTo(socket: Socket, address: Address): i32 {
  if (socket.isBound) return Errno.INVAL;
  if (socket.family === Family.NETLINK) {
    socket.local = new Address("", Call.process.id);
    socket.isBound = true;
    return Errno.NONE;
  }
  const before = socket.local;
  const error = socket.family === Family.UNIX ? claimName(socket, address) : claimPort(socket, address);
  if (error) {
    socket.local = before;
    return error;
  }
  socket.isBound = true;
  boundSockets.push(socket);
  return Errno.NONE;
}

/** Gives an IP socket a port if it has none. */
export function bindForSending(socket: Socket): i32 {
  return socket.isBound || socket.family === Family.UNIX ? Errno.NONE : bindTo(socket, socket.local);
}

function findUnixSocket(name: string): Socket | null {
  Call.error = Errno.CONNREFUSED;
  if (name.charCodeAt(0) === 0) return withAbstractName(name);
  const node = find(AT_FDCWD, name);
  if (!node) return null;
  if (!node.permits(Access.WRITE)) return refuse<Socket>(Errno.ACCES);
  for (let i = 0; i < boundSockets.length; i++) if (boundSockets[i].nameNode === node) return boundSockets[i];
  return refuse<Socket>(Errno.CONNREFUSED);
}

/** The socket that takes connections or datagrams at an address. */
export function findSocket(sender: Socket, address: Address): Socket | null {
  if (sender.family === Family.UNIX) {
    const found = findUnixSocket(address.name);
    if (!found) return null;
    if (found.type !== sender.type) return refuse<Socket>(Errno.PROTOTYPE);
    return found.needsConnection && !found.backlog ? refuse<Socket>(Errno.CONNREFUSED) : found;
  }
  if (!address.isOnThisMachine) return refuse<Socket>(Errno.NETUNREACH);
  return findOfType(sender.type, address.isAny ? address.loopback(address.port) : address);
}

export function findListener(address: Address): Socket | null {
  return findOfType(SocketType.STREAM, address);
}

export function guestPortAfter(port: i32): i32 {
  let next = 0;
  for (let i = 0; i < boundSockets.length; i++) {
    const own = boundSockets[i].local.port;
    if (boundSockets[i].backlog && own > port && (next === 0 || own < next)) next = own;
  }
  return next;
}

function findOfType(type: i32, wanted: Address): Socket | null {
  for (let i = boundSockets.length - 1; i >= 0; i--) {
    const socket = boundSockets[i];
    if (socket.type === type && hears(socket, wanted) && (!socket.isStream || socket.backlog)) return socket;
  }
  return refuse<Socket>(Errno.CONNREFUSED);
}
