// Turns edits to files into the ledger's operations: one for each file, and one for each changed part.

import type { Operation } from "../ledger/change-set.ts";
import type { Contents } from "./contents.ts";
import type { Engine } from "./engine.ts";
import { type Edit, type FileState, fileElement, sameContent } from "./file-state.ts";
import type { Clash } from "./format.ts";
import type { IgnoredFiles } from "./ignored.ts";
import { partOperations } from "./part-operations.ts";
import { isGitRef, isSecret, runsCode } from "./path-kinds.ts";
import { byPath, relativeTo } from "./paths.ts";
import { hasParts } from "./versions.ts";

/** An edit set against what is there now: its `before` is the current state, of this version. */
export interface Rebased extends Edit {
  readonly version: number;
  readonly merged?: true;
  /** Says in one sentence why the edit cannot be applied. */
  readonly conflict?: string;
  /** The parts that are in conflict. `after` then holds all else that the file now has. */
  readonly clashes?: readonly Clash[];
}

export interface Workings {
  readonly engine: Engine;
  readonly contents: Contents;
  readonly ignored: Pick<IgnoredFiles, "groupOf">;
}

/** No element ever reaches it, so the core refuses whatever the engine could not rebase. */
const STALE_VERSION = 999_999_999;

/** Whether an agent needs a person for this edit, whatever the mode. */
export function isProtected({ scope }: Engine, edit: Edit, ownBranch?: string): boolean {
  const { path, before, after, guarded, fetched } = edit;
  if ((before?.kind ?? "folder") === "folder" && (after?.kind ?? "folder") === "folder") return false;
  // Git keeps a log beside each ref.
  const isOwn =
    ownBranch !== undefined &&
    [`refs/heads/${ownBranch}`, `logs/refs/heads/${ownBranch}`, "logs/HEAD"].includes(path.replace(/^\.git\//, ""));
  return guarded || isSecret(path) || runsCode(relativeTo(scope, path)) || (isGitRef(path) && !isOwn && !fetched);
}

export function groupOf({ ignored }: Workings, { path, before, after }: Edit): Promise<string | undefined> {
  return ignored.groupOf(path, (after ?? before)?.kind === "folder");
}

export async function operationsOf(
  workings: Workings,
  edits: readonly Rebased[],
  ownBranch?: string,
): Promise<Operation[]> {
  const befores = new Map(edits.map(({ path, before }) => [path, before]));
  const renamed = new Set(edits.map(({ from }) => from));
  const files: Operation<FileState>[] = [];
  const parts: Operation[][] = [];
  for (const edit of edits.toSorted(byPath)) {
    const { path, before, after, version, merged } = edit;
    const from = edit.from !== undefined && befores.has(edit.from) ? edit.from : undefined;
    const isSameFile = before?.kind === "file" && !renamed.has(path);
    let id: string | undefined;
    if (from !== undefined) id = befores.get(from)?.id ?? from;
    else if (isSameFile) id = before.id;
    else if (version > 0 || before) id = `${path}@${version}`;
    files.push({
      element: fileElement(path),
      base: edit.conflict ? STALE_VERSION : version,
      before,
      after: after?.kind === "file" ? { ...after, id } : after,
      protected: isProtected(workings.engine, edit, ownBranch) || undefined,
      merged,
      from: from === undefined ? undefined : fileElement(from),
      group: await groupOf(workings, edit),
    });
    // A renamed file's parts go with it.
    const inPlace = isSameFile ? before : undefined;
    const old = from === undefined ? inPlace : { ...(befores.get(from) as FileState), id };
    if ((old || edit.evidence) && !edit.conflict && hasParts(path) && !sameContent(old, after)) {
      parts.push(await partOperations(workings, { ...edit, before: old }, old?.id ?? id ?? path));
    }
  }
  return [...(files as unknown as Operation[]), ...parts.flat()];
}
