// What a person's own sandbox starts from, and what is kept of it afterwards.

import type { Tree } from "../../worker/ports/tree.ts";
import type { Machine, SandboxOptions } from "../../worker/sandbox/port.ts";
import type { FileChange } from "../../worker/workspace/file-change.ts";
import type { InstalledSystem } from "../node/installed/tree.ts";
import { openSystemTree } from "../node/system-tree.ts";

export interface System {
  readonly tree: Tree;
  /** The machine, with the workspace's kept dependency folders. */
  wrap(machine: Machine): Machine;
  /** Keeps what was written outside /workspace. */
  save(machine: Machine): Promise<void>;
}

/** Locks, sockets and process ids mean nothing to the next sandbox. */
const PASSING = /^run\//;
/** Caches and histories change all the time, and are kept without a word. */
const WORTH_SAYING = /^(?!root\/\.|var\/)(?!.*__pycache__)/;

async function store(system: InstalledSystem, changes: readonly FileChange[]): Promise<void> {
  await (await import("../node/installed/save.ts")).saveInstalled(system, changes);
}

export async function openSystem(
  options: SandboxOptions,
  scope: string,
  isDryRun: boolean | undefined,
  say: (sentence: string) => void,
): Promise<System> {
  const { installed } = options;
  if (installed === undefined)
    return { tree: await openSystemTree(options), wrap: (machine) => machine, save: async () => {} };
  const [{ openInstalled }, { withDependencies }] = await Promise.all([
    import("../node/installed/tree.ts"),
    import("../node/installed/dependencies.ts"),
  ]);
  const system = await openInstalled(installed, options, true);
  const storeAndReopen = (current: InstalledSystem, changes: readonly FileChange[]): Promise<InstalledSystem> =>
    store(current, changes).then(() => openInstalled(installed, { with: options.with }, true));
  const onFailure = (error: unknown): void => say(`Dependency folders could not be kept: ${(error as Error).message}`);
  return {
    tree: system.tree,
    wrap: (machine) =>
      withDependencies(machine, system, { scope, save: isDryRun ? undefined : storeAndReopen, onFailure }),
    async save(machine): Promise<void> {
      const changes = (await machine.takeSystemChanges()).filter(
        ({ op, path }) => op === "folder" || !PASSING.test(path),
      );
      if (changes.length > 0) await store(system, changes);
      if (!changes.some(({ path }) => WORTH_SAYING.test(path))) return;
      say("What changed outside /workspace stays in this workspace's sandbox, until `bothy env reset`.");
    },
  };
}
