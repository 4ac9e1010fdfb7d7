// What a host supplies to an engine that runs on its own device.

import type { AgentHost } from "../agent/host.ts";
import type { Endpoint } from "../agent/models/providers.ts";
import type { Right } from "../agent/policy/grants.ts";
import type { OfflineEnvironments } from "../environments/offline.ts";
import type { Channel } from "../ports/host.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { Errand } from "./conversations.ts";
import type { EngineEvent } from "./engine.ts";
import type { Settings } from "./settings.ts";

/** The engine can have a key used, but cannot read one. */
export interface Keys {
  set(endpoint: Endpoint, key: string): Promise<void>;
  has(endpoint: Endpoint): Promise<boolean>;
  fetchFor(endpoint: Endpoint): Promise<typeof fetch>;
}

export type Release = () => Promise<void>;

/** The other engines that have this workspace open. A claim is one engine's, and dies with it. */
export interface Peers {
  readonly channel: Channel<{ readonly event: EngineEvent } | { readonly errand: Errand }>;
  /** Undefined while it is held. */
  claim(name: string): Promise<Release | undefined>;
  whenFree(name: string): Promise<void>;
  /** In any workspace. */
  isAnyClaimed(): Promise<boolean>;
}

export interface Device {
  core(): Promise<{ readonly version: string; readonly bytes: Uint8Array }>;
  /** Where the workspace is kept. With a `folder`, the store has only its history. */
  places(): Promise<{ readonly origin: string; readonly store: string; readonly folder?: string }>;
  usage(): Promise<{ readonly usedBytes?: number; readonly quotaBytes?: number }>;
  /** An empty workspace that is kept nowhere. */
  openScratch(): Promise<Workspace>;
}

export interface AppHost extends Omit<AgentHost, "connect"> {
  /** Left out, a model is reached with `keys`. */
  readonly connect?: AgentHost["connect"];
  /** What every run has, besides its own grants. */
  readonly rights?: readonly Right[];
  readonly workspace: Workspace;
  readonly environments: OfflineEnvironments;
  readonly keys: Keys;
  readonly peers: Peers;
  readonly device: Device;
  readonly settings: {
    read(): Promise<Partial<Settings> | undefined>;
    write(settings: Settings): Promise<void>;
  };
}
