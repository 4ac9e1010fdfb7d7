// Moves a name, and with a folder all that lies under it.

import { Errno } from "../abi/errno";
import { Watch } from "../abi/files";
import { isUtf8 } from "../bytes";
import { Call } from "../call";
import { Kind } from "../host";
import { PINNED, Zone } from "./entry";
import { Folder } from "./folder";
import { Inode } from "./inode";
import { announceMove, announceRemoval, announceSelf } from "./inotify";
import { noteEntry, notePath } from "./journal";
import { Follow, locate, Place } from "./lookup";
import { checkEmpty, mayAddName, mayRemoveName } from "./names";
import { Regular } from "./regular";

const NOREPLACE = 1;
const EXCHANGE = 2;

/**
 * Learns all that the tree holds under an inode, since its old path will no longer lead there. A file's bytes stay
 * in the tree unless it leaves for a place whose changes go elsewhere. All questions are asked before any is awaited.
 */
function detach(inode: Inode, from: Folder, to: Folder, pathRoom: i32): i32 {
  if (pathRoom < 0) return Errno.NAMETOOLONG;
  if (inode instanceof Regular) {
    if (to.zone === Zone.WORKSPACE && from.zone !== to.zone && (inode as Regular).isTooLargeToLand) return Errno.FBIG;
    return from.zone === to.zone && from.isKept === to.isKept ? Errno.NONE : (inode as Regular).adopt();
  }
  if (!inode.isFolder) return Errno.NONE;
  const folder = inode as Folder;
  const children = folder.children();
  if (!children) return Call.error;
  let result: i32 = Errno.NONE;
  for (let i = 0; i < children.length; i++) {
    if (to.zone === Zone.WORKSPACE && !isUtf8(children[i].name)) return Errno.ILSEQ;
    let error: i32 = children[i].isCurrent ? Errno.NONE : folder.load(children[i]);
    const child = children[i].inode;
    if (!error && child) error = detach(child, folder, to, pathRoom - children[i].name.length - 1);
    if (error && error !== Errno.PENDING) return error;
    if (error) result = error;
  }
  return result;
}

/** Notes the paths under a folder that is about to leave them. */
function noteDeparture(inode: Inode): void {
  if (!inode.isFolder) return;
  const entries = (inode as Folder).names.values();
  for (let i = 0; i < entries.length; i++) {
    const child = entries[i].inode;
    if (child) {
      noteEntry(entries[i]);
      noteDeparture(child);
    } else {
      (inode as Folder).names.delete(entries[i].name);
    }
  }
}

/** Notes the paths under a folder that has just come to them. */
function noteArrival(inode: Inode): void {
  if (!inode.isFolder) return;
  const folder = inode as Folder;
  folder.zone = folder.parent.zone;
  folder.isKept = folder.parent.isKept;
  folder.listed = PINNED;
  const entries = folder.names.values();
  for (let i = 0; i < entries.length; i++) {
    notePath(entries[i], Kind.NONE);
    noteArrival(entries[i].inode!);
  }
}

function checkReplace(moved: Inode, replaced: Inode, from: Place): i32 {
  if (moved.isFolder !== replaced.isFolder) return moved.isFolder ? Errno.NOTDIR : Errno.ISDIR;
  if (!replaced.isFolder) return Errno.NONE;
  return from.folder.isWithin(replaced) ? Errno.NOTEMPTY : checkEmpty(replaced as Folder);
}

export function rename(fromFd: i32, fromPath: string, toFd: i32, toPath: string, flags: i32): i64 {
  if (flags < 0 || flags > EXCHANGE) return Errno.INVAL;
  const from = locate(fromFd, fromPath, Follow.NEVER);
  if (!from) return Call.error;
  const to = locate(toFd, toPath, Follow.NEVER);
  if (!to) return Call.error;
  if (!from.isNamed || !to.isNamed) return Errno.BUSY;
  const moved = from.inode;
  const replaced = to.inode;
  const exchanges = flags === EXCHANGE;
  if (!moved || (exchanges && !replaced)) return Errno.NOENT;
  if (replaced && flags === NOREPLACE) return Errno.EXIST;
  if (!moved.isFolder && (from.endsInSlash || (to.endsInSlash && !exchanges))) return Errno.NOTDIR;
  if (moved === replaced) return 0;
  if (to.folder.isWithin(moved) || (exchanges && from.folder.isWithin(replaced!))) return Errno.INVAL;

  let error: i32 = mayRemoveName(from.folder, moved);
  if (!error) error = replaced ? mayRemoveName(to.folder, replaced) : mayAddName(to);
  if (!error && replaced)
    error = exchanges ? detach(replaced, to.folder, from.folder, from.pathRoom()) : checkReplace(moved, replaced, from);
  if (!error) error = detach(moved, from.folder, to.folder, to.pathRoom());
  if (error) return error;

  // For a moment an inode may have no name, which must not free it.
  moved.openFiles++;
  noteDeparture(moved);
  if (exchanges) {
    noteDeparture(replaced!);
    from.folder.link(from.name, replaced!);
  } else {
    from.folder.unlink(from.name);
  }
  to.folder.link(to.name, moved);
  moved.openFiles--;
  noteArrival(moved);
  if (exchanges) noteArrival(replaced!);
  else if (replaced) announceRemoval(replaced);
  announceMove(from, to, moved);
  announceSelf(moved, Watch.MOVE_SELF);
  return 0;
}
