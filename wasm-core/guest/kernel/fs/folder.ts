// A folder: the names that the guest gave, over those of the host's tree, which are learnt only when asked for.

import { Errno } from "../abi/errno";
import { FileType, Mode, PATH_MAX } from "../abi/files";
import { bytesOf, stringOf } from "../bytes";
import { refuse } from "../call";
import { fromMilliseconds, wallClock } from "../clock";
import { Answer, Kind, TreeStat, treeList, treeStat } from "../host";
import { File } from "../io/file";
import { Entry, generationOf, PINNED, UNKNOWN, Zone } from "./entry";
import { FolderFile } from "./folder-file";
import { Inode, Link } from "./inode";
import { noteEntry, noteRemoval } from "./journal";
import { Regular } from "./regular";

/** After this many names were asked for in vain, one listing answers for all the others. */
const MISSES_BEFORE_LISTING = 32;
/** A larger folder reports one link, as on file systems that do not count subfolders. */
const MAX_COUNTED_NAMES = 1024;
/** Leaves room within PATH_MAX for the path of the workspace itself on its host. */
const MAX_WORKSPACE_PATH_BYTES = 3072;
const FOLDER_BYTES = 4096;

const statAnswer = changetype<TreeStat>(memory.data(offsetof<TreeStat>() + PATH_MAX, 8));
const listAnswer = memory.data(sizeof<usize>());

export function errorOf(answer: i32): Errno {
  return answer === Answer.PENDING ? Errno.PENDING : Errno.ACCES;
}

export class Folder extends Inode {
  zone: Zone;
  /** The folder is the root of its zone. */
  isTop: bool = false;
  /** Writes here stay in the sandbox. */
  isKept: bool = false;
  /** The generation in which `names` was last complete. */
  listed: u32;
  names: Map<string, Entry> = new Map();
  /** Where `..` leads once it is removed. */
  formerParent: Folder | null = null;
  private misses: i32 = 0;
  private topGeneration: u32 = UNKNOWN;

  constructor(permissions: i32, zone: Zone, listed: u32 = PINNED) {
    super(FileType.FOLDER | permissions);
    this.zone = zone;
    this.listed = listed;
  }

  get parent(): Folder {
    return this.entries.length > 0 ? this.entries[0].folder : this;
  }

  get isRemoved(): bool {
    return this.entries.length === 0 && !this.isTop;
  }

  get isListed(): bool {
    return this.listed >= generationOf(this.zone) || this.isRemoved;
  }

  /** False for the folders of /proc. */
  acceptsNames(): bool {
    return true;
  }

  size(): i64 {
    return FOLDER_BYTES;
  }

  linkCount(): i32 {
    if (this.isRemoved) return 0;
    if (!this.isListed || this.names.size > MAX_COUNTED_NAMES) return 1;
    const entries = this.names.values();
    let count = 2;
    for (let i = 0; i < entries.length; i++) {
      const inode = entries[i].inode;
      if (entries[i].isCurrent ? inode !== null && inode.isFolder : entries[i].listedKind === Kind.FOLDER) count++;
    }
    return count;
  }

  open(flags: i32): File | null {
    return new FolderFile(this, flags);
  }

  describe(): string {
    return this.isTop ? "/" : "/ (deleted)";
  }

  treePath(): string {
    return this.isTop || this.isRemoved ? "" : this.entries[0].treePath();
  }

  /** How long a path below it may be. Paths are bounded so that hosts can store them and walks stay shallow. */
  pathRoom(): i32 {
    let room = this.zone === Zone.WORKSPACE ? MAX_WORKSPACE_PATH_BYTES : PATH_MAX;
    for (let folder: Folder = this; !folder.isTop && !folder.isRemoved; folder = folder.parent) {
      room -= folder.entries[0].name.length + 1;
    }
    return room;
  }

  isWithin(ancestor: Inode): bool {
    let folder: Folder = this;
    while (folder !== ancestor && folder.parent !== folder) folder = folder.parent;
    return folder === ancestor;
  }

  /** The entry of that name, made if need be. */
  entry(name: string): Entry {
    if (this.names.has(name)) return this.names.get(name);
    const entry = new Entry(this, name);
    this.names.set(name, entry);
    return entry;
  }

  lookup(name: string): Inode | null {
    if (this.misses >= MISSES_BEFORE_LISTING && this.list() === Errno.PENDING) return refuse<Inode>(Errno.PENDING);
    if (this.isRemoved || (this.isListed && !this.names.has(name))) return refuse<Inode>(Errno.NOENT);
    const entry = this.entry(name);
    if (!entry.isCurrent) {
      const error = this.load(entry);
      if (error) return refuse<Inode>(error);
    }
    const inode = entry.inode;
    return inode ? inode : refuse<Inode>(Errno.NOENT);
  }

  /** The entries that exist, or null. */
  children(): Entry[] | null {
    const error = this.list();
    if (error) return refuse<Entry[]>(error);
    return this.names.values().filter((entry: Entry): bool => entry.exists);
  }

