// The layers of one workspace on their shelf: the person's, and one for each run whose installs were not accepted.

import { toBytes, toText } from "../core/bytes.ts";
import { chunkFile, FORMAT } from "../environments/format.ts";
import type { Layer } from "../environments/layered-tree.ts";
import type { Shelf } from "../environments/shelf.ts";
import { BothyError } from "../errors.ts";

const LAYERS_FOLDER = "layers";
export const PERSON_FILE = `${LAYERS_FOLDER}/person.json`;
const RETIRED_FILE = `${LAYERS_FOLDER}/retired`;
export const EMPTY: Layer = { chunks: [], folders: {}, records: {} };

const DAY_MS = 24 * 60 * 60 * 1000;
/** A sandbox that is still open may read a chunk that its layer has dropped, so it is kept this long. */
const GRACE_MS = 7 * DAY_MS;
const RUN_LIFE_MS = 30 * DAY_MS;
const HOMES = /^(root|home)(\/|$)/;

type Stored = Layer & { readonly savedMs?: number };

interface Retired {
  sweptMs: number;
  /** When each chunk left a layer. */
  readonly chunks: Record<string, number>;
}

export const runFile = (run: string): string => `${LAYERS_FOLDER}/run-${encodeURIComponent(run)}.json`;

export async function readLayer(shelf: Shelf, file: string): Promise<Stored> {
  const bytes = await shelf.get(file);
  if (!bytes) return EMPTY;
  let cause: unknown;
  try {
    const layer = JSON.parse(toText(bytes));
    if (layer.format === FORMAT) return layer;
  } catch (error) {
    cause = error;
  }
  throw new BothyError("installed-damaged", "What was installed in this workspace cannot be read.", { cause });
}

/** Home folders hold passwords, settings and shell history, so they pass neither to an agent nor from one. */
export function splitHomes(layer: Layer): { homes: Layer; rest: Layer } {
  const part = (areHomes: boolean): Layer["folders"] =>
    Object.fromEntries(Object.entries(layer.folders).filter(([path]) => HOMES.test(path) === areHomes));
  return { homes: { ...EMPTY, chunks: layer.chunks, folders: part(true) }, rest: { ...layer, folders: part(false) } };
}

export async function layerFiles(shelf: Shelf): Promise<string[]> {
  const names = await shelf.list(LAYERS_FOLDER);
  return names.filter((name) => name.endsWith(".json")).map((name) => `${LAYERS_FOLDER}/${name}`);
}

async function sweep(shelf: Shelf, retired: Retired): Promise<void> {
  const nowMs = Date.now();
  const used = new Set<string>();
  for (const file of await layerFiles(shelf)) {
    const { chunks, savedMs = nowMs } = await readLayer(shelf, file);
    const hasExpired = file !== PERSON_FILE && nowMs - savedMs > RUN_LIFE_MS;
    if (hasExpired) await shelf.delete(file);
    for (const [digest] of chunks) {
      if (hasExpired) retired.chunks[digest] = nowMs;
      else used.add(digest);
    }
  }
  for (const [digest, sinceMs] of Object.entries(retired.chunks)) {
    if (nowMs - sinceMs < GRACE_MS) continue;
    if (!used.has(digest)) await shelf.delete(chunkFile(digest));
    delete retired.chunks[digest];
  }
  retired.sweptMs = nowMs;
}

/** Call it under the place's lock. */
export async function updateLayer(shelf: Shelf, file: string, update: (stored: Layer) => Layer): Promise<void> {
  const before = await readLayer(shelf, file);
  const layer = update(before);
  if (Object.keys(layer.folders).length === 0) await shelf.delete(file);
  else await shelf.put(file, toBytes(JSON.stringify({ ...layer, format: FORMAT, savedMs: Date.now() })));

  const noted = await shelf.get(RETIRED_FILE);
  const retired: Retired = noted ? JSON.parse(toText(noted)) : { sweptMs: Date.now(), chunks: {} };
  const kept = new Set(layer.chunks.map(([digest]) => digest));
  for (const [digest] of before.chunks) if (!kept.has(digest)) retired.chunks[digest] = Date.now();
  if (Date.now() - retired.sweptMs > DAY_MS) await sweep(shelf, retired);
  await shelf.put(RETIRED_FILE, toBytes(JSON.stringify(retired)));
}
