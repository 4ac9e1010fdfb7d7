// One end of one lane: it makes calls, serves the other end's, and cancels either.

import { fromBase64, toBase64 } from "./base64.ts";
import { ChannelError, type Frame, type Lane, MAX_FRAME_CHARACTERS, writeFrame } from "./frames.ts";
import { CHUNK_BYTES, joined, pack, unpack, wellFormed } from "./values.ts";

export type Serve = (method: string, params: Record<string, unknown>, signal: AbortSignal) => unknown;

const MAX_CHUNKED_BYTES = 512 * 2 ** 20;
const tooLarge = (): Error =>
  new ChannelError("too-large", "A call holds at most 512 MiB of bytes and 64 MiB of text.");

export class Peer {
  readonly #write: (frame: Frame) => string;
  readonly #send: (text: string) => void;
  readonly #serve: Serve;
  readonly #waiting = new Map<number, { resolve(result: unknown): void; reject(error: unknown): void }>();
  readonly #serving = new Map<number, AbortController>();
  /** What has come ahead of the next call or reply, or why that must fail. */
  #chunks: Uint8Array[] | Error = [];
  #chunkedBytes = 0;
  #lastId = 0;
  #ending: Error | undefined;

  constructor(token: string, lane: Lane, send: (text: string) => void, serve: Serve) {
    this.#write = (frame) => writeFrame(token, lane, frame);
    this.#send = (text) => void (this.#ending || send(text));
    this.#serve = serve;
  }

  call(method: string, params: object, signal?: AbortSignal | null): Promise<unknown> {
    const id = ++this.#lastId;
    const cancel = (): void => {
      this.#send(this.#write({ kind: "cancel", id }));
      this.#waiting.get(id)?.reject(signal?.reason);
    };
    return new Promise((resolve, reject) => {
      if (this.#ending || signal?.aborted) return reject(this.#ending ?? signal?.reason);
      this.#waiting.set(id, { resolve, reject });
      signal?.addEventListener("abort", cancel);
      this.#post(params, (json) => ({ kind: "call", id, method, params: json }));
    }).finally(() => {
      this.#waiting.delete(id);
      signal?.removeEventListener("abort", cancel);
    });
  }

  receive(frame: Frame): void {
    if (frame.kind === "call") this.#answer(frame.id, frame.method, frame.params);
    else if (frame.kind === "cancel") this.#serving.get(frame.id)?.abort();
    else if (frame.kind === "fail") this.#waiting.get(frame.id)?.reject(new ChannelError(frame.code, frame.message));
    else if (frame.kind === "chunk") this.#keep(frame.data);
    else {
      try {
        const result = this.#take(frame.result);
        this.#waiting.get(frame.id)?.resolve(result);
      } catch (error) {
        this.#waiting.get(frame.id)?.reject(error);
      }
    }
  }

  /** The other end has gone. Each call that waits fails with this error. */
  close(error: Error): void {
    this.#ending = error;
    for (const { reject } of this.#waiting.values()) reject(error);
    for (const canceller of this.#serving.values()) canceller.abort();
  }

  #keep(data: string): void {
    if (this.#chunks instanceof Error) return;
    try {
      const bytes = fromBase64(data);
      this.#chunks.push(bytes);
      this.#chunkedBytes += bytes.length;
      if (this.#chunkedBytes > MAX_CHUNKED_BYTES) this.#chunks = tooLarge();
    } catch {
      this.#chunks = new ChannelError("bad-value", "A chunk is not base64.");
    }
  }

  #take(json: unknown): unknown {
    const chunks = this.#chunks;
    this.#chunks = [];
    this.#chunkedBytes = 0;
    if (chunks instanceof Error) throw chunks;
    return unpack(json, joined(chunks));
  }

  #post(value: unknown, frameOf: (json: unknown) => Frame): void {
    const { json, ahead, aheadBytes } = pack(value);
    const text = this.#write(frameOf(value === undefined ? undefined : json));
    if (text.length > MAX_FRAME_CHARACTERS || aheadBytes > MAX_CHUNKED_BYTES) throw tooLarge();
    const bytes = joined(ahead);
    for (let at = 0; at < bytes.length; at += CHUNK_BYTES) {
      this.#send(this.#write({ kind: "chunk", data: toBase64(bytes.subarray(at, at + CHUNK_BYTES)) }));
    }
    this.#send(text);
  }

  async #answer(id: number, method: string, params: unknown): Promise<void> {
    const canceller = new AbortController();
    this.#serving.set(id, canceller);
    try {
      const result = await this.#serve(method, this.#take(params) as Record<string, unknown>, canceller.signal);
      this.#post(result, (json) => ({ kind: "reply", id, result: json }));
    } catch (error) {
      const { code, message = error } = Object(error);
      const known = typeof code === "string" ? code : "failed";
      this.#send(this.#write({ kind: "fail", id, code: known, message: wellFormed(String(message)) }));
    } finally {
      this.#serving.delete(id);
    }
  }
}
