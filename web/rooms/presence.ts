// Where this window is in each file, and where the other members are. Viewers use it whether or not there is a room.

import type { Presence, Whereabouts } from "../../worker/sync/api.ts";
import { createStore } from "../store.ts";

export const places = createStore<ReadonlyMap<string, Whereabouts>>(new Map());

/** Other people's windows. */
export const present = createStore<readonly Presence[]>([]);

export function notePlace(path: string, place: Omit<Whereabouts, "path">): void {
  places.set(new Map(places.get()).set(path, { path, ...place }));
}

/** Each is dark enough for white letters, and shows against both themes. */
const COLOURS = ["#b4451f", "#7d4bc2", "#1a6fb5", "#b02e6e", "#0f7a78", "#8a6100", "#4f5bc9"];

export const colourOf = (name: string): string =>
  COLOURS[
    [...name].reduce((sum, letter) => (sum * 31 + (letter.codePointAt(0) ?? 0)) % 9973, 0) % COLOURS.length
  ] as string;
