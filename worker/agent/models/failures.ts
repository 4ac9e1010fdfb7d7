// Puts a model's failure into plain words, and tries again where that may help.

import { BothyError, type ErrorCode } from "../../errors.ts";
import type { ModelRequest } from "../model.ts";
import type { Endpoint } from "./providers.ts";

const RETRY_DELAYS_MS = [500, 2000, 8000, 20_000];
const MAX_RETRY_AFTER_MS = 120_000;
const MAX_DETAIL_CHARACTERS = 300;
/** Each service says it in its own way. */
const TOO_LONG = new RegExp(
  [
    "context.(length|window|size|limit)",
    "maximum (context|prompt length)",
    "(prompt|input) is too long",
    "input token count",
    "reduce the length of the messages",
  ].join("|"),
  "i",
);
/** OpenAI's words, under a rate limit's status, for one request that is over a whole minute's allowance. */
const NEVER_FITS = /request too large/i;
const NO_CREDIT = /insufficient.(quota|balance)|exceeded your current quota|credit balance/i;
/** Gemini has the words for no credit for a rate limit too. */
const PASSES = /retry in/i;
const PASSING_STATUSES = [408, 409, 429];

/** Services put their words in `error.message`, `error`, `message` or `detail`. OpenRouter adds its provider's. */
export function wordsOf(value: unknown): string {
  if (typeof value !== "object" || value === null) return String(value ?? "");
  const { error, message, detail, metadata } = value as Record<string, unknown>;
  const { raw } = Object(metadata);
  return wordsOf(error ?? message ?? detail ?? JSON.stringify(value)) + (raw ? `: ${wordsOf(raw)}` : "");
}

/** Undefined where the service names no time. */
export function retryAfterMs(headers: Headers): number | undefined {
  const precise = headers.get("retry-after-ms");
  const value = headers.get("retry-after") ?? "";
  const named = /^[\d.]+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - Date.now();
  const delayMs = precise ? Number(precise) : named;
  return Number.isNaN(delayMs) ? undefined : Math.max(delayMs, 0);
}

/** The service answered with an error. One that it sent as a success has no status. */
export class Refusal extends Error {
  readonly statusCode: number | undefined;
  readonly retryAfterMs: number | undefined;

  constructor(words: string, statusCode: number | undefined, retryAfterMs?: number) {
    super(words);
    this.statusCode = statusCode;
    this.retryAfterMs = retryAfterMs;
  }
}

/** The service answered, and then its stream broke or reported an error. */
export class BrokenReply extends Error {
  constructor(cause: unknown) {
    const isUnreadable = /TypeValidation|JSONParse/.test((cause as Error | undefined)?.name ?? "");
    super(isUnreadable ? "It was not in this API's form." : wordsOf(cause), { cause });
  }
}

/** Whatever is at the address is no model of this API: a web page, say. */
export class NotAStream extends Error {}

/** A filter, or the model itself, ended the reply. */
export class Declined extends Error {}

interface Verdict {
  readonly code: ErrorCode;
  readonly what: string;
  readonly retries: number;
}

/** The SDK's own errors have a status too, when the first event of a stream is an error. */
function judge(error: Error & { readonly statusCode?: number }, { api }: Endpoint): Verdict {
  const { statusCode: status, message = "" } = error;
  const words = message
    .replace(/\s+/g, " ")
    .slice(0, MAX_DETAIL_CHARACTERS)
    .replace(/\.? ?$/, "");
  const detail = ` (${[status, words].filter(Boolean).join(": ")})`;
  const final = (code: ErrorCode, what: string): Verdict => ({ code, what, retries: 0 });
  const busy: Verdict = { code: "model-failed", what: `is busy or failing${detail}`, retries: RETRY_DELAYS_MS.length };
  if (error instanceof Declined) return final("model-declined", "declined to answer");
  if (error instanceof NotAStream) return final("model-unreachable", `does not answer as the ${api} API does`);
  // Its own words are left out here, since some services repeat part of the key in them.
  if (status === 401 || (status === 403 && (words === "" || /key|token|credential|forbidden$/i.test(words))))
    return final("model-key", `wants a valid key (${status})`);
  const willPass =
    PASSES.test(message) || (error instanceof Refusal && status === 402 && error.retryAfterMs !== undefined);
  if ((status === 402 || NO_CREDIT.test(message)) && !willPass)
    return final("model-refused", `says that the account has no credit${detail}`);
  const tooLong = final("model-context", `cannot hold the conversation${detail}`);
  if (status === 413 || NEVER_FITS.test(message)) return tooLong;
  if (willPass || PASSING_STATUSES.includes(status ?? 0) || /overloaded|rate.limit/i.test(message)) return busy;
  if (TOO_LONG.test(message)) return tooLong;
  if (error instanceof BrokenReply || status === 200)
    return { code: "model-failed", what: `broke off its reply${detail}`, retries: 2 };
  if (status === undefined && !(error instanceof Refusal))
    return { code: "model-unreachable", what: "could not be reached", retries: 1 };
  if (status !== undefined && status >= 500) return busy;
  if (status !== undefined && status < 400) return final("model-unreachable", "redirects to another address");
  return final("model-refused", `refused the request${detail}`);
}

function sleep(delayMs: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const wake = (): void => {
      clearTimeout(timer);
      signal.removeEventListener("abort", wake);
      resolve();
    };
    const timer = setTimeout(wake, delayMs);
    signal.addEventListener("abort", wake);
  });
}

export async function withRetries<T>(endpoint: Endpoint, request: ModelRequest, ask: () => Promise<T>): Promise<T> {
  for (let attempt = 0; ; attempt++) {
    try {
      request.signal.throwIfAborted();
      return await ask();
    } catch (cause) {
      request.signal.throwIfAborted();
      const { code, what, retries } = judge(cause as Error, endpoint);
      const message = `The model ${endpoint.modelId} at ${endpoint.root} ${what}.`;
      const namedMs = cause instanceof Refusal ? cause.retryAfterMs : undefined;
      const delayMs = namedMs ?? RETRY_DELAYS_MS[attempt] ?? 0;
      if (attempt >= retries || delayMs > MAX_RETRY_AFTER_MS) throw new BothyError(code, message, { cause });
      // One quiet second try is not worth a line on the screen.
      if (code !== "model-unreachable") request.onEvent({ type: "retry", message, delayMs });
      await sleep(delayMs, request.signal);
    }
  }
}
