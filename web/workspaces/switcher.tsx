// The workspace's name, and the menu that switches, creates, renames and deletes workspaces.

import {
  Box,
  ChevronsUpDown,
  Folder,
  FolderOpen,
  LogIn,
  Pencil,
  Plus,
  Share2,
  Sparkles,
  Trash2,
  Users,
} from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { deleteWorkspace, listWorkspaces, putWorkspace } from "../../hosts/browser/workspace-list.ts";
import { embedder, engine, workspace } from "../engine.ts";
import { never, useAnswer, useStore } from "../hooks.ts";
import { askText, confirm } from "../parts/dialogs.tsx";
import { type Action, opensMenu } from "../parts/menus.tsx";
import { words } from "../parts/strings.ts";
import { useCommands } from "../shell/commands.ts";
import { addressOf, goToStartPage, SAMPLE } from "../start/address.ts";
import { createStore, remember } from "../store.ts";
import { canOpenFolders, pickFolder } from "./folder-access.ts";
import { t } from "./strings.ts";

export const workspaceName = createStore("");

const switchTo = (id: string): void => void (embedder ? embedder.open(id) : location.assign(addressOf(id)));

async function add(name: string, folder?: FileSystemDirectoryHandle): Promise<void> {
  const id = crypto.randomUUID();
  await putWorkspace({ id, name, folder });
  switchTo(id);
}

/** One folder has one history, however often it is opened. */
async function openFolder(): Promise<void> {
  const folder = await pickFolder();
  if (!folder) return;
  for (const known of await listWorkspaces()) if (await known.folder?.isSameEntry(folder)) return switchTo(known.id);
  await add(folder.name, folder);
}

async function rename(name: string): Promise<void> {
  if (workspace.hub?.kind === "room") await (await import("../rooms/live.ts")).askRoom("POST room", { name });
  await putWorkspace({ ...workspace, name });
  workspaceName.set(name);
}

async function destroy(): Promise<void> {
  const { id, folder, hub } = workspace;
  const ownAbout = folder ? t.forgetAbout : t.deleteAbout;
  const about = hub ? t.forgetCopyAbout : ownAbout;
  if (!(await confirm(t.deleteNamed(workspaceName.get()), about, words.delete))) return;
  if (hub?.kind !== "folder") await engine.machine.resetInstalled();
  await deleteWorkspace(id);
  await (await import("../editor/drafts.ts")).dropDrafts(id);
  remember(`view/${id}`, undefined);
  const [next] = await listWorkspaces();
  if (embedder) embedder.open(next?.id);
  else if (next) location.replace(addressOf(next.id));
  else goToStartPage();
}

const rooms = (): Promise<typeof import("../rooms/actions.tsx")> => import("../rooms/actions.tsx");

const additions = (): (Action | false)[] => [
  {
    label: t.create,
    icon: Plus,
    run: () => askText({ title: t.create, label: words.name, action: words.create }, add),
  },
  !embedder && canOpenFolders() && { label: t.openFolder, icon: FolderOpen, run: openFolder },
  !embedder &&
    workspace.hub?.kind !== "room" && {
      label: t.share,
      icon: Share2,
      run: async () => (await rooms()).shareWorkspace(),
    },
  !embedder && { label: t.newRoom, icon: Users, run: async () => (await rooms()).createRoom() },
  { label: t.joinRoom, icon: LogIn, run: async () => (await rooms()).joinRoom() },
];

const changes = (): Action[] => [
  {
    label: t.rename,
    icon: Pencil,
    run: () =>
      askText({ title: t.rename, label: words.name, action: words.rename, initial: workspaceName.get() }, rename),
  },
  { label: t.delete, icon: Trash2, isDanger: true, run: destroy },
];

export function Switcher(): ReactNode {
  const name = useStore(workspaceName);
  const others = useAnswer(listWorkspaces, "", never)?.filter(({ id }) => id !== workspace.id) ?? [];
  useEffect(() => {
    document.title = `${name} · Bothy`;
  }, [name]);
  useCommands(() => [
    ...additions(),
    ...changes(),
    ...others.map((other) => ({ label: t.switchTo(other.name), icon: Box, run: () => switchTo(other.id) })),
  ]);
  const menu = opensMenu(t.workspaces, async () => {
    const all = (await listWorkspaces()).sort((a, b) => a.name.localeCompare(b.name));
    const sample = !embedder &&
      all.every(({ id }) => id !== SAMPLE) && {
        label: t.openSample,
        icon: Sparkles,
        run: () => switchTo(SAMPLE),
      };
    const choices = all.map(({ id, name: label, folder, hub }) => ({
      label,
      icon: hub?.kind === "room" ? Users : folder || hub ? Folder : Box,
      detail: hub?.kind === "room" ? t.room : (folder ?? hub) && t.folder,
      isChosen: id === workspace.id,
      run: () => switchTo(id),
    }));
    return [choices, [...additions(), sample], changes()];
  });
  return (
    <button type="button" className="link-row switcher" title={t.workspaces} {...menu}>
      <img className="logo" src={embedder?.icon ?? "icon.svg"} alt="" />
      <span className="grow">{name}</span>
      <ChevronsUpDown />
    </button>
  );
}
