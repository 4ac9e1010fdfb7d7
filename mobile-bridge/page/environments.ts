// Environments on a phone: those in the app's assets are read in place, and others are kept in the store.

import { INDEX_FILE, MANIFESTS_FOLDER, parseIndex } from "../../worker/environments/format.ts";
import type { Shelf, Source } from "../../worker/environments/shelf.ts";
import { siteSource } from "../../worker/environments/site.ts";
import { BothyError } from "../../worker/errors.ts";
import type { InstalledPlace } from "../../worker/ports/installed.ts";
import type { Native } from "../channel/capabilities.ts";
import { PAGE_ADDRESS } from "../channel/frames.ts";
import { nativeStore, storeShelf } from "./store.ts";

export const environmentSite = (address = `${PAGE_ADDRESS}environments/`): Source => siteSource(address);

export function environmentShelf(native: Native): Shelf {
  const kept = storeShelf(nativeStore(native, "environments"));
  const shipped = async (file: string): Promise<Uint8Array | undefined> =>
    (await native("asset.read", { name: `environments/${file}` })) ?? undefined;
  return {
    ...kept,
    get: async (file) => (await shipped(file)) ?? kept.get(file),
    has: async (file) => (await kept.has(file)) || (await shipped(file)) !== undefined,
    delete: async (file) => {
      if (!file.startsWith(MANIFESTS_FOLDER) || !(await shipped(file))) return kept.delete(file);
      throw new BothyError("usage", "That environment is part of the app, and cannot be removed.");
    },
    list: async (folder) => {
      const index = folder === MANIFESTS_FOLDER ? await shipped(INDEX_FILE) : undefined;
      const names = index ? parseIndex(index).environments.map(({ name }) => `${name}.json`) : [];
      return [...new Set([...names, ...(await kept.list(folder))])];
    },
  };
}

export function installedPlace(native: Native, name: string): InstalledPlace {
  const space = `installed.${name}`;
  const hold: InstalledPlace["hold"] = async (work) => await navigator.locks.request(space, work);
  return {
    shelf: storeShelf(nativeStore(native, space)),
    hold,
    clear: () => hold(async () => void (await native("store.drop", { space }))),
  };
}
