// What a person can do to a file or folder, from the tree, a viewer or the palette.

import {
  AtSign,
  Copy,
  Download,
  FileArchive,
  FileCode,
  FilePlus,
  FileSpreadsheet,
  FolderPlus,
  FolderUp,
  HistoryIcon,
  Pencil,
  Trash2,
  Upload,
} from "lucide-react";
import { isWithin, joinPath, nameOf, parentOf } from "../../worker/workspace/paths.ts";
import { mention } from "../chat/requests.ts";
import { engine } from "../engine.ts";
import { showHistory } from "../history/filter.ts";
import { askText } from "../parts/dialogs.tsx";
import type { Action, Actions } from "../parts/menus.tsx";
import { words } from "../parts/strings.ts";
import { toast, underWay } from "../parts/toasts.tsx";
import { engineUnderWay } from "../parts/under-way.ts";
import { focusPane } from "../shell/focus.ts";
import { settle, unsaved } from "../shell/unsaved.ts";
import { changeView, dropTabs, openFile, pathOfTab, places, type Tab, view } from "../shell/view.ts";
import { reveal } from "./listings.ts";
import { t } from "./strings.ts";
import { exportEntry, importPicked } from "./transfers.ts";
import { hasOwnViewer } from "./viewers.ts";

export type Kind = "file" | "folder";

export async function createEntry(folder: string, kind: Kind, workbook?: string): Promise<void> {
  const title = kind === "file" ? t.newFile : t.newFolder;
  const question = {
    title: workbook ? t.newWorkbook : title,
    initial: workbook,
    selected: workbook ? ([0, workbook.lastIndexOf(".")] as const) : undefined,
    label: words.name,
    action: words.create,
    hint: t.pathHint,
  };
  let made: string | undefined;
  await askText(question, async (name) => {
    const typed = joinPath(folder, name);
    made = await engine.files.create(typed, kind, t.createReason(typed));
  });
  if (made === undefined) return;
  reveal(made);
  if (kind === "folder") return;
  openFile(made);
  focusPane("editor");
}

const settleWithin = (path: string): Promise<boolean> =>
  settle([...unsaved.get().keys()].filter((open) => isWithin(path, open)));

/** Open tabs follow. */
async function move(from: string, typed: string): Promise<void> {
  if (typed === from) return;
  const reason = t.moveReason(from, typed);
  const to = await engineUnderWay(t.moving(nameOf(from)), "move", () => engine.files.move(from, typed, reason));
  const follow = (path: string): string => (isWithin(from, path) ? to + path.slice(from.length) : path);
  const followTab = (tab: Tab): Tab => (tab.startsWith("/") ? `/${follow(tab.slice(1))}` : tab);
  const { tabs, active, expanded } = view.get();
  changeView({ tabs: [...new Set(tabs.map(followTab))], active: followTab(active), expanded: expanded.map(follow) });
  reveal(to);
}

export async function moveInto(folder: string, path: string): Promise<void> {
  if (!isWithin(path, folder) && (await settleWithin(path))) await move(path, joinPath(folder, nameOf(path)));
}

export async function renameEntry(path: string): Promise<void> {
  if (!(await settleWithin(path))) return;
  const start = path.length - nameOf(path).length;
  const dot = path.lastIndexOf(".");
  const selected = [start, dot > start ? dot : path.length] as const;
  const question = {
    title: t.renameOrMove,
    label: t.path,
    action: words.rename,
    hint: t.moveHint,
    initial: path,
    selected,
  };
  await askText(question, (typed) => move(path, typed));
}

export function restoreEntry(path: string): Promise<void> {
  return underWay(t.restoring(nameOf(path)), () => engine.files.restore(path));
}

export async function trashEntry(path: string): Promise<void> {
  if (!(await settleWithin(path))) return;
  await engineUnderWay(t.trashing(nameOf(path)), "remove", () => engine.files.remove(path, t.removeReason(path)));
  dropTabs((tab) => tab.startsWith("/") && isWithin(path, tab.slice(1)));
  toast(t.trashed(nameOf(path)), { action: { label: words.undo, run: () => restoreEntry(path) } });
}

const creations = (folder: string): Action[] => [
  { label: t.newFile, icon: FilePlus, keys: folder ? undefined : "Mod+Alt+N", run: () => createEntry(folder, "file") },
  { label: t.newWorkbook, icon: FileSpreadsheet, run: () => createEntry(folder, "file", "Book.xlsx") },
  { label: t.newFolder, icon: FolderPlus, run: () => createEntry(folder, "folder") },
];

const imports = (folder: string): Action[] => [
  { label: t.importFiles, icon: Upload, run: () => importPicked(folder, "files") },
  { label: t.importFolder, icon: FolderUp, run: () => importPicked(folder, "folder") },
  { label: t.importZip, icon: FileArchive, run: () => importPicked(folder, "zip") },
];

export const transferActions = (): Actions => [
  imports(""),
  [{ label: t.exportAll, icon: Download, run: () => exportEntry("", "folder") }],
];

export function actionsFor(path: string, kind: Kind): Actions {
  const asText = !places.get().get(path)?.asText;
  return [
    kind === "folder" ? [...creations(path), ...imports(path)] : [],
    [
      kind === "file" &&
        hasOwnViewer(path) && {
          label: asText ? t.openAsText : t.openUsually,
          icon: FileCode,
          run: () => openFile(path, { asText }),
        },
      { label: t.why, icon: HistoryIcon, run: () => showHistory({ path }) },
      { label: t.mention, icon: AtSign, run: () => mention(path) },
    ],
    [
      { label: t.renameOrMove, icon: Pencil, run: () => renameEntry(path) },
      { label: t.copyPath, icon: Copy, run: () => navigator.clipboard.writeText(path) },
      { label: t.download, icon: Download, run: () => exportEntry(path, kind) },
    ],
    [{ label: t.toTrash, icon: Trash2, isDanger: true, run: () => trashEntry(path) }],
  ];
}

export function fileCommands(): (Action | false)[] {
  const path = pathOfTab(view.get().active);
  const forFile = path === undefined ? [] : actionsFor(path, "file").flat();
  return [
    ...creations(""),
    ...forFile.map((action) => action && { ...action, detail: path }),
    ...transferActions().flat(),
  ];
}

/** Where something that is dropped on this entry goes. */
export const folderOf = (path: string, kind: Kind): string => (kind === "folder" ? path : parentOf(path));
