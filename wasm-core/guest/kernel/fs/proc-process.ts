// /proc/PID.

import { Access } from "../../memory/fault";
import { PAGE_BITS } from "../../memory/frames";
import { STACK_TOP } from "../../memory/layout";
import { Mapping } from "../../memory/mappings";
import { TICK } from "../abi/time";
import { decimalOf, stringOf } from "../bytes";
import { Process, threads } from "../process/process";
import { FilePages } from "./file-pages";
import { GeneratedFile, GeneratedFolder } from "./generated";
import { Inode, Link } from "./inode";
import { describeMounts, describeMountsInDetail } from "./proc";

/** The column at which /proc/PID/maps names a mapping. */
const MAPS_NAME_COLUMN = 73;

class InodeLink extends Link {
  constructor(private inode: Inode) {
    super(inode.path());
  }

  referent(): Inode | null {
    return this.inode;
  }
}

class DescriptorFolder extends GeneratedFolder {
  constructor(private process: Process) {
    super();
  }

  protected madeNames(): string[] {
    const names: string[] = [];
    const table = this.process.descriptors;
    for (let fd = 0; fd < table.length; fd++) if (table.at(fd)) names.push(fd.toString());
    return names;
  }

  protected make(name: string): Inode | null {
    const file = this.process.descriptors.at(decimalOf(name));
    return file ? new InodeLink(file.inode) : null;
  }
}

class TaskFolder extends GeneratedFolder {
  constructor(private process: Process) {
    super();
  }

  protected madeNames(): string[] {
    const names: string[] = [];
    for (let i = 0; i < this.process.threads.length; i++) names.push(this.process.threads[i].id.toString());
    return names;
  }

  protected make(name: string): Inode | null {
    const id = decimalOf(name);
    return threads.has(id) && threads.get(id).process === this.process ? new ProcessFolder(this.process, id) : null;
  }

  linkCount(): i32 {
    return 2 + this.process.threads.length;
  }
}

export class ProcessFolder extends GeneratedFolder {
  constructor(
    public process: Process,
    private threadId: i32,
  ) {
    super();
    this.user = process.credentials.effectiveUser;
    this.group = process.credentials.effectiveGroup;
  }

  protected madeNames(): string[] {
    return "auxv cgroup cmdline comm cwd environ exe fd maps mountinfo mounts root stat statm status task".split(" ");
  }

  protected make(name: string): Inode | null {
    const process = this.process;
    if (name === "fd") return new DescriptorFolder(process);
    if (name === "task") return new TaskFolder(process);
    if (name === "cwd") return new InodeLink(process.folder);
    if (name === "root") return new InodeLink(process.root);
    if (name === "exe") return process.image.program ? new InodeLink(process.image.program!) : new Link("");
    return this.madeNames().includes(name) ? new ProcessFile(process, this.threadId, name) : null;
  }
}

class ProcessFile extends GeneratedFile {
  constructor(
    private process: Process,
    private threadId: i32,
    private name: string,
  ) {
    super();
  }

  text(): string {
    const process = this.process;
    const image = process.image;
    const name = this.name;
    const title = threads.has(this.threadId) ? threads.get(this.threadId).name : process.name;
    if (name === "auxv") return memoryOf(process, image.auxiliaryStart, image.auxiliaryEnd);
    if (name === "cmdline") return memoryOf(process, image.argumentsStart, image.environmentStart);
    if (name === "environ") return memoryOf(process, image.environmentStart, image.environmentEnd);
    if (name === "cgroup") return "0::/\n";
    if (name === "comm") return `${title}\n`;
    if (name === "maps") return describeMappings(process);
    if (name === "mountinfo") return describeMountsInDetail();
    if (name === "mounts") return describeMounts();
    if (name === "stat") return describeForPrograms(process, this.threadId, title);
    if (name === "statm") return `${mappedBytes(process) >> PAGE_BITS} ${process.residentPages()} 0 0 0 0 0\n`;
    return describeForPeople(process, this.threadId, title);
  }
}

function memoryOf(process: Process, start: u64, end: u64): string {
  const buffer = changetype<usize>(new ArrayBuffer(i32(end - start)));
  return process.space.read(start, buffer, usize(end - start)) ? "" : stringOf(buffer, i32(end - start));
}

