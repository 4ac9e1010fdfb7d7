// What a host supplies to an engine that runs on its own device.

import type { AgentHost } from "../agent/host.ts";
import type { Endpoint } from "../agent/models/providers.ts";
import type { OfflineEnvironments } from "../environments/offline.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { Settings } from "./engine.ts";

/** The engine can have a key used, but cannot read one. */
export interface Keys {
  set(endpoint: Endpoint, key: string): Promise<void>;
  has(endpoint: Endpoint): Promise<boolean>;
  fetchFor(endpoint: Endpoint): Promise<typeof fetch>;
}

export interface AppHost extends Omit<AgentHost, "connect"> {
  readonly workspace: Workspace;
  readonly environments: OfflineEnvironments;
  readonly keys: Keys;
  readonly settings: {
    read(): Promise<Settings | undefined>;
    write(settings: Settings): Promise<void>;
  };
}
