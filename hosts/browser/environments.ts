// Environments in a browser: read from a site, and kept in Cache Storage.

import { OfflineEnvironments, readThrough } from "../../worker/environments/offline.ts";
import { siteSource } from "../../worker/environments/site.ts";
import type { SandboxOptions } from "../../worker/sandbox/port.ts";
import { openSystem, type System } from "../../worker/sandbox/system.ts";
import { cacheShelf } from "./cache-shelf.ts";
import { installedPlace } from "./installed.ts";

const DEFAULT_ADDRESS = "/environments/";

export async function gunzip(compressed: Uint8Array): Promise<Uint8Array> {
  const stream = new Response(compressed as Uint8Array<ArrayBuffer>).body?.pipeThrough(new DecompressionStream("gzip"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/** `address` is where `bothy env export` was published. */
export function offlineEnvironments(address = DEFAULT_ADDRESS): OfflineEnvironments {
  const site = siteSource(new URL(address, location.href));
  return new OfflineEnvironments(site, cacheShelf(site.location));
}

export function openBrowserSystem(options: SandboxOptions): Promise<System> {
  const site = siteSource(new URL(options.environments ?? DEFAULT_ADDRESS, location.href));
  return openSystem({ environments: readThrough(site, cacheShelf(site.location)), gunzip, installedPlace }, options);
}
