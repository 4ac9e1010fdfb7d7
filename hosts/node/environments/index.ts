// Environments on Node: kept in a folder, and built on first use.

import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { layersFor } from "../../../worker/environments/catalog.ts";
import { manifestFile } from "../../../worker/environments/format.ts";
import type { Shelf, Source, TransferOptions } from "../../../worker/environments/shelf.ts";
import { siteSource } from "../../../worker/environments/site.ts";
import type { SandboxOptions } from "../../../worker/sandbox/port.ts";
import { bothyHome } from "../home.ts";
import { folderShelf } from "./folder-shelf.ts";

/** Where this user's environments are built and kept. */
export function homeShelf(): Shelf {
  return folderShelf(resolve(process.env.BOTHY_ENVIRONMENTS || join(bothyHome(), "environments")));
}

/** Builds those that are not built yet, `base` first. */
export async function prepareEnvironments(names: readonly string[], options: TransferOptions = {}): Promise<Shelf> {
  const shelf = homeShelf();
  const missing = layersFor(names).filter((name) => !shelf.has(manifestFile(name)));
  if (missing.length > 0) await (await import("./build.ts")).buildEnvironments(shelf, missing, options);
  return shelf;
}

function sourceAt(place: string): Source {
  if (/^https?:/.test(place)) return siteSource(place);
  return folderShelf(place.startsWith("file:") ? fileURLToPath(place) : resolve(place));
}

/** A place that the caller names is only read: nothing is built there. */
export async function environmentsFor(options: SandboxOptions): Promise<Source> {
  const { with: names = [], environments, onProgress, signal } = options;
  return environments ? sourceAt(environments) : prepareEnvironments(names, { onProgress, signal });
}
