// Reads and sets what describes a file: its status, mode, owner, times and size.

import { PAGE_BYTES } from "../../memory/frames";
import { Errno } from "../abi/errno";
import { Access, AT_FDCWD, At, FileType, Mode, NAME_MAX, STATX_BYTES, Stat, Statfs, Statx } from "../abi/files";
import { MICROSECOND, SECOND, TIME_VALUE_BYTES, TimeValue } from "../abi/time";
import { Call, refuse } from "../call";
import { NEVER, wallClock } from "../clock";
import { anyFileAt, fileAt } from "../io/descriptors";
import { blank, copyOut, fetch, put, readI64, SCRATCH } from "../user-memory";
import { Zone } from "./entry";
import { freeFilePages, pageLimit } from "./file-pages";
import { Folder } from "./folder";
import { Inode } from "./inode";
import { find, readPath } from "./lookup";
import { Regular } from "./regular";

/** Names can move between all zones, so they are one device. */
const DEVICE = 1;
const TMPFS_MAGIC = 0x01021994;
const STATX_BASIC_STATS = 0x7ff;
const UTIME_NOW: i64 = (1 << 30) - 1;
const UTIME_OMIT: i64 = (1 << 30) - 2;
const UNCHANGED_ID = u32.MAX_VALUE;

export function inodeOf(fd: i32): Inode | null {
  const file = anyFileAt(fd);
  return file ? file.inode : refuse<Inode>(Errno.BADF);
}

/** A null path is as good as an empty one. */
export function inodeAt(folderFd: i32, path: u64, flags: i32): Inode | null {
  return find(folderFd, path === 0 && flags & At.EMPTY_PATH ? "" : readPath(path), flags);
}

function secondsOf(time: i64): i64 {
  return time / SECOND - (time % SECOND < 0 ? 1 : 0);
}

function fractionOf(time: i64): i64 {
  return time - secondsOf(time) * SECOND;
}

function statOf(inode: Inode): Stat | null {
  if (inode.isFolder && (inode as Folder).zone === Zone.WORKSPACE) {
    // The count of links needs the subfolders. The top is spared that, since every shell asks about it.
    const folder = inode as Folder;
    if ((folder.isTop ? folder.loadTop() : folder.list()) === Errno.PENDING) return refuse<Stat>(Errno.PENDING);
  }
  const status = blank<Stat>();
  status.device = DEVICE;
  status.inode = inode.number;
  status.links = inode.linkCount();
  status.mode = inode.mode;
  status.user = inode.user;
  status.group = inode.group;
  status.specialDevice = inode.device();
  status.size = inode.size();
  status.blockSize = PAGE_BYTES;
  status.blocks = inode.pageCount() * (PAGE_BYTES / 512);
  status.accessSeconds = secondsOf(inode.accessTime);
  status.accessNanoseconds = fractionOf(inode.accessTime);
  status.modifySeconds = secondsOf(inode.modifyTime);
  status.modifyNanoseconds = fractionOf(inode.modifyTime);
  status.changeSeconds = secondsOf(inode.changeTime);
  status.changeNanoseconds = fractionOf(inode.changeTime);
  return status;
}

export function stat(inode: Inode | null, out: u64): i64 {
  const status = inode ? statOf(inode) : null;
  if (!status) return Call.error;
  put<Stat>(out, status);
  return 0;
}

export function statx(inode: Inode | null, out: u64): i64 {
  const status = inode ? statOf(inode) : null;
  if (!status) return Call.error;
  memory.fill(SCRATCH, 0, STATX_BYTES);
  const extended = changetype<Statx>(SCRATCH);
  extended.mask = STATX_BASIC_STATS;
  extended.blockSize = u32(status.blockSize);
  extended.links = u32(status.links);
  extended.user = status.user;
  extended.group = status.group;
  extended.mode = status.mode;
  extended.inode = status.inode;
  extended.size = status.size;
  extended.blocks = status.blocks;
  extended.accessSeconds = status.accessSeconds;
  extended.accessNanoseconds = status.accessNanoseconds;
  extended.changeSeconds = status.changeSeconds;
  extended.changeNanoseconds = status.changeNanoseconds;
  extended.modifySeconds = status.modifySeconds;
  extended.modifyNanoseconds = status.modifyNanoseconds;
  extended.specialMajor = u32(status.specialDevice >> 8);
  extended.specialMinor = u32(status.specialDevice & 0xff);
  extended.deviceMinor = DEVICE;
  copyOut(out, SCRATCH, STATX_BYTES);
  return 0;
}

export function statfs(inode: Inode | null, out: u64): i64 {
  if (!inode) return Call.error;
  const status = blank<Statfs>();
  status.type = TMPFS_MAGIC;
  status.blockSize = status.fragmentSize = PAGE_BYTES;
  status.blocks = status.files = pageLimit();
  status.freeBlocks = status.availableBlocks = status.freeFiles = freeFilePages();
  status.nameLength = NAME_MAX;
  put<Statfs>(out, status);
  return 0;
}

export function access(folderFd: i32, path: u64, wanted: i32, flags: i32): i64 {
  if (wanted & ~(Access.READ | Access.WRITE | Access.EXECUTE)) return Errno.INVAL;
  const inode = inodeAt(folderFd, path, flags);
  if (!inode) return Call.error;
  return inode.permits(wanted, !(flags & At.EACCESS)) ? 0 : Errno.ACCES;
}

