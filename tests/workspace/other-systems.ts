// Makes Linux's file system behave, below one folder, as the disks of Windows and macOS are documented to.

import type * as Fs from "node:fs";
import { basename, dirname, join } from "node:path";

export const disk = {
  /** Everything below it ignores case and Unicode form. */
  root: undefined as string | undefined,
  isWindows: false,
  mayLink: false,
  /** By name, the files that another program holds open, and how many more tries it holds them for. */
  held: new Map<string, number>(),
};

const fold = (name: string) => name.normalize("NFD").toLowerCase();
const failure = (code: string, syscall: string) =>
  Object.assign(new Error(`${code}: refused, ${syscall}`), { code, syscall });

export function simulated(real: typeof Fs) {
  const isBelow = (path: unknown): path is string =>
    disk.root !== undefined && typeof path === "string" && path.startsWith(`${disk.root}/`);
  const onWindows = (path: unknown): path is string => disk.isWindows && isBelow(path);
  const spelled = (path: string): string => {
    if (!isBelow(path)) return path;
    const folder = spelled(dirname(path));
    const names = real.existsSync(folder) && real.statSync(folder).isDirectory() ? real.readdirSync(folder) : [];
    return join(folder, names.find((name) => fold(name) === fold(basename(path))) ?? basename(path));
  };
  const checkFree = (path: string, syscall: string) => {
    const tries = onWindows(path) ? (disk.held.get(basename(path)) ?? 0) : 0;
    if (tries > 0) disk.held.set(basename(path), tries - 1);
    if (tries > 0) throw failure("EBUSY", syscall);
  };
  const onePath = [
    "readdirSync",
    "opendirSync",
    "accessSync",
    "mkdirSync",
    "rmdirSync",
    "unlinkSync",
    "chmodSync",
    "lutimesSync",
    "readlinkSync",
  ];
  const folded =
    (call) =>
    (path: string, ...rest: unknown[]) =>
      call(spelled(path), ...rest);
  // Linux gives a path back as it was asked for, whatever the disk.
  const native = (path: string, ...rest: []) => {
    const found = real.realpathSync.native(spelled(path), ...rest);
    return process.platform === "linux" && found === spelled(path) ? path : found;
  };
  return {
    ...real,
    ...Object.fromEntries(onePath.map((name) => [name, folded(real[name])])),
    realpathSync: Object.assign(folded(real.realpathSync), { native }),
    lstatSync: (path: string, options?: Fs.StatSyncOptions) => {
      const stats = real.lstatSync(spelled(path), options) as Fs.Stats;
      if (stats && onWindows(path)) stats.mode = (stats.mode & ~0o777) | (stats.mode & 0o200 ? 0o666 : 0o444);
      return stats;
    },
    openSync: (path: string, flags: string, mode?: number) => {
      if (flags === "r+" && disk.held.get(basename(path)) === Infinity) checkFree(path, "open");
      return real.openSync(spelled(path), flags, mode);
    },
    linkSync: (from: string, to: string) => real.linkSync(spelled(from), spelled(to)),
    renameSync: (from: string, to: string) => {
      checkFree(from, "rename");
      real.renameSync(spelled(from), spelled(to));
    },
    symlinkSync: (target: string, path: string) => {
      if (onWindows(path) && !disk.mayLink) throw failure("EPERM", "symlink");
      real.symlinkSync(target, spelled(path));
    },
  };
}
