// A running hub's parts, as routes and other modules reach them.

import type { ModelChoice } from "../../worker/agent/models/providers.ts";
import { randomHex } from "../../worker/core/bytes.ts";
import type { NetworkOptions } from "../../worker/sandbox/network/policy.ts";
import { LayeredSettings } from "../node/settings.ts";
import { Accounts } from "./accounts.ts";
import { Bus } from "./bus.ts";
import type { Backend } from "./database/backend.ts";
import { HUB_SPACE, Table } from "./database/table.ts";
import { EnvironmentBuilder } from "./environments.ts";
import { Events } from "./events.ts";
import { Hooks } from "./hooks.ts";
import { Jobs } from "./jobs.ts";
import { Notices } from "./notices.ts";
import { Rooms } from "./rooms.ts";
import type { Route } from "./route.ts";
import { HUB_SETTINGS, type HubSettings } from "./settings.ts";
import { Windows } from "./windows.ts";
import { Workspaces } from "./workspaces.ts";

const RELOAD_MS = 500;

export interface HubOptions {
  /** The default model of its runs, besides those in the operator's catalogue. */
  readonly model?: ModelChoice;
  /** What guests may reach, whether they run on the hub or in a member's browser. */
  readonly network?: NetworkOptions;
  /** It serves again the folders that it served before. */
  readonly isBackground?: boolean;
  warn(problem: unknown): void;
  /** Hears of the room's files that a shared folder could not take. */
  onHeldBack?(paths: readonly string[]): void;
}

export class Hub {
  /** New at each start. */
  readonly id = randomHex(4);
  readonly options: HubOptions;
  readonly backend: Backend;
  readonly table: Table;
  readonly bus: Bus;
  readonly settings: LayeredSettings;
  readonly accounts: Accounts;
  readonly rooms: Rooms;
  readonly events: Events;
  readonly workspaces: Workspaces;
  readonly windows: Windows;
  readonly notices: Notices;
  readonly jobs: Jobs;
  readonly hooks: Hooks;
  readonly environments = new EnvironmentBuilder();
  readonly routes = new Map<string, Route>();
  readonly counts = { requests: 0, refusals: 0, commits: 0, slowClients: 0, streams: 0, sockets: 0 };
  /** The `hub` key of the user's settings, as it is now. */
  limits: HubSettings = HUB_SETTINGS.parse(undefined);
  isClosing = false;
  /** Resolves when it has closed, whoever asked. */
  readonly closed: Promise<void>;
  readonly #closers: (() => unknown)[] = [];
  #onClosed = (): void => {};

  constructor(backend: Backend, options: HubOptions) {
    this.options = options;
    this.backend = backend;
    this.closed = new Promise((resolve) => {
      this.#onClosed = resolve;
    });
    this.onClose(() => backend.close());
    this.table = new Table(backend.store(HUB_SPACE));
    this.bus = new Bus(backend, this.id);
    this.settings = new LayeredSettings(options.warn);
    this.accounts = new Accounts(this);
    this.rooms = new Rooms(this);
    this.events = new Events(this);
    this.workspaces = new Workspaces(this);
    this.windows = new Windows(this);
    this.notices = new Notices(this);
    this.jobs = new Jobs(this);
    this.hooks = new Hooks(this);
    this.onClose(() => this.environments.close());
    this.every(RELOAD_MS, () => this.reload());
  }

  async reload(): Promise<void> {
    this.limits = await this.settings.read({ key: "hub", schema: HUB_SETTINGS });
  }

  warn(problem: unknown): void {
    if (!this.isClosing) this.options.warn(problem);
  }

  /** Until it closes. One turn ends before the next begins, and a failure is warned of once in a row. */
  every(periodMs: number, work: () => unknown): void {
    let hasFailed = false;
    const turn = async (): Promise<void> => {
      try {
        await work();
        hasFailed = false;
      } catch (error) {
        if (!hasFailed) this.warn(error);
        hasFailed = true;
      }
      if (!this.isClosing) timer.refresh();
    };
    const timer = setTimeout(turn, periodMs);
    this.onClose(() => clearTimeout(timer));
  }

  /** They run in turn, the latest first. */
  onClose(closer: () => unknown): void {
    this.#closers.push(closer);
  }

  async close(): Promise<void> {
    if (this.isClosing) return this.closed;
    this.isClosing = true;
    for (const closer of this.#closers.toReversed()) await Promise.resolve().then(closer).catch(this.options.warn);
    this.#onClosed();
  }
}
