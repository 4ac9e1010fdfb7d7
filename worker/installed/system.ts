// One sandbox's view of what is installed: environments under the workspace's layers, and what it adds to them.

import type { ReadChunk } from "../environments/chunks.ts";
import { type Layer, LayeredTree } from "../environments/layered-tree.ts";
import { BothyError } from "../errors.ts";
import type { InstalledPlace } from "../ports/installed.ts";
import type { Tree } from "../ports/tree.ts";
import type { InstalledChoice } from "../sandbox/port.ts";
import type { FileChange } from "../workspace/file-change.ts";
import { WithDependencies } from "./dependencies.ts";
import { acceptRun } from "./installed.ts";
import { PERSON_FILE, readLayer, runFile, splitHomes, updateLayer } from "./layers.ts";
import { mergeLayers } from "./merge.ts";

const MAX_LAYER_BYTES = 8 * 2 ** 30;

export class InstalledSystem {
  /** With all that this sandbox has saved, and nothing that others have since it opened. */
  tree: LayeredTree;
  readonly #place: InstalledPlace;
  readonly #choice: InstalledChoice;
  readonly #readChunk: ReadChunk;
  readonly #lower: readonly Layer[];
  #own: Layer;

  private constructor(place: InstalledPlace, choice: InstalledChoice, lower: Layer[], own: Layer, read: ReadChunk) {
    this.#place = place;
    this.#choice = choice;
    this.#readChunk = read;
    this.#lower = lower;
    this.#own = own;
    this.tree = new LayeredTree([...lower, own], read);
  }

  static async open(
    place: InstalledPlace,
    choice: InstalledChoice,
    environments: Layer[],
    readChunk: ReadChunk,
  ): Promise<InstalledSystem> {
    const persons = await readLayer(place.shelf, PERSON_FILE);
    if (!choice.run) return new InstalledSystem(place, choice, environments, persons, readChunk);
    const own = await readLayer(place.shelf, runFile(choice.run.id));
    return new InstalledSystem(place, choice, [...environments, splitHomes(persons).rest], own, readChunk);
  }

  get isReadOnly(): boolean {
    return this.#choice.isReadOnly ?? false;
  }

  /** Undefined for a layer that belongs to no workspace. */
  withDependencies(workspace: Tree): WithDependencies | undefined {
    const { scope } = this.#choice;
    return scope === undefined ? undefined : new WithDependencies(workspace, this.tree, scope);
  }

  /** The changes hold no rename. Where two sandboxes wrote the same file, the one that saves last wins. */
  async save(changes: readonly FileChange[]): Promise<void> {
    const { LayerWriter } = await import("../environments/layer-writer.ts");
    const { shelf } = this.#place;
    const { run } = this.#choice;
    const below = new LayeredTree(this.#lower, this.#readChunk);
    const isBelow = (path: string): boolean => below.stat(path) !== undefined;
    const heldBytes = this.#own.chunks.reduce((sum, [, sizeBytes]) => sum + sizeBytes, 0);
    const addedBytes = changes.reduce((sum, change) => sum + (change.op === "write" ? change.content.length : 0), 0);
    if (addedBytes > 0 && heldBytes + addedBytes > MAX_LAYER_BYTES) {
      throw new BothyError("too-large", `It would take more than ${MAX_LAYER_BYTES / 2 ** 30} GiB.`);
    }
    await this.#place.hold(async () => {
      const writer = new LayerWriter(shelf, this.tree);
      for (const change of changes) await writer.apply(change);
      const added = { ...(await writer.layer()), removedRecords: writer.removedRecords };
      await updateLayer(shelf, run ? runFile(run.id) : PERSON_FILE, (stored) =>
        // What is accepted at once must also hide what the same run's earlier commands had accepted.
        mergeLayers(stored, added, run?.isAccepted ? () => true : isBelow),
      );
      if (run?.isAccepted) await acceptRun(this.#place, run.id);
      this.#own = mergeLayers(this.#own, added, isBelow);
      this.tree = new LayeredTree([...this.#lower, this.#own], this.#readChunk);
    });
  }
}