export function chmod(inode: Inode | null, mode: i32): i64 {
  if (!inode) return Call.error;
  if (inode.type === FileType.LINK) return Errno.OPNOTSUPP;
  if (!inode.isOwnedByCaller()) return Errno.PERM;
  inode.mode = inode.type | (mode & Mode.PERMISSIONS);
  inode.attributesChanged();
  return 0;
}

/** Owners are the guest's own affair: no tree records them. */
export function chown(inode: Inode | null, user: u32, group: u32): i64 {
  if (!inode) return Call.error;
  const credentials = Call.process.credentials;
  const newUser = user === UNCHANGED_ID ? inode.user : user;
  const newGroup = group === UNCHANGED_ID ? inode.group : group;
  if (!credentials.isRoot && (user !== UNCHANGED_ID || group !== UNCHANGED_ID)) {
    const mayHaveGroup = newGroup === inode.group || credentials.isInGroup(newGroup);
    if (!inode.isOwnedByCaller() || newUser !== inode.user || !mayHaveGroup) return Errno.PERM;
  }
  inode.user = newUser;
  inode.group = newGroup;
  inode.changeTime = wallClock();
  return 0;
}

function setTimes(inode: Inode, accessTime: i64, modifyTime: i64, areNow: bool): i64 {
  if (Call.fault) return Call.fault;
  if (!inode.isOwnedByCaller() && !(areNow && inode.permits(Access.WRITE))) return areNow ? Errno.ACCES : Errno.PERM;
  inode.accessTime = accessTime;
  inode.modifyTime = modifyTime;
  inode.attributesChanged();
  return 0;
}

function clampedTime(seconds: i64): i64 {
  const limit = NEVER / SECOND - 1;
  return max(-limit, min(limit, seconds)) * SECOND;
}

function readFileTime(address: u64, unit: i64, current: i64): i64 {
  const value = fetch<TimeValue>(address);
  if (unit === 1 && value.fraction === UTIME_OMIT) return current;
  if (unit === 1 && value.fraction === UTIME_NOW) return wallClock();
  if (u64(value.fraction) >= u64(SECOND / unit) && !Call.fault) Call.fault = Errno.INVAL;
  return clampedTime(value.seconds) + value.fraction * unit;
}

/** `times` holds two values whose fractions count `unit` nanoseconds, or is null for the present. */
function setTimesFrom(inode: Inode | null, times: u64, unit: i64): i64 {
  if (!inode) return Call.error;
  const now = wallClock();
  if (times === 0) return setTimes(inode, now, now, true);
  const accessTime = readFileTime(times, unit, inode.accessTime);
  return setTimes(inode, accessTime, readFileTime(times + TIME_VALUE_BYTES, unit, inode.modifyTime), false);
}

export function utimensat(folderFd: i32, path: u64, times: u64, flags: i32): i64 {
  return setTimesFrom(path === 0 ? inodeOf(folderFd) : inodeAt(folderFd, path, flags), times, 1);
}

export function futimesat(folderFd: i32, path: u64, times: u64): i64 {
  return setTimesFrom(path === 0 ? inodeOf(folderFd) : inodeAt(folderFd, path, 0), times, MICROSECOND);
}

export function utime(path: u64, times: u64): i64 {
  const inode = inodeAt(AT_FDCWD, path, 0);
  if (!inode || times === 0) return setTimesFrom(inode, 0, 1);
  return setTimes(inode, clampedTime(readI64(times)), clampedTime(readI64(times + 8)), false);
}

export function truncate(inode: Inode | null, sizeBytes: i64): i64 {
  if (!inode) return Call.error;
  if (inode.isFolder) return Errno.ISDIR;
  if (!(inode instanceof Regular) || sizeBytes < 0) return Errno.INVAL;
  if (inode.runs > 0) return Errno.TXTBSY;
  return inode.permits(Access.WRITE) ? (inode as Regular).truncate(sizeBytes) : Errno.ACCES;
}

export function ftruncate(fd: i32, sizeBytes: i64): i64 {
  const file = fileAt(fd);
  if (!file) return Errno.BADF;
  if (!file.isWritable || !(file.inode instanceof Regular) || sizeBytes < 0) return Errno.INVAL;
  return (file.inode as Regular).truncate(sizeBytes);
}

/** FALLOC_FL_PUNCH_HOLE, with the FALLOC_FL_KEEP_SIZE that it requires. */
const PUNCH_HOLE = 3;

export function fallocate(fd: i32, mode: i32, offset: i64, length: i64): i64 {
  const file = fileAt(fd);
  if (!file) return Errno.BADF;
  if (offset < 0 || length <= 0) return Errno.INVAL;
  if (!file.isWritable) return Errno.BADF;
  if (!(file.inode instanceof Regular)) return file.inode.type === FileType.FIFO ? Errno.SPIPE : Errno.NODEV;
  if (mode !== 0 && mode !== PUNCH_HOLE) return Errno.OPNOTSUPP;
  if (offset + length < 0) return Errno.FBIG;
  if (mode === PUNCH_HOLE) return (file.inode as Regular).erase(offset, offset + length);
  if (offset + length - file.inode.size() > freeFilePages() * PAGE_BYTES) return Errno.NOSPC;
  return (file.inode as Regular).allocate(offset, offset + length);
}

/** Files live in memory until their command's changes land, so there is nothing to flush or to read ahead. */
export function checkStored(fd: i32, otherwise: Errno): i64 {
  const file = fileAt(fd);
  if (!file) return Errno.BADF;
  return file.inode.type === FileType.REGULAR || file.inode.isFolder ? 0 : otherwise;
}
