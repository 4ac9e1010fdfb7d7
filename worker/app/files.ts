// A person's own reading and editing of files. Each open file has a view, which remembers the version it showed.

import { inStyleOf, isUtf8 } from "../agent/tools/text.ts";
import { toBytes, toText } from "../core/bytes.ts";
import { BothyError } from "../errors.ts";
import type { Tree } from "../ports/tree.ts";
import type { FileChange } from "../workspace/file-change.ts";
import { joinPath } from "../workspace/paths.ts";
import { isBinary } from "../workspace/rebase.ts";
import type { View } from "../workspace/view.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { AppEngine } from "./engine.ts";

const MAX_EDITED_BYTES = 16 * 2 ** 20;
const byName = new Intl.Collator(undefined, { numeric: true }).compare;

async function removals(tree: Tree, path: string): Promise<FileChange[]> {
  const inside = (await tree.stat(path))?.kind === "folder" ? await tree.list(path) : [];
  const earlier = await Promise.all(inside.map(({ name }) => removals(tree, joinPath(path, name))));
  return [...earlier.flat(), { op: "remove", path }];
}

async function landOrThrow(view: View, changes: readonly FileChange[], reason: string): Promise<void> {
  const landing = await view.land(changes, { reason });
  if (landing.outcome === "refused") throw new BothyError("file-refused", landing.message);
}

function forEditing(stored: string): string {
  const text = stored.replace(/^\ufeff/, "");
  // Mixed line ends are left as they are, since a save could not put them back.
  return /(?<!\r)\n/.test(text) ? text : text.replaceAll("\r\n", "\n");
}

export function appFiles(workspace: Workspace): AppEngine["files"] {
  const opened = new Map<number, { view: View; path: string; stored: string }>();
  let handles = 0;
  return {
    list: async (folder) =>
      (await (await workspace.view()).list(folder)).toSorted(
        (a, b) => Number(b.kind === "folder") - Number(a.kind === "folder") || byName(a.name, b.name),
      ),
    open: async (typed) => {
      const view = await workspace.view();
      const path = await view.resolve(typed);
      const entry = await view.stat(path);
      if (!entry) return { kind: "missing" };
      if (entry.kind !== "file") return { kind: "other", why: "This is a folder." };
      if (entry.sizeBytes > MAX_EDITED_BYTES) return { kind: "other", why: "This file is too large to edit here." };
      const bytes = await view.read(path, 0, MAX_EDITED_BYTES);
      if (isBinary(bytes) || !isUtf8(bytes)) return { kind: "other", why: "This file is not UTF-8 text." };
      const stored = toText(bytes);
      opened.set(++handles, { view, path, stored });
      return { kind: "text", handle: handles, text: forEditing(stored) };
    },
    save: async (handle, text) => {
      const file = opened.get(handle);
      if (!file) throw new Error("The file is no longer open.");
      const { view, path, stored } = file;
      return view.land([{ op: "write", path, content: toBytes(inStyleOf(stored, text)) }], { reason: `Edit ${path}` });
    },
    close: async (handle) => void opened.delete(handle),
    create: async (typed) => {
      const view = await workspace.view();
      const path = await view.resolve(typed);
      if (await view.stat(path)) throw new BothyError("bad-path", `${typed} already exists.`);
      await landOrThrow(view, [{ op: "write", path, content: new Uint8Array() }], `Create ${path}`);
      return path;
    },
    remove: async (path) => {
      const view = await workspace.view();
      await landOrThrow(view, await removals(view, path), `Delete ${path}`);
    },
  };
}