function hex(value: u64, digits: i32): string {
  return value.toString(16).padStart(digits, "0");
}

function describeMapping(process: Process, mapping: Mapping): string {
  const pages = mapping.pages;
  const file = pages && pages instanceof FilePages ? (pages as FilePages).file : null;
  const rights =
    (mapping.protection & Access.Read ? "r" : "-") +
    (mapping.protection & Access.Write ? "w" : "-") +
    (mapping.protection & Access.Execute ? "x" : "-") +
    (mapping.shared ? "s" : "p");
  const source = file ? `${hex(mapping.offsetBytes, 8)} 00:01 ${file.number}` : "00000000 00:00 0";
  const line = `${hex(mapping.start, 8)}-${hex(mapping.end, 8)} ${rights} ${source} `;
  const isHeap = mapping.start < process.image.heapEnd && mapping.end > process.image.heapStart;
  const name = file ? file.path() : mapping.end === STACK_TOP ? "[stack]" : isHeap ? "[heap]" : "";
  return name.length > 0 ? `${line.padEnd(MAPS_NAME_COLUMN)}${name}\n` : `${line}\n`;
}

function describeMappings(process: Process): string {
  const mappings = process.space.mappings.items;
  const lines: string[] = [];
  for (let i = 0; i < mappings.length; i++) lines.push(describeMapping(process, mappings[i]));
  return lines.join("");
}

export function mappedBytes(process: Process): u64 {
  const mappings = process.space.mappings.items;
  let total: u64 = 0;
  for (let i = 0; i < mappings.length; i++) total += mappings[i].end - mappings[i].start;
  return total;
}

function stateOf(process: Process): string {
  if (process.hasExited) return "Z (zombie)";
  if (process.isStopped) return "T (stopped)";
  return process.threads[0].isParked ? "S (sleeping)" : "R (running)";
}

function describeForPrograms(process: Process, id: i32, title: string): string {
  const terminal = process.session.terminal;
  const family = `${process.parentId} ${process.groupId} ${process.session.id}`;
  const seat = terminal ? `${terminal.node.device()} ${terminal.foregroundGroup}` : "0 -1";
  const times = `${process.cpuTime / TICK} 0 ${process.childrenCpuTime / TICK} 0`;
  const load = `${20 + process.niceness} ${process.niceness} ${process.threads.length} 0 ${process.startTime / TICK}`;
  const sizes = `${mappedBytes(process)} ${process.residentPages()} ${u64.MAX_VALUE} 0 0 ${process.image.stackStart}`;
  return `${id} (${title}) ${stateOf(process).charAt(0)} ${family} ${seat} 0 0 0 0 0 ${times} ${load} ${sizes}${" 0".repeat(24)}\n`;
}

function describeForPeople(process: Process, id: i32, title: string): string {
  const who = process.credentials;
  const blocked = threads.has(id) ? threads.get(id).blockedSignals : 0;
  return [
    `Name:\t${title}`,
    `Umask:\t${process.umask.toString(8).padStart(4, "0")}`,
    `State:\t${stateOf(process)}`,
    `Tgid:\t${process.id}`,
    `Pid:\t${id}`,
    `PPid:\t${process.parentId}`,
    "TracerPid:\t0",
    `Uid:\t${who.user}\t${who.effectiveUser}\t${who.users.saved}\t${who.effectiveUser}`,
    `Gid:\t${who.group}\t${who.effectiveGroup}\t${who.groups.saved}\t${who.effectiveGroup}`,
    `VmSize:\t${mappedBytes(process) >> 10} kB`,
    `VmRSS:\t${process.residentPages() << (PAGE_BITS - 10)} kB`,
    `Threads:\t${process.threads.length}`,
    `ShdPnd:\t${hex(process.pendingSignals.set, 16)}`,
    `SigBlk:\t${hex(blocked, 16)}`,
    `SigIgn:\t${hex(process.actions.ignored(), 16)}`,
    `SigCgt:\t${hex(process.actions.caught(), 16)}`,
    "",
  ].join("\n");
}
