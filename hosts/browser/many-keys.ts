// Reads many keys of an IndexedDB table. One request costs as much as some twenty rows of a range, so keys that lie
// close together are read as ranges.

import { wrap } from "idb";

type Value = Uint8Array | undefined;

const ROWS_PER_REQUEST = 20;
const MAX_PAGE_ROWS = 4096;

interface Survey {
  /** The wanted keys that are stored, in runs that have no other row between them. */
  readonly runs: string[][];
  /** Those that lie too far apart to be worth a range. */
  readonly scattered: string[];
}

async function survey(table: IDBObjectStore, keys: readonly string[]): Promise<Survey> {
  const wanted = new Set(keys);
  // JavaScript and IndexedDB both order strings by their UTF-16 units.
  const sorted = [...wanted].sort();
  const runs: string[][] = [];
  let next = 0;
  while (sorted.length - next >= ROWS_PER_REQUEST) {
    const limit = Math.min(MAX_PAGE_ROWS, sorted.length - next + 1);
    const page = (await wrap(table.getAllKeys(IDBKeyRange.bound(sorted[next], sorted.at(-1)), limit))) as string[];
    let run: string[] | undefined;
    for (const key of page) {
      if (!wanted.has(key)) run = undefined;
      else if (run) run.push(key);
      else {
        run = [key];
        runs.push(run);
      }
    }
    if (page.length < limit) return { runs, scattered: [] };
    const first = next;
    const lastListed = page.at(-1) as string;
    while (next < sorted.length && (sorted[next] as string) <= lastListed) next++;
    if ((next - first) * ROWS_PER_REQUEST < page.length) break;
  }
  return { runs, scattered: sorted.slice(next) };
}

export async function getMany(table: IDBObjectStore, keys: readonly string[]): Promise<Value[]> {
  const getOne = (key: string): Promise<Value> => wrap(table.get(key));
  if (keys.length < ROWS_PER_REQUEST) return Promise.all(keys.map(getOne));
  const { runs, scattered } = await survey(table, keys);
  const found = new Map<string, Value>();
  const readOne = async (key: string): Promise<void> => void found.set(key, await getOne(key));
  const readRun = async (run: readonly string[]): Promise<void> => {
    if (run.length === 1) return readOne(run[0] as string);
    const values = await wrap(table.getAll(IDBKeyRange.bound(run[0], run.at(-1))));
    for (const [index, key] of run.entries()) found.set(key, values[index]);
  };
  await Promise.all([...runs.map(readRun), ...scattered.map(readOne)]);
  return keys.map((key) => found.get(key));
}

export async function hasMany(table: IDBObjectStore, keys: readonly string[]): Promise<boolean[]> {
  const { runs, scattered } = await survey(table, keys);
  const others = await Promise.all(scattered.map((key) => wrap(table.getKey(key))));
  const stored = new Set([...runs.flat(), ...others]);
  return keys.map((key) => stored.has(key));
}
