// Finds the folder under which a Git-ignored file is summarised.

import type { Ignore } from "ignore";
import { toText } from "../core/bytes.ts";
import type { Tree } from "../ports/tree.ts";
import { gitFolderOf } from "./path-kinds.ts";
import { joinPath, parentOf, relativeTo } from "./paths.ts";

const MAX_RULES_BYTES = 2 ** 20;

/** It reads each `.gitignore` once, so it serves one transaction. */
export class IgnoredFiles {
  readonly #tree: Tree;
  readonly #rules = new Map<string, Ignore | undefined>();
  readonly #folders = new Map<string, string | undefined>([["", undefined]]);

  constructor(tree: Tree) {
    this.#tree = tree;
  }

  /** The `.git` or outermost ignored folder that holds the path, or the path itself if only it is ignored. */
  async groupOf(path: string, isFolder: boolean): Promise<string | undefined> {
    if (isFolder && this.#folders.has(path)) return this.#folders.get(path);
    const above = gitFolderOf(path) ?? (await this.groupOf(parentOf(path), true));
    const group = above ?? ((await this.#matches(path, isFolder)) ? path : undefined);
    if (isFolder) this.#folders.set(path, group);
    return group;
  }

  /** The nearest `.gitignore` that has an opinion decides. */
  async #matches(path: string, isFolder: boolean): Promise<boolean> {
    for (let folder = parentOf(path); ; folder = parentOf(folder)) {
      if (!this.#rules.has(folder)) this.#rules.set(folder, await this.#read(folder));
      const verdict = this.#rules.get(folder)?.test(relativeTo(folder, path) + (isFolder ? "/" : ""));
      if (verdict?.ignored || verdict?.unignored) return verdict.ignored;
      if (folder === "") return false;
    }
  }

  async #read(folder: string): Promise<Ignore | undefined> {
    let text = "";
    for (const path of [joinPath(folder, ".git/info/exclude"), joinPath(folder, ".gitignore")]) {
      if ((await this.#tree.stat(path))?.kind !== "file") continue;
      text += `${toText(await this.#tree.read(path, 0, MAX_RULES_BYTES))}\n`;
    }
    if (text === "") return undefined;
    const { default: ignore } = await import("ignore");
    return ignore({ ignorecase: false, allowRelativePaths: true }).add(text);
  }
}
