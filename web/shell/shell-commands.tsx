// The commands that are always on offer: pages, panes, tabs and appearance.

import {
  ArrowLeft,
  ArrowRight,
  Command,
  File,
  Folder,
  Languages,
  MessageSquare,
  PanelLeft,
  PanelsTopLeft,
  SquareTerminal,
  SunMoon,
  X,
} from "lucide-react";
import { LANGUAGE_NAMES, LANGUAGES, language } from "../language.ts";
import { lazy } from "../parts/lazy.tsx";
import type { Action } from "../parts/menus.tsx";
import { showOverlay } from "../parts/overlays.tsx";
import { attempt } from "../parts/toasts.tsx";
import { SECTIONS, sectionNames, showSettings } from "../settings/section.ts";
import { THEMES, theme } from "../theme.ts";
import { focusNextPane, focusPane } from "./focus.ts";
import { PAGES } from "./pages.ts";
import { t } from "./strings.ts";
import { closeTabs } from "./unsaved.ts";
import { hidePane, isShown, offeredPages, openTab, type SidePane, type Tab, view } from "./view.ts";

const Palette = lazy(() => import("./palette.tsx"), null);

export async function openPalette(isFilesOnly = false): Promise<void> {
  const chosen = await showOverlay<Action>((close) => <Palette isFilesOnly={isFilesOnly} onClose={close} />);
  await attempt(() => chosen?.run());
}

export function togglePane(pane: SidePane): void {
  if (!isShown(pane)) focusPane(pane);
  else {
    hidePane(pane);
    focusPane("editor");
  }
}

export function goTo(tab: Tab): void {
  openTab(tab);
  focusPane("editor");
}

export function stepTab(step: number): void {
  const { tabs, active } = view.get();
  goTo(tabs.at((tabs.indexOf(active) + step) % tabs.length) as Tab);
}

export function shellCommands(): Action[] {
  return [
    { label: t.goToFile, icon: File, keys: "Mod+P", run: () => openPalette(true) },
    ...offeredPages().map((page) => ({
      label: t.open(t[page]),
      icon: PAGES[page].icon,
      keys: PAGES[page].keys,
      run: () => goTo(page),
    })),
    { label: t.toggleChat, icon: MessageSquare, keys: "Mod+J", run: () => togglePane("chat") },
    { label: t.toggleTerminal, icon: SquareTerminal, keys: "Ctrl+`", run: () => togglePane("terminal") },
    { label: t.toggleSidebar, icon: PanelLeft, keys: "Mod+B", run: () => togglePane("files") },
    { label: t.focusFiles, icon: Folder, keys: "Mod+Shift+E", run: () => focusPane("files") },
    { label: t.nextPane, icon: PanelsTopLeft, keys: "F6", run: focusNextPane },
    { label: t.closeTab, icon: X, keys: "Mod+Alt+W", run: () => closeTabs([view.get().active]) },
    { label: t.nextTab, icon: ArrowRight, keys: "Mod+Alt+.", run: () => stepTab(1) },
    { label: t.previousTab, icon: ArrowLeft, keys: "Mod+Alt+,", run: () => stepTab(-1) },
    ...SECTIONS.map((name) => ({
      label: `${t.settings}: ${sectionNames[name]}`,
      icon: PAGES.settings.icon,
      run: () => showSettings(name),
    })),
    ...THEMES.map((name) => ({ label: `${t.theme}: ${t[name]}`, icon: SunMoon, run: () => theme.set(name) })),
    ...LANGUAGES.map((name) => ({
      label: `${t.language}: ${LANGUAGE_NAMES[name]}`,
      icon: Languages,
      run: () => language.set(name),
    })),
    { label: t.palette, icon: Command, keys: "Mod+K", run: openPalette },
    { label: t.commands, icon: Command, keys: "Mod+Shift+P", run: openPalette },
  ];
}
