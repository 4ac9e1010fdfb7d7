// Opens files by path, and makes files that have none.

import { Errno } from "../abi/errno";
import { Access, FileType, Mode, Open, Watch } from "../abi/files";
import { Call, refuse } from "../call";
import { install } from "../io/descriptors";
import { File } from "../io/file";
import { Inode } from "./inode";
import { announce } from "./inotify";
import { Follow, locate } from "./lookup";
import { create } from "./names";
import { Regular } from "./regular";

/** Flags that act on the opening and are not kept with the open file. */
const OPENING_FLAGS = Open.CREAT | Open.EXCL | Open.NOCTTY | Open.TRUNC | Open.CLOEXEC;
const MFD_CLOEXEC = 1;
const MFD_ALLOW_SEALING = 2;
const MFD_KNOWN_FLAGS = 0x1b;

function openExisting(inode: Inode, flags: i32): File | null {
  if (flags & Open.DIRECTORY && !inode.isFolder) return refuse<File>(Errno.NOTDIR);
  if (flags & Open.PATH) return new File(inode, flags & (Open.PATH | Open.DIRECTORY | Open.NOFOLLOW));
  if (inode.type === FileType.LINK) return refuse<File>(Errno.LOOP);
  const accessMode = flags & Open.ACCESS_MASK;
  const writes = accessMode !== Open.RDONLY || (flags & Open.TRUNC) !== 0;
  if (inode.isFolder && (writes || flags & Open.CREAT)) return refuse<File>(Errno.ISDIR);
  if (!inode.permits((writes ? Access.WRITE : 0) | (accessMode === Open.WRONLY ? 0 : Access.READ))) {
    return refuse<File>(Errno.ACCES);
  }
  if (writes && inode.runs > 0) return refuse<File>(Errno.TXTBSY);
  if (flags & Open.TRUNC && inode instanceof Regular) {
    const error = (inode as Regular).truncate(0);
    if (error) return refuse<File>(error);
  }
  return inode.open(flags);
}

function openUnnamed(folder: Inode, flags: i32, mode: i32): File | null {
  if (!folder.isFolder) return refuse<File>(Errno.NOTDIR);
  if ((flags & Open.ACCESS_MASK) === Open.RDONLY) return refuse<File>(Errno.INVAL);
  if (!folder.permits(Access.WRITE | Access.EXECUTE)) return refuse<File>(Errno.ACCES);
  const regular = new Regular(mode & Mode.PERMISSIONS & ~Call.process.umask);
  regular.claim();
  regular.lastPath = `${folder.path()}/#${regular.number}`;
  return regular.open(flags);
}

function openPath(folderFd: i32, path: string, flags: i32, mode: i32): File | null {
  const creates = (flags & (Open.CREAT | Open.PATH)) === Open.CREAT;
  const mustCreate = creates && (flags & Open.EXCL) !== 0;
  if (creates && flags & Open.DIRECTORY) return refuse<File>(Errno.INVAL);
  if (creates && path.endsWith("/")) return locate(folderFd, path, Follow.NEVER) ? refuse<File>(Errno.ISDIR) : null;
  const place = locate(folderFd, path, mustCreate || flags & Open.NOFOLLOW ? Follow.BEFORE_SLASH : Follow.ALWAYS);
  if (!place) return null;
  const inode = place.inode;
  if (inode) {
    if (mustCreate) return refuse<File>(Errno.EXIST);
    return flags & Open.TMPFILE ? openUnnamed(inode, flags, mode) : openExisting(inode, flags);
  }
  if (!creates) return refuse<File>(Errno.NOENT);
  if (place.endsInSlash) return refuse<File>(Errno.ISDIR);
  const regular = new Regular(mode & Mode.PERMISSIONS);
  const error = create(place, regular);
  return error ? refuse<File>(error) : regular.open(flags);
}

export function open(folderFd: i32, path: string, flags: i32, mode: i32): i64 {
  if (Call.process.descriptors.lowestFree(0) < 0) return Errno.MFILE;
  // The first try of a named pipe left its end open, to wait for the other.
  if (Call.thread.heldFile) return finishOpening(Call.thread.heldFile!, flags);
  const file = openPath(folderFd, path, flags, mode);
  if (!file) return Call.error;
  file.flags &= ~OPENING_FLAGS;
  if (!(flags & Open.PATH)) {
    file.flags |= Open.LARGEFILE;
    announce(file.inode, Watch.OPEN);
  }
  return finishOpening(file, flags);
}

function finishOpening(file: File, flags: i32): i64 {
  const error = file.awaitPeer();
  if (!error) return install(file, flags);
  Call.thread.hold(file);
  return error;
}

export function memfdCreate(name: string, flags: i32): i64 {
  if (Call.fault) return Call.fault;
  if (flags & ~MFD_KNOWN_FLAGS) return Errno.INVAL;
  const regular = new Regular(0o777);
  regular.claim();
  regular.lastPath = `/memfd:${name}`;
  if (flags & MFD_ALLOW_SEALING) regular.seals = 0;
  return install(regular.open(Open.RDWR | Open.LARGEFILE)!, flags & MFD_CLOEXEC ? Open.CLOEXEC : 0);
}
