// What the open folders of the tree hold, kept fresh.

import type { ListedEntry } from "../../worker/ports/tree.ts";
import { parentOf } from "../../worker/workspace/paths.ts";
import { engine, listen } from "../engine.ts";
import { ASIDE_MS } from "../hooks.ts";
import { report } from "../parts/toasts.tsx";
import { changeView, view } from "../shell/view.ts";
import { createStore } from "../store.ts";

export const listings = createStore<ReadonlyMap<string, readonly ListedEntry[]>>(new Map());

/**
 * For each folder that has been asked for, whether it is being listed, and whether that listing is already out of date.
 */
const states = new Map<string, "fresh" | "listing" | "outdated">();

async function list(folder: string, waitMs = 0): Promise<void> {
  const isBusy = (states.get(folder) ?? "fresh") !== "fresh";
  states.set(folder, "outdated");
  if (isBusy) return;
  if (waitMs > 0) await new Promise((resolve) => setTimeout(resolve, waitMs));
  while (states.get(folder) === "outdated") {
    states.set(folder, "listing");
    await engine.files
      .list(folder)
      .then((entries) => listings.set(new Map(listings.get()).set(folder, entries)), report);
  }
  states.set(folder, "fresh");
}

function foldersAbove(path: string): string[] {
  return path === "" ? [] : [parentOf(path), ...foldersAbove(parentOf(path))];
}

export function reveal(path: string): void {
  const { expanded } = view.get();
  const closed = foldersAbove(path).filter((folder) => folder !== "" && !expanded.includes(folder));
  if (closed.length > 0) changeView({ expanded: [...expanded, ...closed] });
}

/** Returns the function that stops it. */
export function keepListed(): () => void {
  const listNew = (): void => {
    for (const folder of ["", ...view.get().expanded]) if (!states.has(folder)) list(folder);
  };
  listNew();
  const stops = [
    view.subscribe(listNew),
    listen((event) => {
      if (event.type !== "changed") return;
      const touched =
        event.paths &&
        new Set([...new Set(event.paths.map(parentOf))].flatMap((folder) => [folder, ...foldersAbove(folder)]));
      for (const folder of states.keys()) if (touched?.has(folder) ?? true) list(folder, ASIDE_MS);
    }),
  ];
  return () => {
    for (const stop of stops) stop();
    states.clear();
  };
}
