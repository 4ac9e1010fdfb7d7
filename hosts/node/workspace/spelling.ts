// On a disk that ignores case, `.ENV` finds `.env`. This tells a file's own name from such a second one.

import * as fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { entriesOf, lstatOf, realPathOf } from "./byte-names.ts";

function swapCase(name: string): string {
  return name === name.toUpperCase() ? name.toLowerCase() : name.toUpperCase();
}

const hasCase = (name: string): boolean => swapCase(name) !== name;

function firstWithCase(folder: string): string | undefined {
  const entries = fs.opendirSync(folder);
  try {
    let entry = entries.readSync();
    while (entry && !hasCase(entry.name)) entry = entries.readSync();
    return entry?.name;
  } finally {
    entries.closeSync();
  }
}

/** An empty folder is judged by its own name. */
function ignoresCase(root: string): boolean {
  const place = join(root, firstWithCase(root) ?? "");
  if (!hasCase(basename(place))) return process.platform !== "linux";
  const folder = dirname(place);
  const twin = swapCase(basename(place));
  return lstatOf(join(folder, twin)) !== undefined && !fs.readdirSync(folder).includes(twin);
}

export class Spelling {
  readonly #root: string;
  #folds: boolean | undefined;
  #listed: { readonly folder: string; readonly changedMs?: number; readonly names: Set<string> } | undefined;

  constructor(root: string) {
    this.#root = root;
  }

  folds(): boolean {
    this.#folds ??= ignoresCase(this.#root);
    return this.#folds;
  }

  /**
   * Something is at `place`.
   * A real path has the disk's spelling on macOS and Windows, but a link has none of its own.
   */
  isOwn(place: string, isLink: boolean): boolean {
    if (process.platform !== "linux" && !isLink) return realPathOf(place) === place;
    return place === this.#root || !this.folds() || this.#isListed(place);
  }

  #isListed(place: string): boolean {
    const folder = dirname(place);
    const name = basename(place);
    const changedMs = lstatOf(folder)?.ctimeMs;
    const known = this.#listed;
    if (known?.folder === folder && known.changedMs === changedMs && known.names.has(name)) return true;
    this.#listed = { folder, changedMs, names: new Set(entriesOf(folder).map(([each]) => each)) };
    return this.#listed.names.has(name);
  }
}
