// What a working run has that its journal does not yet, sent to screens at a pace that they can draw.

import type { Entry, ToolCall } from "../agent/journal.ts";
import type { GrantRequest } from "../agent/policy/rights.ts";
import type { RunsEvent } from "../agent/runs.ts";

export interface Live {
  readonly text?: string;
  readonly reasoning?: string;
  /** The call that is running, and the end of what it has printed. */
  readonly call?: ToolCall;
  readonly output?: string;
  /** The model failed in this way, and is being asked again. */
  readonly retrying?: string;
  readonly progress?: string;
  /** The run waits for an answer to it. */
  readonly request?: GrantRequest;
  /** What the person has said that the run will read after this step. */
  readonly queued?: readonly string[];
}

export interface RunUpdate {
  readonly type: "run";
  readonly run: string;
  /** The journal is its first `from` entries and then these. With no `from`, read it again. */
  readonly from?: number;
  readonly entries: readonly Entry[];
  /** Absent when the run is not working. */
  readonly live?: Live;
  readonly notices?: readonly string[];
}

const PACE_MS = 40;
const MAX_OUTPUT_CHARACTERS = 12_000;

function advance(live: Live, event: RunsEvent): Live {
  const { queued } = live;
  switch (event.type) {
    case "entry":
      return { queued: event.entry.type === "task" ? queued?.slice(1) : queued };
    case "text":
    case "reasoning":
      return { ...live, retrying: undefined, progress: undefined, [event.type]: (live[event.type] ?? "") + event.text };
    case "call":
      return { queued, call: event.call };
    case "output":
      return { ...live, progress: undefined, output: ((live.output ?? "") + event.text).slice(-MAX_OUTPUT_CHARACTERS) };
    case "retry":
      return { queued, retrying: event.message };
    case "progress":
      return queued?.length ? live : { ...live, progress: event.message };
    case "grant-request":
      return { ...live, request: event.request };
    case "grant-answered":
      return { ...live, request: undefined };
    default:
      return live;
  }
}

export class LiveRun {
  readonly #run: string;
  readonly #send: (update: RunUpdate) => void;
  #live: Live = {};
  #from: number;
  #entries: Entry[] = [];
  #notices: string[] = [];
  #timer: ReturnType<typeof setTimeout> | undefined;

  /** `length` is the journal's. */
  constructor(run: string, length: number, send: (update: RunUpdate) => void) {
    this.#run = run;
    this.#from = length;
    this.#send = send;
  }

  hear(event: RunsEvent): void {
    if (event.type === "entry") this.#entries.push(event.entry);
    if (event.type === "notice") this.#notices.push(event.message);
    if (event.type === "rewound") {
      this.#from = event.length;
      this.#notices.push(...event.left.map(({ path, why }) => `${path}: ${why}`));
    }
    this.#live = advance(this.#live, event);
    this.#timer ??= setTimeout(() => this.flush(), PACE_MS);
  }

  queue(text: string): void {
    this.#live = { ...this.#live, queued: [...(this.#live.queued ?? []), text] };
    this.flush();
  }

  flush(hasEnded = false): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const from = this.#from;
    const entries = this.#entries.splice(0);
    const notices = this.#notices.splice(0);
    this.#from += entries.length;
    this.#send({ type: "run", run: this.#run, from, entries, notices, live: hasEnded ? undefined : this.#live });
  }
}
