// Files and folders whose contents the kernel makes when they are read.

import { Errno } from "../abi/errno";
import { FileType, Open } from "../abi/files";
import { bytesOf } from "../bytes";
import { refuse } from "../call";
import { wallClock } from "../clock";
import { File, SeekableFile } from "../io/file";
import { Transfer } from "../io/transfer";
import { Entry, PINNED, Zone } from "./entry";
import { Folder } from "./folder";
import { Inode } from "./inode";

export abstract class GeneratedFile extends Inode {
  constructor() {
    super(FileType.REGULAR | 0o444);
    this.setTimes(wallClock());
  }

  abstract text(): string;

  open(flags: i32): File | null {
    return (flags & Open.ACCESS_MASK) === Open.RDONLY ? new TextFile(this, flags) : refuse<File>(Errno.ACCES);
  }
}

class TextFile extends SeekableFile {
  private text: string = "";

  read(into: Transfer): i32 {
    if (into.position === 0 || this.text.length === 0) this.text = (this.inode as GeneratedFile).text();
    if (into.position >= this.text.length) return Errno.NONE;
    const start = i32(into.position);
    const part = this.text.substring(start, start + min(into.remaining, this.text.length));
    into.put(bytesOf(part), part.length);
    return Errno.NONE;
  }
}

/** Holds what `provide` gave it and what a subclass makes, and takes no names from the guest. */
export class GeneratedFolder extends Folder {
  constructor() {
    super(0o555, Zone.SCRATCH);
    this.setTimes(wallClock());
  }

  protected madeNames(): string[] {
    return [];
  }

  protected make(_name: string): Inode | null {
    return null;
  }

  acceptsNames(): bool {
    return false;
  }

  linkCount(): i32 {
    return 1;
  }

  lookup(name: string): Inode | null {
    if (this.names.has(name)) return this.names.get(name).inode;
    const entry = this.madeEntry(name);
    return entry ? entry.inode : refuse<Inode>(Errno.NOENT);
  }

  children(): Entry[] | null {
    const entries = this.names.values();
    const names = this.madeNames();
    for (let i = 0; i < names.length; i++) entries.push(this.madeEntry(names[i])!);
    return entries;
  }

  private madeEntry(name: string): Entry | null {
    const inode = this.make(name);
    if (!inode) return null;
    // The same name must have the same number each time, or tools think that it was replaced under them.
    let number = this.number;
    for (let i = 0; i < name.length; i++) number = (number * 131 + u64(name.charCodeAt(i))) % (u64(1) << 48);
    inode.number = number | (u64(1) << 48);
    const entry = new Entry(this, name);
    entry.generation = PINNED;
    entry.bind(inode);
    return entry;
  }
}
