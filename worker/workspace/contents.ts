// Names file contents by digest, and holds them for one transaction. Only those that a record needs are stored.

import { randomHex, toHex } from "../core/bytes.ts";
import { BothyError, type ErrorCode } from "../errors.ts";
import { type BlobName, CHUNK_BYTES, type Chunks, chunksOf } from "../ledger/blobs.ts";
import { KEY } from "../ledger/keys.ts";
import { rowOf } from "../ledger/records.ts";
import type { OnProgress } from "../ports/progress.ts";
import type { Entry } from "../ports/tree.ts";
import type { Engine } from "./engine.ts";
import { type FileState, folderState, linkState, MODE_BITS } from "./file-state.ts";
import type { Probe } from "./files.ts";
import { gitFolderOf, isSecret } from "./path-kinds.ts";
import { withhold } from "./withheld.ts";

/** Marks the digest of a secret file. Its content never leaves the device. */
const SECRET_MARK = "secret-";
/** Past this, files are read from the folder a second time in place of being held. */
const MAX_HELD_BYTES = 64 * 2 ** 20;
/** From here up, the browser's own hashing repays its round trip. */
const BULK_BYTES = 64 * 1024;

export function isSecretState(state: FileState | undefined): boolean {
  return state?.digest?.startsWith(SECRET_MARK) ?? false;
}

/** Git's own files do too: its objects may hold a secret file, and its config a token. */
export function staysOnDevice(path: string, state: FileState): boolean {
  return isSecretState(state) || gitFolderOf(path) !== undefined;
}

export class Contents {
  /** The digests that it has stored, or has begun to. */
  readonly added = new Set<string>();
  readonly #engine: Engine;
  /** By digest: the bytes, or the path in the folder that has them. */
  readonly #held = new Map<string, Uint8Array | string>();
  #heldBytes = 0;

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  async hold(path: string, bytes: Uint8Array, { mode, mtimeMs }: Pick<Entry, "mode" | "mtimeMs">): Promise<FileState> {
    const digest = await this.#name(await this.#sha256(bytes), isSecret(path));
    this.#held.set(digest, bytes);
    return { kind: "file", mode: mode & MODE_BITS, sizeBytes: bytes.length, mtimeMs, digest };
  }

