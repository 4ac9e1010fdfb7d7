// Makes and removes names: folders, links, pipes and their kin.

import { Errno } from "../abi/errno";
import { Access, AT_FDCWD, At, FileType, Mode, PATH_MAX, Watch } from "../abi/files";
import { bytesOf, isUtf8 } from "../bytes";
import { Call } from "../call";
import { anyFileAt } from "../io/descriptors";
import { Fifo } from "../io/pipe";
import { copyOut } from "../user-memory";
import { hasRoomForName, Zone } from "./entry";
import { Folder } from "./folder";
import { Inode, Link } from "./inode";
import { announceIn, announceRemoval } from "./inotify";
import { Follow, find, locate, Place } from "./lookup";
import { Regular } from "./regular";

export function mayAddName(place: Place): Errno {
  const folder = place.folder;
  if (folder.isRemoved || !folder.acceptsNames()) return Errno.NOENT;
  if (!folder.permits(Access.WRITE | Access.EXECUTE)) return Errno.ACCES;
  if (place.pathRoom() < 0) return Errno.NAMETOOLONG;
  if (!hasRoomForName()) return Errno.NOSPC;
  // A workspace is shared with hosts whose names are text.
  return folder.zone === Zone.WORKSPACE && !isUtf8(place.name) ? Errno.ILSEQ : Errno.NONE;
}

export function mayRemoveName(folder: Folder, inode: Inode): Errno {
  if (!folder.permits(Access.WRITE | Access.EXECUTE)) return Errno.ACCES;
  if (!folder.acceptsNames()) return Errno.PERM;
  if (folder.mode & Mode.STICKY && !inode.isOwnedByCaller() && !folder.isOwnedByCaller()) return Errno.PERM;
  return inode.isFolder && (inode as Folder).isTop ? Errno.BUSY : Errno.NONE;
}

export function checkEmpty(folder: Folder): i32 {
  const children = folder.children();
  if (!children) return Call.error;
  return children.length > 0 ? Errno.NOTEMPTY : Errno.NONE;
}

/** Gives a free name to a new inode, owned by the caller. */
export function create(place: Place, inode: Inode): Errno {
  if (place.inode) return Errno.EXIST;
  if (place.endsInSlash && !inode.isFolder) return Errno.NOENT;
  const error = mayAddName(place);
  if (error) return error;
  const folder = place.folder;
  inode.claim();
  if (inode.type !== FileType.LINK) inode.mode &= ~Call.process.umask;
  if (folder.mode & Mode.SET_GROUP) {
    inode.group = folder.group;
    if (inode.isFolder) inode.mode |= Mode.SET_GROUP;
  }
  folder.link(place.name, inode);
  announceIn(folder, place.name, inode, Watch.CREATE);
  return Errno.NONE;
}

export function mkdir(folderFd: i32, path: string, mode: i32): i64 {
  const place = locate(folderFd, path, Follow.NEVER);
  if (!place) return Call.error;
  const folder = new Folder(mode & (0o777 | Mode.STICKY), place.folder.zone);
  folder.isKept = place.folder.isKept;
  return create(place, folder);
}

export function mknod(folderFd: i32, path: string, mode: i32): i64 {
  const place = locate(folderFd, path, Follow.NEVER);
  if (!place) return Call.error;
  const type = mode & FileType.MASK;
  const permissions = mode & Mode.PERMISSIONS;
  if (type === FileType.FIFO) return create(place, new Fifo(permissions));
  if (type === FileType.SOCKET) return create(place, new Inode(type | permissions));
  if (type === FileType.REGULAR || type === 0) return create(place, new Regular(permissions));
  return type === FileType.CHARACTER || type === FileType.BLOCK || type === FileType.FOLDER ? Errno.PERM : Errno.INVAL;
}

export function symlink(target: string, folderFd: i32, path: string): i64 {
  const place = locate(folderFd, path, Follow.NEVER);
  if (!place) return Call.error;
  if (place.folder.zone === Zone.WORKSPACE && !isUtf8(target)) return Errno.ILSEQ;
  return target.length === 0 ? Errno.NOENT : create(place, new Link(target));
}

