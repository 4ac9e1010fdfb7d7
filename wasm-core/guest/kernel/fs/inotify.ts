// Tells watchers what the guest does to files.

import { Errno } from "../abi/errno";
import { AT_FDCWD, At, Ioctl, Open, Poll, Watch } from "../abi/files";
import { removeFrom, storeString } from "../bytes";
import { Call, refuse } from "../call";
import { fileAt, install } from "../io/descriptors";
import { AnonymousInode, File } from "../io/file";
import { Transfer } from "../io/transfer";
import { SCRATCH, writeI32 } from "../user-memory";
import { WaitQueue } from "../waiting";
import { Folder } from "./folder";
import { Inode } from "./inode";
import { find, Place } from "./lookup";

const MAX_QUEUED_EVENTS = 16384;
const MAX_WATCHES = 65536;
const ONESHOT = 1 << 31;

let watchCount = 0;
let lastCookie = 0;

@unmanaged
class EventHead {
  id: i32;
  mask: i32;
  cookie: i32;
  nameBytes: i32;
}

class WatchEvent {
  constructor(
    public id: i32,
    public mask: i32,
    public cookie: i32,
    public name: string,
  ) {}

  get sizeBytes(): i32 {
    const head = i32(offsetof<EventHead>());
    return this.name.length === 0 ? head : head + ((this.name.length + head) & -head);
  }
}

export class Watcher {
  mask: i32 = 0;

  constructor(
    public id: i32,
    public inode: Inode,
    public listener: Inotify,
  ) {}

  remove(): void {
    removeFrom<Watcher>(this.inode.watchers!, this);
    this.listener.watchers.delete(this.id);
    this.listener.post(new WatchEvent(this.id, Watch.IGNORED, 0, ""));
    watchCount--;
  }
}

class Inotify extends File {
  watchers: Map<i32, Watcher> = new Map();
  lastId: i32 = 0;
  private events: WatchEvent[] = [];

  post(event: WatchEvent): void {
    const events = this.events;
    if (events.length > MAX_QUEUED_EVENTS) return;
    if (events.length > 0) {
      const last = events[events.length - 1];
      if (last.id === event.id && last.mask === event.mask && last.name === event.name && !event.cookie) return;
    }
    events.push(events.length === MAX_QUEUED_EVENTS ? new WatchEvent(-1, Watch.OVERFLOW, 0, "") : event);
    this.queue!.wake(Poll.IN);
  }

  read(into: Transfer): i32 {
    if (this.events.length === 0) return Errno.AGAIN;
    let count = 0;
    for (; count < this.events.length && this.events[count].sizeBytes <= into.remaining; count++) {
      const event = this.events[count];
      const head = changetype<EventHead>(SCRATCH);
      memory.fill(SCRATCH, 0, event.sizeBytes);
      head.id = event.id;
      head.mask = event.mask;
      head.cookie = event.cookie;
      head.nameBytes = event.sizeBytes - i32(offsetof<EventHead>());
      storeString(SCRATCH + offsetof<EventHead>(), event.name);
      if (!into.putWhole(SCRATCH, event.sizeBytes)) break;
    }
    this.events.splice(0, count);
    return count === 0 && !into.error ? Errno.INVAL : Errno.NONE;
  }

  poll(): i32 {
    return this.events.length > 0 ? Poll.READABLE : 0;
  }

  ioctl(request: i32, argument: u64): i64 {
    if (request !== Ioctl.FIONREAD) return Errno.NOTTY;
    let sizeBytes = 0;
    for (let i = 0; i < this.events.length; i++) sizeBytes += this.events[i].sizeBytes;
    writeI32(argument, sizeBytes);
    return 0;
  }

  close(): void {
    const watchers = this.watchers.values();
    for (let i = 0; i < watchers.length; i++) watchers[i].remove();
  }
}

function post(watched: Inode, mask: i32, cookie: i32, name: string): void {
  const watchers = watched.watchers;
  if (!watchers) return;
  for (let i = watchers.length - 1; i >= 0; i--) {
    const watcher = watchers[i];
    if (!(watcher.mask & mask & Watch.ALL_EVENTS)) continue;
    watcher.listener.post(new WatchEvent(watcher.id, mask, cookie, name));
    if (watcher.mask & ONESHOT) watcher.remove();
  }
}

/** To the watchers of a folder, about one of its names. */
export function announceIn(folder: Folder, name: string, inode: Inode, event: Watch, cookie: i32 = 0): void {
  post(folder, event | (inode.isFolder ? Watch.ISDIR : 0), cookie, name);
}

export function announceSelf(inode: Inode, event: Watch): void {
  post(inode, event, 0, "");
}

/** To the watchers of an inode and of the folders that hold it. */
export function announce(inode: Inode, event: Watch): void {
  if (watchCount === 0) return;
  for (let i = 0; i < inode.entries.length; i++)
    announceIn(inode.entries[i].folder, inode.entries[i].name, inode, event);
  post(inode, event | (inode.isFolder ? Watch.ISDIR : 0), 0, "");
}

export function announceMove(from: Place, to: Place, inode: Inode): void {
  announceIn(from.folder, from.name, inode, Watch.MOVED_FROM, ++lastCookie);
  announceIn(to.folder, to.name, inode, Watch.MOVED_TO, lastCookie);
}

/** The inode has lost a name. */
export function announceRemoval(inode: Inode): void {
  const watchers = inode.watchers;
  if (!watchers) return;
  if (!inode.isFolder) announceSelf(inode, Watch.ATTRIB);
  if (inode.entries.length > 0) return;
  announceSelf(inode, Watch.DELETE_SELF);
  while (watchers.length > 0) watchers[0].remove();
}

export function inotifyInit(flags: i32): i64 {
  if (flags & ~(Open.NONBLOCK | Open.CLOEXEC)) return Errno.INVAL;
  const file = new Inotify(new AnonymousInode("inotify"), flags & Open.NONBLOCK);
  file.queue = new WaitQueue();
  return install(file, flags);
}

function listenerAt(fd: i32): Inotify | null {
  const file = fileAt(fd);
  if (!file) return refuse<Inotify>(Errno.BADF);
  return file instanceof Inotify ? (file as Inotify) : refuse<Inotify>(Errno.INVAL);
}

export function inotifyAddWatch(fd: i32, path: string, mask: i32): i64 {
  const listener = listenerAt(fd);
  if (!listener) return Call.error;
  if (!(mask & Watch.ALL_EVENTS)) return Errno.INVAL;
  const inode = find(AT_FDCWD, path, mask & Watch.DONT_FOLLOW ? At.SYMLINK_NOFOLLOW : 0);
  if (!inode) return Call.error;
  if (mask & Watch.ONLYDIR && !inode.isFolder) return Errno.NOTDIR;
  if (!inode.watchers) inode.watchers = [];
  const watchers = inode.watchers!;
  let index = 0;
  while (index < watchers.length && watchers[index].listener !== listener) index++;
  if (index === watchers.length) {
    if (watchCount >= MAX_WATCHES) return Errno.NOSPC;
    watchers.push(new Watcher(++listener.lastId, inode, listener));
    listener.watchers.set(listener.lastId, watchers[index]);
    watchCount++;
  }
  const watcher = watchers[index];
  watcher.mask = mask & Watch.MASK_ADD ? watcher.mask | mask : mask;
  return watcher.id;
}

export function inotifyRemoveWatch(fd: i32, id: i32): i64 {
  const listener = listenerAt(fd);
  if (!listener) return Call.error;
  if (!listener.watchers.has(id)) return Errno.INVAL;
  listener.watchers.get(id).remove();
  return 0;
}
