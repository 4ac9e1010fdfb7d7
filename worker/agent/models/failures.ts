// Puts a model's failure into plain words, and tries again where that may help.

import { BothyError, type ErrorCode } from "../../errors.ts";
import type { ModelRequest } from "../model.ts";

const RETRY_DELAYS_MS = [500, 2000, 8000, 20_000];
const MAX_RETRY_AFTER_MS = 120_000;
const MAX_DETAIL_CHARACTERS = 300;

/** The fields that the AI SDK's errors have. */
interface Failure {
  readonly message?: string;
  readonly statusCode?: number;
  readonly responseHeaders?: Readonly<Record<string, string>>;
}

/** The service answered, and then its stream broke or reported an error. */
export class BrokenReply extends Error {}

interface Verdict {
  readonly code: ErrorCode;
  readonly what: string;
  readonly retries: number;
}

function judge(error: Failure): Verdict {
  const { statusCode: status, message = "" } = error;
  const words = message.replace(/\s+/g, " ").slice(0, MAX_DETAIL_CHARACTERS).replace(/\.$/, "");
  const detail = ` (${[status, words].filter(Boolean).join(": ")})`;
  const always = RETRY_DELAYS_MS.length;
  if (error instanceof BrokenReply) return { code: "model-failed", what: `broke off its reply${detail}`, retries: 2 };
  if (status === undefined) return { code: "model-unreachable", what: "could not be reached", retries: 1 };
  // Its own words are left out here, since some services repeat the key in them.
  if (status === 401 || status === 403) return { code: "model-key", what: `wants a valid key (${status})`, retries: 0 };
  if (status === 402 || /insufficient.(quota|balance)|exceeded your current quota/i.test(message)) {
    return { code: "model-refused", what: `says that the account has no credit${detail}`, retries: 0 };
  }
  if (status === 408 || status === 429 || status >= 500) {
    return { code: "model-failed", what: `is busy or failing${detail}`, retries: always };
  }
  if (status < 400) return { code: "model-unreachable", what: "redirects to another address", retries: 0 };
  return { code: "model-refused", what: `refused the request${detail}`, retries: 0 };
}

function retryAfterMs({ responseHeaders }: Failure): number | undefined {
  const value = responseHeaders?.["retry-after"];
  const delayMs = value && (/^[\d.]+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - Date.now());
  return typeof delayMs === "number" && !Number.isNaN(delayMs) ? Math.max(delayMs, 0) : undefined;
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

export async function withRetries<T>(address: string, request: ModelRequest, ask: () => Promise<T>): Promise<T> {
  for (let attempt = 0; ; attempt++) {
    try {
      request.signal.throwIfAborted();
      return await ask();
    } catch (cause) {
      request.signal.throwIfAborted();
      const { code, what, retries } = judge(cause as Failure);
      const message = `The model at ${address} ${what}.`;
      const delayMs = retryAfterMs(cause as Failure) ?? RETRY_DELAYS_MS[attempt] ?? 0;
      if (attempt >= retries || delayMs > MAX_RETRY_AFTER_MS) throw new BothyError(code, message, { cause });
      // One quiet second try is not worth a line on the screen.
      if (code !== "model-unreachable") request.onEvent({ type: "retry", message, delayMs });
      await sleep(delayMs, request.signal);
    }
  }
}
