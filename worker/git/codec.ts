// Hashing and compression that work on every host.

import { unzlibSync, zlibSync } from "fflate";
import type { GitCodec } from "../ports/git.ts";

export const sha1 = async (bytes: Uint8Array): Promise<Uint8Array> =>
  new Uint8Array(await crypto.subtle.digest("SHA-1", bytes as Uint8Array<ArrayBuffer>));

export const PORTABLE_CODEC: GitCodec = {
  sha1,
  deflate: (bytes) => zlibSync(bytes, { level: 1 }),
  inflate: (bytes, sizeBytes) => unzlibSync(bytes, { out: new Uint8Array(sizeBytes) }),
};
