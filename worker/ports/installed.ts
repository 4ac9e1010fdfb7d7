// Where a host keeps what the commands of one workspace installed.

import type { Shelf } from "../environments/shelf.ts";
import type { Lock } from "./host.ts";

export interface InstalledPlace extends Pick<Lock, "hold"> {
  readonly shelf: Shelf;
  /** Deletes all that is on the shelf. */
  clear(): Promise<void>;
}
