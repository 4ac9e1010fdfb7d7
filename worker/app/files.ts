// A person's own reading, editing and arranging of files. Each `reason` goes on the receipt, in the person's language.

import { inStyleOf, isUtf8 } from "../agent/tools/text.ts";
import { toBytes, toText } from "../core/bytes.ts";
import { BothyError } from "../errors.ts";
import type { OnProgress } from "../ports/progress.ts";
import type { ListedEntry } from "../ports/tree.ts";
import { sheetKindOf } from "../sheets/kinds.ts";
import type { FileChange } from "../workspace/file-change.ts";
import { isWithin, resolvePath } from "../workspace/paths.ts";
import { isBinary } from "../workspace/rebase.ts";
import type { TrashEntry } from "../workspace/upkeep/trash.ts";
import { loadFormat } from "../workspace/versions.ts";
import type { Landing, View } from "../workspace/view.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { WorkspaceView } from "../workspace/workspace-view.ts";
import type { EngineListener } from "./engine.ts";
import { progressOf } from "./progress.ts";
import { type Walked, walk } from "./walk.ts";

export type OpenedFile =
  /** It has no byte-order mark, and LF in place of CRLF. A save puts those back. */
  { readonly kind: "text"; readonly text: string } | { readonly kind: "missing" | "folder" | "too-large" | "not-text" };

export type Saved =
  | { readonly outcome: "saved" | "merged" | "proposed" }
  /** Nothing was written. `theirs` is the file as it is now. */
  | { readonly outcome: "conflict"; readonly theirs: OpenedFile };

export interface AppFiles {
  /** Folders first, then by name. */
  list(folder: string): Promise<ListedEntry[]>;
  open(path: string): Promise<OpenedFile>;
  /** Undefined when no file is there. */
  bytes(path: string): Promise<Uint8Array | undefined>;
  /** `base` is the text that the editing started from, or undefined where there was no file. */
  save(path: string, text: string, base: string | undefined, reason: string): Promise<Saved>;
  /** Makes an empty file or folder, and gives its path. */
  create(typedPath: string, kind: "file" | "folder", reason: string): Promise<string>;
  /** Renames a file or folder, and gives its new path. It replaces nothing. */
  move(from: string, typedPath: string, reason: string): Promise<string>;
  /** To the trash. A folder goes with all that it holds. */
  remove(path: string, reason: string): Promise<void>;
  trash(): Promise<TrashEntry[]>;
  restore(path: string): Promise<void>;
}

export const MAX_EDITED_BYTES = 16 * 2 ** 20;
const MAX_SHOWN_BYTES = 256 * 2 ** 20;
const byName = new Intl.Collator(undefined, { numeric: true }).compare;

export async function landOrThrow(
  view: View,
  changes: readonly FileChange[],
  reason: string,
  onProgress?: OnProgress,
): Promise<void> {
  throwUnlessLanded(await view.land(changes, { reason, onProgress }));
}

export function throwUnlessLanded(landing: Landing): void {
  if (landing.outcome === "refused") throw new BothyError("file-refused", landing.message);
  if (landing.outcome === "proposed") throw new BothyError("waits-for-review", landing.message);
}

function forEditing(stored: string): string {
  const text = stored.replace(/^\ufeff/, "");
  // Mixed line ends are left as they are, since a save could not put them back.
  return /(?<!\r)\n/.test(text) ? text : text.replaceAll("\r\n", "\n");
}

async function read(view: WorkspaceView, path: string): Promise<[OpenedFile, stored?: string]> {
  const entry = await view.stat(path);
  if (entry?.kind !== "file") return [{ kind: entry ? "folder" : "missing" }];
  if (entry.sizeBytes > MAX_EDITED_BYTES) return [{ kind: "too-large" }];
  const bytes = await view.read(path, 0, MAX_EDITED_BYTES);
  if (isBinary(bytes) || !isUtf8(bytes)) return [{ kind: "not-text" }];
  const stored = toText(bytes);
  return [{ kind: "text", text: forEditing(stored) }, stored];
}

