// Cuts work on many files into batches. A browser's store answers many reads at once far sooner than one by one.

const MAX_FILES = 1024;
const MAX_BYTES = 16 * 2 ** 20;

/** A file that is larger than a whole batch may be comes alone. */
export function* batchesOf<T>(files: Iterable<T>, sizeOf = (_file: T): number => 0): Generator<T[]> {
  let batch: T[] = [];
  let batchBytes = 0;
  for (const file of files) {
    const isFull = batch.length === MAX_FILES || batchBytes + sizeOf(file) > MAX_BYTES;
    if (isFull && batch.length > 0) {
      yield batch;
      batch = [];
      batchBytes = 0;
    }
    batch.push(file);
    batchBytes += sizeOf(file);
  }
  if (batch.length > 0) yield batch;
}
