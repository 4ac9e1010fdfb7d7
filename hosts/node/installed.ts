// The folder in which a workspace keeps what its commands installed.

import { mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import type { InstalledPlace } from "../../worker/ports/installed.ts";
import { folderShelf } from "./environments/folder-shelf.ts";
import { bothyHome } from "./home.ts";
import { FileLock } from "./workspace/file-lock.ts";

/** Within the private part of the home, since /root may hold passwords. */
export function installedPlace(name: string, home = bothyHome()): InstalledPlace {
  const folder = join(home, "state", "installed", name);
  return {
    shelf: folderShelf(folder),
    async hold<T>(work: () => Promise<T>): Promise<T> {
      await mkdir(folder, { recursive: true, mode: 0o700 });
      const lock = new FileLock(join(folder, "lock"));
      return lock.hold(work).finally(() => lock.close());
    },
    clear: () => rm(folder, { recursive: true, force: true }),
  };
}
