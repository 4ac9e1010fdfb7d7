// The app's end of the channel. It outlives the page: when that dies, it settles the calls that were in flight.

import { type Endpoint, wrap } from "comlink";
import type { AppEngine } from "../../worker/app/engine.ts";
import type { MobileDevice, MobileEvent } from "../channel/device.ts";
import { ChannelError, isRecord, openingOf, readFrame } from "../channel/frames.ts";
import { Peer } from "../channel/peer.ts";
import { isRepeatable } from "./repeatable.ts";

export type Status = { readonly state: "starting" | "ready" } | { readonly state: "failed"; readonly message: string };

/** A terminal's program waits for a promise, so a flood of output cannot swamp a screen. */
export type Listener = (event: MobileEvent, workspace: string) => unknown;

/** What owns the WebView. */
export interface Shell {
  /** Ends the page that there is, if any, and loads a new one. It calls `attach` before that can speak. */
  load(): Promise<void>;
  toPage(frame: string): void;
  toNative(frame: string): void;
}

interface Message {
  readonly id: string;
  readonly type: string;
  readonly path: readonly string[];
}

/** A page that dies this often without ever being ready is not loaded again unasked. */
const MAX_FAILED_STARTS = 3;
/** A call that was in flight at this many deaths may be their cause. */
const MAX_TRIES = 3;
const LOST = new ChannelError("unknown-outcome", "The engine restarted during this call. Look before trying again.");

export class Bridge {
  readonly device: MobileDevice = this.#remote(undefined);
  readonly #shell: Shell;
  readonly #engines = new Map<string, AppEngine>();
  readonly #listeners = new Set<Listener>();
  readonly #watchers = new Set<() => void>();
  #status: Status = { state: "starting" };
  #page: { readonly token: string; readonly peer: Peer } | undefined;
  #failedStarts = 0;

  constructor(shell: Shell) {
    this.#shell = shell;
  }

  get status(): Status {
    return this.#status;
  }

  /** It can be used at once, and across restarts: a call waits until the engine is ready. */
  engine(workspace: string): AppEngine {
    const engine = this.#engines.get(workspace) ?? this.#remote<AppEngine>(workspace);
    this.#engines.set(workspace, engine);
    return engine;
  }

  /** This and `watch` return the function that stops them. */
  listen(listener: Listener): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  /** Tells of each change of `status`. */
  watch(watcher: () => void): () => void {
    this.#watchers.add(watcher);
    return () => void this.#watchers.delete(watcher);
  }

  /** Loads the page: at first, when it has died, or to try again after a failure. */
  start(): void {
    this.#failedStarts = this.#status.state === "starting" ? this.#failedStarts + 1 : 1;
    if (this.#failedStarts > MAX_FAILED_STARTS) this.stop("The system keeps ending the engine as it starts.");
    else {
      this.#detach({ state: "starting" });
      this.#shell.load().catch((error: Error) => this.stop(error.message));
    }
  }

  /** Every call fails with this message until the next `start`. */
  stop(message: string): void {
    this.#detach({ state: "failed", message });
  }

  attach(token: string): void {
    const send = (frame: string): void => this.#shell.toPage(frame);
    this.#page = { token, peer: new Peer(token, "app", send, (method, params) => this.#serve(method, params)) };
  }

  /** Takes all that the WebView posts. What lacks this load's token is dropped. */
  receive(text: string): void {
    if (!this.#page) return;
    const { token, peer } = this.#page;
    if (text.startsWith(openingOf(token, "native"))) this.#shell.toNative(text);
    else {
      const frame = readFrame(token, text);
      if (frame?.lane === "app") peer.receive(frame);
    }
  }

  #detach(status: Status): void {
    this.#page?.peer.close(LOST);
    this.#page = undefined;
    this.#become(status);
  }

  #become(status: Status): void {
    this.#status = status;
    for (const watcher of [...this.#watchers]) watcher();
  }

  async #serve(method: string, { workspace, event, message }: Record<string, unknown>): Promise<void> {
    if (method === "ready") this.#become({ state: "ready" });
    else if (method === "restart") this.start();
    else if (method === "failed") this.stop(String(message));
    else if (method === "event" && typeof workspace === "string" && isRecord(event) && typeof event.type === "string") {
      await Promise.all([...this.#listeners].map(async (hear) => hear(event as MobileEvent, workspace)));
    } else throw new ChannelError("bad-call", `The app has no ${method} that takes this.`);
  }

  async #ask(workspace: string | undefined, message: Message): Promise<unknown> {
    for (let tries = 1; ; tries++) {
      while (this.#status.state === "starting") {
        await new Promise<void>((resume) => {
          const stop = this.watch(() => resume(stop()));
        });
      }
      if (this.#status.state === "failed") throw new ChannelError("engine-stopped", this.#status.message);
      try {
        return await this.#page?.peer.call("engine", { workspace, message });
      } catch (error) {
        if (error !== LOST || tries === MAX_TRIES || !isRepeatable(message.path)) throw error;
      }
    }
  }

  #remote<Interface>(workspace: string | undefined): Interface {
    let hear: (event: { data: object }) => void;
    const endpoint = {
      addEventListener: (_: string, listener: typeof hear) => {
        hear = listener;
      },
      removeEventListener: () => {},
      postMessage: async (message: Message) => {
        const { id, type } = message;
        // Only calls cross. Comlink also reads a property when a section is awaited, and releases what is collected.
        if (type !== "APPLY") return queueMicrotask(() => hear({ data: { id, type: "RAW" } }));
        const reply = await this.#ask(workspace, message).catch(({ name, code, message }) => ({
          type: "HANDLER",
          name: "throw",
          value: { isError: true, value: { name, code, message } },
        }));
        hear({ data: { ...(reply as object), id } });
      },
    };
    return wrap(endpoint as unknown as Endpoint) as Interface;
  }
}
