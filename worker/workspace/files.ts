// The files as they are now: a real folder, or the ledger's own elements, and either of those under an overlay.

import { BothyError } from "../errors.ts";
import type { BlobName, Blobs } from "../ledger/blobs.ts";
import type { Element } from "../ledger/change-set.ts";
import { KEY } from "../ledger/keys.ts";
import type { Records } from "../ledger/records.ts";
import type { Folder } from "../ports/folder.ts";
import type { Awaitable, Entry, ListedEntry, Tree } from "../ports/tree.ts";
import { type Edit, type FileState, fileElement, folderState } from "./file-state.ts";
import { nameOf, parentOf, STAGING_PREFIX } from "./paths.ts";

/** What a look at a path finds. In a folder that is its inode and time of change; elsewhere, its whole state. */
export interface Probe extends Entry {
  readonly inode?: number;
  readonly changedMs?: number;
  readonly state?: FileState;
}

/** Listing what is not a folder gives nothing. */
export interface Files extends Tree {
  stat(path: string): Awaitable<Probe | undefined>;
}

export function sameProbe(a: Probe | undefined, b: Probe | undefined): boolean {
  if (!a || !b) return a === b;
  const sameTimes = a.changedMs === b.changedMs && a.mtimeMs === b.mtimeMs;
  return sameTimes && a.inode === b.inode && a.sizeBytes === b.sizeBytes && a.state?.digest === b.state?.digest;
}

/** Goes on at once when the value is at hand, which keeps a guest's hot path free of waits. */
export function andThen<T, U>(value: Awaitable<T>, next: (value: T) => Awaitable<U>): Awaitable<U> {
  return value instanceof Promise ? value.then(next) : next(value);
}

function probeOf(state: FileState | undefined): Probe | undefined {
  if (!state) return undefined;
  const { digest: _digest, id: _id, ...entry } = state;
  return { ...entry, state };
}

function readState(
  blobs: Blobs,
  path: string,
  state: FileState | undefined,
  ...range: [number, number]
): Promise<Uint8Array> {
  if (state?.digest === undefined) throw new BothyError("file-refused", `There is no file at ${path}.`);
  return blobs.read(state as BlobName, ...range);
}

async function recordedAt(records: Records, path: string): Promise<FileState | undefined> {
  return path === "" ? folderState() : (await records.get<Element<FileState>>(KEY.element(fileElement(path))))?.value;
}

export function folderFiles(folder: Folder, records: Records): Files {
  const withRecordedMode = async (path: string): Promise<Probe | undefined> => {
    const probe = await folder.stat(path);
    const recorded = probe && (await recordedAt(records, path));
    return probe && recorded?.kind === probe.kind ? { ...probe, mode: recorded.mode } : probe;
  };
  return {
    stat: folder.lacksModes ? withRecordedMode : (path) => folder.stat(path),
    statAll: folder.lacksModes ? undefined : folder.statAll?.bind(folder),
    list: (path) => andThen(folder.list(path), (all) => all.filter(({ name }) => !name.startsWith(STAGING_PREFIX))),
    read: (path, offsetBytes, lengthBytes) => folder.read(path, offsetBytes, lengthBytes),
    readInto: (path, offsetBytes, into) => folder.readInto?.(path, offsetBytes, into),
  };
}

export function storedFiles(records: Records, blobs: Blobs): Files {
  return {
    stat: async (path) => probeOf(await recordedAt(records, path)),
    list: async (path) => {
      const prefix = KEY.element(fileElement(path === "" ? "" : `${path}/`));
      const rows = await records.scan<Element<FileState>>({ prefix });
      return rows.flatMap(([key, { value }]) => (value ? [{ name: nameOf(key), kind: value.kind }] : []));
    },
    read: async (path, ...range) => readState(blobs, path, await recordedAt(records, path), ...range),
  };
}

/** The files as they would be with these edits, whose contents are stored. */
export function overlaid(files: Files, edits: ReadonlyMap<string, Edit>, blobs: Blobs): Files {
  if (edits.size === 0) return files;
  const byFolder = new Map<string, Edit[]>();
  for (const edit of edits.values()) {
    const folder = parentOf(edit.path);
    if (!byFolder.get(folder)?.push(edit)) byFolder.set(folder, [edit]);
  }
  const layOver = (listed: readonly ListedEntry[], changed: readonly Edit[]): ListedEntry[] => {
    const kinds = new Map(listed.map(({ name, kind }) => [name, kind]));
    for (const { path, after } of changed) {
      if (after) kinds.set(nameOf(path), after.kind);
      else kinds.delete(nameOf(path));
    }
    return Array.from(kinds, ([name, kind]) => ({ name, kind }));
  };
  return {
    stat: (path) => (edits.has(path) ? probeOf(edits.get(path)?.after) : files.stat(path)),
    list: (path) => andThen(files.list(path), (listed) => layOver(listed, byFolder.get(path) ?? [])),
    read: (path, ...range) =>
      edits.has(path) ? readState(blobs, path, edits.get(path)?.after, ...range) : files.read(path, ...range),
  };
}

/** Undefined where the host refuses, as it does for a file that may not be read. */
export async function unlessRefused<T>(work: () => Awaitable<T>): Promise<T | undefined> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof BothyError && error.code === "file-refused") return undefined;
    throw error;
  }
}

/** Whether a file has the size and time that the ledger recorded. It hints, and proves nothing. */
export function looksLike(probe: Probe | undefined, state: FileState | undefined): boolean {
  return probe?.sizeBytes === state?.sizeBytes && Math.abs((probe?.mtimeMs ?? 0) - (state?.mtimeMs ?? 0)) < 1;
}
