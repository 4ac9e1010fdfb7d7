// /dev.

import { PAGE_BYTES } from "../../memory/frames";
import { Errno } from "../abi/errno";
import { FileType } from "../abi/files";
import { Call, refuse } from "../call";
import { CheckpointFile } from "../checkpoint";
import { File } from "../io/file";
import { openMaster, terminalFolder } from "../io/terminal-files";
import { Transfer } from "../io/transfer";
import { putRandom } from "../random";
import { Zone } from "./entry";
import { Folder } from "./folder";
import { Inode, Link } from "./inode";
import { ZEROS } from "./regular";

/** Each is its major number times 256, plus its minor. */
export const enum DeviceNumber {
  NULL = 0x103,
  ZERO = 0x105,
  FULL = 0x107,
  RANDOM = 0x108,
  URANDOM = 0x109,
  TTY = 0x500,
  PTMX = 0x502,
  CHECKPOINT = 0xaf0,
}

class Device extends Inode {
  constructor(private id: DeviceNumber) {
    super(FileType.CHARACTER | 0o666);
  }

  device(): i32 {
    return this.id;
  }

  open(flags: i32): File | null {
    if (this.id === DeviceNumber.PTMX) return openMaster(this, flags);
    if (this.id === DeviceNumber.CHECKPOINT) return new CheckpointFile(this, flags);
    if (this.id !== DeviceNumber.TTY) return new DeviceFile(this, flags);
    const terminal = Call.process.session.terminal;
    return terminal ? terminal.node.open(flags) : refuse<File>(Errno.NXIO);
  }
}

class DeviceFile extends File {
  read(into: Transfer): i32 {
    const id = this.inode.device();
    if (id === DeviceNumber.RANDOM || id === DeviceNumber.URANDOM) putRandom(into);
    else if (id !== DeviceNumber.NULL) while (into.remaining > 0 && !into.error) into.put(ZEROS, PAGE_BYTES);
    return Errno.NONE;
  }

  write(from: Transfer): i32 {
    if (this.inode.device() === DeviceNumber.FULL) return Errno.NOSPC;
    from.skip(from.remaining);
    return Errno.NONE;
  }

  seek(_offset: i64, _whence: i32): i64 {
    return 0;
  }
}

export function deviceFolder(): Folder {
  const folder = new Folder(0o755, Zone.SCRATCH);
  folder.provide("null", new Device(DeviceNumber.NULL));
  folder.provide("zero", new Device(DeviceNumber.ZERO));
  folder.provide("full", new Device(DeviceNumber.FULL));
  folder.provide("random", new Device(DeviceNumber.RANDOM));
  folder.provide("urandom", new Device(DeviceNumber.URANDOM));
  folder.provide("tty", new Device(DeviceNumber.TTY));
  folder.provide("ptmx", new Device(DeviceNumber.PTMX));
  folder.provide("checkpoint", new Device(DeviceNumber.CHECKPOINT));
  folder.provide("pts", terminalFolder());
  folder.provide("shm", new Folder(0o1777, Zone.SCRATCH));
  folder.provide("fd", new Link("/proc/self/fd"));
  folder.provide("stdin", new Link("/proc/self/fd/0"));
  folder.provide("stdout", new Link("/proc/self/fd/1"));
  folder.provide("stderr", new Link("/proc/self/fd/2"));
  return folder;
}
