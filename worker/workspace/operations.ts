// Turns edits to files into the ledger's operations: one for each file, and one for each changed part.

import type { Operation } from "../ledger/change-set.ts";
import type { Contents } from "./contents.ts";
import type { Engine } from "./engine.ts";
import { type Edit, type FileState, fileElement, partElement, sameContent } from "./file-state.ts";
import { changedParts, type Parts } from "./format.ts";
import type { IgnoredFiles } from "./ignored.ts";
import { isGitRef, isSecret, runsCode } from "./path-kinds.ts";
import { byPath, relativeTo } from "./paths.ts";

/** An edit set against what is there now: its `before` is the current state, of this version. */
export interface Rebased extends Edit {
  readonly version: number;
  readonly merged?: true;
  /** Says in one sentence why the edit cannot be applied. */
  readonly conflict?: string;
}

export interface Workings {
  readonly engine: Engine;
  readonly contents: Contents;
  readonly ignored: IgnoredFiles;
}

/** No element ever reaches it, so the core refuses whatever the engine could not rebase. */
const STALE_VERSION = 999_999_999;

/** Whether an agent needs a person for this edit, whatever the mode. */
export function isProtected({ scope }: Engine, { path, before, after }: Edit, mayCommit = false): boolean {
  if ((before?.kind ?? "folder") === "folder" && (after?.kind ?? "folder") === "folder") return false;
  return isSecret(path) || runsCode(relativeTo(scope, path)) || (!mayCommit && isGitRef(path));
}

export function groupOf({ ignored }: Workings, { path, before, after }: Edit): Promise<string | undefined> {
  return ignored.groupOf(path, (after ?? before)?.kind === "folder");
}

/** The file's parts, if it has a format and is not secret. */
export async function partsOf(
  { engine, contents }: Workings,
  path: string,
  state?: FileState,
): Promise<Parts | undefined> {
  const format = state?.kind === "file" && !isSecret(path) ? engine.formatOf(path) : undefined;
  return format && state && (await contents.has(state)) ? format.split(await contents.bytes(state)) : undefined;
}

async function partOperations(workings: Workings, { path, before, after }: Rebased): Promise<Operation[]> {
  const { engine } = workings;
  const old = await partsOf(workings, path, before);
  if (!old) return [];
  // Removing the file, or replacing it with something else, removes every part, protected ones too.
  const changed = [...changedParts(old, (await partsOf(workings, path, after)) ?? new Map())];
  const names = changed.map(([part]) => partElement(before?.id ?? path, part));
  const elements = await engine.ledger.elements(names);
  const format = engine.formatOf(path);
  return changed.map(([part, value], index) => ({
    element: names[index] as string,
    base: elements[index]?.version ?? 0,
    before: old.get(part),
    after: value,
    protected: format?.protects?.(old.get(part), value) || undefined,
  }));
}

export async function operationsOf(
  workings: Workings,
  edits: readonly Rebased[],
  mayCommit?: boolean,
): Promise<Operation[]> {
  const befores = new Map(edits.map(({ path, before }) => [path, before]));
  const renamed = new Set(edits.map(({ from }) => from));
  const files: Operation<FileState>[] = [];
  const parts: Operation[][] = [];
  for (const edit of edits.toSorted(byPath)) {
    const { path, before, after, version, merged } = edit;
    const from = edit.from !== undefined && befores.has(edit.from) ? edit.from : undefined;
    const isSameFile = before?.kind === "file" && !renamed.has(path);
    let id = isSameFile ? before.id : version > 0 || before ? `${path}@${version}` : undefined;
    if (from !== undefined) id = befores.get(from)?.id ?? from;
    files.push({
      element: fileElement(path),
      base: edit.conflict ? STALE_VERSION : version,
      before,
      after: after?.kind === "file" ? { ...after, id } : after,
      protected: isProtected(workings.engine, edit, mayCommit) || undefined,
      merged,
      from: from === undefined ? undefined : fileElement(from),
      group: await groupOf(workings, edit),
    });
    // A renamed file's parts go with it.
    const old = from === undefined ? (isSameFile ? before : undefined) : { ...(befores.get(from) as FileState), id };
    if (old && !edit.conflict && workings.engine.formatOf(path) && !sameContent(old, after)) {
      parts.push(await partOperations(workings, { ...edit, before: old }));
    }
  }
  return [...(files as unknown as Operation[]), ...parts.flat()];
}
