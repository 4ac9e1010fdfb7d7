// Messages among the hubs that share a database, by topic. With one hub, they only go round to itself.

import type { Backend } from "./database/backend.ts";

/** Each module adds its own with `declare module`. */
export interface Topics {
  /** A device's token, or a person's place in a room, has been taken away or changed. */
  revoked: { readonly person: string; readonly device?: string; readonly workspace?: string };
  /** This hub has lost its database for a while, and with it messages and claims. */
  gap: undefined;
  /** Another hub has, so some of its messages may never have come. */
  missed: { readonly by: string };
}

export class Bus {
  readonly #backend: Backend;
  readonly #listeners = new Map<string, Set<(payload: never) => void>>();

  constructor(backend: Backend, hub: string) {
    this.#backend = backend;
    backend.listen(
      (message) => this.postHere(...(message as [keyof Topics, never])),
      () => {
        this.postHere("gap", undefined);
        this.post("missed", { by: hub });
      },
    );
  }

  /** Every hub hears it, this one too, and in the same order. */
  post<Topic extends keyof Topics>(topic: Topic, payload: Topics[Topic]): void {
    this.#backend.post([topic, payload]);
  }

  postHere<Topic extends keyof Topics>(topic: Topic, payload: Topics[Topic]): void {
    for (const listener of this.#listeners.get(topic) ?? []) listener(payload as never);
  }

  /** Returns the function that stops it. */
  on<Topic extends keyof Topics>(topic: Topic, listener: (payload: Topics[Topic]) => void): () => void {
    const listeners = this.#listeners.get(topic) ?? new Set();
    this.#listeners.set(topic, listeners.add(listener));
    return () => void listeners.delete(listener);
  }
}
