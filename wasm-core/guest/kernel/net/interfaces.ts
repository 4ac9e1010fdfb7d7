// Describes the one network interface, `lo`, to programs that ask by netlink or by ioctl.

import { Errno } from "../abi/errno";
import { Open } from "../abi/files";
import { bytesOf, stringOf } from "../bytes";
import { Call } from "../call";
import { hasNetwork } from "../host";
import { Transfer } from "../io/transfer";
import { copyOut, readI32, readI64, readString, SCRATCH, writeI32 } from "../user-memory";
import { Address, Family } from "./address";
import { Control } from "./control";
import { bindForSending } from "./names";
import { Socket, SocketType } from "./socket";

const NAME = "lo";
const INDEX = 1;
/** Up, loopback and running. */
const FLAGS = 0x49;
const MTU = 65536;
const LOOPBACK_HARDWARE = 772;
const HOST_SCOPE = 254;
const PERMANENT = 0x80;
const NAME_BYTES = 16;
const REQUEST_BYTES = 40;
const HEADER_BYTES = 16;
const PART_OF_MANY = 2;

const enum Kind {
  ERROR = 2,
  DONE = 3,
  NEW_LINK = 16,
  GET_LINK = 18,
  NEW_ADDRESS = 20,
  GET_ADDRESS = 22,
  GET_ROUTE = 26,
}

const enum Attribute {
  ADDRESS = 1,
  LOCAL = 2,
  NAME = 3,
  MTU = 4,
}

const enum Request {
  NAME = 0x8910,
  LIST = 0x8912,
  FLAGS = 0x8913,
  ADDRESS = 0x8915,
  NETMASK = 0x891b,
  MTU = 0x8921,
  HARDWARE = 0x8927,
  INDEX = 0x8933,
}

/** A number as so many little-endian bytes. */
function field(value: i32, sizeBytes: i32): string {
  store<i32>(SCRATCH, value);
  return stringOf(SCRATCH, sizeBytes);
}

function attribute(type: Attribute, value: string): string {
  return (field(4 + value.length, 2) + field(type, 2) + value).padEnd((value.length + 7) & ~3, "\0");
}

function describeLink(): string {
  const head = field(0, 2) + field(LOOPBACK_HARDWARE, 2) + field(INDEX, 4) + field(FLAGS, 4) + field(0, 4);
  const hardware = attribute(Attribute.ADDRESS, "\0".repeat(6));
  return head + attribute(Attribute.NAME, `${NAME}\0`) + attribute(Attribute.MTU, field(MTU, 4)) + hardware;
}

function describeAddress(family: Family, host: string, prefixBits: i32): string {
  const head = field(family, 1) + field(prefixBits, 1) + field(PERMANENT, 1) + field(HOST_SCOPE, 1) + field(INDEX, 4);
  const local = family === Family.INET ? attribute(Attribute.LOCAL, host) + attribute(Attribute.NAME, `${NAME}\0`) : "";
  return head + attribute(Attribute.ADDRESS, host) + local;
}

/** NETLINK_ROUTE. It answers questions about links, addresses and routes, and changes nothing. */
export class RouteSocket extends Socket {
  constructor(flags: i32) {
    super(Family.NETLINK, SocketType.DATAGRAM, flags & Open.NONBLOCK);
  }

  send(from: Transfer, _to: Address | null, _control: Control | null): i32 {
    if (from.remaining <= HEADER_BYTES) return Errno.INVAL;
    if (!from.takeWhole(SCRATCH, HEADER_BYTES + 1)) return Errno.NONE;
    from.skip(from.remaining);
    const request = stringOf(SCRATCH, HEADER_BYTES);
    const kind: i32 = load<u16>(SCRATCH + 4);
    const sequence = load<i32>(SCRATCH + 8);
    const family: i32 = load<u8>(SCRATCH + HEADER_BYTES);
    bindForSending(this);
    if (kind === Kind.GET_LINK) this.reply(Kind.NEW_LINK, sequence, describeLink());
    if (kind === Kind.GET_ADDRESS && family !== Family.INET6) {
      this.reply(Kind.NEW_ADDRESS, sequence, describeAddress(Family.INET, "\x7f\0\0\x01", 8));
      // With AI_ADDRCONFIG, the C library looks up IPv4 names only if it finds an address besides that one.
      if (hasNetwork()) this.reply(Kind.NEW_ADDRESS, sequence, describeAddress(Family.INET, "\x7f\0\x01\x01", 8));
    }
    if (kind === Kind.GET_ADDRESS && family !== Family.INET) {
      this.reply(Kind.NEW_ADDRESS, sequence, describeAddress(Family.INET6, "\x01".padStart(16, "\0"), 128));
    }
    if (kind === Kind.GET_LINK || kind === Kind.GET_ADDRESS || kind === Kind.GET_ROUTE) {
      this.reply(Kind.DONE, sequence, field(0, 4));
    } else {
      this.reply(Kind.ERROR, sequence, field(Errno.OPNOTSUPP, 4) + request);
    }
    return Errno.NONE;
  }

  private reply(kind: Kind, sequence: i32, body: string): void {
    const head = field(HEADER_BYTES + body.length, 4) + field(kind, 2) + field(PART_OF_MANY, 2);
    const message = head + field(sequence, 4) + field(this.local.port, 4) + body;
    this.deliver(bytesOf(message), message.length, new Address(""));
  }
}

function socketAddress(host: string): string {
  return (field(Family.INET, 4) + host).padEnd(16, "\0");
}

function write(address: u64, bytes: string): i64 {
  copyOut(address, bytesOf(bytes), bytes.length);
  return 0;
}

/** The argument is a `struct ifreq`, or for the list a `struct ifconf`. */
export function interfaceRequest(request: i32, argument: u64): i64 {
  const answer = argument + NAME_BYTES;
  if (request === Request.LIST) {
    const buffer = readI64(argument + 8);
    const fits = buffer === 0 || readI32(argument) >= REQUEST_BYTES;
    if (buffer && fits) write(buffer, NAME.padEnd(NAME_BYTES, "\0") + socketAddress("\x7f\0\0\x01"));
    if (!Call.fault) writeI32(argument, fits ? REQUEST_BYTES : 0);
    return 0;
  }
  if (request === Request.NAME) return readI32(answer) === INDEX ? write(argument, `${NAME}\0`) : Errno.NODEV;
  let bytes = "";
  if (request === Request.FLAGS) bytes = field(FLAGS, 2);
  else if (request === Request.ADDRESS) bytes = socketAddress("\x7f\0\0\x01");
  else if (request === Request.NETMASK) bytes = socketAddress("\xff\0\0\0");
  else if (request === Request.MTU) bytes = field(MTU, 4);
  else if (request === Request.HARDWARE) bytes = field(LOOPBACK_HARDWARE, 2).padEnd(16, "\0");
  else if (request === Request.INDEX) bytes = field(INDEX, 4);
  else return Errno.NOTTY;
  return readString(argument, NAME_BYTES, Errno.NODEV) === NAME ? write(answer, bytes) : Errno.NODEV;
}
