// What every file, folder, link and device has, whatever names lead to it.

import { PAGE_BITS, PAGE_MASK } from "../../memory/frames";
import { Errno } from "../abi/errno";
import { Access, FileType, Mode, Watch } from "../abi/files";
import { Call, refuse } from "../call";
import { wallClock } from "../clock";
import { Kind } from "../host";
import { File } from "../io/file";
import { Entry } from "./entry";
import { dropAttributes } from "./extended-attributes";
import { announce, Watcher } from "./inotify";
import { noteEntry } from "./journal";
import { Locks } from "./locks";

let lastNumber: u64 = 1;

export function nextInodeNumber(): u64 {
  return ++lastNumber;
}

export class Inode {
  number: u64 = nextInodeNumber();
  /** The type and the permissions. */
  mode: i32;
  user: u32 = 0;
  group: u32 = 0;
  accessTime: i64 = 0;
  modifyTime: i64 = 0;
  changeTime: i64 = 0;
  /** The names that lead here. */
  entries: Entry[] = [];
  openFiles: i32 = 0;
  /** How many loaded images it is the program of. While there are any, it cannot be written. */
  runs: i32 = 0;
  /** Every name is in its journal. */
  isTouched: bool = false;
  /** The guest has set the mode or a time since its changes were last taken. */
  hasNewAttributes: bool = false;
  locks: Locks | null = null;
  watchers: Watcher[] | null = null;
  attributes: Map<string, string> | null = null;

  constructor(mode: i32) {
    this.mode = mode;
  }

  get type(): i32 {
    return this.mode & FileType.MASK;
  }

  get isFolder(): bool {
    return this.type === FileType.FOLDER;
  }

  /** What a tree would call it. Pipes, sockets and devices exist only in the guest. */
  get kind(): Kind {
    const type = this.type;
    if (type === FileType.REGULAR) return Kind.FILE;
    if (type === FileType.FOLDER) return Kind.FOLDER;
    return type === FileType.LINK ? Kind.LINK : Kind.NONE;
  }

  size(): i64 {
    return 0;
  }

  /** The pages that it takes up. */
  pageCount(): i64 {
    return this.type === FileType.LINK ? 0 : (this.size() + PAGE_MASK) >> PAGE_BITS;
  }

  /** The first offset from there on that is in a hole, or in data; else the size. */
  findExtent(from: i64, wantsHole: bool): i64 {
    return wantsHole ? this.size() : from;
  }

  linkCount(): i32 {
    return this.entries.length;
  }

  /** A device's major number times 256, plus its minor. */
  device(): i32 {
    return 0;
  }

  open(_flags: i32): File | null {
    return refuse<File>(Errno.NXIO);
  }

  /** What /proc shows for an inode that has no name. */
  describe(): string {
    return "anon_inode:[unknown]";
  }

  /** The last name and the last open file are gone. */
  dispose(): void {}

  disposeIfUnused(): void {
    if (this.openFiles > 0 || this.entries.length > 0) return;
    if (this.attributes) dropAttributes(this);
    this.dispose();
  }

  setTimes(time: i64): void {
    this.accessTime = time;
    this.modifyTime = time;
    this.changeTime = time;
  }

  /** Marks a new inode as made now, by the calling process. */
  claim(): void {
    this.user = Call.process.credentials.effectiveUser;
    this.group = Call.process.credentials.effectiveGroup;
    this.setTimes(wallClock());
  }

  touch(): void {
    if (this.isTouched) return;
    this.isTouched = true;
    for (let i = 0; i < this.entries.length; i++) noteEntry(this.entries[i]);
  }

  attributesChanged(): void {
    this.touch();
    this.hasNewAttributes = true;
    this.changeTime = wallClock();
    announce(this, Watch.ATTRIB);
  }

  isOwnedByCaller(): bool {
    const user = Call.process.credentials.effectiveUser;
    return user === 0 || user === this.user;
  }

  /** `access` is a set of Access bits. */
  permits(access: i32, byRealUser: bool = false): bool {
    const credentials = Call.process.credentials;
    const user = byRealUser ? credentials.user : credentials.effectiveUser;
    if (user === 0) return !(access & Access.EXECUTE) || this.isFolder || (this.mode & Mode.ANY_EXECUTE) !== 0;
    const shift = user === this.user ? 6 : credentials.isInGroup(this.group) ? 3 : 0;
    return ((this.mode >> shift) & access) === access;
  }

  /** Its first name, from the root. */
  path(): string {
    return this.entries.length > 0 ? this.entries[0].path() : this.describe();
  }
}

export class Link extends Inode {
  private text: string;

  constructor(target: string) {
    super(FileType.LINK | 0o777);
    this.text = target;
  }

  target(): string {
    return this.text;
  }

  /** Where a link of /proc leads whatever its target says, as to a pipe or a deleted file. */
  referent(): Inode | null {
    return null;
  }

  size(): i64 {
    return this.text.length;
  }
}
