// /proc and /sys, as far as they describe the machine. What they say of one process is in proc-process.ts.

import { PAGE_BYTES } from "../../memory/frames";
import { SECOND, TICK } from "../abi/time";
import { decimalOf } from "../bytes";
import { Call } from "../call";
import { monotonic, wallOffset } from "../clock";
import { Family } from "../net/address";
import { describeSockets } from "../net/tables";
import { hostName, KERNEL_RELEASE, KERNEL_VERSION } from "../process/machine-facts";
import { MAX_MAPPINGS } from "../process/mappings";
import { MAX_PID, processes, threads } from "../process/process";
import { takeRandom } from "../random";
import { busyTime } from "../scheduler";
import { freePages, pageLimit } from "./file-pages";
import { Folder } from "./folder";
import { GeneratedFile, GeneratedFolder } from "./generated";
import { Inode, Link } from "./inode";
import { ProcessFolder } from "./proc-process";

const MOUNT_POINTS = ["/", "/proc", "/sys", "/dev"];
const MOUNT_TYPES = ["tmpfs", "proc", "sysfs", "devtmpfs"];
const CPU_FLAGS =
  "fpu tsc cx8 cmov clflush mmx fxsr sse sse2 syscall nx lm pni ssse3 cx16 sse4_1 sse4_2 popcnt lahf_lm";

let bootId = "";

class MachineFile extends GeneratedFile {
  constructor(private generate: () => string) {
    super();
  }

  text(): string {
    return this.generate();
  }
}

class OwnLink extends Link {
  constructor(private isOfThread: bool) {
    super("");
  }

  target(): string {
    return this.isOfThread ? `${Call.process.id}/task/${Call.thread.id}` : Call.process.id.toString();
  }
}

class ProcFolder extends GeneratedFolder {
  protected madeNames(): string[] {
    return processes.keys().map<string>((id: i32): string => id.toString());
  }

  protected make(name: string): Inode | null {
    const id = decimalOf(name);
    if (processes.has(id)) return new ProcessFolder(processes.get(id), id);
    return threads.has(id) ? new ProcessFolder(threads.get(id).process, id) : null;
  }
}

function describeMemory(): string {
  const total = u64(pageLimit()) * (PAGE_BYTES / 1024);
  const free = u64(freePages()) * (PAGE_BYTES / 1024);
  const unused =
    "Buffers: 0 kB\nCached: 0 kB\nActive: 0 kB\nInactive: 0 kB\nSwapTotal: 0 kB\nSwapFree: 0 kB\nShmem: 0 kB\n";
  return `MemTotal: ${total} kB\nMemFree: ${free} kB\nMemAvailable: ${free} kB\n${unused}`;
}

function describeProcessor(): string {
  const layout = "physical id\t: 0\nsiblings\t: 1\ncore id\t\t: 0\ncpu cores\t: 1\n";
  return `processor\t: 0\nmodel name\t: Bothy x86-64-v2\ncpu MHz\t\t: 1000.000\n${layout}flags\t\t: ${CPU_FLAGS}\n\n`;
}

function describeActivity(): string {
  const times = `${busyTime() / TICK} 0 0 ${(monotonic() - busyTime()) / TICK} 0 0 0 0 0 0`;
  return `cpu  ${times}\ncpu0 ${times}\nbtime ${wallOffset() / SECOND}\nprocs_running 1\nprocs_blocked 0\n`;
}

function seconds(time: i64): string {
  return `${time / SECOND}.${((time % SECOND) / TICK).toString().padStart(2, "0")}`;
}

function randomUuid(): string {
  const random = takeRandom(32);
  let text = "";
  for (let i = 0; i < 32; i++) {
    const digit: i32 = load<u8>(random + i) & 15;
    text += (i === 12 ? 4 : i === 16 ? 8 | (digit & 3) : digit).toString(16);
    if (i === 7 || i === 11 || i === 15 || i === 19) text += "-";
  }
  return text;
}

function add(top: Folder, path: string, generate: () => string): void {
  const names = path.split("/");
  let folder = top;
  for (let i = 0; i < names.length - 1; i++) {
    if (!folder.names.has(names[i])) folder.provide(names[i], new GeneratedFolder());
    folder = folder.names.get(names[i]).inode as Folder;
  }
  folder.provide(names[names.length - 1], new MachineFile(generate));
}

export function describeMounts(): string {
  return MOUNT_POINTS.map<string>((point: string, i: i32) => `bothy ${point} ${MOUNT_TYPES[i]} rw 0 0\n`).join("");
}

export function describeMountsInDetail(): string {
  return MOUNT_POINTS.map<string>(
    (point: string, i: i32) => `${i + 1} 1 0:1 / ${point} rw - ${MOUNT_TYPES[i]} bothy rw\n`,
  ).join("");
}

export function procFolder(): Folder {
  const proc = new ProcFolder();
  bootId = randomUuid();
  proc.provide("self", new OwnLink(false));
  proc.provide("thread-self", new OwnLink(true));
  add(proc, "cpuinfo", describeProcessor);
  add(proc, "filesystems", () => "nodev\ttmpfs\nnodev\tproc\n");
  add(proc, "loadavg", () => `0.00 0.00 0.00 1/${threads.size} ${Call.process.id}\n`);
  add(proc, "meminfo", describeMemory);
  add(proc, "mounts", describeMounts);
  add(proc, "net/tcp", () => describeSockets(Family.INET, true));
  add(proc, "net/tcp6", () => describeSockets(Family.INET6, true));
  add(proc, "net/udp", () => describeSockets(Family.INET, false));
  add(proc, "net/udp6", () => describeSockets(Family.INET6, false));
  add(proc, "stat", describeActivity);
  add(proc, "uptime", () => `${seconds(monotonic())} ${seconds(monotonic() - busyTime())}\n`);
  add(proc, "version", () => `Linux version ${KERNEL_RELEASE} ${KERNEL_VERSION}\n`);
  add(proc, "sys/kernel/hostname", () => `${hostName()}\n`);
  add(proc, "sys/kernel/ngroups_max", () => "65536\n");
  add(proc, "sys/kernel/osrelease", () => `${KERNEL_RELEASE}\n`);
  add(proc, "sys/kernel/ostype", () => "Linux\n");
  add(proc, "sys/kernel/pid_max", () => `${MAX_PID}\n`);
  add(proc, "sys/kernel/random/boot_id", () => `${bootId}\n`);
  add(proc, "sys/kernel/random/uuid", () => `${randomUuid()}\n`);
  add(proc, "sys/net/core/somaxconn", () => "4096\n");
  add(proc, "sys/vm/max_map_count", () => `${MAX_MAPPINGS}\n`);
  add(proc, "vmstat", () => `nr_free_pages ${freePages()}\npgpgin 0\npgpgout 0\npswpin 0\npswpout 0\n`);
  add(proc, "sys/vm/overcommit_memory", () => "0\n");
  return proc;
}

export function sysFolder(): Folder {
  const sys = new GeneratedFolder();
  add(sys, "devices/system/cpu/online", () => "0\n");
  add(sys, "devices/system/cpu/possible", () => "0\n");
  add(sys, "devices/system/cpu/present", () => "0\n");
  add(sys, "devices/system/cpu/cpu0/online", () => "1\n");
  return sys;
}
