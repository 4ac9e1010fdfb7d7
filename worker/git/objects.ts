// Git's objects, and its trees as flat lists of files.

import * as git from "isomorphic-git";
import { joinBytes, toBytes, toHex, toText } from "../core/bytes.ts";
import { BothyError } from "../errors.ts";
import type { GitCodec } from "../ports/git.ts";
import { nameFromBytes, nameToBytes } from "../ports/names.ts";
import { joinPath, nameOf, parentOf } from "../workspace/paths.ts";
import type { Draft } from "./draft.ts";
import { NewObjects } from "./new-objects.ts";
import { compareBytes, type ObjectType, OID_BYTES, putOid, withHeader } from "./oids.ts";
import type { PackedObjects } from "./packed-objects.ts";

export const MODE = { file: 0o100644, program: 0o100755, link: 0o120000, submodule: 0o160000, tree: 0o40000 } as const;
const MAX_FILES = 1_000_000;
const MAX_DEPTH = 256;

/** Old trees hold modes such as 100664, of which Git heeds only the owner's right to execute. */
function usualMode(stored: number): number {
  const isFile = stored >> 12 === MODE.file >> 12;
  if (!isFile) return stored;
  return stored & 0o100 ? MODE.program : MODE.file;
}

export interface Item {
  readonly mode: number;
  readonly oid: string;
}

/** By path. */
export type Snapshot = ReadonlyMap<string, Item>;

/** What every call to isomorphic-git takes. */
export interface Place {
  readonly fs: git.PromiseFsClient;
  readonly gitdir: string;
  readonly cache: object;
}

export const sameItem = (a: Item | undefined, b: Item | undefined): boolean => a?.oid === b?.oid && a?.mode === b?.mode;
export const isRegular = (item: Item | undefined): boolean => item?.mode === MODE.file || item?.mode === MODE.program;

/** The paths at which the two differ. */
export function differing(a: Snapshot, b: Snapshot): string[] {
  const changed = [...a.keys()].filter((path) => !sameItem(a.get(path), b.get(path)));
  return [...changed, ...[...b.keys()].filter((path) => !a.has(path))].sort();
}

/** Whether some file system would take the name for `.git`, or for a way out of its folder. */
export const isUnsafeName = (name: string): boolean =>
  /\/|(?:^|\\)(?:\.{1,2}|(?:\.git|git~1)[. ]*(?::.*)?)(?:\\|$)|^$/i.test(name.replace(/\p{Cf}/gu, ""));

/** In Git's order, which is that of the names' bytes. */
export function inGitOrder<T>(things: Iterable<T>, key: (thing: T) => string): T[] {
  const keyed = Array.from(things, (thing) => [nameToBytes(key(thing)), thing] as const);
  return keyed.sort(([a], [b]) => compareBytes(a, b)).map(([, thing]) => thing);
}

/** Takes an object, and its id if that is known. Gives the id. */
type Write = (type: ObjectType, content: Uint8Array, oid?: string) => Promise<string>;

export class Objects {
  readonly #place: Place;
  readonly #draft: Draft;
  readonly #packed: PackedObjects;
  readonly #codec: GitCodec;
  /** Those that need not be written again. */
  readonly #known = new Set<string>();
  readonly #trees = new Map<string, Promise<[name: string, item: Item][]>>();

  constructor(place: Place, draft: Draft, packed: PackedObjects, codec: GitCodec) {
    this.#packed = packed;
    this.#codec = codec;
    this.#draft = draft;
    this.#place = place;
  }

