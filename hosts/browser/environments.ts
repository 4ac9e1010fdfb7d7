// Environments in a browser: read from a site, and kept in Cache Storage.

import { OfflineEnvironments, readThrough } from "../../worker/environments/offline.ts";
import { openTree } from "../../worker/environments/open.ts";
import type { Shelf } from "../../worker/environments/shelf.ts";
import { siteSource } from "../../worker/environments/site.ts";
import type { Tree } from "../../worker/ports/tree.ts";
import type { SandboxOptions } from "../../worker/sandbox/port.ts";

const DEFAULT_ADDRESS = "/environments/";

const body = (content: Uint8Array): Response => new Response(content as Uint8Array<ArrayBuffer>);

async function gunzip(compressed: Uint8Array): Promise<Uint8Array> {
  const stream = body(compressed).body?.pipeThrough(new DecompressionStream("gzip"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/** Each top folder has a cache of its own, so that listing the manifests does not walk thousands of chunks. */
function cacheShelf(location: string): Shelf {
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
    put: async (file, content) => (await cacheOf(file)).put(key(file), body(content)),
    delete: async (file) => void (await (await cacheOf(file)).delete(key(file))),
    list: async (folder) => (await (await cacheOf(folder)).keys()).map(({ url }) => url.slice(key(folder).length + 1)),
  };
}

/** `address` is where `bothy env export` was published. */
export function offlineEnvironments(address = DEFAULT_ADDRESS): OfflineEnvironments {
  const site = siteSource(new URL(address, location.href));
  return new OfflineEnvironments(site, cacheShelf(site.location));
}

export function openEnvironments({ with: names = [], environments = DEFAULT_ADDRESS }: SandboxOptions): Promise<Tree> {
  const site = siteSource(new URL(environments, location.href));
  return openTree(readThrough(site, cacheShelf(site.location)), names, gunzip);
}
