// Control messages: the descriptors, credentials and IPv6 fields that travel beside a socket's data.

import { Errno } from "../abi/errno";
import { Open } from "../abi/files";
import { Call } from "../call";
import { anyFileAt, install } from "../io/descriptors";
import { File } from "../io/file";
import { blank, copyOut, fetch, noteFault, put, readI32, SCRATCH } from "../user-memory";
import { Family } from "./address";
import { isOn, Level, Option } from "./options";
import { Message, Socket } from "./socket";

const enum Type {
  RIGHTS = 1,
  CREDENTIALS = 2,
  HOP_LIMIT = 52,
  TRAFFIC_CLASS = 67,
}

const MAX_PASSED_FILES = 253;
const MAX_CONTROL_BYTES: u64 = 1 << 16;
const DEFAULT_HOP_LIMIT = 64;
/** A process, a user and a group. */
const CREDENTIALS_BYTES: u64 = 12;

@unmanaged
class ControlHeader {
  sizeBytes: u64;
  level: i32;
  type: i32;
}

const HEADER_BYTES: u64 = offsetof<ControlHeader>();

function aligned(sizeBytes: u64): u64 {
  return (sizeBytes + 7) & ~7;
}

/** What a sender gave besides its data. */
export class Control {
  files: File[] | null = null;
  hopLimit: i32 = DEFAULT_HOP_LIMIT;
  trafficClass: i32 = 0;
}

function readFiles(control: Control, address: u64, sizeBytes: u64): void {
  for (let offset: u64 = 0; offset + 4 <= sizeBytes && !Call.fault; offset += 4) {
    const file = anyFileAt(readI32(address + offset));
    if (!control.files) control.files = [];
    if (!file) noteFault(Errno.BADF);
    else if (control.files!.push(file) > MAX_PASSED_FILES) noteFault(Errno.INVAL);
  }
}

/** A message always carries its sender's own, so no others can be claimed. */
function checkCredentials(address: u64): void {
  const who = Call.process.credentials;
  const isOwn = u32(readI32(address + 4)) === who.user && u32(readI32(address + 8)) === who.group;
  if (!isOwn || readI32(address) !== Call.process.id) noteFault(Errno.PERM);
}

/** -1 leaves the field as it is. */
function readField(address: u64, sizeBytes: u64, current: i32): i32 {
  const value = readI32(address);
  if (sizeBytes !== 4 || value < -1 || value > 0xff) noteFault(Errno.INVAL);
  return value < 0 ? current : value;
}

export function readControl(start: u64, totalBytes: u64): Control | null {
  if (totalBytes === 0) return null;
  const control = new Control();
  if (totalBytes > MAX_CONTROL_BYTES) noteFault(Errno.NOBUFS);
  for (let at: u64 = 0; at + HEADER_BYTES <= totalBytes && !Call.fault; ) {
    const header = fetch<ControlHeader>(start + at);
    const address = start + at + HEADER_BYTES;
    const sizeBytes = header.sizeBytes - HEADER_BYTES;
    if (header.sizeBytes < HEADER_BYTES || header.sizeBytes > totalBytes - at) noteFault(Errno.INVAL);
    else if (header.level === Level.SOCKET) {
      if (header.type === Type.RIGHTS) readFiles(control, address, sizeBytes);
      else if (header.type === Type.CREDENTIALS) checkCredentials(address);
      else noteFault(Errno.INVAL);
    } else if (header.level === Level.IPV6) {
      if (header.type === Type.HOP_LIMIT) control.hopLimit = readField(address, sizeBytes, control.hopLimit);
      if (header.type === Type.TRAFFIC_CLASS) control.trafficClass = readField(address, sizeBytes, 0);
    }
    at += aligned(header.sizeBytes);
  }
  return control;
}

/** Fills a receiver's room for control messages. */
export class ControlWriter {
  writtenBytes: u64 = 0;
  isTruncated: bool = false;

  constructor(
    private start: u64,
    private capacityBytes: u64,
  ) {}

  private get roomBytes(): u64 {
    return this.capacityBytes - this.writtenBytes;
  }

  addAll(socket: Socket, message: Message, closesOnExec: bool): void {
    if (socket.family === Family.UNIX && isOn(socket, Option.PASSCRED)) {
      store<i32>(SCRATCH, message.processId);
      store<u32>(SCRATCH + 4, message.credentials.user);
      store<u32>(SCRATCH + 8, message.credentials.group);
      this.add(Level.SOCKET, Type.CREDENTIALS, CREDENTIALS_BYTES);
    }
    if (message.files) this.addFiles(message.files!, closesOnExec);
    if (socket.isStream) return;
    const control = message.control;
    if (isOn(socket, Option.RECVHOPLIMIT))
      this.addField(Type.HOP_LIMIT, control ? control.hopLimit : DEFAULT_HOP_LIMIT);
    if (isOn(socket, Option.RECVTCLASS)) this.addField(Type.TRAFFIC_CLASS, control ? control.trafficClass : 0);
  }

  /** Installs as many as there is room to name. */
  private addFiles(files: File[], closesOnExec: bool): void {
    let count = 0;
    for (; count < files.length && HEADER_BYTES + u64(count + 1) * 4 <= this.roomBytes; count++) {
      const fd = install(files[count], closesOnExec ? Open.CLOEXEC : 0);
      if (fd < 0) break;
      store<i32>(SCRATCH + count * 4, fd);
    }
    if (count < files.length) this.isTruncated = true;
    if (count > 0) this.add(Level.SOCKET, Type.RIGHTS, u64(count) * 4);
  }

  private addField(type: Type, value: i32): void {
    store<i32>(SCRATCH, value);
    this.add(Level.IPV6, type, 4);
  }

  /** Its data is in SCRATCH, and is cut to fit. */
  private add(level: Level, type: Type, dataBytes: u64): void {
    const header = blank<ControlHeader>();
    header.sizeBytes = min(HEADER_BYTES + dataBytes, this.roomBytes);
    header.level = level;
    header.type = type;
    if (header.sizeBytes < HEADER_BYTES + dataBytes) this.isTruncated = true;
    if (header.sizeBytes < HEADER_BYTES) return;
    const address = this.start + this.writtenBytes;
    put<ControlHeader>(address, header);
    copyOut(address + HEADER_BYTES, SCRATCH, usize(header.sizeBytes - HEADER_BYTES));
    this.writtenBytes += min(aligned(header.sizeBytes), this.roomBytes);
  }
}
