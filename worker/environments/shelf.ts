// Places that hold the files of environments, and moving environments between them.

import { toBytes, toHex } from "../core/bytes.ts";
import { BothyError } from "../errors.ts";
import type { Awaitable } from "../ports/tree.ts";
import type { Progress } from "../sandbox/port.ts";
import {
  chunkFile,
  damaged,
  MANIFESTS_FOLDER,
  type Manifest,
  manifestFile,
  parseManifest,
  type Summary,
  summarize,
} from "./format.ts";
import { inParallel } from "./in-parallel.ts";

/** Somewhere to read environments from: a folder, a site or an app's bundle. */
export interface Source {
  /** Names the place in a message. */
  readonly location: string;
  get(file: string): Awaitable<Uint8Array | undefined>;
}

/** Where a host keeps environments. A file appears whole or not at all, so a shelf needs no lock. */
export interface Shelf extends Source {
  has(file: string): Awaitable<boolean>;
  put(file: string, content: Uint8Array): Promise<void>;
  delete(file: string): Promise<void>;
  /** The names of the files directly in a folder. */
  list(folder: string): Promise<readonly string[]>;
}

export interface TransferOptions {
  readonly onProgress?: (progress: Progress) => void;
  readonly signal?: AbortSignal;
}

const PARALLEL_COPIES = 6;

export async function findManifest(source: Source, name: string): Promise<Manifest | undefined> {
  const bytes = await source.get(manifestFile(name));
  return bytes && parseManifest(bytes, name);
}

export async function readManifest(source: Source, name: string): Promise<Manifest> {
  const manifest = await findManifest(source, name);
  if (manifest) return manifest;
  throw new BothyError("environment-missing", `There is no environment named ${name} at ${source.location}.`);
}

export function writeManifest(shelf: Shelf, manifest: Manifest): Promise<void> {
  return shelf.put(manifestFile(manifest.name), toBytes(JSON.stringify(manifest)));
}

async function shelvedNames(shelf: Shelf): Promise<string[]> {
  const files = await shelf.list(MANIFESTS_FOLDER);
  return files.flatMap((file) => file.match(/^(.+)\.json$/)?.[1] ?? []).sort();
}

export async function listShelf(shelf: Shelf): Promise<Summary[]> {
  return Promise.all((await shelvedNames(shelf)).map(async (name) => summarize(await readManifest(shelf, name))));
}

/** Throws unless the bytes are those that the chunk's file name promises. */
export async function checkChunk(source: Source, file: string, content: Uint8Array | undefined): Promise<Uint8Array> {
  if (!content) throw damaged(`${source.location} lacks ${file}.`);
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", content as Uint8Array<ArrayBuffer>));
  if (file.endsWith(toHex(digest))) return content;
  throw damaged(`${file} at ${source.location} does not match its digest.`);
}

/** The manifest goes last, so a copy that was cut short is not yet an environment, and the next one resumes it. */
export async function copyEnvironment(
  from: Source,
  to: Shelf,
  name: string,
  { onProgress, signal }: TransferOptions = {},
): Promise<void> {
  const manifest = await readManifest(from, name);
  let done = 0;
  await inParallel(manifest.chunks, PARALLEL_COPIES, async ([digest, compressedBytes]) => {
    signal?.throwIfAborted();
    const file = chunkFile(digest);
    if (!(await to.has(file))) await to.put(file, await checkChunk(from, file, await from.get(file)));
    done += compressedBytes;
    onProgress?.({ message: `Getting ${name}`, done, total: manifest.compressedBytes });
  });
  await writeManifest(to, manifest);
}

/** Chunks that another environment also uses stay. False when there was nothing of that name. */
export async function removeEnvironment(shelf: Shelf, name: string): Promise<boolean> {
  if (!(await shelf.has(manifestFile(name)))) return false;
  // Removing is how a damaged environment is mended, so an unreadable manifest must not stand in the way.
  const digestsOf = async (owner: string): Promise<string[]> =>
    (await findManifest(shelf, owner).catch(() => undefined))?.chunks.map(([digest]) => digest) ?? [];
  const unused = new Set(await digestsOf(name));
  await shelf.delete(manifestFile(name));
  for (const other of await shelvedNames(shelf)) {
    for (const digest of await digestsOf(other)) unused.delete(digest);
  }
  await inParallel([...unused], PARALLEL_COPIES, (digest) => shelf.delete(chunkFile(digest)));
  return true;
}