  /** Makes `names` complete. */
  list(): Errno {
    if (this.isListed) return Errno.NONE;
    const path = this.treePath();
    const sizeBytes = treeList(this.zone, bytesOf(path), path.length, listAnswer);
    if (sizeBytes !== Answer.PENDING) this.misses = 0;
    if (sizeBytes < 0) return errorOf(sizeBytes);

    const known = this.names.values();
    for (let i = 0; i < known.length; i++) known[i].listedKind = Kind.NONE;
    const block = load<usize>(listAnswer);
    for (let start = block, end = block; start < block + usize(sizeBytes); start = ++end) {
      while (load<u8>(end) !== 0) end++;
      this.entry(stringOf(start + 1, i32(end - start) - 1)).listedKind = load<u8>(start) - 0x30;
    }
    heap.free(block);
    for (let i = 0; i < known.length; i++) {
      if (known[i].isCurrent || known[i].listedKind !== Kind.NONE) continue;
      known[i].bind(null);
      this.names.delete(known[i].name);
    }
    this.listed = generationOf(this.zone);
    return Errno.NONE;
  }

  /** Asks the tree what has this name now. An inode that it still describes is kept, with its number. */
  load(entry: Entry): Errno {
    const path = entry.treePath();
    const kind = treeStat(this.zone, bytesOf(path), path.length, changetype<usize>(statAnswer));
    if (kind < 0) return errorOf(kind);
    entry.generation = generationOf(this.zone);
    if (kind === Kind.NONE) {
      this.misses++;
      entry.bind(null);
      return Errno.NONE;
    }
    const permissions = i32(statAnswer.mode) & Mode.PERMISSIONS;
    const sizeBytes = i64(statAnswer.sizeBytes);
    const time = fromMilliseconds(statAnswer.mtimeMs);
    let inode = entry.inode;
    if (inode && (inode.kind !== kind || kind === Kind.LINK)) inode = null;
    if (inode && kind === Kind.FILE && !(inode as Regular).follow(path, sizeBytes, time)) inode = null;
    if (!inode) {
      const number = entry.inodeNumber();
      inode = this.inodeFor(kind, path, sizeBytes);
      if (!entry.inode) inode.number = number;
      inode.setTimes(time);
      entry.bind(inode);
    }
    if (kind !== Kind.LINK) inode.mode = inode.type | permissions;
    if (kind === Kind.FOLDER) inode.setTimes(time);
    return Errno.NONE;
  }

  /** The top of a tree has no entry to be loaded through. */
  loadTop(): Errno {
    if (this.topGeneration === generationOf(this.zone)) return Errno.NONE;
    const kind = treeStat(this.zone, 0, 0, changetype<usize>(statAnswer));
    if (kind === Answer.PENDING) return Errno.PENDING;
    this.topGeneration = generationOf(this.zone);
    if (kind !== Kind.FOLDER) return Errno.NONE;
    const time = fromMilliseconds(statAnswer.mtimeMs);
    if (!this.hasNewAttributes) this.mode = FileType.FOLDER | (i32(statAnswer.mode) & Mode.PERMISSIONS);
    this.setTimes(max(time, this.modifyTime));
    return Errno.NONE;
  }

  private inodeFor(kind: Kind, path: string, sizeBytes: i64): Inode {
    if (kind === Kind.LINK) {
      return new Link(stringOf(changetype<usize>(statAnswer) + offsetof<TreeStat>(), i32(statAnswer.targetBytes)));
    }
    if (kind === Kind.FILE) return Regular.inTree(this.zone, path, sizeBytes);
    const folder = new Folder(0, this.zone, UNKNOWN);
    folder.isKept = this.isKept;
    return folder;
  }

  /** Adds a name that the kernel supplies, which is no change of the guest's. */
  provide(name: string, inode: Inode): void {
    const entry = this.entry(name);
    entry.generation = PINNED;
    entry.bind(inode);
  }

  /** Gives the name to the inode, in place of whatever had it. The name was looked up before. */
  link(name: string, inode: Inode): void {
    const entry = this.entry(name);
    noteEntry(entry);
    entry.bind(inode);
    entry.charge();
    this.modifyTime = this.changeTime = inode.changeTime = wallClock();
  }

  unlink(name: string): void {
    const entry = this.entry(name);
    const inode = entry.inode!;
    const wasInTree = noteRemoval(entry);
    this.modifyTime = this.changeTime = inode.changeTime = wallClock();
    entry.bind(null);
    // Otherwise the empty entry stays, to hide what the tree has.
    if (this.listed === PINNED || (!wasInTree && this.isListed)) this.names.delete(name);
  }

  dispose(): void {
    if (this.isTop) return;
    const entries = this.names.values();
    this.names.clear();
    for (let i = 0; i < entries.length; i++) entries[i].bind(null);
  }
}
