// A shelf of environments in a folder. Reads are synchronous, so a guest never waits a turn for a page.

import { randomUUID } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { mkdir, readdir, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { gunzipSync } from "node:zlib";
import { CHUNK_BYTES } from "../../../worker/environments/format.ts";
import type { Shelf } from "../../../worker/environments/shelf.ts";
import { renamePatiently } from "../windows.ts";

/** With room for a whole chunk, zlib fills one buffer and joins none. */
export const gunzip = (compressed: Uint8Array): Uint8Array =>
  gunzipSync(compressed, { chunkSize: CHUNK_BYTES + 1, maxOutputLength: CHUNK_BYTES });

export function folderShelf(folder: string): Shelf {
  const has = (file: string): boolean => existsSync(join(folder, file));
  return {
    location: folder,
    has,
    get: (file) => (has(file) ? readFileSync(join(folder, file)) : undefined),
    async put(file, content): Promise<void> {
      const path = join(folder, file);
      const draft = `${path}.${randomUUID()}.part`;
      await mkdir(dirname(path), { recursive: true });
      try {
        await writeFile(draft, content);
        renamePatiently(draft, path);
      } finally {
        await rm(draft, { force: true });
      }
    },
    delete: (file) => rm(join(folder, file), { force: true }),
    list: async (inner) => (has(inner) ? readdir(join(folder, inner)) : []),
  };
}
