// A shelf in Cache Storage.

import type { Shelf } from "../../worker/environments/shelf.ts";

/** Each top folder has a cache of its own, so that listing the manifests does not walk thousands of chunks. */
export function cacheShelf(location: string): Shelf {
  const opened = new Map<string, Promise<Cache>>();
  const cacheOf = (file: string): Promise<Cache> => {
    const name = `bothy ${location}${file.split("/")[0]}`;
    const cache = opened.get(name) ?? caches.open(name);
    opened.set(name, cache);
    return cache;
  };
  // Cache Storage takes only http(s) keys, and an app's bundle may have another scheme. Nothing is fetched from here.
  const key = (file: string): string => `https://environments.invalid/${file}`;
  const match = async (file: string): Promise<Response | undefined> => (await cacheOf(file)).match(key(file));
  return {
    location: "this browser",
    async get(file): Promise<Uint8Array | undefined> {
      const response = await match(file);
      return response && new Uint8Array(await response.arrayBuffer());
    },
    has: async (file) => (await match(file)) !== undefined,
    put: async (file, content) =>
      (await cacheOf(file)).put(key(file), new Response(content as Uint8Array<ArrayBuffer>)),
    delete: async (file) => void (await (await cacheOf(file)).delete(key(file))),
    list: async (folder) => (await (await cacheOf(folder)).keys()).map(({ url }) => url.slice(key(folder).length + 1)),
  };
}
