// Whatever lies over the screen until it is answered: dialogs, menus and the palette.

import type { ReactNode } from "react";
import { useStore } from "../hooks.ts";
import { createStore } from "../store.ts";
import { Boundary } from "./boundary.tsx";
import { report } from "./toasts.tsx";

const overlays = createStore<readonly { readonly key: number; readonly node: ReactNode }[]>([]);
let opened = 0;

export const hasOverlay = (): boolean => overlays.get().length > 0;

/** Resolves to what `close` is given, once the focus is back where it was. */
export function showOverlay<T>(render: (close: (answer?: T) => void) => ReactNode): Promise<T | undefined> {
  const key = ++opened;
  const focused = document.activeElement as HTMLElement | null;
  return new Promise((resolve) => {
    const close = (answer?: T): void => {
      if (!overlays.get().some((overlay) => overlay.key === key)) return;
      overlays.set(overlays.get().filter((overlay) => overlay.key !== key));
      setTimeout(() => {
        if (document.activeElement === document.body) focused?.focus({ preventScroll: true });
        resolve(answer);
      });
    };
    overlays.set([...overlays.get(), { key, node: render(close) }]);
  });
}

export const closeOverlays = (): void => overlays.set([]);

/** Most likely its code could not be fetched. */
function giveUp(error: unknown): void {
  closeOverlays();
  report(error);
}

export function Overlays(): ReactNode {
  return useStore(overlays).map(({ key, node }) => (
    <Boundary key={key} onCrash={giveUp} fallback={() => null}>
      {node}
    </Boundary>
  ));
}
