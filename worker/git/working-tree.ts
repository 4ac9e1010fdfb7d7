// The workspace's files, as Git would store them.

import ignore from "ignore";
import { BothyError } from "../errors.ts";
import { nameToBytes } from "../ports/names.ts";
import type { Entry } from "../ports/tree.ts";
import { batchesOf } from "../workspace/batches.ts";
import { IgnoredFiles } from "../workspace/ignored.ts";
import { joinPath } from "../workspace/paths.ts";
import { Attributes } from "./attributes.ts";
import type { IndexEntry, Stamp } from "./index-file.ts";
import { type Item, isRegular, isUnsafeName, MODE } from "./objects.ts";
import { MAX_OBJECT_BYTES } from "./oids.ts";
import type { Repository } from "./repository.ts";

/** A file this new could change again without its time moving on. Some file systems count in seconds. */
export const settlingMs = (mtimeMs: number): number => (mtimeMs % 1000 === 0 ? 2100 : 30);
const TIME_TOLERANCE_MS = 0.01;

export interface WorkingFile extends Item {
  readonly content: Uint8Array;
  readonly stamp?: Stamp;
}

type TrackedChange = "added" | "changed" | "removed";

function fits(stamp: Stamp | undefined, { sizeBytes, mtimeMs, changedMs }: Stamp): boolean {
  const isNear = (a: number, b: number): boolean => Math.abs(a - b) < TIME_TOLERANCE_MS;
  if (stamp?.sizeBytes !== sizeBytes || !isNear(stamp.mtimeMs, mtimeMs)) return false;
  return stamp.changedMs === undefined || changedMs === undefined || isNear(stamp.changedMs, changedMs);
}

const isWatched = ({ mode, isSkipped, isAssumed }: IndexEntry): boolean =>
  mode !== MODE.submodule && !isSkipped && !isAssumed;

function modeOf({ kind, mode }: Entry, tracked: Item | undefined, hasModes: boolean): number {
  if (kind === "link") return MODE.link;
  if (hasModes) return mode & 0o100 ? MODE.program : MODE.file;
  return tracked && isRegular(tracked) ? tracked.mode : MODE.file;
}

export class WorkingTree {
  readonly attributes: Attributes;
  readonly ignored: IgnoredFiles;
  readonly #repository: Repository;
  #fileMode: Promise<string | undefined> | undefined;

  constructor(repository: Repository) {
    const { view } = repository;
    this.#repository = repository;
    this.ignored = new IgnoredFiles(view.peek);
    this.attributes = new Attributes(repository, async (path) => {
      const entry = await view.stat(path);
      return entry?.kind === "file" ? view.peek.read(path, 0, entry.sizeBytes) : undefined;
    });
  }

  /** Undefined where there is no file or link. `tracked` is what the index has for it. */
  async read(path: string, tracked?: Item): Promise<WorkingFile | undefined> {
    return this.#read(path, await this.#repository.view.stat(path), tracked);
  }

  /** As `read`, for each in turn, and many ahead. */
  async *readAll(paths: readonly string[]): AsyncGenerator<[path: string, file: WorkingFile | undefined]> {
    const { entries } = await this.#repository.index();
    for (const some of batchesOf(paths)) {
      const found = (await this.#repository.view.statAll(some)).map((entry, at) => ({
        path: some[at] as string,
        entry,
      }));
      for (const batch of batchesOf(found, ({ entry }) => entry?.sizeBytes ?? 0)) {
        const files = await Promise.all(batch.map(({ path, entry }) => this.#read(path, entry, entries.get(path))));
        for (const [index, { path }] of batch.entries()) yield [path, files[index]];
      }
    }
  }

