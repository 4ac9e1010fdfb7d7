// All that a screen knows of Bothy. Only plain data crosses it, so the engine can be in a Worker or further away.

import type { Awaitable } from "../ports/tree.ts";
import type { RoomEvent } from "../sync/api.ts";
import type { SyncStatus } from "../sync/link.ts";
import type { AppConversations } from "./conversations.ts";
import type { AppDocuments } from "./documents.ts";
import type { AppEnvironments, Readiness } from "./environments.ts";
import type { AppFiles } from "./files.ts";
import type { AppGit } from "./git.ts";
import type { AppHistory } from "./history.ts";
import type { RunUpdate } from "./live.ts";
import type { AppMachine } from "./machine.ts";
import type { LongWork } from "./progress.ts";
import type { AppReview } from "./review.ts";
import type { AppSearch } from "./search.ts";
import type { AppSettings } from "./settings.ts";
import type { AppSheets } from "./sheets.ts";
import type { AppTerminals } from "./terminals.ts";
import type { AppTransfers } from "./transfers.ts";

/** Each tells of this tab's work and of other tabs' alike, unless it says otherwise. */
export type EngineEvent =
  /** Files, history or proposals changed. With no `paths`, any file may have. */
  | { readonly type: "changed"; readonly paths?: readonly string[] }
  | RunUpdate
  /** One was made, renamed or deleted, began or ended, or asks something. */
  | { readonly type: "conversations" }
  | { readonly type: "settings" }
  /** Only from a hub. */
  | { readonly type: "crew" }
  /** These are about this engine alone. */
  | { readonly type: "working"; readonly isWorking: boolean }
  | { readonly type: "progress"; readonly work: LongWork; readonly fraction: number }
  | { readonly type: "terminal-output"; readonly terminal: string; readonly text: string }
  | { readonly type: "terminal-problem"; readonly terminal: string; readonly code?: string; readonly message: string }
  | { readonly type: "terminal-exit"; readonly terminal: string; readonly exitCode: number }
  | { readonly type: "environments"; readonly readiness: Readiness }
  /** These are about a workspace that a hub has. */
  | RoomEvent
  | { readonly type: "sync"; readonly status: SyncStatus }
  /** An edit that was made here could not land on the hub, and waits among the proposals. */
  | { readonly type: "held"; readonly message: string };

/** A terminal's program waits for the listener, so a flood of output cannot swamp a screen. */
export type EngineListener = (event: EngineEvent) => Awaitable<unknown>;

/** A method that fails rejects with an error that has a `message` and, if it is one of Bothy's, a `code`. */
export interface AppEngine {
  readonly files: AppFiles;
  readonly sheets: AppSheets;
  readonly documents: AppDocuments;
  readonly search: AppSearch;
  readonly transfers: AppTransfers;
  readonly git: AppGit;
  readonly history: AppHistory;
  readonly review: AppReview;
  readonly runs: AppConversations;
  readonly settings: AppSettings;
  readonly terminals: AppTerminals;
  readonly environments: AppEnvironments;
  readonly machine: AppMachine;
  /** An agent or a command is at work on this device, in any workspace. */
  isBusy(): Promise<boolean>;
}
