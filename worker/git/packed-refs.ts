// Git's packed-refs file, parsed once for an operation.

import { BothyError } from "../errors.ts";
import { nameFromBytes, nameToBytes } from "../ports/names.ts";
import type { Draft } from "./draft.ts";
import { NameTree } from "./name-tree.ts";

export const PACKED_REFS = "packed-refs";
/** An annotated tag has a second line, with the commit that it names. */
const ENTRY = /^([\da-f]{40}) (refs\/[^\r\n]+)\r?\n?(?:\^[^\n]*\n?)?/gm;

interface Parsed {
  readonly text: string;
  readonly oids: Map<string, string>;
  readonly tree: NameTree;
}

export class PackedRefs {
  readonly #draft: Draft;
  #parsed: Promise<Parsed> | undefined;
  #hasRemoved = false;

  constructor(draft: Draft) {
    this.#draft = draft;
  }

  async oidOf(ref: string): Promise<string | undefined> {
    return (await this.#parse()).oids.get(ref);
  }

  async namesIn(folder: string): Promise<ReadonlySet<string>> {
    return (await this.#parse()).tree.namesIn(folder);
  }

  /** The draft has it only after `save`. */
  async remove(ref: string): Promise<void> {
    const { oids, tree } = await this.#parse();
    if (!oids.delete(ref)) return;
    tree.delete(ref);
    this.#hasRemoved = true;
  }

  /** For after a long wait. A ref that Git packed meanwhile would have seemed absent, and could be overwritten. */
  async checkUnchanged(): Promise<void> {
    if (await this.#draft.hasChanged(PACKED_REFS))
      throw new BothyError("busy", "Another Git program changed the refs here meanwhile.");
  }

  async save(): Promise<void> {
    if (!this.#hasRemoved) return;
    const { text, oids } = await this.#parse();
    const left = text.replace(ENTRY, (entry, _oid, ref) => (oids.has(ref) ? entry : ""));
    await this.#draft.write(PACKED_REFS, nameToBytes(left));
  }

  #parse(): Promise<Parsed> {
    this.#parsed ??= this.#draft.read(PACKED_REFS).then((bytes) => {
      const text = bytes ? nameFromBytes(bytes) : "";
      const oids = new Map(Array.from(text.matchAll(ENTRY), ([, oid, ref]) => [ref, oid] as [string, string]));
      const tree = new NameTree();
      for (const ref of oids.keys()) tree.add(ref);
      return { text, oids, tree };
    });
    return this.#parsed;
  }
}
