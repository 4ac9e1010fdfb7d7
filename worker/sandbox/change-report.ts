// Gathers what the guest reports through its `touched` and `content` imports.

import { MAX_CONTENT_BYTES, type Touched, tooMuch } from "./changes.ts";
import { type Guest, KINDS, readText } from "./guest.ts";

export type TouchedFields = [
  path: number,
  pathBytes: number,
  before: number,
  now: number,
  mode: number,
  mtimeMs: number,
  sizeBytes: number,
  hasNewAttributes: number,
  origin: number,
  originBytes: number,
];

export class ChangeReport {
  readonly #touched: Touched[] = [];
  #contentBytes = 0;

  addPath(guest: Guest, ...fields: TouchedFields): void {
    const [path, pathBytes, before, now, mode, mtimeMs, sizeBytes, hasNewAttributes, origin, originBytes] = fields;
    const contentBytes = originBytes > 0 ? 0 : sizeBytes;
    this.#contentBytes += contentBytes;
    if (this.#isTooLarge) return;
    this.#touched.push({
      path: readText(guest, path, pathBytes),
      before: KINDS[before],
      now: KINDS[now],
      mode,
      mtimeMs,
      sizeBytes,
      hasNewAttributes: hasNewAttributes !== 0,
      origin: originBytes > 0 ? readText(guest, origin, originBytes) : undefined,
      content: new Uint8Array(contentBytes),
    });
  }

  /** Of the last path. */
  addContent(offset: number, bytes: Uint8Array): void {
    if (!this.#isTooLarge) this.#touched.at(-1)?.content.set(bytes, offset);
  }

  whole(): readonly Touched[] {
    if (!this.#isTooLarge) return this.#touched;
    throw tooMuch();
  }

  get #isTooLarge(): boolean {
    return this.#contentBytes > MAX_CONTENT_BYTES;
  }
}
