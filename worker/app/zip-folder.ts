// Packs a folder of the workspace as a zip, with its modes and links.

import { BothyError } from "../errors.ts";
import { nameToBytes } from "../ports/names.ts";
import type { OnProgress } from "../ports/progress.ts";
import type { Entry, Tree } from "../ports/tree.ts";
import { batchesOf } from "../workspace/batches.ts";
import { isSecret } from "../workspace/path-kinds.ts";
import { relativeTo } from "../workspace/paths.ts";
import { packed, UNIX_TYPE, writeZip, type ZipEntry } from "../zip/zip.ts";
import { isMetadata } from "./import.ts";
import { MAX_UNZIPPED_BYTES } from "./unzip.ts";
import { type Walked, walk } from "./walk.ts";

export interface Zipped {
  readonly bytes: Uint8Array;
  /** The secret files, which a zip does not get. */
  readonly leftOut: string[];
}

/** A zip's plain directory counts its entries in 16 bits. */
const MAX_FILES = 65_535;

const tooLarge = (): BothyError => new BothyError("too-large", "The zip would hold over 1 GiB, or over 65,535 files.");

const isSecretFile = ({ kind, path }: Walked): boolean => kind !== "folder" && isSecret(path);

/** A link's content is where it points. What is there is never read. */
async function contentOf(tree: Tree, path: string, { kind, sizeBytes, target = "" }: Entry): Promise<Uint8Array> {
  return kind === "file" ? tree.read(path, 0, sizeBytes) : nameToBytes(target);
}

export async function zipFolder(tree: Tree, folder: string, onProgress: OnProgress): Promise<Zipped> {
  const found = await walk(tree, folder, (path) => !isMetadata(path));
  const wanted = found.filter((each) => !isSecretFile(each));
  if (wanted.length > MAX_FILES) throw tooLarge();
  let totalBytes = 0;
  const pack = async ({ path }: Walked): Promise<[name: string, ZipEntry] | undefined> => {
    const entry = await tree.stat(path);
    if (!entry) return undefined;
    totalBytes += entry.sizeBytes;
    if (totalBytes > MAX_UNZIPPED_BYTES) throw tooLarge();
    const name = relativeTo(folder, path) + (entry.kind === "folder" ? "/" : "");
    const content = await contentOf(tree, path, entry);
    // The ledger keeps no time for a folder.
    return [name, packed(content, UNIX_TYPE[entry.kind] | entry.mode, entry.mtimeMs || Date.now())];
  };

  const entries = new Map<string, ZipEntry>();
  for (const batch of batchesOf(wanted)) {
    onProgress(entries.size / wanted.length);
    for (const named of await Promise.all(batch.map(pack))) if (named) entries.set(...named);
  }
  return { bytes: writeZip(entries), leftOut: found.filter(isSecretFile).map(({ path }) => path) };
}
