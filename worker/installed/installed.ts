// What the commands of one workspace installed, as its owner manages it.

import type { InstalledPlace } from "../ports/installed.ts";
import type { InstalledChoice } from "../sandbox/port.ts";
import { isWithin } from "../workspace/paths.ts";
import { DEPENDENCIES_FOLDER } from "./dependencies.ts";
import { EMPTY, layerFiles, PERSON_FILE, readLayer, runFile, splitHomes, updateLayer } from "./layers.ts";
import { mergeLayers } from "./merge.ts";

/** Call it under the place's lock. The run keeps its home folder. */
export async function acceptRun({ shelf }: InstalledPlace, run: string): Promise<void> {
  const { homes, rest } = splitHomes(await readLayer(shelf, runFile(run)));
  const isBelow = (path: string): boolean => !isWithin(DEPENDENCIES_FOLDER, path);
  await updateLayer(shelf, PERSON_FILE, (stored) => mergeLayers(stored, rest, isBelow));
  await updateLayer(shelf, runFile(run), () => mergeLayers(EMPTY, homes, isBelow));
}

export class Installed {
  /** As `SandboxOptions.installed`, it gives a sandbox all this, and keeps what that sandbox installs. */
  readonly choice: InstalledChoice | undefined;
  readonly #place: InstalledPlace | undefined;

  constructor(place: InstalledPlace | undefined, name: string | undefined, scope: string) {
    this.#place = place;
    this.choice = place && name !== undefined ? { name, scope } : undefined;
  }

  /** Compressed, and with what runs installed. */
  async sizeBytes(): Promise<number> {
    const shelf = this.#place?.shelf;
    const layers = shelf ? await Promise.all((await layerFiles(shelf)).map((file) => readLayer(shelf, file))) : [];
    return [...new Map(layers.flatMap(({ chunks }) => chunks)).values()].reduce((sum, size) => sum + size, 0);
  }

  /** Close the workspace's sandboxes first, since they may still be reading it. */
  async reset(): Promise<void> {
    await this.#place?.clear();
  }

  /** Makes what a run installed the workspace's own. */
  accept(run: string): Promise<void> {
    return this.#withRun(run, (place) => acceptRun(place, run));
  }

  drop(run: string): Promise<void> {
    return this.#withRun(run, ({ shelf }) => updateLayer(shelf, runFile(run), () => EMPTY));
  }

  async #withRun(run: string, work: (place: InstalledPlace) => Promise<void>): Promise<void> {
    const place = this.#place;
    if (place && (await place.shelf.has(runFile(run)))) await place.hold(() => work(place));
  }
}
