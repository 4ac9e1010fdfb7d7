// Environments under the layer of what was installed in one workspace.

import { layersFor } from "../../../worker/environments/catalog.ts";
import { chunkReader } from "../../../worker/environments/chunks.ts";
import { FORMAT } from "../../../worker/environments/format.ts";
import { type Layer, LayeredTree } from "../../../worker/environments/layered-tree.ts";
import { readManifest, type Shelf } from "../../../worker/environments/shelf.ts";
import { BothyError } from "../../../worker/errors.ts";
import type { SandboxOptions } from "../../../worker/sandbox/port.ts";
import { folderShelf, gunzip } from "../environments/folder-shelf.ts";
import { prepareEnvironments } from "../environments/index.ts";
import { installedFolder, LAYER_FILE } from "./place.ts";

export interface InstalledSystem {
  readonly tree: LayeredTree;
  /** The environments alone. */
  readonly below: LayeredTree;
  readonly shelf: Shelf;
}

const HOMES = /^(root|home)(\/|$)/;

export async function readLayer(shelf: Shelf): Promise<Layer> {
  const bytes = await shelf.get(LAYER_FILE);
  if (!bytes) return { chunks: [], folders: {}, records: {} };
  let cause: unknown;
  try {
    const layer = JSON.parse(new TextDecoder().decode(bytes));
    if (layer.format === FORMAT) return layer;
  } catch (error) {
    cause = error;
  }
  throw new BothyError("installed-damaged", "What was installed in this workspace cannot be read.", { cause });
}

function withoutHomes(layer: Layer): Layer {
  return { ...layer, folders: Object.fromEntries(Object.entries(layer.folders).filter(([path]) => !HOMES.test(path))) };
}

/** Home folders hold the person's passwords and shell history, so only their own commands are shown them. */
export async function openInstalled(
  workspaceId: string,
  { with: names = [], onProgress }: SandboxOptions,
  showsHomes: boolean,
): Promise<InstalledSystem> {
  const environments = await prepareEnvironments(names, { onProgress });
  const layers = await Promise.all(layersFor(names).map((name) => readManifest(environments, name)));
  const shelf = folderShelf(installedFolder(workspaceId));
  const own = await readLayer(shelf);
  const readChunk = chunkReader({ ...environments, get: (file) => environments.get(file) ?? shelf.get(file) }, gunzip);
  return {
    tree: new LayeredTree([...layers, showsHomes ? own : withoutHomes(own)], readChunk),
    below: new LayeredTree(layers, readChunk),
    shelf,
  };
}
