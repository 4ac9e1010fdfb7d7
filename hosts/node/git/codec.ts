// Node's own hashing and compression, which for small files are several times quicker than the portable ones.

import { hash } from "node:crypto";
import { constants, deflateSync } from "node:zlib";
import type { GitCodec } from "../../../worker/ports/git.ts";

export const NODE_CODEC: GitCodec = {
  sha1: (bytes) => hash("sha1", bytes, "buffer"),
  // Each call allocates its output buffer, and the usual one is far larger than most files.
  deflate: (bytes) => deflateSync(bytes, { level: 1, chunkSize: Math.max(bytes.length, constants.Z_MIN_CHUNK) }),
};
