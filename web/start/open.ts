// Finds the workspace that is wanted, gets leave to use its folder if it has one, and connects to its engine.

import { findWorkspace, type ListedWorkspace, putWorkspace } from "../../hosts/browser/workspace-list.ts";
import { connect } from "../engine.ts";
import { remember } from "../store.ts";
import { askForAccess, hasAccess } from "../workspaces/folder-access.ts";
import { FIRST, goToStartPage, SAMPLE } from "./address.ts";
import { button, showMessage } from "./elements.ts";
import { t } from "./strings.ts";

async function choose(id: string, onAsking: () => void): Promise<ListedWorkspace> {
  let workspace = await findWorkspace(id);
  if (!workspace && (id === SAMPLE || id === FIRST)) {
    workspace = { id, name: id === SAMPLE ? t.sampleName : t.firstName };
    await putWorkspace(workspace);
  }
  const found = workspace;
  if (found && (!found.folder || (await hasAccess(found.folder)))) return found;
  onAsking();
  return new Promise((resolve) => {
    const leave = button("quiet", t.startPage, goToStartPage);
    const folder = found?.folder;
    if (!found || !folder) return showMessage(t.unknown, t.unknownAbout, leave);
    const allow = button("primary", t.allow, async () => (await askForAccess(folder)) && resolve(found));
    showMessage(t.lapsed(folder.name), t.lapsedAbout, allow, leave);
  });
}

/** `onAsking` is called when what holds things up is the person, and no longer the network. */
export async function openWorkspace(id: string, onAsking: () => void): Promise<void> {
  await connect(choose(id, onAsking));
  remember("workspace", id);
}
