// Lands what a person brings in, as one commit.

import { toText } from "../core/bytes.ts";
import { type OnProgress, stretchOf } from "../ports/progress.ts";
import type { Tree } from "../ports/tree.ts";
import type { FileChange } from "../workspace/file-change.ts";
import { gitFolderOf, isSecret } from "../workspace/path-kinds.ts";
import { checkPath, joinPath, parentOf } from "../workspace/paths.ts";
import type { Landing, View } from "../workspace/view.ts";
import { throwUnlessLanded } from "./files.ts";
import { walk } from "./walk.ts";

export type Arrival = { readonly path: string } & (
  | { readonly kind: "file"; readonly mode?: number; read(): Uint8Array }
  | { readonly kind: "folder" }
  | { readonly kind: "link"; readonly target: string }
);

export interface Destination {
  readonly folder: string;
  readonly reason: string;
  /** What to do with a file that is already there. Left out, nothing is imported while there is any. */
  readonly existing?: "replace" | "keep";
}

interface Import extends Destination {
  /** A room's hub would refuse the whole commit for one secret file. */
  readonly leavesOutSecrets: boolean;
}

export type Imported =
  | {
      readonly added: number;
      /** How many entries were Git's metadata or an archiver's litter. */
      readonly leftOut: number;
      /** Those that may lead out of the workspace, or all of them where its folder can hold none. */
      readonly linksLeftOut: readonly string[];
      /** Only at a room's hub, which holds no secret files. */
      readonly secretsLeftOut: readonly string[];
    }
  | { readonly existing: readonly string[] };

const ARCHIVER_LITTER = /(^|\/)(__MACOSX(\/|$)|\.DS_Store$)/;
const SCRIPT_MODE = 0o755;
/** The share of an import's time that goes on unpacking. */
const UNPACKING = 0.1;

export const isMetadata = (path: string): boolean => gitFolderOf(path) !== undefined || ARCHIVER_LITTER.test(path);

/**
 * Bothy follows no link out of a workspace, but a person's other programs would. Only a `..` at the start is sure to
 * climb one real folder, since any name before it could be another link.
 */
function staysInside(path: string, target: string): boolean {
  const isRootedOrForWindows = /^\/|^[a-z]:|\\/i.test(target);
  const names = target.split("/").filter((name) => name !== "" && name !== ".");
  const climbs = names.lastIndexOf("..") + 1;
  const depth = path.split("/").length - 1;
  return !isRootedOrForWindows && climbs <= depth && names.slice(0, climbs).every((name) => name === "..");
}

/** It lists only the folders that lead to these paths, however large the workspace is. */
async function takenAmong(tree: Tree, folder: string, paths: readonly string[]): Promise<Set<string>> {
  const onTheWay = new Set<string>();
  for (const path of paths) {
    for (let above = path; !onTheWay.has(above); above = parentOf(above)) onTheWay.add(above);
  }
  const found = await walk(tree, folder, (path) => onTheWay.has(path));
  return new Set(found.map(({ path }) => path));
}

function changeOf(arrival: Arrival, isNew: boolean): FileChange {
  const { kind, path } = arrival;
  if (kind === "folder") return { op: "folder", path };
  if (kind === "link") return { op: "link", path, target: arrival.target };
  const content = arrival.read();
  // A browser is told no modes, and a project's scripts should run.
  const isNewScript = isNew && toText(content.subarray(0, 2)) === "#!";
  return { op: "write", path, content, mode: arrival.mode ?? (isNewScript ? SCRIPT_MODE : undefined) };
}

export async function importInto(
  view: View,
  arrivals: readonly Arrival[],
  { folder, reason, existing, leavesOutSecrets }: Import,
  onProgress: OnProgress,
): Promise<Imported> {
  const named = arrivals.filter(({ path }) => path !== "");
  const wanted = named.filter(({ path }) => !isMetadata(path));
  // Of two entries with one name the later is the newer, as in a zip that was added to.
  const placed = new Map<string, Arrival>();
  const linksLeftOut: string[] = [];
  const secretsLeftOut: string[] = [];
  for (const arrival of wanted) {
    const path = joinPath(folder, checkPath(arrival.path));
    if (leavesOutSecrets && arrival.kind !== "folder" && isSecret(path)) secretsLeftOut.push(path);
    else if (arrival.kind === "link" && !staysInside(path, arrival.target)) linksLeftOut.push(path);
    else placed.set(path, { ...arrival, path });
  }

  const taken = await takenAmong(view, folder, [...placed.keys()]);
  const clashes = [...placed.values()].filter(({ kind, path }) => kind !== "folder" && taken.has(path));
  if (clashes.length > 0 && !existing) return { existing: clashes.map(({ path }) => path) };
  const fresh = [...placed.values()].filter(({ path }) => !taken.has(path));
  const chosen = existing === "replace" ? [...fresh, ...clashes] : fresh;

  let changes = chosen.map((arrival, index) => {
    onProgress((UNPACKING * index) / chosen.length);
    return changeOf(arrival, !taken.has(arrival.path));
  });
  const land = (): Promise<Landing> => view.land(changes, { reason, onProgress: stretchOf(onProgress, UNPACKING, 1) });
  let landing = await land();
  if (landing.outcome === "refused" && landing.why === "no-links") {
    for (const { op, path } of changes) if (op === "link") linksLeftOut.push(path);
    changes = changes.filter(({ op }) => op !== "link");
    landing = await land();
  }
  throwUnlessLanded(landing);
  const added = changes.filter(({ op }) => op !== "folder").length;
  return { added, leftOut: named.length - wanted.length, linksLeftOut, secretsLeftOut };
}
