// Keeps the dependency folders that a person's commands make in /workspace, so that a build can follow an install.
// They never land in the real folder, so they go into the workspace's layer, under a name that the guest cannot see.

import type { Awaitable, ListedEntry, Tree } from "../../../worker/ports/tree.ts";
import type { Machine } from "../../../worker/sandbox/port.ts";
import type { FileChange } from "../../../worker/workspace/file-change.ts";
import { andThen } from "../../../worker/workspace/files.ts";
import { cacheFolderOf } from "../../../worker/workspace/path-kinds.ts";
import { joinPath } from "../../../worker/workspace/paths.ts";
import type { InstalledSystem } from "./tree.ts";

/** Other caches are soon made again, and saving them would slow every command. */
const DEPENDENCIES = /(^|\/)(node_modules|\.venv)$/;

export interface Keeping {
  /** The opened folder, from the workspace's root. */
  readonly scope: string;
  /** Gives the layer as it then is. Left out, as in a dry run, the folders are only shown. */
  readonly save?: (system: InstalledSystem, changes: readonly FileChange[]) => Promise<InstalledSystem>;
  readonly onFailure: (error: unknown) => void;
}

function dependenciesOf(path: string): string | undefined {
  const folder = cacheFolderOf(path);
  return folder !== undefined && DEPENDENCIES.test(folder) ? folder : undefined;
}

/** A dependency folder that the real folder has is shown as it is there, and none of it is kept. */
export function withDependencies(
  machine: Machine,
  opened: InstalledSystem,
  { scope, save, onFailure }: Keeping,
): Machine {
  const inLayer = (path: string): string => ["workspace", scope, path].filter(Boolean).join("/");
  const saved = new Set<string | undefined>();
  let system = opened;
  let real: Tree;

  const ask = <T>(path: string, question: (tree: Tree, path: string) => Awaitable<T>): Awaitable<T> => {
    const folder = dependenciesOf(path);
    if (folder === undefined || !system.tree.stat(inLayer(folder))) return question(real, path);
    return andThen(real.stat(folder), (own) => (own ? question(real, path) : question(system.tree, inLayer(path))));
  };
  const withKept = (path: string, listed: readonly ListedEntry[]): readonly ListedEntry[] => {
    const isKept = ({ name }: ListedEntry): boolean =>
      dependenciesOf(joinPath(path, name)) === joinPath(path, name) && !listed.some((own) => own.name === name);
    return [...listed, ...system.tree.list(inLayer(path)).filter(isKept)];
  };
  const shown: Tree = {
    stat: (path) => ask(path, (tree, at) => tree.stat(at)),
    list: (path) =>
      andThen(
        ask(path, (tree, at) => tree.list(at)),
        (listed) => withKept(path, listed),
      ),
    read: (path, offsetBytes, lengthBytes) => ask(path, (tree, at) => tree.read(at, offsetBytes, lengthBytes)),
    readInto: (path, offsetBytes, into) =>
      dependenciesOf(path) ? undefined : real.readInto?.(path, offsetBytes, into),
  };

  const isOurs = async (path: string): Promise<boolean> => {
    const folder = dependenciesOf(path);
    return folder !== undefined && !(await real.stat(folder));
  };

  /** Neither the ledger nor the layer has both ends of a move between them. */
  const spelledOut = async (change: FileChange): Promise<FileChange[]> => {
    if (change.op !== "rename" || !((await isOurs(change.from)) || (await isOurs(change.path)))) return [change];
    const { mode, mtimeMs, sizeBytes = 0 } = (await shown.stat(change.from)) ?? {};
    const content = new Uint8Array(await shown.read(change.from, 0, sizeBytes));
    return [
      { op: "write", path: change.path, content, mode, mtimeMs },
      { op: "remove", path: change.from },
    ];
  };

  const takeChanges = async (): Promise<FileChange[]> => {
    const changes: FileChange[] = [];
    const ours: FileChange[] = [];
    for (const change of await machine.takeChanges()) changes.push(...(await spelledOut(change)));
    for (const change of changes) if (await isOurs(change.path)) ours.push(change);
    saved.clear();
    if (!save || ours.length === 0) return changes;
    try {
      system = await save(
        system,
        ours.map((change) => ({ ...change, path: inLayer(change.path) })),
      );
      for (const { path } of ours) saved.add(dependenciesOf(path));
    } catch (error) {
      // The command's other changes must still land.
      onFailure(error);
    }
    return changes;
  };

  return {
    mount: (workspace) => {
      real = workspace;
      return machine.mount(shown);
    },
    takeChanges,
    // The guest holds on only to what the layer cannot give back.
    keep: (folders) => machine.keep(folders.filter((folder) => !saved.has(folder))),
    start: (command) => machine.start(command),
    takeSystemChanges: () => machine.takeSystemChanges(),
    forward: (guestPort, hostPort) => machine.forward(guestPort, hostPort),
    unforward: (hostPort) => machine.unforward(hostPort),
    close: () => machine.close(),
  };
}
