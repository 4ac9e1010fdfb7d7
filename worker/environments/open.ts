// Opens environments by name as one tree.

import { layersFor } from "./catalog.ts";
import { chunkReader, type Gunzip } from "./chunks.ts";
import { LayeredTree } from "./layered-tree.ts";
import { readManifest, type Source } from "./shelf.ts";

/** `base` is always included. Only manifests are read here; a chunk is read when a file in it is. */
export async function openTree(source: Source, names: readonly string[], gunzip: Gunzip): Promise<LayeredTree> {
  const layers = await Promise.all(layersFor(names).map((name) => readManifest(source, name)));
  return new LayeredTree(layers, chunkReader(source, gunzip));
}
