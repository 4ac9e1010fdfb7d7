// Finds the folder under which a Git-ignored file is summarised.

import type { Ignore } from "ignore";
import type { ListedEntry, Tree } from "../ports/tree.ts";
import { gitFolderOf } from "./path-kinds.ts";
import { joinPath, nameOf, parentOf, relativeTo } from "./paths.ts";

const MAX_RULES_BYTES = 2 ** 20;

type Test = (name: string, isFolder: boolean) => boolean;

interface Rules {
  readonly matcher: Ignore;
  /** A path that any rule matches holds some plain part of that rule, in its name or further up. Most hold none. */
  readonly inName: RegExp;
  readonly inPath: RegExp;
}

function hintsOf(text: string): Omit<Rules, "matcher"> {
  const plainPart = (glob: string): string =>
    (glob.replace(/[[\\].*/, "").match(/[\w.~-]+/g) ?? []).reduce((a, b) => (b.length > a.length ? b : a), "");
  const anyOf = (parts: string[]): RegExp =>
    new RegExp(parts.length > 0 ? parts.join("|").replaceAll(".", "\\.") : "(?!)");
  const inName: string[] = [];
  const inPath: string[] = [];
  for (const rule of text.split(/\r?\n/).filter((line) => line.trim() !== "" && !line.startsWith("#"))) {
    const part = /\[.*\//.test(rule) ? "" : plainPart(nameOf(rule.trimEnd().replace(/\/$/, "")));
    if (part) inName.push(part);
    else inPath.push(plainPart(rule));
  }
  return { inName: anyOf(inName), inPath: anyOf(inPath) };
}

/** It reads each `.gitignore` once, so it serves one transaction. */
export class IgnoredFiles {
  readonly #tree: Tree;
  readonly #rules = new Map<string, Rules | undefined>();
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

  /** Reads the rules above all these paths at once, for a store that is slow to answer one by one. */
  async readAhead(paths: readonly string[]): Promise<void> {
    const folders = new Set<string>();
    for (const path of paths) {
      for (let above = parentOf(path); !folders.has(above); above = parentOf(above)) folders.add(above);
    }
    const unread = [...folders].filter((folder) => !this.#rules.has(folder));
    await Promise.all(unread.map(async (folder) => this.#rules.set(folder, await this.#read(folder))));
  }

  /** For a walk: tests each entry of a folder that is not itself ignored, with no wait. */
  async testFor(folder: string, entries: readonly ListedEntry[]): Promise<Test> {
    if (!entries.some(({ name }) => name === ".gitignore" || name === ".git")) this.#rules.set(folder, undefined);
    return this.#testIn(folder);
  }

  async #matches(path: string, isFolder: boolean): Promise<boolean> {
    return (await this.#testIn(parentOf(path)))(nameOf(path), isFolder);
  }

  /** The nearest `.gitignore` that has an opinion decides. */
  async #testIn(folder: string): Promise<Test> {
    const above: [rules: Rules, way: string][] = [];
    for (let holder = folder; ; holder = parentOf(holder)) {
      if (!this.#rules.has(holder)) this.#rules.set(holder, await this.#read(holder));
      const rules = this.#rules.get(holder);
      if (rules) above.push([rules, relativeTo(holder, folder)]);
      if (holder === "") break;
    }
    return (name, isFolder) => {
      for (const [{ matcher, inName, inPath }, way] of above) {
        const path = joinPath(way, name);
        if (!inName.test(name) && !inPath.test(path)) continue;
        const verdict = matcher.test(path + (isFolder ? "/" : ""));
        if (verdict.ignored || verdict.unignored) return verdict.ignored;
      }
      return false;
    };
  }

  async #read(folder: string): Promise<Rules | undefined> {
    let text = "";
    for (const path of [joinPath(folder, ".git/info/exclude"), joinPath(folder, ".gitignore")]) {
      if ((await this.#tree.stat(path))?.kind !== "file") continue;
      text += `${new TextDecoder().decode(await this.#tree.read(path, 0, MAX_RULES_BYTES))}\n`;
    }
    if (text === "") return undefined;
    const { default: ignore } = await import("ignore");
    return { matcher: ignore({ ignorecase: false, allowRelativePaths: true }).add(text), ...hintsOf(text) };
  }
}
