// One name in a folder, and how long what is known of it holds.

import { memoryLimitBytes } from "../../memory/frames";
import { removeFrom } from "../bytes";
import { Kind } from "../host";
import { Folder } from "./folder";
import { Inode, nextInodeNumber } from "./inode";

/** Where a part of the file system comes from. The first two are also the host's numbers for their trees. */
export const enum Zone {
  SYSTEM = 0,
  WORKSPACE = 1,
  /** No tree lies below, and no changes are reported. */
  SCRATCH = 2,
}

/** The generation of what the guest itself decided, which no tree overrules. */
export const PINNED: u32 = u32.MAX_VALUE;
export const UNKNOWN: u32 = 0;

/** About what the kernel spends on a name and its inode, outside the guest's frames. */
const NAME_BYTES: u32 = 2048;

let bytesInNames: u64 = 0;
let workspaceGeneration: u32 = 1;

/** What was learnt from a zone's tree in an earlier generation must be asked again. */
export function generationOf(zone: Zone): u32 {
  return zone === Zone.WORKSPACE ? workspaceGeneration : 1;
}

export function nextWorkspaceGeneration(): void {
  workspaceGeneration++;
}

/** The names that guests make have an allowance as large as the memory limit. */
export function hasRoomForName(): bool {
  return bytesInNames < memoryLimitBytes();
}

export class Entry {
  /** Null when nothing has this name, or when only a listing has told of it. */
  inode: Inode | null = null;
  generation: u32 = UNKNOWN;
  /** What the last listing said. */
  listedKind: Kind = Kind.NONE;
  private reservedNumber: u64 = 0;
  private chargedBytes: u32 = 0;

  constructor(
    public folder: Folder,
    public name: string,
  ) {}

  get isCurrent(): bool {
    return this.generation >= generationOf(this.folder.zone);
  }

  /** Good in a folder whose listing is current. */
  get exists(): bool {
    return this.isCurrent ? this.inode !== null : this.listedKind !== Kind.NONE;
  }

  /** The number that the inode has, or will have once it is loaded. */
  inodeNumber(): u64 {
    const inode = this.inode;
    if (inode) return inode.number;
    if (this.reservedNumber === 0) this.reservedNumber = nextInodeNumber();
    return this.reservedNumber;
  }

  /** Points the name at an inode, or at nothing. */
  bind(inode: Inode | null): void {
    const old = this.inode;
    if (old === inode) return;
    this.inode = inode;
    this.reservedNumber = 0;
    this.refund();
    if (inode) inode.entries.push(this);
    if (!old) return;
    removeFrom<Entry>(old.entries, this);
    if (old.isFolder) (old as Folder).formerParent = this.folder;
    old.disposeIfUnused();
  }

  /** Counts a name that the guest made against the allowance. */
  charge(): void {
    const inode = this.inode!;
    this.chargedBytes = NAME_BYTES + (inode.kind === Kind.LINK ? 2 * u32(inode.size()) : 0);
    bytesInNames += this.chargedBytes;
  }

  refund(): void {
    bytesInNames -= this.chargedBytes;
    this.chargedBytes = 0;
  }

  path(): string {
    return this.folder.entries.length > 0 ? `${this.folder.path()}/${this.name}` : `/${this.name}`;
  }

  /** The path within its zone's tree. */
  treePath(): string {
    const folder = this.folder;
    return folder.isTop ? this.name : `${folder.treePath()}/${this.name}`;
  }
}
