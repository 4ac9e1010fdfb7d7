// Reads many keys of an IndexedDB table. One request costs as much as some twenty rows of a range, so keys that lie
// close together are read as ranges.

import { wrap } from "idb";

type Value = Uint8Array | undefined;

const ROWS_PER_REQUEST = 20;
const PAGE_ROWS = { least: 64, most: 4096 };
/** How many requests' worth a survey may waste before it gives up. */
const MAX_WASTE = 16;

interface Survey {
  /** The wanted keys that are stored, in runs that have no other row between them. */
  readonly runs: string[][];
  /** Those that lie too far apart to be worth a range. */
  readonly scattered: string[];
}

function runsIn(page: readonly string[], wanted: ReadonlySet<string>): string[][] {
  const runs: string[][] = [[]];
  for (const key of page) {
    if (wanted.has(key)) runs.at(-1)?.push(key);
    else if (runs.at(-1)?.length) runs.push([]);
  }
  return runs.filter((run) => run.length > 0);
}

/** Lists the table's keys a page at a time, for as long as that saves requests. A run may cost one more later. */
async function survey(table: IDBObjectStore, keys: readonly string[], requestsPerRun: 0 | 1): Promise<Survey> {
  const wanted = new Set(keys);
  // JavaScript and IndexedDB both order strings by their UTF-16 units.
  const sorted = [...wanted].sort();
  const runs: string[][] = [];
  let next = 0;
  let limit = PAGE_ROWS.least;
  let savedRequests = 0;
  while (sorted.length - next >= ROWS_PER_REQUEST && savedRequests > -MAX_WASTE) {
    const page = (await wrap(table.getAllKeys(IDBKeyRange.bound(sorted[next], sorted.at(-1)), limit))) as string[];
    const found = runsIn(page, wanted);
    runs.push(...found);
    if (page.length < limit) return { runs, scattered: [] };
    const first = next;
    const lastListed = page.at(-1) as string;
    while (next < sorted.length && (sorted[next] as string) <= lastListed) next++;
    const settled = next - first;
    savedRequests += settled - (1 + page.length / ROWS_PER_REQUEST + found.length * requestsPerRun);
    limit = Math.min(Math.max(2 * settled, PAGE_ROWS.least), PAGE_ROWS.most);
  }
  return { runs, scattered: sorted.slice(next) };
}

export async function getMany(table: IDBObjectStore, keys: readonly string[]): Promise<Value[]> {
  const getOne = (key: string): Promise<Value> => wrap(table.get(key));
  if (keys.length < ROWS_PER_REQUEST) return Promise.all(keys.map(getOne));
  const { runs, scattered } = await survey(table, keys, 1);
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
  const { runs, scattered } = await survey(table, keys, 0);
  const others = await Promise.all(scattered.map((key) => wrap(table.getKey(key))));
  const stored = new Set([...runs.flat(), ...others]);
  return keys.map((key) => stored.has(key));
}
