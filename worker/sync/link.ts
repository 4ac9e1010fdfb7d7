// Keeps a replica in step with its hub for as long as it is open: connects, sends, listens, and tries again.

import type { BothyError } from "../errors.ts";
import type { Role } from "../workspace/engine.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { HubEvent, Me } from "./api.ts";
import { type HubClient, isFinal, pauseAfter } from "./client.ts";
import type { News, Upstream } from "./protocol.ts";
import { Replica } from "./replica.ts";
import { HubSocket, type OpenSocket } from "./socket.ts";

/** Past this, what has been heard is dropped, and asked for again in one piece. */
const MAX_UNREAD_NEWS = 500;
const REQUEST_TIMEOUT_MS = 120_000;
const MAX_SOCKET_EDITS = 2000;

export interface SyncStatus {
  /** `refused`: this device or this member is no longer let in. */
  readonly connection: "connecting" | "online" | "offline" | "refused";
  /** The change sets that the hub has not confirmed. */
  readonly pending: number;
  readonly role?: Role;
  /** Why they cannot be sent, though the hub is there. */
  readonly problem?: string;
}

export interface LinkOptions {
  readonly hub: HubClient;
  /** Its id on the hub. */
  readonly id: string;
  readonly workspace: Workspace;
  readonly openSocket: OpenSocket;
  readonly window?: string;
  onStatus?(status: SyncStatus): void;
  onEvent?(event: HubEvent): void;
  /** A change set could not land, and waits for a person. */
  onProposed?(message: string): void;
}

export class Link {
  readonly replica: Replica;
  readonly socket: HubSocket;
  status: SyncStatus = { connection: "connecting", pending: 0 };
  readonly #options: LinkOptions;
  readonly #stopHearing: () => void;
  #news: News[] = [];
  #suspects = new Set<string>();
  #wants = { scan: true, collect: false, pull: false, push: false };
  #working: Promise<void> | undefined;
  #filling: Promise<void> = Promise.resolve();
  #failures = 0;
  #retry: ReturnType<typeof setTimeout> | undefined;
  #isClosed = false;

  constructor(options: LinkOptions) {
    const { hub, id, workspace, openSocket, window } = options;
    this.#options = options;
    this.replica = new Replica(workspace, this.#upstream());
    this.socket = new HubSocket(hub, openSocket, {
      workspace: id,
      window,
      onEvent: (event) => this.#hear(event),
      onLoss: () => {
        // A hub ends each connection in time, so one loss does not yet mean that it is away.
        const { connection } = this.status;
        if (connection !== "refused") this.#report({ connection: connection === "online" ? "connecting" : "offline" });
        this.#askRole();
      },
    });
    this.#stopHearing = workspace.onChange(({ paths }) => paths.length > 0 && this.look());
    this.#wake();
  }

  /** Has it look for new commits, and at these paths of a real folder. */
  look(paths: readonly string[] = []): void {
    for (const path of paths) this.#suspects.add(path);
    this.#wants.collect = true;
    this.#wake();
  }

  /** Has it compare the whole folder. */
  rescan(): void {
    this.#wants.scan = true;
    this.#wake();
  }

  /** Resolves once it has done what it can for now. */
  async settled(): Promise<void> {
    while (this.#working) await this.#working;
  }

  /** Fetches what should be here for working offline. */
  fill(): Promise<void> {
    this.#filling = this.#filling.catch(() => {}).then(() => this.replica.fill());
    return this.#filling;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    clearTimeout(this.#retry);
    this.#stopHearing();
    this.socket.close();
    await Promise.allSettled([this.settled(), this.#filling]);
  }

  #upstream(): Upstream {
    const { hub, id: workspace } = this.#options;
    const call = <T>(name: string, input: object): Promise<T> =>
      hub.call(
        `POST /api/workspaces/:workspace/${name}`,
        { workspace, ...input },
        AbortSignal.timeout(REQUEST_TIMEOUT_MS),
      );
    return {
      pull: (cursor) => call("pull", { cursor }),
      push: (push) =>
        push.changes.reduce((sum, { edits }) => sum + edits.length, 0) > MAX_SOCKET_EDITS
          ? call("push", push)
          : this.socket.call("POST /api/workspaces/:workspace/push", { workspace, ...push }),
      download: (ranges) => call("download", { ranges }),
      upload: (range, bytes) => call("upload", { ...range, bytes }),
    };
  }

  #report(change: Partial<SyncStatus>): void {
    const [before, status] = [JSON.stringify(this.status), { ...this.status, ...change }];
    this.status = status;
    if (JSON.stringify(status) !== before && !this.#isClosed) this.#options.onStatus?.(status);
  }

  /** A browser is not told why a socket was refused. */
  async #askRole(): Promise<void> {
    const { hub, id } = this.#options;
    const me = await hub
      .call<Me>("GET /api/me")
      .catch((error: BothyError) => (isFinal(error) ? { workspaces: [] } : undefined));
    const role = me?.workspaces.find((each) => each.id === id)?.role;
    if (role) this.#report({ role });
    else if (me && !this.socket.isOpen) this.#report({ connection: "refused" });
  }

  #hear(event: HubEvent): void {
    if (event.type === "hello" || event.type === "reset") {
      this.#wants.pull = this.#wants.push = true;
      this.#report({ connection: "online" });
      this.#askRole();
    }
    if (event.news && this.#news.push(event.news) > MAX_UNREAD_NEWS) [this.#news, this.#wants.pull] = [[], true];
    this.#options.onEvent?.(event);
    if (event.news || this.#wants.pull) this.#wake();
  }

  #wake(): void {
    if (this.#isClosed) return;
    clearTimeout(this.#retry);
    this.#working ??= this.#work();
  }

  async #work(): Promise<void> {
    await Promise.resolve();
    try {
      while (!this.#isClosed && (await this.#step()));
      this.#failures = 0;
      this.#report({ problem: undefined });
    } catch (error) {
      const { code, message } = error as BothyError;
      this.#wants = { scan: this.#wants.scan || code !== "no-hub", collect: true, pull: true, push: true };
      this.#report({ problem: code === "no-hub" || code === "busy" ? undefined : message });
      if (!this.#isClosed) this.#retry = setTimeout(() => this.#wake(), pauseAfter(this.#failures++));
    }
    this.#working = undefined;
  }

  /** False when there is nothing to do. */
  async #step(): Promise<boolean> {
    const { replica } = this;
    const wants = this.#wants;
    if (wants.scan || wants.collect) {
      const [mustScan, suspects] = [wants.scan, [...this.#suspects]];
      wants.scan = wants.collect = false;
      this.#suspects.clear();
      await (mustScan ? replica.scan() : replica.collect(suspects));
      const pending = await replica.pending();
      wants.push = pending > 0;
      this.#report({ pending });
    }
    if (!this.socket.isOpen) return wants.scan || wants.collect;
    if (wants.pull) {
      [wants.pull, this.#news] = [false, []];
      await replica.pull();
      this.fill().catch(() => {});
    } else if (this.#news.length > 0) {
      await replica.hear(this.#news.splice(0));
      // Taking news first queues whatever it would have overwritten.
      wants.push = true;
    } else if (!wants.push) return wants.scan || wants.collect;
    if (wants.push) {
      const answers = await replica.push();
      for (const answer of answers ?? []) if (answer.outcome === "proposed") this.#options.onProposed?.(answer.message);
      wants.push = answers !== undefined;
      this.#report({ pending: await replica.pending() });
    }
    return true;
  }
}
