// Everything that a host supplies to open a workspace.

import type { Folder } from "./folder.ts";
import type { InstalledPlace } from "./installed.ts";
import type { Store } from "./store.ts";

export interface Clock {
  /** Milliseconds since 1970, on the same scale as the folder's times. */
  nowMs(): number;
}

/** One holder at a time, among all the processes or tabs that share a workspace. It dies with its holder. */
export interface Lock {
  hold<T>(work: () => Promise<T>): Promise<T>;
  /** Waits for the work that has been asked for. */
  close?(): Promise<void>;
}

export interface Hasher {
  update(bytes: Uint8Array): void;
  /** In hexadecimal, having taken the last bytes if they are given. */
  digest(last?: Uint8Array): string;
}

/** Carries notices of change to the other tabs that have the workspace open. */
export interface Channel<Message> {
  post(message: Message): void;
  listen(listener: (message: Message) => void): void;
  close(): void;
}

export interface ChangeNotice {
  /** The files that changed. Empty when only proposals, locks or history did. */
  readonly paths: readonly string[];
}

export interface WorkspaceHost {
  /** Names the workspace on this device, for what a host keeps beside it. */
  readonly id?: string;
  readonly core: WebAssembly.Module;
  readonly store: Store;
  readonly lock: Lock;
  readonly clock: Clock;
  /** The name on the receipts of whoever is at this device. */
  readonly person: string;
  /** Without a folder, the files live in the store alone. */
  readonly folder?: Folder;
  /** The subfolder that was opened, when it shares the ledger of a folder above it. */
  readonly scope?: string;
  /** Streaming SHA-256 on the host's hardware. */
  readonly createSha256?: () => Hasher;
  /** Where the sandboxes that name `id` keep what they install. */
  readonly installed?: InstalledPlace;
  /** Called once a workspace has been erased, for the host to drop what it knows of it. */
  readonly forget?: () => Promise<void>;
  readonly channel?: Channel<ChangeNotice>;
}
