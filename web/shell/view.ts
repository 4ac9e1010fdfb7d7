// What is open and where: tabs, panes and their sizes. It is cached for each workspace, and trusted for nothing.

import { embedder, workspace } from "../engine.ts";
import { createStore, recall, remember } from "../store.ts";

export const PAGE_NAMES = [
  "welcome",
  "inbox",
  "history",
  "git",
  "search",
  "trash",
  "settings",
  "preview",
  "agents",
  "channel",
  "notices",
  "room",
] as const;
export type PageName = (typeof PAGE_NAMES)[number];

function isOffered(page: PageName): boolean {
  const isRoom = workspace.hub?.kind === "room";
  if (page === "channel") return isRoom;
  if (page === "git") return !isRoom;
  if (page === "notices" || page === "room") return workspace.hub !== undefined;
  // A native app's page may load no frame.
  return page !== "preview" || !embedder;
}

export const offeredPages = (): PageName[] => PAGE_NAMES.filter(isOffered);

/** A page's name, or `/` and the path of a file. */
export type Tab = PageName | `/${string}`;

export const PANES = ["files", "editor", "chat", "terminal"] as const;
export type Pane = (typeof PANES)[number];
export type SidePane = Exclude<Pane, "editor">;

/** The least, usual and greatest, in pixels. */
export const SIZES = { files: [180, 240, 480], chat: [320, 420, 800], terminal: [120, 280, 700] } as const;

export interface View {
  readonly tabs: readonly Tab[];
  readonly active: Tab;
  /** The one pane that a narrow screen shows. */
  readonly pane: Pane;
  /** Those that a wide screen shows beside the editor. */
  readonly shown: readonly SidePane[];
  readonly sizes: Readonly<Record<SidePane, number>>;
  readonly expanded: readonly string[];
  readonly conversation?: string;
}

/** Where in a file to go. It is a new object each time that it is asked for. */
export interface Place {
  /** From 1. */
  readonly line?: number;
  /** A part of the file, such as a cell. */
  readonly part?: string;
  /** Shows the file's text, whatever viewer it usually has. */
  readonly asText?: boolean;
}

const MAX_TABS = 100;

const texts = (value: unknown): string[] =>
  Array.isArray(value) ? [...new Set(value.filter((each) => typeof each === "string"))] : [];

const isTab = (text: string): text is Tab => /^\/./.test(text) || PAGE_NAMES.includes(text as PageName);

export function clampSize(pane: SidePane, size: unknown): number {
  const [least, usual, greatest] = SIZES[pane];
  return Number.isFinite(size) ? Math.round(Math.min(greatest, Math.max(least, size as number))) : usual;
}

function viewFrom(json = "{}"): View {
  let cached: Partial<Record<keyof View, unknown>> = {};
  try {
    cached = Object(JSON.parse(json));
  } catch {
    // It starts afresh.
  }
  const tabs = texts(cached.tabs).filter(isTab).slice(0, MAX_TABS);
  const sides = Object.keys(SIZES) as SidePane[];
  const shown = Array.isArray(cached.shown) ? texts(cached.shown) : ["files", "chat"];
  return {
    tabs: tabs.length > 0 ? tabs : ["welcome"],
    active: tabs.find((tab) => tab === cached.active) ?? tabs[0] ?? "welcome",
    pane: PANES.find((pane) => pane === cached.pane) ?? "editor",
    shown: sides.filter((pane) => shown.includes(pane)),
    sizes: Object.fromEntries(
      sides.map((pane) => [pane, clampSize(pane, Object(cached.sizes)[pane])]),
    ) as View["sizes"],
    expanded: texts(cached.expanded),
    conversation: texts([cached.conversation]).find((id) => /^\w+$/.test(id)),
  };
}

export const view = createStore(viewFrom());
export const places = createStore<ReadonlyMap<string, Place>>(new Map());

const narrowness = matchMedia("(max-width: 860px)");
export const isNarrow = createStore(narrowness.matches);
narrowness.addEventListener("change", () => isNarrow.set(narrowness.matches));

const cacheKey = (): string => `view/${workspace.id}`;

export function restoreView(): void {
  view.set(viewFrom(recall(cacheKey())));
  view.subscribe(() => remember(cacheKey(), JSON.stringify(view.get())));
}

export const resetView = (): void => view.set(viewFrom());

export const changeView = (change: Partial<View>): void => view.set({ ...view.get(), ...change });

export const pathOfTab = (tab: Tab): string | undefined => (tab.startsWith("/") ? tab.slice(1) : undefined);

export function isShown(pane: Pane): boolean {
  return isNarrow.get() ? view.get().pane === pane : pane === "editor" || view.get().shown.includes(pane);
}

export function showPane(pane: Pane): void {
  const { shown } = view.get();
  changeView({ pane, shown: pane === "editor" || shown.includes(pane) ? shown : [...shown, pane] });
}

export function hidePane(pane: SidePane): void {
  changeView({ pane: "editor", shown: view.get().shown.filter((other) => other !== pane) });
}

export function openTab(tab: Tab): void {
  const { tabs, active } = view.get();
  const opened = tabs.includes(tab) ? tabs : tabs.toSpliced(tabs.indexOf(active) + 1, 0, tab);
  changeView({ tabs: opened, active: tab, pane: "editor" });
}

export function openFile(path: string, place?: Place): void {
  if (place) places.set(new Map(places.get()).set(path, place));
  openTab(`/${path}`);
}

/** With no question about unsaved text: see `closeTabs`. */
export function dropTabs(isDropped: (tab: Tab) => boolean): void {
  const { tabs, active } = view.get();
  const kept = tabs.filter((tab) => !isDropped(tab));
  const next = tabs.slice(tabs.indexOf(active)).find((tab) => kept.includes(tab)) ?? kept.at(-1) ?? "welcome";
  places.set(new Map([...places.get()].filter(([path]) => kept.includes(`/${path}`))));
  changeView({ tabs: kept.length > 0 ? kept : ["welcome"], active: next });
}
