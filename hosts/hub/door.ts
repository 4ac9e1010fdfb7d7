// What every request meets first, a WebSocket's too: its Host, its Origin, its token and its rate.

import type { IncomingMessage } from "node:http";
import { isIP } from "node:net";
import { BothyError } from "../../worker/errors.ts";
import type { Caller } from "./accounts.ts";
import type { Hub } from "./hub.ts";

/** For each address, of requests that carry no token that the hub knows. */
const STRANGERS_PER_SECOND = 100;
const BURST_SECONDS = 5;

export class Door {
  readonly #hub: Hub;
  readonly #origins: readonly URL[];
  readonly #allowances = new Map<string, { left: number; timeMs: number }>();

  /** `origins` are the addresses by name at which the hub is reached. */
  constructor(hub: Hub, origins: readonly URL[]) {
    this.#hub = hub;
    this.#origins = origins;
    hub.every(BURST_SECONDS * 1000, () => {
      for (const [key, { timeMs }] of this.#allowances)
        if (performance.now() - timeMs > BURST_SECONDS * 1000) this.#allowances.delete(key);
    });
  }

  /** Another site can point its own name at this computer, but cannot have an IP address or `localhost` for one. */
  checkPlace({ headers: { host = "", origin }, socket }: IncomingMessage): void {
    const own = `${"encrypted" in socket ? "https" : "http"}://${host}`;
    const url = URL.canParse(own) ? new URL(own) : undefined;
    const name = url?.hostname.replace(/^\[|\]$/g, "") ?? "";
    if (
      url?.username ||
      (name !== "localhost" && !isIP(name) && !this.#origins.some(({ hostname }) => hostname === name))
    )
      throw new BothyError("bad-origin", "This hub is not served under that name.");
    if (origin !== undefined && origin !== url?.origin && !this.#origins.some((each) => each.origin === origin))
      throw new BothyError("bad-origin", "This hub takes no requests from pages of that origin.");
  }

  async identify({ socket }: IncomingMessage, token: string | undefined): Promise<Caller | undefined> {
    const caller = token ? await this.#hub.accounts.identify(token) : undefined;
    if (caller) this.count(caller);
    else this.#spend(`address/${socket.remoteAddress}`, STRANGERS_PER_SECOND);
    return caller;
  }

  count({ person }: Caller): void {
    this.#spend(person, this.#hub.limits.requestsPerSecond);
  }

  #spend(key: string, perSecond: number): void {
    const timeMs = performance.now();
    const most = perSecond * BURST_SECONDS;
    const before = this.#allowances.get(key);
    const left = before ? Math.min(most, before.left + ((timeMs - before.timeMs) / 1000) * perSecond) : most;
    this.#hub.counts.requests++;
    if (left < 1) throw new BothyError("too-fast", "The hub is being asked too often.");
    this.#allowances.set(key, { left: left - 1, timeMs });
  }
}
