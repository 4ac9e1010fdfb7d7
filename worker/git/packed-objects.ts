// Reads single objects out of packs. isomorphic-git would read and hash a whole pack for one, which is all of history.

import { LRUCache } from "lru-cache";
import { toHex } from "../core/bytes.ts";
import { BothyError } from "../errors.ts";
import type { GitCodec } from "../ports/git.ts";
import type { Draft } from "./draft.ts";
import { type GitObject, looseNameOf, OID_BYTES, putOid, withHeader } from "./oids.ts";
import {
  applyDelta,
  checkSize,
  type EntryHeader,
  MAX_HEADER_BYTES,
  parseEntryHeader,
  sizeAfter,
} from "./pack-entry.ts";
import { type FindOffset, openPackIndex } from "./pack-index.ts";
import { type ReadPart, Windows } from "./pack-windows.ts";

const FOLDER = "objects/pack";
/** Git makes no chain over 4,095 deep. */
const MAX_DELTAS = 10_000;
const BASES = { max: 10_000, maxSize: 64 * 2 ** 20 };

interface Pack {
  readonly name: string;
  readonly find: FindOffset;
  readonly read: ReadPart;
}

/** A pack does not say where an entry ends. This is more than zlib's own bound. */
const mostDeflated = (sizeBytes: number): number => Math.ceil(1.25 * sizeBytes) + 256;

export class PackedObjects {
  readonly #draft: Draft;
  readonly #codec: GitCodec;
  readonly #windows: Windows;
  readonly #bases = new LRUCache<string, GitObject>({ ...BASES, sizeCalculation: ({ content }) => content.length + 1 });
  #packs: Promise<Pack[]> | undefined;

  constructor(draft: Draft, codec: GitCodec) {
    this.#draft = draft;
    this.#codec = codec;
    this.#windows = new Windows(draft);
  }

  /** Call it after writing a pack. */
  refresh(): void {
    this.#packs = undefined;
  }

  /** Its content is checked against its id. Undefined for one that is loose, or nowhere. */
  read(oid: string): Promise<GitObject | undefined> {
    return this.#find(oid, async (pack, offset) => {
      const object = await this.#objectAt(pack, offset, 0);
      if (toHex(await this.#codec.sha1(withHeader(object.type, object.content))) === oid) return object;
      throw new RangeError("It has another id.");
    });
  }

  /** What its entry says, which is not checked. So it is undefined too for one that has a loose copy. */
  async sizeOf(oid: string): Promise<number | undefined> {
    if (await this.#draft.kindOf(looseNameOf(oid))) return undefined;
    return this.#find(oid, async (pack, offset) => {
      const { form, sizeBytes, inflated } = await this.#entryAt(pack, offset);
      return typeof form === "string" ? sizeBytes : sizeAfter(await inflated());
    });
  }

  /** As for Git, damage matters only where there is no sound copy. */
  async #find<T>(
    oid: string,
    use: (pack: Pack, offset: number) => Promise<T>,
    mayRetry = true,
  ): Promise<T | undefined> {
    const id = new Uint8Array(OID_BYTES);
    putOid(id, 0, oid);
    let failure: BothyError | undefined;
    this.#packs ??= this.#open();
    for (const pack of await this.#packs) {
      try {
        const offset = await pack.find(id);
        if (offset !== undefined) return await use(pack, offset);
      } catch (cause) {
        failure =
          cause instanceof BothyError
            ? cause
            : new BothyError("git-damaged", `The object ${oid} in ${pack.name} is damaged.`, { cause });
        if (failure.code !== "file-refused" || !mayRetry) continue;
        // Git has repacked meanwhile.
        this.refresh();
        return this.#find(oid, use, false);
      }
    }
    if (failure && !(await this.#draft.kindOf(looseNameOf(oid)))) throw failure;
    return undefined;
  }

  /** As for Git, a pack counts only when its index is there too. */
  async #open(): Promise<Pack[]> {
    const names = new Set(await this.#draft.list(FOLDER));
    const indexOf = (name: string): string => name.replace(/pack$/, "idx");
    const open = (name: string): Pack => {
      let index: Promise<FindOffset> | undefined;
      const find: FindOffset = async (id) => {
        index ??= openPackIndex(this.#windows.onto(`${FOLDER}/${indexOf(name)}`));
        return (await index)(id);
      };
      return { name, find, read: this.#windows.onto(`${FOLDER}/${name}`) };
    };
    return [...names].filter((name) => name.endsWith(".pack") && names.has(indexOf(name))).map(open);
  }

  async #entryAt(pack: Pack, offset: number): Promise<EntryHeader & { inflated(): Promise<Uint8Array> }> {
    const header = parseEntryHeader(await pack.read(offset, MAX_HEADER_BYTES));
    const { lengthBytes, sizeBytes } = header;
    const inflated = async (): Promise<Uint8Array> =>
      this.#codec.inflate(await pack.read(offset + lengthBytes, mostDeflated(checkSize(sizeBytes))), sizeBytes);
    return { ...header, inflated };
  }

  async #objectAt(pack: Pack, offset: number, depth: number): Promise<GitObject> {
    const { form, inflated } = await this.#entryAt(pack, offset);
    if (typeof form === "string") return { type: form, content: await inflated() };
    const baseOffset = typeof form === "number" ? offset - form : await pack.find(form);
    if (!baseOffset || baseOffset < 0 || depth > MAX_DELTAS) throw new RangeError("A delta has no base.");
    const key = `${baseOffset} ${pack.name}`;
    const base = this.#bases.get(key) ?? (await this.#objectAt(pack, baseOffset, depth + 1));
    this.#bases.set(key, base);
    return { type: base.type, content: applyDelta(base.content, await inflated()) };
  }
}