  async read(oid: string): Promise<Uint8Array> {
    const packed = await this.#packed.read(oid);
    return packed?.content ?? ((await git.readObject({ ...this.#place, oid, format: "content" })).object as Uint8Array);
  }

  /** Undefined where only reading it would tell. */
  sizeOf(oid: string): Promise<number | undefined> {
    return this.#packed.sizeOf(oid);
  }

  async oidOf(type: ObjectType, content: Uint8Array): Promise<string> {
    return toHex(await this.#codec.sha1(withHeader(type, content)));
  }

  write(type: ObjectType, content: Uint8Array): Promise<string> {
    return this.writeMany((write) => write(type, content));
  }

  /** What `work` writes may be packed together, and can be read only once it has ended. */
  async writeMany<T>(work: (write: Write) => Promise<T>): Promise<T> {
    const added = new NewObjects(this.#draft, this.#codec);
    const result = await work(async (type, content, givenOid) => {
      const oid = givenOid ?? (await this.oidOf(type, content));
      if (this.#known.has(oid)) return oid;
      this.#known.add(oid);
      await added.add({ oid, type, content });
      return oid;
    });
    await added.flush();
    this.#packed.refresh();
    return result;
  }

  /** Empty for no commit. */
  async snapshotOf(commit: string | undefined): Promise<Map<string, Item>> {
    const files = new Map<string, Item>();
    let count = 0;
    const visit = async (folder: string, oid: string, depth: number): Promise<void> => {
      if (!this.#trees.has(oid)) this.#trees.set(oid, this.#entriesOf(oid));
      for (const [name, item] of (await this.#trees.get(oid)) ?? []) {
        const path = joinPath(folder, name);
        if (++count > MAX_FILES || depth > MAX_DEPTH)
          throw new BothyError("git-unsupported", "The commit has over a million files, or folders over 256 deep.");
        if (isUnsafeName(name))
          throw new BothyError(
            "git-unsupported",
            `The commit has a file with the unsafe name ${JSON.stringify(path)}.`,
          );
        if (item.mode === MODE.tree) await visit(path, item.oid, depth + 1);
        else files.set(path, item);
      }
    };
    if (commit) await visit("", (await git.readCommit({ ...this.#place, oid: commit })).commit.tree, 0);
    return files;
  }

  /** Gives the root's id. */
  writeTrees(files: Snapshot): Promise<string> {
    const folders = new Map<string, Map<string, Item | undefined>>([["", new Map()]]);
    const add = (path: string, item?: Item): void => {
      const parent = parentOf(path);
      if (!folders.has(parent)) {
        folders.set(parent, new Map());
        add(parent);
      }
      folders.get(parent)?.set(nameOf(path), item);
    };
    for (const [path, item] of files) add(path, item);
    const writeFolder = async (folder: string, write: Write): Promise<string> => {
      if (files.has(folder)) throw new BothyError("git-refused", `${folder} is staged as both a file and a folder.`);
      const parts: Uint8Array[] = [];
      for (const [name, file] of inGitOrder(folders.get(folder) ?? [], ([name, file]) => (file ? name : `${name}/`))) {
        const { mode, oid } = file ?? { mode: MODE.tree, oid: await writeFolder(joinPath(folder, name), write) };
        const tail = new Uint8Array(1 + OID_BYTES);
        putOid(tail, 1, oid);
        parts.push(toBytes(`${mode.toString(8)} `), nameToBytes(name), tail);
      }
      return write("tree", joinBytes(parts));
    };
    return this.writeMany((write) => writeFolder("", write));
  }

  /** It is read here, since isomorphic-git would lose the bytes of a name that is not UTF-8. */
  async #entriesOf(oid: string): Promise<[string, Item][]> {
    const bytes = await this.read(oid);
    const entries: [string, Item][] = [];
    for (let at = 0; at < bytes.length; ) {
      const space = bytes.indexOf(0x20, at);
      const end = bytes.indexOf(0, at);
      if (space < 0 || end < space) throw new BothyError("git-damaged", `The tree ${oid} is malformed.`);
      const mode = usualMode(Number.parseInt(toText(bytes.subarray(at, space)), 8));
      at = end + 1 + OID_BYTES;
      entries.push([nameFromBytes(bytes.subarray(space + 1, end)), { mode, oid: toHex(bytes.subarray(end + 1, at)) }]);
    }
    this.#known.add(oid);
    return entries;
  }
}
