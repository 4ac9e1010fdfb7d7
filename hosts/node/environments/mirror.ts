// Downloads from a mirror, which is trusted for nothing: every file is checked against a signed or pinned digest.

import { createHash } from "node:crypto";
import { appendFileSync, mkdirSync, statSync } from "node:fs";
import { readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { BothyError } from "../../../worker/errors.ts";

const STALL_MS = 30_000;
const RETRY_DELAYS_MS = [250, 1000];
const MAX_UNSIGNED_BYTES = 16 * 1024 * 1024;
const PARTIAL_CONTENT = 206;
const PASSING_STATUSES = [408, 429];
const MAX_RETRY_AFTER_MS = 30_000;

const KINDS = {
  debian: {
    title: "Debian mirror",
    digest: "Debian's signed digest",
    failed: "mirror-unreachable",
    wrong: "mirror-untrusted",
  },
  npm: {
    title: "npm registry",
    digest: "the digest that Bothy has for it",
    failed: "registry-failed",
    wrong: "registry-failed",
  },
} as const;

/** A file of the mirror, as a signed index describes it. */
export interface Listed {
  readonly path: string;
  readonly sha256: string;
  readonly sizeBytes: number;
}

/** An answer that asking again would not change. */
class Refusal extends Error {}

/** An answer that may be another after a while. */
class NotNow extends Error {
  readonly delayMs: number;

  constructor({ status, headers }: Response) {
    super(`status ${status}`);
    this.delayMs = Math.min(MAX_RETRY_AFTER_MS, Number(headers.get("retry-after")) * 1000 || 0);
  }
}

const sha256 = (bytes: Uint8Array): string => createHash("sha256").update(bytes).digest("hex");

export class Mirror {
  /** Without a user name or password, so that it can be shown. */
  readonly address: string;
  readonly #headers: Record<string, string> = {};
  readonly #downloads: string;
  readonly #signal?: AbortSignal;
  readonly #kind: (typeof KINDS)[keyof typeof KINDS];

  /** Downloads wait in `folder` until they are discarded, so one that was cut short resumes where it stopped. */
  constructor(url: URL, folder: string, signal?: AbortSignal, kind: keyof typeof KINDS = "debian") {
    this.address = Object.assign(new URL(url), { username: "", password: "" }).href;
    if (url.username)
      this.#headers.authorization = `Basic ${btoa(decodeURIComponent(`${url.username}:${url.password}`))}`;
    this.#downloads = join(folder, "downloads");
    this.#signal = signal;
    this.#kind = KINDS[kind];
  }

  async download(file: Listed, onBytes?: (receivedBytes: number) => void): Promise<Uint8Array> {
    const kept = join(this.#downloads, file.sha256);
    const keptBytes = (): number => statSync(kept, { throwIfNoEntry: false })?.size ?? 0;
    const isResumed = keptBytes() > 0;
    mkdirSync(this.#downloads, { recursive: true });
    appendFileSync(kept, "");
    await this.#retrying(file.path, async () => {
      let receivedBytes = keptBytes();
      if (receivedBytes >= file.sizeBytes) return;
      for await (const piece of this.#pieces(file.path, receivedBytes, file.sizeBytes)) {
        appendFileSync(kept, piece);
        receivedBytes += piece.length;
        onBytes?.(receivedBytes);
      }
    });
    const content = await readFile(kept);
    if (sha256(content) === file.sha256) return content;
    await this.discard(file);
    // The fault may lie in what was kept.
    if (isResumed) return this.download(file, onBytes);
    throw new BothyError(this.#kind.wrong, `${file.path} at ${this.address} does not match ${this.#kind.digest}.`);
  }

  discard(file: Listed): Promise<void> {
    return rm(join(this.#downloads, file.sha256), { force: true });
  }

  unverified(path: string): Promise<Uint8Array> {
    return this.#retrying(path, async () => {
      const pieces: Uint8Array[] = [];
      for await (const piece of this.#pieces(path, 0, MAX_UNSIGNED_BYTES)) pieces.push(piece);
      return Buffer.concat(pieces);
    });
  }

  async #retrying<T>(path: string, work: () => Promise<T>): Promise<T> {
    for (let attempt = 0; ; attempt++) {
      try {
        return await work();
      } catch (error) {
        this.#signal?.throwIfAborted();
        if ((error as NodeJS.ErrnoException).code === "ENOSPC")
          throw new BothyError("disk-full", `There is no room for ${path} in ${this.#downloads}.`, { cause: error });
        const delayMs = RETRY_DELAYS_MS[attempt];
        if (delayMs === undefined || error instanceof Refusal) throw this.#failure(path, error as Error);
        await sleep(Math.max(delayMs, error instanceof NotNow ? error.delayMs : 0), undefined, {
          signal: this.#signal,
        });
      }
    }
  }

  /** The file from an offset on. It stops reading once more than `maxBytes` of the file have come. */
  async *#pieces(path: string, fromBytes: number, maxBytes: number): AsyncGenerator<Uint8Array> {
    const url = new URL(path, this.address);
    if (url.protocol === "file:") {
      yield (await readFile(url).catch(() => Promise.reject(new Refusal("no such file")))).subarray(fromBytes);
      return;
    }
    const stalled = new AbortController();
    const timer = setTimeout(() => stalled.abort(new Refusal(`silent for ${STALL_MS / 1000} s`)), STALL_MS);
    try {
      const signal = AbortSignal.any([stalled.signal, ...(this.#signal ? [this.#signal] : [])]);
      const headers = { ...this.#headers, ...(fromBytes > 0 && { range: `bytes=${fromBytes}-` }) };
      const response = await fetch(url, { headers, signal });
      if (response.status >= 500 || PASSING_STATUSES.includes(response.status)) throw new NotNow(response);
      if (!response.ok) throw new Refusal(`status ${response.status}`);
      // A server may ignore the range.
      let atBytes = response.status === PARTIAL_CONTENT ? fromBytes : 0;
      for await (const piece of response.body ?? []) {
        timer.refresh();
        yield piece.subarray(Math.max(fromBytes - atBytes, 0));
        atBytes += piece.length;
        if (atBytes > maxBytes) break;
      }
    } finally {
      clearTimeout(timer);
    }
  }

  #failure(path: string, error: Error): BothyError {
    const { code, message } = (error.cause ?? error) as NodeJS.ErrnoException;
    const what = error instanceof Refusal ? `did not give ${path}` : "could not be reached";
    const sentence = `The ${this.#kind.title} at ${this.address} ${what} (${code ?? message}).`;
    return new BothyError(this.#kind.failed, sentence, { cause: error });
  }
}
