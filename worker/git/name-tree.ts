// Tells what is in each folder, of names such as `refs/heads/main`, without going through them all.

import { nameOf, parentOf } from "../workspace/paths.ts";

export class NameTree {
  readonly #folders = new Map<string, Set<string>>();

  /** Empty for what is no folder. */
  namesIn(folder: string): ReadonlySet<string> {
    return this.#folders.get(folder) ?? new Set();
  }

  add(path: string): void {
    const parent = parentOf(path);
    if (!this.#folders.has(parent)) {
      this.#folders.set(parent, new Set());
      if (parent !== "") this.add(parent);
    }
    this.#folders.get(parent)?.add(nameOf(path));
  }

  /** A folder goes with the last thing in it. */
  delete(path: string): void {
    const parent = parentOf(path);
    const names = this.#folders.get(parent);
    if (this.#folders.has(path) || !names?.delete(nameOf(path)) || names.size > 0) return;
    this.#folders.delete(parent);
    if (parent !== "") this.delete(parent);
  }
}
