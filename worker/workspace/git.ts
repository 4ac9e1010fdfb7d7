// The little that the ledger must understand of a Git folder: its index and its refs.

import { joinBytes, sameBytes, toText } from "../core/bytes.ts";
import type { Tree } from "../ports/tree.ts";
import { joinPath } from "./paths.ts";

const HEADER_BYTES = 12;
/** An entry is times, device and inode; the mode; owner and size; the object's name; flags; then the path. */
const ENTRY = { mode: 24, owner: 28, object: 40 } as const;
const EXTENDED_FLAG = 0x4000;
const OBJECT_NAME_SIZES = [20, 32];

/** What an index stages, without what it caches of each file. Undefined when it is not such an index. */
function stagedIn(index: Uint8Array, nameBytes: number): Uint8Array | undefined {
  if (index.length < HEADER_BYTES || toText(index.subarray(0, 4)) !== "DIRC") return undefined;
  const fields = new DataView(index.buffer, index.byteOffset, index.length);
  const isCompressed = fields.getUint32(4) === 4;
  const parts: Uint8Array[] = [];
  let at = HEADER_BYTES;
  for (let left = fields.getUint32(8); left > 0; left--) {
    const flags = at + ENTRY.object + nameBytes;
    if (flags + 4 > index.length) return undefined;
    let path = flags + (fields.getUint16(flags) & EXTENDED_FLAG ? 4 : 2);
    if (isCompressed) while ((index[path++] ?? 0) & 0x80);
    const end = index.indexOf(0, path) + 1;
    if (end === 0) return undefined;
    parts.push(index.subarray(at + ENTRY.mode, at + ENTRY.owner), index.subarray(at + ENTRY.object, end));
    at = isCompressed ? end : at + Math.ceil((end - at) / 8) * 8;
  }
  // Extensions follow. Those named in capitals are optional caches.
  while (at + 8 <= index.length - nameBytes) {
    const end = at + 8 + fields.getUint32(at + 4);
    if ((index[at] ?? 0) >= 0x61) parts.push(index.subarray(at, end));
    at = end;
  }
  return at === index.length - nameBytes ? joinBytes(parts) : undefined;
}

/** Whether one index is just the other refreshed, as `git status` leaves it. */
export function stagesTheSame(a: Uint8Array, b: Uint8Array): boolean {
  return OBJECT_NAME_SIZES.some((nameBytes) => {
    const staged = stagedIn(a, nameBytes);
    return staged !== undefined && sameBytes(staged, stagedIn(b, nameBytes));
  });
}

/** The files that say where a repository's own branches, tags and HEAD are. */
export async function refFiles(tree: Tree, gitFolder: string): Promise<string[]> {
  const below = async (folder: string): Promise<string[]> => {
    const found = (await tree.list(folder)).map(({ name, kind }) =>
      kind === "folder" ? below(joinPath(folder, name)) : [joinPath(folder, name)],
    );
    return (await Promise.all(found)).flat();
  };
  const refs = [...(await below(`${gitFolder}/refs`)), ...(await below(`${gitFolder}/reftable`))];
  return [`${gitFolder}/HEAD`, `${gitFolder}/packed-refs`, ...refs];
}

/**
 * Each ref's value, given the text of those files by their paths in the Git folder. Remote refs are left out: a fetch
 * moves them, and builds on nothing that an undo could remove.
 */
export function ownRefs(files: ReadonlyMap<string, string>): Record<string, string | undefined> {
  const packed = (files.get("packed-refs") ?? "").matchAll(/^(\w+) (refs\/.+)$/gm);
  const refs = [...Array.from(packed, ([, value, name]) => [name, value]), ...files];
  const own = refs.filter(([name = ""]) => /^(?:HEAD$|refs\/(?!remotes\/)|reftable\/)/.test(name));
  return Object.fromEntries(own.map(([name, value]) => [name, value?.trim()]));
}
