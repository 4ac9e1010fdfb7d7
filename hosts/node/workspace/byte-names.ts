// Node's file system turns a name that is not UTF-8 into another name, unless it is asked for bytes.

import * as fs from "node:fs";
import { hasEscapes, isDoubtful, nameFromBytes, nameToBytes } from "../../../worker/ports/names.ts";
import { isWindows } from "../windows.ts";

/** A path as `fs` must be given it. */
export function onDisk(place: string): string | Buffer {
  return hasEscapes(place) ? Buffer.from(nameToBytes(place)) : place;
}

export function lstatOf(place: string): fs.Stats | undefined {
  return fs.lstatSync(onDisk(place), { throwIfNoEntry: false });
}

export function realPathOf(place: string): string {
  const real = fs.realpathSync.native(onDisk(place));
  return isDoubtful(real) ? nameFromBytes(fs.realpathSync.native(onDisk(place), "buffer")) : real;
}

export function targetOf(link: string): string {
  const target = nameFromBytes(fs.readlinkSync(onDisk(link), "buffer"));
  return isWindows() ? target.replaceAll("\\", "/") : target;
}

export function entriesOf(folder: string): [name: string, entry: fs.Dirent<string | Buffer>][] {
  const entries = fs.readdirSync(onDisk(folder), { withFileTypes: true });
  if (!entries.some(({ name }) => isDoubtful(name))) return entries.map((entry) => [entry.name, entry]);
  const exact = fs.readdirSync(onDisk(folder), { withFileTypes: true, encoding: "buffer" });
  return exact.map((entry) => [nameFromBytes(entry.name), entry]);
}
