// Light, dark, or whichever the system has.

import { createStore, storedChoice } from "./store.ts";

export const THEMES = ["system", "light", "dark"] as const;
export const theme = storedChoice("theme", THEMES, "system");

/** What is showing, for whatever paints itself and so has to be told. */
export const scheme = createStore("light");

export const token = (name: string): string => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

export function followTheme(): void {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const apply = (): void => {
    const systems = system.matches ? "dark" : "light";
    const shown = theme.get() === "system" ? systems : theme.get();
    document.documentElement.dataset.scheme = shown;
    document.querySelector("meta[name=theme-color]")?.setAttribute("content", token("page"));
    scheme.set(shown);
  };
  system.addEventListener("change", apply);
  theme.subscribe(apply);
  apply();
}
