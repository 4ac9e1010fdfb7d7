// Saves what a guest installs, after each command: its writes outside /workspace, and its dependency folders.

import type { WithDependencies } from "../installed/dependencies.ts";
import type { InstalledSystem } from "../installed/system.ts";
import type { Tree } from "../ports/tree.ts";
import type { FileChange } from "../workspace/file-change.ts";
import type { Kept } from "./port.ts";

/** Locks, sockets and process ids mean nothing to the next sandbox. */
const PASSING = /^run\//;
/** Caches and histories change all the time, and are kept without a word. */
const WORTH_SAYING = /^(?!root\/\.|var\/)(?!.*__pycache__)/;

type Rename = Extract<FileChange, { op: "rename" }>;

async function spellOut(
  changes: readonly FileChange[],
  tree: Tree,
  isWanted: (rename: Rename) => Promise<boolean> | boolean,
): Promise<FileChange[]> {
  const plain: FileChange[] = [];
  for (const change of changes) {
    if (change.op !== "rename" || !(await isWanted(change))) plain.push(change);
    else {
      const { mode, mtimeMs, sizeBytes = 0 } = (await tree.stat(change.from)) ?? {};
      const content = new Uint8Array(await tree.read(change.from, 0, sizeBytes));
      plain.push({ op: "write", path: change.path, content, mode, mtimeMs }, { op: "remove", path: change.from });
    }
  }
  return plain;
}

export class Keeper {
  readonly #installed: InstalledSystem;
  /** What the guest has outside /workspace, which stays as it was when the sandbox opened. */
  readonly #system: Tree;
  #workspace: WithDependencies | undefined;
  #taken: readonly FileChange[] = [];

  constructor(installed: InstalledSystem, system: Tree) {
    this.#installed = installed;
    this.#system = system;
  }

  /** The tree to mount for a workspace. */
  show(workspace: Tree): Tree {
    this.#taken = [];
    this.#workspace = this.#installed.withDependencies(workspace);
    return this.#workspace ?? workspace;
  }

  /** Gives the changes of /workspace as they are to land, and holds on to them for `save`. */
  async note(changes: FileChange[]): Promise<FileChange[]> {
    const workspace = this.#workspace;
    if (!workspace) return changes;
    const plain = await spellOut(changes, workspace, (rename) => workspace.isCrossing(rename));
    this.#taken = plain.filter(({ path }) => workspace.mayKeep(path));
    // The bytes that are given out may be handed to another thread.
    const held = new Set(this.#taken);
    return plain.map((change) =>
      change.op === "write" && held.has(change) ? { ...change, content: change.content.slice() } : change,
    );
  }

  /** `left` are the folders whose changes did not land. Those that the layer now holds are given back as `saved`. */
  async save(left: readonly string[], takeSystem: () => Promise<FileChange[]>): Promise<Kept & { saved: string[] }> {
    if (this.#installed.isReadOnly) return { saved: [] };
    try {
      const kept = await this.#workspace?.toKeep(left, this.#taken);
      const lasting = (await takeSystem()).filter(({ op, path }) => op === "folder" || !PASSING.test(path));
      const changes = [...(await spellOut(lasting, this.#system, () => true)), ...(kept?.changes ?? [])];
      if (changes.length > 0) await this.#installed.save(changes);
      return { saved: kept?.folders ?? [], hasInstalled: lasting.some(({ path }) => WORTH_SAYING.test(path)) };
    } catch (error) {
      // The command's other changes have landed, and its result must still be told.
      return { saved: [], problem: `What was installed could not be kept: ${(error as Error).message}` };
    }
  }
}
