// One HTTP/1.1 request to a server in the guest (RFC 9112), for hosts that have no port to forward.

import { joinBytes, toBytes } from "../../core/bytes.ts";
import { BothyError } from "../../errors.ts";
import type { Connection } from "../../ports/network.ts";

const MAX_ANSWER_BYTES = 64 << 20;
const MAX_HEAD_BYTES = 64 << 10;
const DEFAULT_TIMEOUT_MS = 60_000;
const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;
/** They describe one connection, and not the message. */
const OF_THE_CONNECTION = new Set(["connection", "content-length", "keep-alive", "transfer-encoding", "upgrade"]);

type Header = [name: string, value: string];

export interface GuestRequest {
  readonly method?: string;
  /** With its query, percent-encoded. */
  readonly path: string;
  readonly headers?: readonly Header[];
  readonly body?: Uint8Array;
  /** For the whole answer. A minute by default. */
  readonly timeoutMs?: number;
}

export interface GuestResponse {
  readonly status: number;
  readonly statusText: string;
  /** Names are in lower case. */
  readonly headers: Header[];
  readonly body: Uint8Array;
}

const broken = (port: number, what: string): BothyError =>
  new BothyError("service-failed", `The server on port ${port} in the sandbox ${what}.`);

function encodeRequest(port: number, { method = "GET", path, headers = [], body }: GuestRequest): Uint8Array {
  const isValid = headers.every(([name, value]) => TOKEN.test(name) && !/[\r\n\0]/.test(value));
  if (!isValid || !TOKEN.test(method) || !/^\/[!-~]*$/.test(path)) {
    throw new BothyError("usage", "A request needs a percent-encoded path from /, and a method and headers of HTTP.");
  }
  const all = headers.filter(([name]) => !OF_THE_CONNECTION.has(name.toLowerCase()));
  if (!all.some(([name]) => name.toLowerCase() === "host")) all.unshift(["Host", `localhost:${port}`]);
  if (body || /^(POST|PUT|PATCH)$/.test(method)) all.push(["Content-Length", `${body?.length ?? 0}`]);
  const lines = [`${method} ${path} HTTP/1.1`, ...all.map((header) => header.join(": ")), "Connection: close", "", ""];
  return joinBytes([toBytes(lines.join("\r\n")), body ?? new Uint8Array()]);
}

class AnswerReader {
  readonly #connection: Connection;
  readonly #port: number;
  #pending: Uint8Array = new Uint8Array();
  #totalBytes = 0;

  constructor(connection: Connection, port: number) {
    this.#connection = connection;
    this.#port = port;
  }

  async response(method = "GET"): Promise<GuestResponse> {
    const [, code, statusText = ""] = /^HTTP\/1\.\d ([1-5]\d\d) ?(.*)/.exec(await this.#line()) ?? [];
    if (!code) throw broken(this.#port, "did not answer in HTTP");
    const all: Header[] = [];
    for (let line = await this.#line(); line !== ""; line = await this.#line()) {
      const colon = line.indexOf(":");
      if (TOKEN.test(line.slice(0, Math.max(colon, 0))))
        all.push([line.slice(0, colon).toLowerCase(), line.slice(colon + 1).trim()]);
    }
    const status = Number(code);
    if (status < 200) return this.response(method);
    const hasBody = method !== "HEAD" && status !== 204 && status !== 304;
    const body = hasBody ? await this.#body(new Map(all)) : [];
    return { status, statusText, headers: all.filter(([name]) => !OF_THE_CONNECTION.has(name)), body: joinBytes(body) };
  }

  async #body(headers: ReadonlyMap<string, string>): Promise<Uint8Array[]> {
    const parts: Uint8Array[] = [];
    if (!/chunked$/i.test(headers.get("transfer-encoding") ?? "")) {
      await this.#take(Number(headers.get("content-length") ?? Number.POSITIVE_INFINITY), parts);
      return parts;
    }
    for (;;) {
      const sizeBytes = Number.parseInt(await this.#line(), 16);
      if (sizeBytes === 0) return parts;
      await this.#take(sizeBytes, parts);
      await this.#line();
    }
  }

  async #take(sizeBytes: number, into: Uint8Array[]): Promise<void> {
    if (!(sizeBytes >= 0)) throw broken(this.#port, "gave a length that is no number");
    for (let left = sizeBytes; left > 0; ) {
      if (this.#pending.length === 0 && !(await this.#fill(Number.isFinite(sizeBytes)))) return;
      const part = this.#pending.subarray(0, left);
      into.push(part);
      this.#pending = this.#pending.subarray(part.length);
      left -= part.length;
    }
  }

  async #line(): Promise<string> {
    const lineEnd = (): number => this.#pending.subarray(0, MAX_HEAD_BYTES).indexOf(10);
    while (lineEnd() < 0) {
      if (this.#pending.length >= MAX_HEAD_BYTES) throw broken(this.#port, "did not answer in HTTP");
      await this.#fill(true);
    }
    const line = this.#pending.subarray(0, lineEnd());
    this.#pending = this.#pending.subarray(line.length + 1);
    return String.fromCharCode(...line).replace(/[\r\0]/g, "");
  }

  async #fill(isNeeded: boolean): Promise<boolean> {
    const bytes = await this.#connection.read();
    if (!bytes && isNeeded) throw broken(this.#port, "closed the connection before the end of its answer");
    if (!bytes) return false;
    this.#totalBytes += bytes.length;
    if (this.#totalBytes > MAX_ANSWER_BYTES) throw broken(this.#port, `sent more than ${MAX_ANSWER_BYTES >> 20} MiB`);
    this.#pending = this.#pending.length > 0 ? joinBytes([this.#pending, bytes]) : bytes;
    return true;
  }
}

/** `connect` gives nothing when no server listens there. */
export async function requestFrom(
  port: number,
  request: GuestRequest,
  connect: () => Connection | undefined,
): Promise<GuestResponse> {
  const { method, timeoutMs = DEFAULT_TIMEOUT_MS } = request;
  const bytes = encodeRequest(port, request);
  const connection = connect();
  if (!connection) throw new BothyError("service-failed", `Nothing in the sandbox listens on port ${port}.`);
  let timer: ReturnType<typeof setTimeout> | undefined;
  const late = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(broken(port, `did not finish its answer in ${timeoutMs / 1000} s`)), timeoutMs);
  });
  try {
    void connection.write(bytes);
    return await Promise.race([new AnswerReader(connection, port).response(method), late]);
  } finally {
    clearTimeout(timer);
    connection.reset();
  }
}
