// Requests to a forge's API: its token, its rate limits and its pages.

import { BothyError } from "../errors.ts";

const TIMEOUT_MS = 30_000;
/** A limit that lifts later than this is reported, and not waited for. */
const MAX_WAIT_MS = 65_000;
/** What GitHub asks for when it names no time. */
const UNNAMED_WAIT_MS = 60_000;
const MAX_TRIES = 4;
const MAX_PAGES = 100;
const MAX_QUOTED_CHARACTERS = 300;
const KEEPS_METHOD = [307, 308];
const PASSING = [502, 503, 504];
/** How each names the headers that end in `-remaining` and `-reset`. */
const LIMITS = [
  "x-ratelimit",
  "ratelimit",
  "x-ratelimit-requests",
  "x-ratelimit-endpoint-requests",
  "x-ratelimit-complexity",
];

export interface Access {
  /** The address of its site. */
  readonly url: string;
  /** Such as `owner/name`; in Linear, a team's key. */
  readonly project: string;
  readonly token: string;
  readonly sleep?: (ms: number) => Promise<void>;
}

type Query = Readonly<Record<string, string | number | undefined>>;

/** A forge's own answer to a request that it would not carry out. */
export class Refusal extends BothyError {
  readonly status: number;

  constructor(status: number, message: string) {
    super("forge-failed", message);
    this.status = status;
  }
}

function isLimited({ status, headers }: Response, text: string): boolean {
  if (status === 400) return /"ratelimited"/i.test(text);
  const saysSo = headers.has("retry-after") || headers.get("x-ratelimit-remaining") === "0" || /rate limit/i.test(text);
  return status === 429 || (status === 403 && saysSo);
}

function waitMs({ headers }: Response): number {
  // Times are by the server's clock.
  const nowMs = Date.parse(headers.get("date") ?? "") || Date.now();
  const after = headers.get("retry-after") ?? "";
  const named = /^[\d.]+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - nowMs;
  if (!Number.isNaN(named)) return Math.max(0, named);
  const spent = LIMITS.find((name) => headers.get(`${name}-remaining`) === "0");
  const reset = Number(headers.get(`${spent}-reset`));
  // Linear's docs have given it both in seconds and in milliseconds.
  return reset ? Math.max(0, (reset > 1e11 ? reset : reset * 1000) - nowMs) + 1000 : UNNAMED_WAIT_MS;
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** The words of a failure. Linear has some that are meant for people, beside a terse message. */
export function wordsIn(answer: unknown): string {
  const { message, error, errors } = Object(answer);
  return [message ?? error, errors]
    .flat()
    .filter(Boolean)
    .map((each) => [each.message ?? each, each.extensions?.userPresentableMessage].filter(Boolean))
    .map((words) => words.map((each) => (typeof each === "string" ? each : JSON.stringify(each))).join(": "))
    .join("; ");
}

export class Service {
  readonly name: string;
  readonly sleep: (ms: number) => Promise<void>;
  readonly #root: URL;
  readonly #token: string;
  readonly #headers: Readonly<Record<string, string>>;

  /** Paths are relative to `root`, and nothing is ever sent to another origin. */
  constructor(name: string, root: string, { token, sleep }: Access, headers: Readonly<Record<string, string>>) {
    this.name = name;
    this.sleep = sleep ?? ((ms) => new Promise((resolve) => setTimeout(resolve, ms)));
    this.#root = new URL(root);
    this.#token = token;
    this.#headers = { accept: "application/json", "user-agent": "Bothy", ...headers };
  }

  async get<T>(path: string): Promise<T> {
    return (await this.#send("GET", new URL(path, this.#root))).value as T;
  }

  /** With `isRead` it changes nothing, and so may be repeated. */
  async send<T>(method: "POST" | "PUT", path: string, body: object, isRead = false): Promise<T> {
    return (await this.#send(method, new URL(path, this.#root), JSON.stringify(body), isRead)).value as T;
  }

  /** Follows `Link: rel="next"` until `limit` of the wanted items have come. A search has its list in `items`. */
  async list<T>(path: string, query: Query, limit = Infinity, isWanted = (_item: T): boolean => true): Promise<T[]> {
    const url = new URL(path, this.#root);
    for (const [name, value] of Object.entries(query))
      if (value !== undefined) url.searchParams.set(name, String(value));
    const found: T[] = [];
    for (let pages = 0; pages < MAX_PAGES; pages++) {
      const { value, headers } = await this.#send("GET", url);
      const items = Array.isArray(value) ? value : Object(value).items;
      if (!Array.isArray(items)) throw this.failure("gave no list");
      found.push(...items.filter(isWanted));
      const next = /<([^>]+)>;\s*rel="next"/.exec(headers.get("link") ?? "")?.[1];
      if (!next || found.length >= limit) return found.slice(0, limit);
      // Only its query is taken, since a server behind a proxy often gives its own address wrongly.
      url.search = new URL(next, url).search;
    }
    throw this.failure(`has over ${MAX_PAGES} pages of that`);
  }

  failure(what: string, status = 0): Refusal {
    const said = what.replaceAll(this.#token, "[token]").slice(0, MAX_QUOTED_CHARACTERS).replace(/\.$/, "");
    return new Refusal(status, `${this.name} ${said}.`);
  }

  async #send(method: string, first: URL, body?: string, isRead = true): Promise<{ value: unknown; headers: Headers }> {
    const headers = { ...this.#headers, ...(body && { "content-type": "application/json" }) };
    for (let tries = 1, url = first; ; tries++) {
      if (url.origin !== this.#root.origin)
        throw this.failure(`redirects to ${url.origin}, where its token is not sent`);
      const [response, text] = await fetch(url, {
        method,
        headers,
        body,
        redirect: "manual",
        signal: AbortSignal.timeout(TIMEOUT_MS),
      })
        .then(async (answer) => [answer, await answer.text()] as const)
        .catch(() => Promise.reject(this.failure(`did not answer at ${url.origin}`)));
      const { status } = response;
      const value = parsed(text);
      const moved = response.headers.get("location");
      const mayRetry = tries < MAX_TRIES;
      if (response.ok) {
        if (value === undefined && text !== "") throw this.failure(`did not answer with JSON at ${url.origin}`);
        return { value, headers: response.headers };
      }
      if (isLimited(response, text)) {
        const ms = waitMs(response);
        if (ms > MAX_WAIT_MS || !mayRetry)
          throw this.failure(`is limiting requests for ${Math.max(1, Math.ceil(ms / 60_000))} min more`, 429);
        await this.sleep(ms);
      } else if (mayRetry && moved && (method === "GET" || KEEPS_METHOD.includes(status))) url = new URL(moved, url);
      // A write that may have happened is not made again.
      else if (mayRetry && isRead && PASSING.includes(status)) await this.sleep(500 * 2 ** tries);
      else {
        const said = wordsIn(value);
        throw this.failure(
          `${status === 401 ? "refused the token" : `answered ${status}`}${said && `: ${said}`}`,
          status,
        );
      }
    }
  }
}
