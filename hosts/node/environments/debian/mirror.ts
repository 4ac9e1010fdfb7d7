// Downloads from a Debian mirror, which is trusted for nothing: every file is checked against a signed digest.

import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import type { Shelf } from "../../../../worker/environments/shelf.ts";
import { BothyError } from "../../../../worker/errors.ts";

const STALL_MS = 30_000;
const RETRY_DELAYS_MS = [250, 1000];
const MAX_UNSIGNED_BYTES = 16 * 1024 * 1024;

/** A file of the mirror, as a signed index describes it. */
export interface Listed {
  readonly path: string;
  readonly sha256: string;
  readonly sizeBytes: number;
}

/** An answer that asking again would not change. */
class Refusal extends Error {}

const sha256 = (bytes: Uint8Array): string => createHash("sha256").update(bytes).digest("hex");
const downloadFile = (file: Listed): string => `downloads/${file.sha256}`;

export class Mirror {
  /** Without a user name or password, so that it can be shown. */
  readonly address: string;
  readonly #headers: Record<string, string> = {};
  readonly #downloads: Shelf;
  readonly #signal?: AbortSignal;

  /** Finished downloads wait on the shelf until they are discarded, so a build that was cut short resumes. */
  constructor(url: URL, downloads: Shelf, signal?: AbortSignal) {
    this.address = Object.assign(new URL(url), { username: "", password: "" }).href;
    if (url.username)
      this.#headers.authorization = `Basic ${btoa(decodeURIComponent(`${url.username}:${url.password}`))}`;
    this.#downloads = downloads;
    this.#signal = signal;
  }

  async download(file: Listed, onBytes?: (receivedBytes: number) => void): Promise<Uint8Array> {
    const kept = await this.#downloads.get(downloadFile(file));
    if (kept && sha256(kept) === file.sha256) return kept;
    const content = await this.unverified(file.path, file.sizeBytes, onBytes);
    if (sha256(content) !== file.sha256) {
      throw new BothyError(
        "mirror-untrusted",
        `${file.path} at ${this.address} does not match Debian's signed digest.`,
      );
    }
    await this.#downloads.put(downloadFile(file), content);
    return content;
  }

  discard(file: Listed): Promise<void> {
    return this.#downloads.delete(downloadFile(file));
  }

  /** Stops reading once more than `maxBytes` have come. */
  async unverified(path: string, maxBytes = MAX_UNSIGNED_BYTES, onBytes?: (n: number) => void): Promise<Uint8Array> {
    for (let attempt = 0; ; attempt++) {
      try {
        return await this.#get(new URL(path, this.address), maxBytes, onBytes);
      } catch (error) {
        this.#signal?.throwIfAborted();
        const delayMs = RETRY_DELAYS_MS[attempt];
        if (delayMs === undefined || error instanceof Refusal) throw this.#failure(path, error as Error);
        await sleep(delayMs);
      }
    }
  }

  async #get(url: URL, maxBytes: number, onBytes?: (receivedBytes: number) => void): Promise<Uint8Array> {
    if (url.protocol === "file:") return readFile(url).catch(() => Promise.reject(new Refusal("no such file")));
    const stalled = new AbortController();
    const timer = setTimeout(() => stalled.abort(new Refusal(`silent for ${STALL_MS / 1000} s`)), STALL_MS);
    try {
      const signal = AbortSignal.any([stalled.signal, ...(this.#signal ? [this.#signal] : [])]);
      const response = await fetch(url, { headers: this.#headers, signal });
      if (!response.ok) throw new (response.status < 500 ? Refusal : Error)(`status ${response.status}`);
      const pieces: Uint8Array[] = [];
      let receivedBytes = 0;
      for await (const piece of response.body ?? []) {
        timer.refresh();
        pieces.push(piece);
        receivedBytes += piece.length;
        if (receivedBytes > maxBytes) break;
        onBytes?.(receivedBytes);
      }
      return Buffer.concat(pieces);
    } finally {
      clearTimeout(timer);
    }
  }

  #failure(path: string, error: Error): BothyError {
    const { code, message } = (error.cause ?? error) as NodeJS.ErrnoException;
    const what = error instanceof Refusal ? `did not give ${path}` : "could not be reached";
    const sentence = `The Debian mirror at ${this.address} ${what} (${code ?? message}).`;
    return new BothyError("mirror-unreachable", sentence, { cause: error });
  }
}
