// Puts new objects in a draft: a few as loose files, and many as a pack, since each file costs far more than its bytes.

import type { GitCodec } from "../ports/git.ts";
import type { Draft } from "./draft.ts";
import { looseNameOf, withHeader } from "./oids.ts";
import { type NewObject, packOf } from "./pack.ts";

/** As Git's own transfer.unpackLimit. */
const MIN_PACKED_OBJECTS = 100;
/** A pack is built in memory, beside its objects. A large object gains nothing by being in one. */
const FULL_PACK_BYTES = 32 * 2 ** 20;
const MAX_PACKED_OBJECT_BYTES = 256 * 1024;

export class NewObjects {
  readonly #draft: Draft;
  readonly #codec: GitCodec;
  #waiting: NewObject[] = [];
  #waitingBytes = 0;

  constructor(draft: Draft, codec: GitCodec) {
    this.#draft = draft;
    this.#codec = codec;
  }

  /** It may wait for `flush`. */
  async add(object: NewObject): Promise<void> {
    if (object.content.length > MAX_PACKED_OBJECT_BYTES) return this.#writeLoose(object);
    this.#waiting.push(object);
    this.#waitingBytes += object.content.length;
    if (this.#waitingBytes >= FULL_PACK_BYTES) await this.flush();
  }

  async flush(): Promise<void> {
    const objects = this.#waiting;
    this.#waiting = [];
    this.#waitingBytes = 0;
    if (objects.length >= MIN_PACKED_OBJECTS) return this.#writePack(objects);
    for (const object of objects) await this.#writeLoose(object);
  }

  /** It is written here, since isomorphic-git would hash it again and set up a stream for each. */
  async #writeLoose({ oid, type, content }: NewObject): Promise<void> {
    const name = looseNameOf(oid);
    if (!(await this.#draft.kindOf(name)))
      await this.#draft.write(name, this.#codec.deflate(withHeader(type, content)));
  }

  async #writePack(objects: readonly NewObject[]): Promise<void> {
    const { name, pack, index } = await packOf(objects, this.#codec);
    const path = `objects/pack/${name}`;
    if (await this.#draft.kindOf(`${path}.idx`)) return;
    await this.#draft.write(`${path}.pack`, pack);
    await this.#draft.write(`${path}.idx`, index);
  }
}
