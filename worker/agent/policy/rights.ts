// What one call may do beyond the workspace. Tools and the sandbox both ask here, and here alone asks the person.

import { randomHex } from "../../core/bytes.ts";
import { hostAndPort, LOCALHOST, Policy, type WantedHost } from "../../sandbox/network/policy.ts";
import { untilAborted } from "../lazy-machine.ts";
import { namesOf, networkOf, type Right, sameRight } from "./grants.ts";

export type GrantScope = "call" | "conversation";

export interface GrantRequest {
  readonly id: string;
  /** A `provider` is the service that a conversation would move to. A `push` names a branch. */
  readonly right: Right | { readonly kind: "provider" | "push"; readonly name: string };
  readonly question: string;
  /** The command, address or arguments that it is wanted for. */
  readonly detail?: string;
  /** The answers that there are, besides no. */
  readonly scopes: readonly GrantScope[];
}

/** Resolves to undefined for no. The signal ends a question whose answer is no longer wanted. */
export type AskPerson = (request: GrantRequest, signal: AbortSignal) => Promise<GrantScope | undefined>;

export interface Grantor {
  /** Read afresh for each decision, so that a revocation holds at once. */
  held(): Promise<readonly Right[]>;
  /** Absent where nobody could answer. Then what is not held is refused. */
  readonly ask?: AskPerson;
  /** For the rest of the conversation. */
  keep(right: Right): Promise<void>;
}

const QUESTIONS: Readonly<Record<Right["kind"], (name: string) => string>> = {
  host: (name) => `Let the agent reach ${name}? What it sends there cannot be undone.`,
  local: (name) => `Let the agent reach ${name}, on this computer or its private network?`,
  secret: (name) => `Let the agent's command read the secret file ${name}?`,
  tool: (name) => `Let the agent call ${name}? It acts outside the sandbox, and cannot be undone.`,
};

const covers = (held: Right, wanted: Right): boolean =>
  sameRight(held, wanted) ||
  (held.kind === "tool" && wanted.kind === "tool" && wanted.name.startsWith(`${held.name}/`));

export class CallRights {
  readonly #grantor: Grantor;
  readonly #signal: AbortSignal;
  readonly #forThisCall: Right[] = [];
  readonly #refused: Right[] = [];
  #lastQuestion: Promise<unknown> = Promise.resolve();

  /** The signal fires when the call is stopped, or has ended. */
  constructor(grantor: Grantor, signal: AbortSignal) {
    this.#grantor = grantor;
    this.#signal = signal;
  }

  async secrets(): Promise<string[]> {
    return namesOf(await this.#held(), "secret");
  }

  async network(): Promise<Policy> {
    return new Policy(networkOf(await this.#held()));
  }

  /** A command may want several things at once. The person gets one question at a time, and none twice. */
  obtain(right: Right, detail: string): Promise<boolean> {
    const answer = this.#lastQuestion.then(() => this.#decide(right, detail));
    this.#lastQuestion = answer.catch(() => {});
    return answer;
  }

  /** A public host is granted on every port, and a local one only on the port that was wanted. */
  async mayReach({ host, port, ...wanted }: WantedHost, detail: string): Promise<boolean> {
    const isLocal = wanted.isLocal || LOCALHOST.includes(host);
    const { hosts, local } = networkOf(await this.#held());
    if (!new Policy({ hosts: isLocal ? [] : hosts, local }).refusal(host, port)) return true;
    return this.obtain(
      isLocal ? { kind: "local", name: hostAndPort(host, port) } : { kind: "host", name: host },
      detail,
    );
  }

  /** Each push is approved by itself, so no grant stands for one. */
  async mayPush(branch: string, detail: string): Promise<boolean> {
    const question = `Let the agent push ${branch}? That cannot be undone.`;
    const request: GrantRequest = {
      id: randomHex(4),
      right: { kind: "push", name: branch },
      question,
      detail,
      scopes: ["call"],
    };
    const asked = this.#grantor.ask?.(request, this.#signal);
    return asked !== undefined && (await untilAborted(asked, this.#signal).catch(() => undefined)) !== undefined;
  }

  async #held(): Promise<Right[]> {
    return [...(await this.#grantor.held()), ...this.#forThisCall];
  }

  async #decide(right: Right, detail: string): Promise<boolean> {
    const { ask, keep } = this.#grantor;
    if ((await this.#held()).some((held) => covers(held, right))) return true;
    if (!ask || this.#signal.aborted || this.#refused.some((refused) => sameRight(refused, right))) return false;
    const question = QUESTIONS[right.kind](right.name);
    const request: GrantRequest = { id: randomHex(4), right, question, detail, scopes: ["call", "conversation"] };
    const scope = await untilAborted(ask(request, this.#signal), this.#signal).catch(() => undefined);
    if (scope === "conversation") await keep(right);
    else (scope === "call" ? this.#forThisCall : this.#refused).push(right);
    return scope !== undefined;
  }
}
