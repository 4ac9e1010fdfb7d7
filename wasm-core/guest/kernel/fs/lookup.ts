// Follows a path to the folder and name that it ends in.

import { Errno } from "../abi/errno";
import { Access, AT_FDCWD, At, FileType, NAME_MAX, PATH_MAX } from "../abi/files";
import { Call, refuse } from "../call";
import { anyFileAt } from "../io/descriptors";
import { readString } from "../user-memory";
import { Folder } from "./folder";
import { Inode, Link } from "./inode";

const MAX_LINKS_FOLLOWED = 40;
const SLASH = 0x2f;

export class Place {
  constructor(
    public folder: Folder,
    /** Empty when the path ends in no name of its own, as `/` does. */
    public name: string,
    /** Null when the last name is free. */
    public inode: Inode | null,
    public endsInSlash: bool,
  ) {}

  /** How much longer than its own a path below it may be. */
  pathRoom(): i32 {
    return this.folder.pathRoom() - this.name.length;
  }

  /** False for `/`, `.` and `..`. */
  get isNamed(): bool {
    return this.name !== "" && this.name !== "." && this.name !== "..";
  }
}

export const enum Follow {
  /** The last name stands for itself, as when it is made or removed. */
  NEVER,
  /** A final link is followed only if a slash comes after it. */
  BEFORE_SLASH,
  ALWAYS,
}

function step(folder: Folder, name: string): Inode | null {
  if (!folder.permits(Access.EXECUTE)) return refuse<Inode>(Errno.ACCES);
  if (name.length > NAME_MAX) return refuse<Inode>(Errno.NAMETOOLONG);
  if (name === ".") return folder;
  if (name !== "..") return folder.lookup(name);
  if (folder === Call.process.root) return folder;
  return folder.isRemoved && folder.formerParent ? folder.formerParent : folder.parent;
}

function walk(start: Folder, whole: string, follow: Follow): Place | null {
  let path = whole;
  let folder = start;
  let position = 0;
  let linksFollowed = 0;
  while (true) {
    if (position === 0 && path.charCodeAt(0) === SLASH) folder = Call.process.root;
    while (path.charCodeAt(position) === SLASH) position++;
    if (position === path.length) return new Place(folder, "", folder, true);
    let end = position;
    while (end < path.length && path.charCodeAt(end) !== SLASH) end++;
    const name = path.substring(position, end);
    position = end;
    while (path.charCodeAt(position) === SLASH) position++;
    const isLast = position === path.length;
    const endsInSlash = position > end;

    let inode = step(folder, name);
    if (!inode) return isLast && Call.error === Errno.NOENT ? new Place(folder, name, null, endsInSlash) : null;
    const follows = !isLast || follow === Follow.ALWAYS || (follow === Follow.BEFORE_SLASH && endsInSlash);
    if (inode.type === FileType.LINK && follows) {
      if (++linksFollowed > MAX_LINKS_FOLLOWED) return refuse<Place>(Errno.LOOP);
      const link = inode as Link;
      inode = link.referent();
      if (!inode) {
        if (link.target().length === 0) return refuse<Place>(Errno.NOENT);
        path = link.target() + path.substring(end);
        position = 0;
        continue;
      }
    }
    if (endsInSlash && !inode.isFolder && !(isLast && follow === Follow.NEVER)) return refuse<Place>(Errno.NOTDIR);
    if (isLast) return new Place(folder, name, inode, endsInSlash);
    folder = inode as Folder;
  }
}

function inodeOfDescriptor(fd: i32): Inode | null {
  if (fd === AT_FDCWD) return Call.process.folder;
  const file = anyFileAt(fd);
  return file ? file.inode : refuse<Inode>(Errno.BADF);
}

/** A relative path starts at the descriptor's folder. */
export function locate(folderFd: i32, path: string, follow: Follow): Place | null {
  if (Call.fault) return refuse<Place>(Call.fault);
  if (path.length === 0) return refuse<Place>(Errno.NOENT);
  const start = path.charCodeAt(0) === SLASH ? Call.process.root : inodeOfDescriptor(folderFd);
  if (!start) return null;
  return start.isFolder ? walk(start as Folder, path, follow) : refuse<Place>(Errno.NOTDIR);
}

/** The inode at a path. `flags` may hold AT_SYMLINK_NOFOLLOW and AT_EMPTY_PATH. */
export function find(folderFd: i32, path: string, flags: i32 = 0): Inode | null {
  if (path.length === 0 && flags & At.EMPTY_PATH && !Call.fault) return inodeOfDescriptor(folderFd);
  const place = locate(folderFd, path, flags & At.SYMLINK_NOFOLLOW ? Follow.BEFORE_SLASH : Follow.ALWAYS);
  if (!place) return null;
  return place.inode ? place.inode : refuse<Inode>(Errno.NOENT);
}

export function readPath(address: u64): string {
  return readString(address, PATH_MAX, Errno.NAMETOOLONG);
}
