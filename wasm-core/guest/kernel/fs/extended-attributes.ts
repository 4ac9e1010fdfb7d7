// Extended attributes, which are the guest's own affair: no tree records them.

import { Errno } from "../abi/errno";
import { Access, NAME_MAX, Watch } from "../abi/files";
import { bytesOf, stringOf } from "../bytes";
import { Call } from "../call";
import { wallClock } from "../clock";
import { Kind } from "../host";
import { copyIn, copyOut, readString, SCRATCH } from "../user-memory";
import { Inode } from "./inode";
import { announce } from "./inotify";

const CREATE = 1;
const REPLACE = 2;
const MAX_VALUE_BYTES: u64 = 1 << 16;
/** Of all attributes, each of which counts for some bytes more than it holds. */
const MAX_TOTAL_BYTES = 32 << 20;
const ENTRY_BYTES = 256;

let totalBytes = 0;

/** Empty, with `Call.error`, if the caller may not use it so. */
function nameFor(inode: Inode | null, address: u64, access: Access): string {
  if (!inode) return "";
  const name = readString(address, NAME_MAX + 1, Errno.RANGE);
  const absent = access === Access.WRITE ? Errno.PERM : Errno.NODATA;
  if (name.length === 0) Call.error = Errno.RANGE;
  else if (!name.startsWith("user.")) Call.error = Errno.OPNOTSUPP;
  else if (inode.kind !== Kind.FILE && inode.kind !== Kind.FOLDER) Call.error = absent;
  else if (!inode.permits(access)) Call.error = Errno.ACCES;
  else return name;
  return "";
}

function has(inode: Inode, name: string): bool {
  return inode.attributes !== null && inode.attributes!.has(name);
}

function forget(inode: Inode, name: string): void {
  totalBytes -= ENTRY_BYTES + inode.attributes!.get(name).length;
  inode.attributes!.delete(name);
}

export function dropAttributes(inode: Inode): void {
  const names = inode.attributes!.keys();
  for (let i = 0; i < names.length; i++) forget(inode, names[i]);
}

function changed(inode: Inode): i64 {
  inode.changeTime = wallClock();
  announce(inode, Watch.ATTRIB);
  return 0;
}

/** With no room at all, the call only asks for the size. */
function give(text: string, out: u64, capacityBytes: u64): i64 {
  if (capacityBytes > 0 && capacityBytes < u64(text.length)) return Errno.RANGE;
  if (capacityBytes > 0) copyOut(out, bytesOf(text), text.length);
  return text.length;
}

export function setAttribute(inode: Inode | null, nameAt: u64, valueAt: u64, sizeBytes: u64, flags: i32): i64 {
  if (flags & ~(CREATE | REPLACE)) return Errno.INVAL;
  const name = nameFor(inode, nameAt, Access.WRITE);
  if (!inode || name.length === 0) return Call.error;
  if (sizeBytes > MAX_VALUE_BYTES) return Errno.TOOBIG;
  if (!copyIn(SCRATCH, valueAt, usize(sizeBytes))) return Call.fault;
  const exists = has(inode, name);
  if (flags & (exists ? CREATE : REPLACE)) return exists ? Errno.EXIST : Errno.NODATA;
  if (totalBytes + i32(sizeBytes) > MAX_TOTAL_BYTES) return Errno.NOSPC;
  if (exists) forget(inode, name);
  if (!inode.attributes) inode.attributes = new Map<string, string>();
  inode.attributes!.set(name, stringOf(SCRATCH, i32(sizeBytes)));
  totalBytes += ENTRY_BYTES + i32(sizeBytes);
  return changed(inode);
}

export function getAttribute(inode: Inode | null, nameAt: u64, out: u64, capacityBytes: u64): i64 {
  const name = nameFor(inode, nameAt, Access.READ);
  if (!inode || name.length === 0) return Call.error;
  return has(inode, name) ? give(inode.attributes!.get(name), out, capacityBytes) : Errno.NODATA;
}

export function listAttributes(inode: Inode | null, out: u64, capacityBytes: u64): i64 {
  if (!inode) return Call.error;
  const attributes = inode.attributes;
  return attributes && attributes.size > 0 ? give(`${attributes.keys().join("\0")}\0`, out, capacityBytes) : 0;
}

export function removeAttribute(inode: Inode | null, nameAt: u64): i64 {
  const name = nameFor(inode, nameAt, Access.WRITE);
  if (!inode || name.length === 0) return Call.error;
  if (!has(inode, name)) return Errno.NODATA;
  forget(inode, name);
  return changed(inode);
}
