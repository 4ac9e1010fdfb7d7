// Remembers which paths the guest changed and what was there before, and reports them to the host.

import { Tlb } from "../../memory/tlb";
import { Mode } from "../abi/files";
import { bytesOf } from "../bytes";
import { toMilliseconds } from "../clock";
import { Kind, touched } from "../host";
import { Entry, generationOf, nextWorkspaceGeneration, PINNED, Zone } from "./entry";
import { dropWorkspacePages } from "./file-pages";
import { Folder } from "./folder";
import { Inode, Link } from "./inode";
import { Regular } from "./regular";

/** For each zone that has a tree: what the tree has at each touched path. */
const journals: Map<string, Kind>[] = [new Map<string, Kind>(), new Map<string, Kind>()];
/** The workspace's entries as last reported, which stay the guest's own until the next mount. */
let reported: Entry[] = [];
/** Where files whose bytes are still in the tree were reported to be. */
const reportedPaths = new Map<Regular, string>();

function isJournalled(entry: Entry): bool {
  return entry.folder.zone !== Zone.SCRATCH && !entry.folder.isKept;
}

/** Call it before the entry, or its inode, changes. */
export function noteEntry(entry: Entry): void {
  const inode = entry.inode;
  notePath(entry, inode ? inode.kind : Kind.NONE);
}

/** `before` counts only if the entry's path has not been noted yet. */
export function notePath(entry: Entry, before: Kind): void {
  entry.generation = PINNED;
  if (!isJournalled(entry)) return;
  const journal = journals[entry.folder.zone];
  const path = entry.treePath();
  if (!journal.has(path)) journal.set(path, before);
}

/** False when the tree surely has nothing at the path, so that a short-lived file leaves no trace. */
export function noteRemoval(entry: Entry): bool {
  noteEntry(entry);
  if (!isJournalled(entry)) return true;
  const journal = journals[entry.folder.zone];
  const path = entry.treePath();
  if (journal.get(path) !== Kind.NONE || !entry.folder.isListed) return true;
  journal.delete(path);
  return false;
}

function knownEntry(top: Folder, path: string): Entry | null {
  const names = path.split("/");
  let entry: Entry | null = null;
  let inode: Inode | null = top;
  for (let i = 0; i < names.length; i++) {
    if (!inode || !inode.isFolder || !(inode as Folder).names.has(names[i])) return null;
    entry = (inode as Folder).names.get(names[i]);
    inode = entry.inode;
  }
  return entry;
}

function report(path: string, before: Kind, inode: Inode | null): void {
  const now = inode ? inode.kind : Kind.NONE;
  if (!inode || now === Kind.NONE) {
    if (before !== Kind.NONE) touched(bytesOf(path), path.length, before, now, 0, 0, 0, false, 0, 0);
    return;
  }
  const origin = now === Kind.LINK ? (inode as Link).target() : now === Kind.FILE ? (inode as Regular).origin : "";
  touched(
    bytesOf(path),
    path.length,
    before,
    now,
    inode.mode & Mode.PERMISSIONS,
    toMilliseconds(inode.modifyTime),
    now === Kind.FILE ? f64(inode.size()) : 0,
    inode.hasNewAttributes,
    bytesOf(origin),
    origin.length,
  );
  if (now === Kind.FILE && origin.length === 0) (inode as Regular).reportContent();
}

/** Reports and forgets a zone's touched paths. */
export function takeChanges(top: Folder): void {
  const journal = journals[top.zone];
  const paths = journal.keys();
  const entries: Entry[] = [];
  for (let i = 0; i < paths.length; i++) {
    const entry = knownEntry(top, paths[i]);
    report(paths[i], journal.get(paths[i]), entry ? entry.inode : null);
    if (!entry) continue;
    entries.push(entry);
    const inode = entry.inode;
    if (top.zone === Zone.WORKSPACE && inode && inode.kind === Kind.FILE && (inode as Regular).origin.length > 0) {
      reportedPaths.set(inode as Regular, paths[i]);
    }
  }
  journal.clear();
  for (let i = 0; i < entries.length; i++) {
    const inode = entries[i].inode;
    if (inode) inode.isTouched = inode.hasNewAttributes = false;
  }
  // The next write through a shared mapping must touch its file again.
  Tlb.flush();
  if (top.zone === Zone.WORKSPACE) reported = reported.concat(entries);
}

function markKept(folder: Folder): void {
  folder.isKept = true;
  const entries = folder.names.values();
  for (let i = 0; i < entries.length; i++) {
    const inode = entries[i].inode;
    if (inode && inode.isFolder) markKept(inode as Folder);
  }
}

/** What was reported at or under the path did not land, and stays as the guest has it. */
export function keep(workspace: Folder, path: string): void {
  const entry = knownEntry(workspace, path);
  if (!entry) return;
  const inode = entry.inode;
  if (inode && inode.isFolder) markKept(inode as Folder);
  const index = reported.indexOf(entry);
  if (index >= 0) reported.splice(index, 1);
}

/** From now on the host's new tree speaks for all that was reported and not touched again. */
export function remountWorkspace(): void {
  const generation = generationOf(Zone.WORKSPACE);
  // The bytes went with the landing, even if the guest has moved or removed the file since.
  const moved = reportedPaths.keys();
  for (let i = 0; i < moved.length; i++) {
    const isKept = moved[i].entries.length > 0 && moved[i].entries[0].folder.isKept;
    if (!isKept && moved[i].origin.length > 0) moved[i].landedAt(reportedPaths.get(moved[i]));
  }
  reportedPaths.clear();
  for (let i = 0; i < reported.length; i++) {
    const entry = reported[i];
    const inode = entry.inode;
    if (entry.folder.zone !== Zone.WORKSPACE || entry.folder.isKept || entry.folder.isRemoved) continue;
    const path = entry.treePath();
    if (journals[Zone.WORKSPACE].has(path) || (inode && inode.kind === Kind.NONE)) continue;
    entry.generation = generation;
    entry.refund();
    if (inode && inode.isFolder) (inode as Folder).listed = min((inode as Folder).listed, generation);
    else if (inode && inode.kind === Kind.FILE) (inode as Regular).landedAt(path);
  }
  reported = [];
  nextWorkspaceGeneration();
  dropWorkspacePages();
}
