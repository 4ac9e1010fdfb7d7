// What the views show, fetched again when the hub says that it has changed.
// A burst of events costs two fetches at most.

import * as vscode from "vscode";
import type { Waiting } from "../../worker/app/conversations.ts";
import type { CrewStatus } from "../../worker/crew/api.ts";
import type { ShownProposal } from "../../worker/workspace/review.ts";
import type { Connection } from "./connection.ts";

export class Fetched<T> {
  value: T;
  readonly #changes = new vscode.EventEmitter<void>();
  readonly onChange = this.#changes.event;
  readonly #fetch: () => Promise<T>;
  #wanted = 0;

  constructor(connection: Connection, empty: T, outdatedBy: readonly string[], fetch: () => Promise<T>) {
    this.value = empty;
    this.#fetch = async () => (connection.isLive ? fetch().catch(() => this.value) : empty);
    connection.onEvent(({ type }) => ["hello", "reset", "lost", ...outdatedBy].includes(type) && this.refresh());
  }

  async refresh(): Promise<void> {
    if (this.#wanted++ > 0) return;
    for (let answered = 0; answered < this.#wanted; ) {
      answered = this.#wanted;
      const before = this.value;
      const now = await this.#fetch();
      this.value = now;
      if (JSON.stringify(before) !== JSON.stringify(now)) this.#changes.fire();
    }
    this.#wanted = 0;
  }
}

export interface State {
  readonly connection: Connection;
  readonly crew: Fetched<CrewStatus>;
  readonly inbox: Fetched<{ readonly proposals: readonly ShownProposal[]; readonly questions: readonly Waiting[] }>;
}

export function stateOf(connection: Connection): State {
  const { crew, engine } = connection;
  return {
    connection,
    crew: new Fetched<CrewStatus>(connection, { architects: [], builders: [] }, ["crew"], () => crew.status()),
    inbox: new Fetched<State["inbox"]["value"]>(
      connection,
      { proposals: [], questions: [] },
      ["changed", "conversations"],
      async () => {
        const [proposals, questions] = await Promise.all([engine.review.list(), engine.runs.questions()]);
        return { proposals, questions };
      },
    ),
  };
}
