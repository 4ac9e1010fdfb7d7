// Socket addresses: a Unix name, or an IP address and port.

import { Errno } from "../abi/errno";
import { storeString, stringOf } from "../bytes";
import { Call, refuse } from "../call";
import { copyIn, copyOut, noteFault, readI32, SCRATCH, writeI32 } from "../user-memory";

export const enum Family {
  UNSPECIFIED = 0,
  UNIX = 1,
  INET = 2,
  INET6 = 10,
  NETLINK = 16,
}

const FAMILY_BYTES = 2;
const MAX_UNIX_BYTES = 110;
const MAX_BYTES: u32 = 128;
const INET_BYTES = 16;
const INET6_BYTES = 28;
const NETLINK_BYTES = 12;
const NETLINK_PORT_OFFSET = 4;
const PORT_OFFSET = 2;
const INET_HOST_OFFSET = 4;
const INET6_HOST_OFFSET = 8;

// Hosts are held as IPv6 addresses, with IPv4 ones mapped.
const MAPPED = "\0\0\0\0\0\0\0\0\0\0\xff\xff";
export const ANY_4 = "\0\0\0\0\0\0\0\0\0\0\xff\xff\0\0\0\0";
export const ANY_6 = "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0";
const LOOPBACK_4 = "\0\0\0\0\0\0\0\0\0\0\xff\xff\x7f\0\0\x01";
const LOOPBACK_6 = "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\x01";

export class Address {
  constructor(
    /** An IP address; or a Unix path, which begins with NUL if it is abstract and is empty if there is none. */
    readonly name: string,
    readonly port: i32 = 0,
  ) {}

  static unbound(family: i32): Address {
    return new Address(family === Family.UNIX ? "" : family === Family.INET ? ANY_4 : ANY_6);
  }

  get isVersion4(): bool {
    return this.name.startsWith(MAPPED);
  }

  get isAny(): bool {
    return this.name === ANY_4 || this.name === ANY_6;
  }

  get isOnThisMachine(): bool {
    return this.isAny || this.name === LOOPBACK_6 || (this.isVersion4 && this.name.charCodeAt(MAPPED.length) === 0x7f);
  }

  /** The loopback address of the same version. */
  loopback(port: i32): Address {
    return new Address(this.isVersion4 ? LOOPBACK_4 : LOOPBACK_6, port);
  }

  /** Gives the address as that family spells it, cut to the room that the guest has stated at `sizeAddress`. */
  writeTo(family: i32, out: u64, sizeAddress: u64): void {
    const room = readI32(sizeAddress);
    if (room < 0) noteFault(Errno.INVAL);
    if (Call.fault) return;
    const sizeBytes = this.encode(family);
    copyOut(out, SCRATCH, min(room, sizeBytes));
    writeI32(sizeAddress, sizeBytes);
  }

  private encode(family: i32): i32 {
    memory.fill(SCRATCH, 0, MAX_BYTES);
    store<u16>(SCRATCH, family);
    if (family === Family.UNIX) {
      storeString(SCRATCH + FAMILY_BYTES, this.name);
      return FAMILY_BYTES + this.name.length + (this.name.charCodeAt(0) > 0 ? 1 : 0);
    }
    if (family === Family.NETLINK) {
      store<i32>(SCRATCH + NETLINK_PORT_OFFSET, this.port);
      return NETLINK_BYTES;
    }
    store<u16>(SCRATCH + PORT_OFFSET, bswap<u16>(u16(this.port)));
    if (family === Family.INET) storeString(SCRATCH + INET_HOST_OFFSET, this.name.substring(MAPPED.length));
    else storeString(SCRATCH + INET6_HOST_OFFSET, this.name);
    return family === Family.INET ? INET_BYTES : INET6_BYTES;
  }
}

export function readAddress(family: i32, address: u64, sizeBytes: u32): Address | null {
  if (sizeBytes < u32(FAMILY_BYTES) || sizeBytes > MAX_BYTES) return refuse<Address>(Errno.INVAL);
  if (!copyIn(SCRATCH, address, sizeBytes)) return refuse<Address>(Call.fault);
  const isOwnFamily = i32(load<u16>(SCRATCH)) === family;
  if (family === Family.UNIX) {
    if (!isOwnFamily || sizeBytes > u32(MAX_UNIX_BYTES)) return refuse<Address>(Errno.INVAL);
    const name = stringOf(SCRATCH + FAMILY_BYTES, sizeBytes - FAMILY_BYTES);
    return new Address(name.indexOf("\0") > 0 ? name.substring(0, name.indexOf("\0")) : name);
  }
  if (!isOwnFamily) return refuse<Address>(Errno.AFNOSUPPORT);
  if (family === Family.NETLINK) return new Address("");
  if (sizeBytes < u32(family === Family.INET ? INET_BYTES : INET6_BYTES - 4)) return refuse<Address>(Errno.INVAL);
  const host =
    family === Family.INET
      ? MAPPED + stringOf(SCRATCH + INET_HOST_OFFSET, 4)
      : stringOf(SCRATCH + INET6_HOST_OFFSET, 16);
  return new Address(host, bswap<u16>(load<u16>(SCRATCH + PORT_OFFSET)));
}