async function freePath(view: View, typed: string): Promise<string> {
  const path = await resolvePath(view, typed.trim(), false);
  if (await view.stat(path)) throw new BothyError("path-taken", `${typed} already exists.`);
  return path;
}

/** The path itself, and then all that it holds. */
async function everythingAt(view: View, path: string): Promise<Walked[]> {
  const kind = (await view.stat(path))?.kind;
  if (!kind) throw new BothyError("bad-path", `${path} is no longer there.`);
  return [{ path, kind }, ...(kind === "folder" ? await walk(view, path) : [])];
}

/** An empty file is no workbook to Excel. */
async function blankFor(path: string): Promise<Uint8Array> {
  if (sheetKindOf(path) !== "xlsx") return new Uint8Array();
  const format = await loadFormat();
  return format.save(format.open(new Uint8Array(), path));
}

const removal = ({ path }: Walked): FileChange => ({ op: "remove", path });

export function appFiles(workspace: Workspace, emit?: EngineListener): AppFiles {
  return {
    list: async (folder) =>
      (await (await workspace.view()).list(folder))
        .filter(({ name }) => name !== ".git")
        .toSorted((a, b) => Number(b.kind === "folder") - Number(a.kind === "folder") || byName(a.name, b.name)),
    open: async (typed) => {
      const view = await workspace.view();
      return (await read(view, await view.resolve(typed)))[0];
    },
    bytes: async (typed) => {
      const view = await workspace.view();
      const path = await view.resolve(typed);
      const entry = await view.stat(path);
      if (entry?.kind !== "file") return undefined;
      if (entry.sizeBytes > MAX_SHOWN_BYTES) throw new BothyError("too-large", `${typed} is over 256 MiB.`);
      return view.read(path, 0, entry.sizeBytes);
    },
    save: async (typed, text, base, reason) => {
      const view = await workspace.view();
      const path = await view.resolve(typed);
      const [theirs, stored = ""] = await read(view, path);
      if (theirs.kind !== (base === undefined ? "missing" : "text")) return { outcome: "conflict", theirs };
      const isStale = theirs.kind === "text" && theirs.text !== base;
      const styled = (edited: string): Uint8Array => toBytes(inStyleOf(stored, edited));
      const change = {
        op: "write",
        path,
        content: styled(text),
        base: isStale ? styled(base ?? "") : undefined,
      } as const;
      if (isStale && (await view.preview([change])).files.some(({ conflict }) => conflict)) {
        return { outcome: "conflict", theirs };
      }
      const landing = await view.land([change], { reason });
      if (landing.outcome === "refused") throw new BothyError("file-refused", landing.message);
      if (landing.outcome === "proposed") return { outcome: "proposed" };
      return { outcome: landing.outcome === "committed" && landing.merged.length > 0 ? "merged" : "saved" };
    },
    create: async (typed, kind, reason) => {
      const view = await workspace.view();
      const path = await freePath(view, typed);
      const change: FileChange =
        kind === "file" ? { op: "write", path, content: await blankFor(path) } : { op: kind, path };
      await landOrThrow(view, [change], reason);
      return path;
    },
    move: async (from, typed, reason) => {
      const view = await workspace.view();
      const to = await freePath(view, typed);
      if (isWithin(from, to)) throw new BothyError("bad-path", `${from} cannot be moved into itself.`);
      const all = await everythingAt(view, from);
      const arrivals = all.map(({ path: old, kind }): FileChange => {
        const path = to + old.slice(from.length);
        return kind === "folder" ? { op: "folder", path } : { op: "rename", path, from: old };
      });
      const emptied = all.filter(({ kind }) => kind === "folder").toReversed();
      await landOrThrow(view, [...arrivals, ...emptied.map(removal)], reason, progressOf("move", emit));
      return to;
    },
    remove: async (path, reason) => {
      const view = await workspace.view();
      const all = await everythingAt(view, path);
      await landOrThrow(view, all.toReversed().map(removal), reason, progressOf("remove", emit));
    },
    trash: () => workspace.upkeep.trash(),
    restore: async (path) => void (await workspace.upkeep.restore(path)),
  };
}
