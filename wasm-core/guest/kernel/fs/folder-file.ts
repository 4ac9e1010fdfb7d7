// Reads the names of an open folder.

import { Errno } from "../abi/errno";
import { Dirent, FileType, Seek } from "../abi/files";
import { storeString } from "../bytes";
import { Call } from "../call";
import { Kind } from "../host";
import { fileAt } from "../io/descriptors";
import { File } from "../io/file";
import { Transfer } from "../io/transfer";
import { copyOut, SCRATCH } from "../user-memory";
import { Entry } from "./entry";
import { Folder } from "./folder";

const DOT_ENTRIES = 2;
const TYPE_SHIFT = 12;

export class FolderFile extends File {
  /** The names as they were when reading began, so that removing some skips none. */
  snapshot: Entry[] | null = null;

  read(_into: Transfer): i32 {
    return Errno.ISDIR;
  }

  seek(offset: i64, whence: i32): i64 {
    const target = whence === Seek.CURRENT ? this.offset + offset : offset;
    if (target < 0 || u32(whence) > u32(Seek.END)) return Errno.INVAL;
    if (target === 0) this.snapshot = null;
    this.offset = target;
    return target;
  }
}

function typeOf(entry: Entry): i32 {
  const inode = entry.inode;
  if (inode && entry.isCurrent) return inode.type;
  if (entry.listedKind === Kind.FOLDER) return FileType.FOLDER;
  return entry.listedKind === Kind.LINK ? FileType.LINK : FileType.REGULAR;
}

export function getdents(fd: i32, buffer: u64, capacityBytes: u32): i64 {
  const opened = fileAt(fd);
  if (!opened) return Errno.BADF;
  if (!(opened instanceof FolderFile)) return Errno.NOTDIR;
  const file = opened as FolderFile;
  const folder = file.inode as Folder;
  if (folder.isRemoved) return Errno.NOENT;
  if (!file.snapshot) file.snapshot = folder.children();
  const entries = file.snapshot;
  if (!entries) return Call.error;

  const record = changetype<Dirent>(SCRATCH);
  let written: u32 = 0;
  let position = file.offset;
  for (; position < entries.length + DOT_ENTRIES; position++) {
    const entry: Entry | null = position < DOT_ENTRIES ? null : entries[i32(position) - DOT_ENTRIES];
    if (entry && !entry.exists) continue;
    const name = entry ? entry.name : position === 0 ? "." : "..";
    const recordBytes = u32(offsetof<Dirent>() + name.length + 8) & ~7;
    if (written + recordBytes > capacityBytes) {
      if (written === 0) return Errno.INVAL;
      break;
    }
    memory.fill(SCRATCH, 0, recordBytes);
    record.inode = entry ? entry.inodeNumber() : position === 0 ? folder.number : folder.parent.number;
    record.nextOffset = position + 1;
    record.recordBytes = u16(recordBytes);
    record.type = u8((entry ? typeOf(entry) : FileType.FOLDER) >> TYPE_SHIFT);
    storeString(SCRATCH + offsetof<Dirent>(), name);
    if (!copyOut(buffer + written, SCRATCH, recordBytes)) return Call.fault;
    written += recordBytes;
  }
  file.offset = position;
  return written;
}
