// Everything that the palette offers and a shortcut can do. A component's commands last while it is mounted.

import { useEffect, useRef } from "react";
import { isPressed } from "../parts/keys.tsx";
import type { Action } from "../parts/menus.tsx";
import { hasOverlay } from "../parts/overlays.tsx";
import { attempt } from "../parts/toasts.tsx";

type Source = () => readonly (Action | false)[];

const sources = new Set<Source>();

/** `list` is called each time that commands are looked for. A viewer gives its own only while it is active. */
export function useCommands(list: Source): void {
  // An effect event would not do, since the palette asks while it renders.
  const latest = useRef(list);
  useEffect(() => {
    latest.current = list;
  });
  useEffect(() => {
    const source: Source = () => latest.current();
    sources.add(source);
    return () => void sources.delete(source);
  }, []);
}

export const allCommands = (): Action[] =>
  [...sources].flatMap((source) => source().filter((command) => command !== false));

export function commandFor(event: KeyboardEvent): Action | undefined {
  if (!event.ctrlKey && !event.metaKey && !/^F\d/.test(event.key)) return undefined;
  return allCommands().find(({ keys }) => keys && isPressed(keys, event));
}

/** A key that an editor or a grid has used is theirs. */
export function runShortcut(event: KeyboardEvent): void {
  const command = !event.defaultPrevented && !event.isComposing && commandFor(event);
  if (!command) return;
  event.preventDefault();
  if (!hasOverlay()) attempt(command.run);
}
