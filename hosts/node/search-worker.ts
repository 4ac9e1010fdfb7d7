// A thread that reads and matches files for a search. Its reads are synchronous, which is several times quicker.

import { closeSync, constants, openSync, readSync } from "node:fs";
import { dirname, join } from "node:path";
import { parentPort } from "node:worker_threads";
import { type Batch, type Disk, MAX_SCANNED_BYTES, scan } from "../../worker/agent/search/scan.ts";
import { onDisk, realPathOf } from "./workspace/byte-names.ts";

const FLAGS = constants.O_RDONLY | (constants.O_NOFOLLOW ?? 0) | (constants.O_NONBLOCK ?? 0);
/** Pages that are never read into cost nothing. */
const buffer = Buffer.allocUnsafeSlow(MAX_SCANNED_BYTES);

const disk: Disk = {
  read: (location, path) => {
    let file: number | undefined;
    try {
      file = openSync(onDisk(`${location}/${path}`), FLAGS);
      let filled = 0;
      for (let count = 1; count > 0 && filled < buffer.length; filled += count) {
        count = readSync(file, buffer, filled, buffer.length - filled, null);
      }
      return buffer.subarray(0, filled);
    } catch {
      return undefined;
    } finally {
      if (file !== undefined) closeSync(file);
    }
  },
  indexOf: (bytes, part) => Buffer.prototype.indexOf.call(bytes, part),
  isInside: (location, path) => {
    const folder = dirname(join(location, path));
    try {
      return realPathOf(folder) === folder;
    } catch {
      return false;
    }
  },
};

parentPort?.on("message", (batch: Batch) => parentPort?.postMessage(scan(batch, disk)));
