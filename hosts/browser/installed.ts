// Where a browser keeps what the commands of one workspace installed.

import type { InstalledPlace } from "../../worker/ports/installed.ts";
import { cacheShelf } from "./cache-shelf.ts";

export function installedPlace(name: string): InstalledPlace {
  const key = `installed/${name}/`;
  const shelf = cacheShelf(key);
  const hold: InstalledPlace["hold"] = async (work) => await navigator.locks.request(`bothy/${key}`, work);
  // The caches themselves stay, since other tabs hold them open.
  const empty = async (folder: string): Promise<unknown> =>
    Promise.all((await shelf.list(folder)).map((file) => shelf.delete(`${folder}/${file}`)));
  return { shelf, hold, clear: () => hold(async () => void (await empty("layers").then(() => empty("chunks")))) };
}