  /** The state of what a probe found, hashing it if it is a file in the folder. `source` is where it now lies. */
  async capture(path: string, probe: Probe | undefined, source = path): Promise<FileState | undefined> {
    if (!probe || probe.state) return probe?.state;
    if (probe.kind === "folder") return folderState(probe.mode);
    if (probe.target !== undefined) return linkState(probe.target, probe.mtimeMs);
    if (probe.sizeBytes < CHUNK_BYTES && this.#heldBytes < MAX_HELD_BYTES) {
      const bytes = await this.#engine.files.read(source, 0, probe.sizeBytes + 1);
      this.#heldBytes += bytes.length;
      if (bytes.length <= probe.sizeBytes) return this.hold(path, bytes, probe);
    }
    const hasher = this.#engine.core.createSha256();
    let sizeBytes = 0;
    for await (const chunk of this.#readFolder(source)) {
      hasher.update(chunk);
      sizeBytes += chunk.length;
    }
    const digest = await this.#name(hasher.digest(), isSecret(path));
    if (!this.#held.has(digest)) this.#held.set(digest, source);
    return { kind: "file", mode: probe.mode & MODE_BITS, sizeBytes, mtimeMs: probe.mtimeMs, digest };
  }

  /** The same content at another path, where it may become secret or stop being so. */
  async moved(state: FileState, path: string): Promise<FileState> {
    if (state.kind !== "file" || isSecretState(state) === isSecret(path)) return state;
    return this.hold(path, await this.bytes(state), state);
  }

  /** Holds the small ones among these stored contents, in one read. One that is missing or damaged is left for later. */
  async readAhead(states: Iterable<FileState | undefined>): Promise<void> {
    const sizes = new Map<string, number>();
    for (const state of states) {
      if (!state?.digest || this.#held.has(state.digest) || sizes.has(state.digest)) continue;
      if (state.sizeBytes > CHUNK_BYTES || this.#heldBytes >= MAX_HELD_BYTES) continue;
      sizes.set(state.digest, state.sizeBytes);
      this.#heldBytes += state.sizeBytes;
    }
    if (sizes.size === 0) return;
    const chunks = await this.#engine.blobs.firstChunks([...sizes.keys()]);
    for (const [index, [digest, sizeBytes]] of [...sizes].entries()) {
      const bytes = chunks[index];
      if (bytes?.length !== sizeBytes) continue;
      const name = await this.#name(await this.#sha256(bytes), digest.startsWith(SECRET_MARK));
      if (name === digest) this.#held.set(digest, bytes);
    }
  }

  async has({ digest }: FileState): Promise<boolean> {
    return digest === undefined || this.#held.has(digest) || (await this.#engine.blobs.has([digest]))[0] === true;
  }

  /** Those that `has` would deny, in one question to the store. */
  async missingAmong(states: readonly (FileState | undefined)[]): Promise<Set<FileState | undefined>> {
    const unheld = states.filter((state) => state?.digest !== undefined && !this.#held.has(state.digest));
    if (unheld.length === 0) return new Set();
    const stored = await this.#engine.blobs.has(unheld.map((state) => state?.digest as string));
    return new Set(unheld.filter((_, index) => !stored[index]));
  }

  async bytes(state: FileState): Promise<Uint8Array> {
    const held = this.#held.get(state.digest ?? "");
    if (held instanceof Uint8Array) return held;
    const bytes = new Uint8Array(state.sizeBytes);
    let at = 0;
    for await (const chunk of this.chunks(state)) {
      bytes.set(chunk, at);
      at += chunk.length;
    }
    return bytes;
  }

  /** Throws, before it ends, if what it read is not the content that the digest names. */
  chunks(state: FileState): Chunks {
    const held = this.#held.get(state.digest ?? "");
    if (held instanceof Uint8Array) return chunksOf(held);
    const name = state as BlobName;
    if (held === undefined) {
      const damage = `The stored content ${name.digest.slice(0, 12)} is damaged.`;
      return this.#checked(this.#engine.blobs.chunks(name), name, "damaged", damage);
    }
    return this.#checked(this.#readFolder(held), name, "busy", `${held} changed while it was being read.`);
  }

  /** Throws if stored content is missing or damaged. */
  async check(state: FileState): Promise<void> {
    if (state.digest === undefined || this.#held.has(state.digest)) return;
    for await (const _chunk of this.chunks(state));
  }

  /** Stores those of these contents that are held and not yet stored. */
  async keep(states: Iterable<FileState | undefined>, onProgress?: OnProgress): Promise<void> {
    const wanted = new Map<string, FileState>();
    for (const state of states) if (state?.digest && this.#held.has(state.digest)) wanted.set(state.digest, state);
    if (wanted.size === 0) return;
    const stored = await this.#engine.blobs.has([...wanted.keys()]);
    // A store takes rows sooner in its own order.
    const missing = [...wanted].filter((_, index) => !stored[index]).sort(([a], [b]) => (a < b ? -1 : 1));
    if (this.#engine.privacy)
      await withhold(
        this.#engine,
        missing.map(([digest]) => digest),
      );
    for (const [digest] of missing) this.added.add(digest);
    await this.#engine.blobs.put(
      missing.map(([digest, state]) => [digest, this.chunks(state)]),
      onProgress,
    );
    for (const digest of wanted.keys()) if (typeof this.#held.get(digest) === "string") this.#held.delete(digest);
  }

  async #sha256(bytes: Uint8Array): Promise<string> {
    const { host, core } = this.#engine;
    // A page that is not served securely has no crypto.subtle.
    if (host.createSha256 || bytes.length < BULK_BYTES || !crypto.subtle) return core.sha256(bytes);
    return toHex(new Uint8Array(await crypto.subtle.digest("SHA-256", bytes as Uint8Array<ArrayBuffer>)));
  }

  /** A secret's digest is keyed, so that a short password cannot be guessed from the log. */
  async #name(sha256: string, secret: boolean): Promise<string> {
    if (!secret) return sha256;
    const { records, core } = this.#engine;
    const key = await records.get<string>(KEY.deviceKey);
    if (key !== undefined) return SECRET_MARK + core.sha256(key + sha256);
    await records.store.write([rowOf(KEY.deviceKey, randomHex(32))], { expected: [[KEY.deviceKey, undefined]] });
    return this.#name(sha256, secret);
  }

  async *#readFolder(path: string): AsyncGenerator<Uint8Array> {
    for (let at = 0; ; at += CHUNK_BYTES) {
      const chunk = await this.#engine.files.read(path, at, CHUNK_BYTES);
      if (chunk.length > 0) yield chunk;
      if (chunk.length < CHUNK_BYTES) return;
    }
  }

  async *#checked(
    chunks: Chunks,
    { digest, sizeBytes }: BlobName,
    code: ErrorCode,
    message: string,
  ): AsyncGenerator<Uint8Array> {
    const hasher = this.#engine.core.createSha256();
    let left = sizeBytes;
    for await (const chunk of chunks) {
      left -= chunk.length;
      if (left < 0) throw new BothyError(code, message);
      hasher.update(chunk);
      yield chunk;
    }
    if ((await this.#name(hasher.digest(), digest.startsWith(SECRET_MARK))) !== digest)
      throw new BothyError(code, message);
  }
}
