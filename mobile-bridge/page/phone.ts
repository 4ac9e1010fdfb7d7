// What the parts of the page share.

import type { Native } from "../channel/capabilities.ts";
import type { MobileEvent } from "../channel/device.ts";
import type { Boot } from "./boot.ts";

export interface Phone extends Pick<Boot, "scriptUrl"> {
  readonly native: Native;
  readonly core: Promise<WebAssembly.Module>;
  readonly environmentSite: string | undefined;
  /** Each drops a cache, and says how many bytes that held. */
  readonly caches: Set<() => Promise<number>>;
  /** Whoever in the page hears of events, besides the app. */
  readonly listeners: Set<(workspace: string, event: MobileEvent) => unknown>;
  emit(workspace: string, event: MobileEvent): Promise<void>;
  /** Has the app load the page again. It never settles. */
  restart(): Promise<never>;
}
