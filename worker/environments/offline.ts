// Environments that come from a site and are kept on the device, so that they work with no network.

import { BothyError } from "../errors.ts";
import { layersFor } from "./catalog.ts";
import { INDEX_FILE, type Index, parseIndex, type Summary } from "./format.ts";
import {
  copyEnvironment,
  listShelf,
  removeEnvironment,
  type Shelf,
  type Source,
  type TransferOptions,
} from "./shelf.ts";

export interface OfferedEnvironment extends Summary {
  /** All of it is on this device. */
  readonly kept: boolean;
}

/** Reads what is kept, and else asks the site and keeps the chunk: a command can start before a download ends. */
export function readThrough(site: Source, shelf: Shelf): Source {
  return {
    location: site.location,
    async get(file): Promise<Uint8Array | undefined> {
      const kept = await shelf.get(file);
      if (kept) return kept;
      const content = await site.get(file);
      // A full disk costs only the offline copy here; `keep` is what reports it.
      if (content && file.startsWith("chunks/")) await shelf.put(file, content).catch(() => {});
      return content;
    },
  };
}

export class OfflineEnvironments {
  readonly #site: Source;
  readonly #shelf: Shelf;

  constructor(site: Source, shelf: Shelf) {
    this.#site = site;
    this.#shelf = shelf;
  }

  /** What is kept, and what else the site offers if it can be reached. */
  async list(): Promise<OfferedEnvironment[]> {
    const [kept, offered] = await Promise.all([listShelf(this.#shelf), this.#offered()]);
    const others = offered.filter(({ name }) => !kept.some((summary) => summary.name === name));
    return [...kept.map((summary) => ({ ...summary, kept: true })), ...others.map((s) => ({ ...s, kept: false }))];
  }

  /** Downloads what is missing or outdated, `base` included. A download that was cancelled resumes. */
  async keep(names: readonly string[], options?: TransferOptions): Promise<void> {
    const [kept, offered] = await Promise.all([listShelf(this.#shelf), this.#offered()]);
    for (const name of layersFor(names)) {
      const [ours, theirs] = [kept, offered].map((list) => list.find((summary) => summary.name === name));
      if (!ours || (theirs && theirs.id !== ours.id)) await copyEnvironment(this.#site, this.#shelf, name, options);
    }
  }

  async remove(name: string): Promise<void> {
    await removeEnvironment(this.#shelf, name);
  }

  /** The site's own word on why it lacks an environment. */
  async problem(): Promise<string | undefined> {
    return (await this.#index())?.problem;
  }

  async #offered(): Promise<readonly Summary[]> {
    return (await this.#index())?.environments ?? [];
  }

  async #index(): Promise<Index | undefined> {
    try {
      const index = await this.#site.get(INDEX_FILE);
      return index && parseIndex(index);
    } catch (error) {
      if (error instanceof BothyError && error.code === "environment-unreachable") return undefined;
      throw error;
    }
  }
}
