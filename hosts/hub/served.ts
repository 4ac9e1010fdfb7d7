// A workspace that is open on a hub: a room, or a folder on its computer.

import type { AppEngine } from "../../worker/app/engine.ts";
import type { Feed } from "../../worker/sync/source.ts";
import type { Workspace } from "../../worker/workspace/workspace.ts";

/** One person's side of a workspace, or in a room the channel's. */
export interface Seat {
  readonly workspace: Workspace;
  readonly engine: AppEngine;
  /** Resolves when no hub is working on the run. */
  whenFree(run: string): Promise<void>;
}

export interface Served {
  readonly id: string;
  /** Its path, unless it is a room. */
  readonly folder?: string;
  readonly workspace: Workspace;
  readonly feed: Feed;
  /** Resolves when all that has been read from it so far is on the disk. */
  durable(): Promise<void>;
  /** Hears of changed paths for as long as it is served. In a folder, those that other programs change too. */
  onChange(listener: (paths: readonly string[]) => void): void;
  seat(person: string): Promise<Seat>;
  /** Makes a run that is new this person's, and throws if it is another's. */
  reserve(run: string, person: string): Promise<void>;
  close(): Promise<void>;
}
