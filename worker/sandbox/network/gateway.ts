// All that passes between a guest and the host's network: its name questions, its connections and forwarded ports.

import { BothyError } from "../../errors.ts";
import type { Connection, Listener, Network } from "../../ports/network.ts";
import { ERRNO } from "../guest.ts";
import type { JobContext } from "../job.ts";
import { addressOf, canonicalHost, isLoopback } from "./addresses.ts";
import { type GuestRequest, type GuestResponse, requestFrom } from "./http.ts";
import { Link } from "./link.ts";
import { NameService } from "./name-service.ts";
import { connectionPair } from "./pair.ts";
import { type AskHost, MAX_PORT, type Policy } from "./policy.ts";

const ADDRESS_BYTES = 16;
const MAX_CONNECTIONS = 512;
const DIAL_TIMEOUT_MS = 30_000;

/** The command that a process belongs to, while it runs. */
interface Asker {
  readonly askHost: AskHost | undefined;
  /** Gets a sentence for whoever started it. */
  note(sentence: string): void;
}

export function noRelay(): BothyError {
  return new BothyError("no-network", "A browser reaches the network only through a relay, and this one has none.");
}

function errnoOf(error: unknown): number {
  const { code } = error as { code?: string };
  if (code === "ECONNREFUSED" || code === "ETIMEDOUT") return ERRNO[code];
  return code === "host-refused" ? ERRNO.ENETUNREACH : ERRNO.EHOSTUNREACH;
}

export class Gateway {
  readonly #context: JobContext;
  readonly #policy: Policy;
  readonly #network: Network | undefined;
  readonly #names = new NameService();
  readonly #links = new Set<Link>();
  readonly #dialling = new Set<AbortController>();
  readonly #listeners = new Map<number, Listener>();
  #lastLink = 0;
  #isClosed = false;

  constructor(context: JobContext, policy: Policy, network?: Network) {
    this.#context = context;
    this.#policy = policy;
    this.#network = network;
  }

  /** The guest's `answerName` import. */
  answerName(pointer: number, sizeBytes: number, asker?: Asker): number {
    const { guest } = this.#context;
    const answer = this.#names.answer(guest.view(pointer, sizeBytes), (name, wantsAddress) => {
      // Programs also look up the machine's own name, and do well without it.
      const isElsewhere = name.includes(".");
      // The question waits for the connection, which has a port.
      const refusal = isElsewhere && this.#mayAsk(asker) ? undefined : this.#refusal(name);
      if (refusal && wantsAddress && isElsewhere) asker?.note(refusal.message);
      return !refusal && canonicalHost(name) === name;
    });
    guest.view(pointer, answer.length).set(answer);
    return answer.length;
  }

  /** The guest's `dial` import. */
  dial(pointer: number, port: number, asker?: Asker): number {
    const address = addressOf(this.#context.guest.view(pointer, ADDRESS_BYTES));
    const host = this.#names.nameAt(address) ?? address;
    const refusal = this.#refusal(host, port);
    // The guest most likely meant its own loopback, where nothing listens.
    if (refusal && isLoopback(address)) return ERRNO.ECONNREFUSED;
    if (refusal && !this.#mayAsk(asker)) {
      asker?.note(refusal.message);
      return ERRNO.ENETUNREACH;
    }
    if (this.#isFull) return ERRNO.ENOBUFS;
    // A forwarded port leads back here, and would then be dialled again for ever.
    if (isLoopback(address) && this.#listeners.has(port)) return ERRNO.ECONNREFUSED;
    void this.#connect(++this.#lastLink, host, port, asker);
    return this.#lastLink;
  }

  request(guestPort: number, request: GuestRequest): Promise<GuestResponse> {
    const [near, far] = connectionPair();
    return requestFrom(guestPort, request, () => (!this.#isClosed && this.#admit(far, guestPort) ? near : undefined));
  }

  /** Gives the port on the host's loopback. */
  async forward(guestPort: number, hostPort: number): Promise<number> {
    if (![guestPort, hostPort].every((port) => Number.isInteger(port) && port >= 0 && port <= MAX_PORT) || !guestPort) {
      throw new BothyError("usage", `A port is a whole number from 1 to ${MAX_PORT}.`);
    }
    if (!this.#network) throw new BothyError("no-network", "A browser has no ports to forward to.");
    const listener = await this.#network.listen(hostPort, (connection) => this.#admit(connection, guestPort));
    this.#listeners.set(listener.port, listener);
    if (this.#isClosed) await this.unforward(listener.port);
    return listener.port;
  }

  async unforward(hostPort: number): Promise<void> {
    const listener = this.#listeners.get(hostPort);
    this.#listeners.delete(hostPort);
    await listener?.close();
  }

  /** True when that may have let a thread run. */
  exchange(): boolean {
    let moved = false;
    for (const link of this.#links) {
      moved = link.exchange() || moved;
      if (link.isClosed) this.#links.delete(link);
    }
    return moved;
  }

  flush(): void {
    for (const link of this.#links) link.flush();
  }

  close(): void {
    this.#isClosed = true;
    for (const attempt of this.#dialling) attempt.abort();
    for (const link of this.#links) link.close();
    for (const port of this.#listeners.keys()) void this.unforward(port);
  }

  get #isFull(): boolean {
    return this.#links.size + this.#dialling.size >= MAX_CONNECTIONS;
  }

  #mayAsk(asker?: Asker): boolean {
    return this.#policy.mayAsk && asker?.askHost !== undefined;
  }

  #refusal(host: string, port?: number): BothyError | undefined {
    return this.#network ? this.#policy.refusal(host, port) : noRelay();
  }

  async #connect(id: number, host: string, port: number, asker?: Asker): Promise<void> {
    const attempt = new AbortController();
    const startClock = (): ReturnType<typeof setTimeout> => setTimeout(() => attempt.abort(), DIAL_TIMEOUT_MS);
    let timer = startClock();
    const ask: AskHost = async (wanted) => {
      clearTimeout(timer);
      const isAllowed = this.#mayAsk(asker) && (await asker?.askHost?.(wanted));
      timer = startClock();
      return isAllowed === true;
    };
    this.#dialling.add(attempt);
    let errno = 0;
    try {
      this.#open(id, await this.#policy.dial(this.#network as Network, host, port, attempt.signal, ask));
    } catch (error) {
      if (error instanceof BothyError) asker?.note(error.message);
      errno = attempt.signal.aborted ? ERRNO.ETIMEDOUT : errnoOf(error);
    }
    clearTimeout(timer);
    this.#dialling.delete(attempt);
    if (this.#isClosed) return;
    const { exports } = this.#context.guest;
    exports.guestLinkDialled(id, errno);
    if (errno) exports.guestLinkClose(id, false);
    this.#context.wake();
  }

  #admit(connection: Connection, guestPort: number): boolean {
    const id = ++this.#lastLink;
    const isHeard = !this.#isFull && this.#context.guest.exports.guestLinkConnect(id, guestPort) !== 0;
    if (isHeard) this.#open(id, connection);
    else connection.reset();
    this.#context.wake();
    return isHeard;
  }

  #open(id: number, connection: Connection): void {
    if (this.#isClosed) connection.close();
    else this.#links.add(new Link(id, this.#context, connection));
  }
}
