// Node's own hashing and compression, which for small files are several times quicker than the portable ones.

import { hash } from "node:crypto";
import { constants, deflateSync, inflateSync } from "node:zlib";
import type { GitCodec } from "../../../worker/ports/git.ts";

/** Each call allocates its output buffer, and the usual one is far larger than most files. */
const chunkFor = (sizeBytes: number): number => Math.max(sizeBytes + 1, constants.Z_MIN_CHUNK);

export const NODE_CODEC: GitCodec = {
  sha1: (bytes) => hash("sha1", bytes, "buffer"),
  deflate: (bytes) => deflateSync(bytes, { level: 1, chunkSize: chunkFor(bytes.length) }),
  inflate: (bytes, sizeBytes) =>
    inflateSync(bytes, { chunkSize: chunkFor(sizeBytes), maxOutputLength: sizeBytes || 1 }),
};