export function link(fromFd: i32, fromPath: string, toFd: i32, toPath: string, flags: i32): i64 {
  if (flags & ~(At.SYMLINK_FOLLOW | At.EMPTY_PATH)) return Errno.INVAL;
  const inode = find(fromFd, fromPath, (flags & At.EMPTY_PATH) | (flags & At.SYMLINK_FOLLOW ? 0 : At.SYMLINK_NOFOLLOW));
  if (!inode) return Call.error;
  const place = locate(toFd, toPath, Follow.NEVER);
  if (!place) return Call.error;
  if (place.inode) return Errno.EXIST;
  if (place.endsInSlash) return Errno.NOENT;
  if (inode.isFolder) return Errno.PERM;
  if (!isMovable(inode)) return Errno.XDEV;
  let error = mayAddName(place);
  if (place.folder.zone === Zone.WORKSPACE && inode instanceof Regular && (inode as Regular).isTooLargeToLand)
    error = Errno.FBIG;
  // A tree has no hard links, so the bytes must outlast whichever name they came from.
  if (!error && inode instanceof Regular) error = (inode as Regular).adopt();
  if (error) return error;
  place.folder.link(place.name, inode);
  announceIn(place.folder, place.name, inode, Watch.CREATE);
  return 0;
}

/** False for the files of /proc, whose bytes are made when read. */
export function isMovable(inode: Inode): bool {
  return inode.type !== FileType.REGULAR || inode instanceof Regular;
}

export function unlink(folderFd: i32, path: string, flags: i32): i64 {
  if (flags & ~At.REMOVEDIR) return Errno.INVAL;
  const place = locate(folderFd, path, Follow.NEVER);
  if (!place) return Call.error;
  const inode = place.inode;
  if (!inode) return Errno.NOENT;
  const wantsFolder = flags !== 0;
  if (!place.isNamed && wantsFolder)
    return place.name === "." ? Errno.INVAL : place.name === "" ? Errno.BUSY : Errno.NOTEMPTY;
  if (inode.isFolder && !wantsFolder) return Errno.ISDIR;
  if (!inode.isFolder && (wantsFolder || place.endsInSlash)) return Errno.NOTDIR;
  let error: i32 = mayRemoveName(place.folder, inode);
  if (!error && wantsFolder) error = checkEmpty(inode as Folder);
  if (error) return error;
  place.folder.unlink(place.name);
  announceRemoval(inode);
  announceIn(place.folder, place.name, inode, Watch.DELETE);
  return 0;
}

export function readlink(folderFd: i32, path: string, buffer: u64, capacityBytes: i32): i64 {
  if (capacityBytes <= 0) return Errno.INVAL;
  const inode = find(folderFd, path, At.SYMLINK_NOFOLLOW | At.EMPTY_PATH);
  if (!inode) return Call.error;
  if (inode.type !== FileType.LINK) return path.length === 0 ? Errno.NOENT : Errno.INVAL;
  const target = (inode as Link).target();
  const sizeBytes = min(target.length, capacityBytes);
  copyOut(buffer, bytesOf(target), sizeBytes);
  return sizeBytes;
}

function checkEnterable(inode: Inode | null): i32 {
  if (!inode) return Call.error;
  if (!inode.isFolder) return Errno.NOTDIR;
  return inode.permits(Access.EXECUTE) ? Errno.NONE : Errno.ACCES;
}

function enter(inode: Inode | null): i32 {
  const error = checkEnterable(inode);
  if (!error) Call.process.folder = inode as Folder;
  return error;
}

export function chdir(path: string): i32 {
  return enter(find(AT_FDCWD, path));
}

export function fchdir(fd: i32): i64 {
  const file = anyFileAt(fd);
  return file ? enter(file.inode) : Errno.BADF;
}

export function chroot(path: string): i64 {
  const inode = find(AT_FDCWD, path);
  const error = checkEnterable(inode);
  if (error) return error;
  if (!Call.process.credentials.isRoot) return Errno.PERM;
  Call.process.root = inode as Folder;
  return 0;
}

export function getcwd(buffer: u64, capacityBytes: u64): i64 {
  const folder = Call.process.folder;
  const root = Call.process.root;
  if (folder.isRemoved) return Errno.NOENT;
  let path = folder.path();
  if (root.parent !== root && folder.isWithin(root)) path = folder === root ? "/" : path.substring(root.path().length);
  if (path.length >= PATH_MAX) return Errno.NAMETOOLONG;
  if (u64(path.length) >= capacityBytes) return Errno.RANGE;
  copyOut(buffer, bytesOf(path), path.length + 1);
  return path.length + 1;
}
