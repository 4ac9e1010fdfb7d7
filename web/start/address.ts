// Which workspace the page's address names.

import { recall, remember } from "../store.ts";

export const SAMPLE = "sample";
/** Made by "Start empty". */
export const FIRST = "first";

export const addressOf = (id: string): string => `#${new URLSearchParams({ workspace: id })}`;

/** A person who has been here before goes straight back to work. */
export const wantedWorkspace = (): string | undefined =>
  new URLSearchParams(location.hash.slice(1)).get("workspace") ?? recall("workspace");

export function goToStartPage(): void {
  remember("workspace", undefined);
  history.replaceState(null, "", location.pathname + location.search);
  location.reload();
}
