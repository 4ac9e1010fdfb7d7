// The open files that hold text which is not yet saved, and closing tabs without losing it.

import { useEffect, useEffectEvent } from "react";
import { nameOf } from "../../worker/workspace/paths.ts";
import { choose } from "../parts/dialogs.tsx";
import { words } from "../parts/strings.ts";
import { createStore } from "../store.ts";
import { t } from "./strings.ts";
import { dropTabs, openTab, pathOfTab, type Tab } from "./view.ts";

export interface Unsaved {
  /** False when it is still not saved, as after a conflict. */
  save(): Promise<boolean>;
  discard(): Promise<void>;
}

export const unsaved = createStore<ReadonlyMap<string, Unsaved>>(new Map());

/** For a viewer, while it holds changes to this file. */
export function useUnsaved(path: string, changes: Unsaved | undefined): void {
  const latest = useEffectEvent(() => changes as Unsaved);
  const has = changes !== undefined;
  useEffect(() => {
    if (!has) return undefined;
    unsaved.set(new Map(unsaved.get()).set(path, latest()));
    return () => unsaved.set(new Map([...unsaved.get()].filter(([other]) => other !== path)));
  }, [path, has]);
}

/** Asks about each that is unsaved. False when the person cancels, or a save does not go through. */
export async function settle(paths: readonly string[]): Promise<boolean> {
  for (const path of paths) {
    const changes = unsaved.get().get(path);
    if (!changes) continue;
    openTab(`/${path}`);
    const answer = await choose(t.saveFirst(nameOf(path)), t.saveFirstAbout, [
      { value: "discard", label: t.discard },
      { value: "save", label: words.save, tone: "primary" },
    ]);
    if (answer === "discard") await changes.discard();
    else if (!answer || !(await changes.save())) return false;
  }
  return true;
}

export async function closeTabs(tabs: readonly Tab[]): Promise<void> {
  if (await settle(tabs.flatMap((tab) => pathOfTab(tab) ?? []))) dropTabs((tab) => tabs.includes(tab));
}
