// Hears of what changes in a real folder. It watches no folder that Git ignores, and none of dependencies.

import { type FSWatcher, lstatSync, watch } from "node:fs";
import { join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { isSyncable } from "../../../worker/sync/protocol.ts";
import { syncablePaths } from "../../../worker/sync/survey.ts";
import type { Engine } from "../../../worker/workspace/engine.ts";
import { IgnoredFiles } from "../../../worker/workspace/ignored.ts";
import { isWithin, joinPath, STAGING_PREFIX } from "../../../worker/workspace/paths.ts";

/** Linux gives each user a limited number of watches, and editors need theirs. */
const MAX_FOLDERS = 8192;
const SETTLE_MS = 30;

/** `folder` is where the engine's scope is on the disk. Gives the function that stops it. */
export function watchFolder(folder: string, engine: Engine, onChange: (paths: string[]) => void): () => void {
  const watchers = new Map<string, FSWatcher>();
  const changed = new Set<string>();
  let timer: NodeJS.Timeout | undefined;
  let isStopped = false;

  const add = (path: string): void => {
    if (isStopped || watchers.size >= MAX_FOLDERS) return;
    watchers.get(path)?.close();
    const hear = (_kind: string, name: string | null): void => {
      if (name === null || name.startsWith(STAGING_PREFIX)) return;
      changed.add(joinPath(path, name));
      timer ??= setTimeout(() => tell().catch(() => {}), SETTLE_MS);
    };
    try {
      watchers.set(
        path,
        watch(join(folder, path), { persistent: false }, hear).on("error", () => {}),
      );
    } catch {
      // It has gone, may not be read, or the watches have run out.
    }
  };
  /** Gives what the folder holds, which may have arrived before it was watched. */
  const addAll = async (root: string): Promise<string[]> => {
    const found: string[] = [];
    add(root);
    for await (const { path, kind } of syncablePaths(engine, root)) {
      if (isStopped || watchers.size >= MAX_FOLDERS) break;
      if (root !== "") found.push(path);
      if (kind !== "folder") continue;
      add(path);
      if (watchers.size % 16 === 0) await nextTurn();
    }
    return found;
  };
  const isFolder = (path: string): boolean => {
    try {
      return lstatSync(join(folder, path)).isDirectory();
    } catch {
      return false;
    }
  };
  const tell = async (): Promise<void> => {
    let paths = [...changed];
    changed.clear();
    timer = undefined;
    const ignored = new IgnoredFiles(engine.files);
    for (const path of paths) {
      for (const [inner, watcher] of watchers.has(path) ? watchers : []) {
        if (isWithin(path, inner) && watchers.delete(inner)) watcher.close();
      }
      if (isFolder(path) && isSyncable(path, "folder") && !(await ignored.groupOf(joinPath(engine.scope, path), true)))
        paths = paths.concat(await addAll(path));
    }
    if (!isStopped) onChange([...new Set(paths)]);
  };

  addAll("").catch(() => {});
  return () => {
    isStopped = true;
    clearTimeout(timer);
    for (const watcher of watchers.values()) watcher.close();
  };
}
