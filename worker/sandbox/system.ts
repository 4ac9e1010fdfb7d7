// Opens what a sandbox sees outside /workspace: environments, and over them what was installed.

import { layersFor } from "../environments/catalog.ts";
import { chunkReader, type Gunzip, type OnCache } from "../environments/chunks.ts";
import { LayeredTree } from "../environments/layered-tree.ts";
import { readManifest, type Source } from "../environments/shelf.ts";
import { InstalledSystem } from "../installed/system.ts";
import type { InstalledPlace } from "../ports/installed.ts";
import type { Tree } from "../ports/tree.ts";
import { andThen } from "../workspace/files.ts";
import type { SandboxOptions } from "./port.ts";

export interface System {
  readonly tree: Tree;
  readonly installed?: InstalledSystem;
}

export interface SystemHost {
  readonly environments: Source;
  readonly gunzip: Gunzip;
  readonly installedPlace: (name: string) => InstalledPlace;
  /** For a host that is told when memory is short. */
  readonly onCache?: OnCache;
}

/** `base` is always included. Only manifests are read here; a chunk is read when a file in it is. */
export async function openSystem(host: SystemHost, options: SandboxOptions): Promise<System> {
  const { environments, gunzip, onCache } = host;
  const layers = await Promise.all(layersFor(options.with ?? []).map((name) => readManifest(environments, name)));
  if (!options.installed) return { tree: new LayeredTree(layers, chunkReader(environments, gunzip, onCache)) };
  const place = host.installedPlace(options.installed.name);
  const get: Source["get"] = (file) => andThen(place.shelf.get(file), (own) => own ?? environments.get(file));
  const readChunk = chunkReader({ location: environments.location, get }, gunzip, onCache);
  const installed = await InstalledSystem.open(place, options.installed, layers, readChunk);
  return { tree: installed.tree, installed };
}
