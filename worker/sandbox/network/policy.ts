// Which hosts a person has allowed, and dialling them under that rule.

import { BothyError } from "../../errors.ts";
import type { Connection, Network } from "../../ports/network.ts";
import { canonicalHost, isAddress, isPublic } from "./addresses.ts";

/** Each host is a name, `*.` and a name, or an IP address, with an optional `:PORT`. */
export interface NetworkOptions {
  /** Hosts on the public internet. `*` stands for all of them. */
  readonly hosts?: readonly string[];
  /** Hosts that may also be at a loopback, private or link-local address. */
  readonly local?: readonly string[];
  /** Any other host is put to the `askHost` of the command that wants it. */
  readonly mayAsk?: boolean;
  /** Where the guest's package managers look. Naming a mirror does not allow its host. */
  readonly mirrors?: { readonly apt?: string; readonly pip?: string; readonly npm?: string };
}

export interface WantedHost {
  readonly host: string;
  readonly port: number;
  /** It is at a loopback, private or link-local address, which needs a grant of its own. */
  readonly isLocal: boolean;
}

/** True allows it. A name is asked about before it is resolved, and again if it turns out to be local. */
export type AskHost = (wanted: WantedHost) => Promise<boolean> | boolean;

interface Rule {
  readonly host: string;
  /** It stands for the names below `host`, or for everything when that is empty. */
  readonly isWild: boolean;
  readonly port: number | undefined;
  readonly isLocal: boolean;
}

const RULE = /^(?:(?<all>\*)|(?<wild>\*\.)?(?<name>[^:]+)|\[(?<bracketed>.+)\])(?::(?<port>\d+))?$/;
export const LOCALHOST = ["localhost", "127.0.0.1", "::1"];
export const MAX_PORT = 65_535;
/** An address that has not answered by then is given up, if there is another to try. */
const ATTEMPT_MS = 5000;

/** A program that tries host after host must not wear the person out. */
const MAX_QUESTIONS = 32;

/** Asks one question at a time, and none twice. */
export function askingOnce(ask: AskHost): AskHost {
  const answers = new Map<string, Promise<boolean>>();
  let latest = Promise.resolve(false);
  return (wanted) => {
    const question = JSON.stringify(wanted);
    if (!answers.has(question) && answers.size < MAX_QUESTIONS) {
      latest = latest.then(async () => (await ask(wanted)) === true).catch(() => false);
      answers.set(question, latest);
    }
    return answers.get(question) ?? false;
  };
}

function ruleOf(typed: string, isLocal: boolean): Rule {
  const refuse = (why: string): never => {
    throw new BothyError("usage", `${JSON.stringify(typed)} ${why}.`);
  };
  const { all, wild, name, bracketed, port: digits } = RULE.exec(typed)?.groups ?? {};
  const host = all ? "" : canonicalHost(name ?? bracketed ?? typed);
  const port = digits === undefined ? undefined : Number(digits);
  if (
    host === undefined ||
    (host === "" && !all) ||
    (wild && isAddress(host)) ||
    port === 0 ||
    (port ?? 0) > MAX_PORT
  ) {
    return refuse("is not a host, such as example.com, *.example.com or example.com:443");
  }
  if (all && isLocal) refuse("would open the whole local network, so name each host");
  if (!isLocal && (LOCALHOST.includes(host) || (isAddress(host) && !isPublic(host)))) {
    refuse("is a local address, which needs --allow-local, or `local` in the library");
  }
  return { host, isWild: Boolean(all ?? wild), port, isLocal };
}

function matches({ host, isWild }: Rule, wanted: string): boolean {
  if (isWild) return host === "" || wanted.endsWith(`.${host}`);
  return host === wanted || (LOCALHOST.includes(host) && LOCALHOST.includes(wanted));
}

export function hostAndPort(host: string, port?: number): string {
  if (port === undefined) return host;
  return host.includes(":") ? `[${host}]:${port}` : `${host}:${port}`;
}

/** Its methods take canonical hosts. */
export class Policy {
  readonly mayAsk: boolean;
  readonly #rules: readonly Rule[];

  constructor({ hosts = [], local = [], mayAsk = false }: NetworkOptions = {}) {
    this.mayAsk = mayAsk;
    if (![hosts, local].every(Array.isArray)) throw new BothyError("usage", "A network's hosts must be a list.");
    this.#rules = [...hosts.map((host) => ruleOf(host, false)), ...local.map((host) => ruleOf(host, true))];
  }

  get isOff(): boolean {
    return this.#rules.length === 0 && !this.mayAsk;
  }

  /** Why the host may not be reached, as far as is known before resolving it. Without a port, on any port. */
  refusal(host: string, port?: number): BothyError | undefined {
    if (isAddress(host) && !isPublic(host)) return this.#localRefusal(host, port, host);
    if (this.#rulesFor(host, port).length > 0) return undefined;
    const place = hostAndPort(host, port);
    return new BothyError("host-refused", `The sandbox may not reach ${place}; allow it with --allow-host ${place}.`);
  }

  /** Dials the very addresses that it checked, so a name cannot change its answer in between. */
  async dial(
    network: Pick<Network, "resolve" | "dial">,
    host: string,
    port: number,
    signal: AbortSignal,
    ask: AskHost = () => false,
  ): Promise<Connection> {
    const refusal = this.refusal(host, port);
    if (refusal && !(await ask({ host, port, isLocal: isAddress(host) && !isPublic(host) }))) throw refusal;
    const found = isAddress(host) ? [host] : await network.resolve(host).catch(() => []);
    let allowed = found.filter((address) => isPublic(address) || !this.#localRefusal(host, port, address));
    if (allowed.length === 0 && found[0] && (isAddress(host) || (await ask({ host, port, isLocal: true })))) {
      allowed = [...found];
    }
    let failure: unknown = found[0]
      ? this.#localRefusal(host, port, found[0])
      : new BothyError("host-unknown", `No address was found for ${host}.`);
    for (const address of allowed) {
      signal.throwIfAborted();
      const limits = address === allowed.at(-1) ? [signal] : [signal, AbortSignal.timeout(ATTEMPT_MS)];
      try {
        return await network.dial(address, port, AbortSignal.any(limits));
      } catch (error) {
        failure = error;
      }
    }
    throw failure;
  }

  #localRefusal(host: string, port: number | undefined, address: string): BothyError | undefined {
    if (this.#rulesFor(host, port).some(({ isLocal }) => isLocal)) return undefined;
    const what = host === address ? `${host} is a local address` : `${host} is at the local address ${address}`;
    return new BothyError("host-refused", `${what}; allow it with --allow-local ${hostAndPort(host, port)}.`);
  }

  #rulesFor(host: string, port: number | undefined): Rule[] {
    return this.#rules.filter((rule) => matches(rule, host) && (port === undefined || (rule.port ?? port) === port));
  }
}