  async modeOf(entry: Entry, tracked?: Item): Promise<number> {
    return modeOf(entry, tracked, await this.#hasModes());
  }

  async #read(path: string, entry: Entry | undefined, tracked?: Item): Promise<WorkingFile | undefined> {
    const { view, objects } = this.#repository;
    if (!entry || entry.kind === "folder") return undefined;
    if (entry.sizeBytes > MAX_OBJECT_BYTES)
      throw new BothyError("git-unsupported", `${path} is over 256 MiB, which is more than Bothy's Git takes.`);
    const isSettled = Date.now() - entry.mtimeMs > settlingMs(entry.mtimeMs);
    const stored = async (): Promise<Uint8Array | undefined> => tracked && objects.read(tracked.oid);
    const content =
      entry.target === undefined
        ? await this.attributes.inward(path, await view.peek.read(path, 0, entry.sizeBytes + 1), stored)
        : nameToBytes(entry.target);
    const mode = await this.modeOf(entry, tracked);
    const oid = await objects.oidOf("blob", content);
    return { mode, oid, content, stamp: isSettled ? entry : undefined };
  }

  /** How the file differs from its entry in the index, if it does. */
  async changeTo(path: string, tracked: IndexEntry): Promise<TrackedChange | undefined> {
    if (!isWatched(tracked)) return undefined;
    const change = this.#glanceAt(path, await this.#repository.view.stat(path), tracked, await this.#hasModes());
    if (change !== "unsure") return change;
    return (await this.read(path, tracked))?.oid === tracked.oid ? undefined : "changed";
  }

  /** As `changeTo`, for each of these paths of the index. */
  async changesTo(paths: readonly string[]): Promise<Map<string, TrackedChange>> {
    const { entries } = await this.#repository.index();
    const changes = new Map<string, TrackedChange>();
    const unsure: string[] = [];
    const hasModes = await this.#hasModes();
    for (const batch of batchesOf(paths.filter((path) => isWatched(entries.get(path) as IndexEntry)))) {
      const found = await this.#repository.view.statAll(batch);
      for (const [at, path] of batch.entries()) {
        const change = this.#glanceAt(path, found[at], entries.get(path) as IndexEntry, hasModes);
        if (change === "unsure") unsure.push(path);
        else if (change) changes.set(path, change);
      }
    }
    for await (const [path, file] of this.readAll(unsure)) {
      if (file?.oid !== entries.get(path)?.oid) changes.set(path, "changed");
    }
    return changes;
  }

  /** What can be told without reading the file. */
  #glanceAt(
    path: string,
    entry: Entry | undefined,
    tracked: IndexEntry,
    hasModes: boolean,
  ): TrackedChange | "unsure" | undefined {
    if (!entry || entry.kind === "folder") return "removed";
    if (tracked.isIntended) return "added";
    if (modeOf(entry, tracked, hasModes) !== tracked.mode) return "changed";
    if (fits(tracked.stamp, entry)) return undefined;
    if (!this.#repository.view.mayRead(path) || entry.sizeBytes > MAX_OBJECT_BYTES) return "changed";
    return "unsure";
  }

  /** Files that are neither in the index nor ignored. Another repository inside this one is passed over. */
  async untracked(): Promise<string[]> {
    const { view } = this.#repository;
    const { entries, conflicts } = await this.#repository.index();
    const { ignored } = await this.#repository.personal();
    const personal = ignored ? ignore({ ignorecase: false, allowRelativePaths: true }).add(ignored) : undefined;
    const found: string[] = [];
    const visit = async (folder: string): Promise<void> => {
      const listing = await view.list(folder);
      if (folder !== "" && listing.some(({ name }) => name === ".git")) return;
      const isIgnored = await this.ignored.testFor(folder, listing);
      const inner: string[] = [];
      for (const { name, kind } of listing) {
        const path = joinPath(folder, name);
        const isFolder = kind === "folder";
        const tracked = entries.get(path);
        if (isFolder ? tracked?.mode === MODE.submodule : tracked || conflicts.has(path)) continue;
        if (isUnsafeName(name) || isIgnored(name, isFolder) || personal?.ignores(isFolder ? `${path}/` : path))
          continue;
        if (isFolder) inner.push(path);
        else found.push(path);
      }
      for (const batch of batchesOf(inner)) await Promise.all(batch.map(visit));
    };
    await visit("");
    return found.sort();
  }

  async #hasModes(): Promise<boolean> {
    this.#fileMode ??= this.#repository.setting("core.filemode");
    return (await this.#fileMode) !== "false";
  }
}
