// All that a screen knows of Bothy. Only plain data crosses it, so the engine can be in a Worker or further away.

import type { Mode } from "../agent/journal.ts";
import type { ModelChoice } from "../agent/models/providers.ts";
import type { Runs, RunsEvent } from "../agent/runs.ts";
import type { Servers } from "../agent/servers/settings.ts";
import type { Awaitable, ListedEntry } from "../ports/tree.ts";
import type { Progress, TerminalSize } from "../sandbox/port.ts";
import type { Diff } from "../workspace/preview.ts";
import type { Receipt } from "../workspace/receipts.ts";
import type { Approval, ApproveOptions, ShownProposal } from "../workspace/review.ts";
import type { Undone } from "../workspace/undo.ts";
import type { Landing } from "../workspace/view.ts";

export type OpenedFile =
  /** A save through `handle` is checked against this text. It has no byte-order mark, and LF in place of CRLF. */
  | { readonly kind: "text"; readonly handle: number; readonly text: string }
  | { readonly kind: "missing" }
  | { readonly kind: "other"; readonly why: string };

export interface Settings {
  readonly model?: ModelChoice;
  readonly mode: Mode;
  /** The catalogue, by the person's own names. A run keeps a copy of its model's entry. */
  readonly models?: Readonly<Record<string, ModelChoice>>;
  readonly mcpServers?: Servers;
}

export type EnvironmentState =
  | { readonly state: "downloading"; readonly progress: Progress }
  /** They are on this device, and work with no network. */
  | { readonly state: "kept"; readonly names: readonly string[] }
  | { readonly state: "missing"; readonly message: string };

export type EngineEvent =
  /** Files, history or proposals changed, here or in another tab. */
  | { readonly type: "changed"; readonly paths: readonly string[] }
  | { readonly type: "run"; readonly run: string; readonly event: RunsEvent }
  | { readonly type: "terminal-output"; readonly terminal: string; readonly text: string }
  | { readonly type: "terminal-exit"; readonly terminal: string }
  | { readonly type: "environments"; readonly environments: EnvironmentState };

/** A terminal's program waits for the listener, so a flood of output cannot swamp a screen. */
export type EngineListener = (event: EngineEvent) => Awaitable<unknown>;

export interface AppEngine {
  readonly files: {
    /** Folders first, then by name. */
    list(folder: string): Promise<ListedEntry[]>;
    open(path: string): Promise<OpenedFile>;
    save(handle: number, text: string): Promise<Landing>;
    close(handle: number): Promise<void>;
    /** Makes an empty file, and gives its path. */
    create(typedPath: string): Promise<string>;
    /** A folder goes with all that it holds. Undo brings it back. */
    remove(path: string): Promise<void>;
  };
  readonly history: {
    /** Newest first; with a path, only the commits to that file. */
    log(limit: number, path?: string): Promise<Receipt[]>;
    /** `id` is a commit's or a run's. */
    diff(id: string): Promise<Diff>;
    undo(id: string): Promise<Undone>;
  };
  readonly review: {
    list(): Promise<ShownProposal[]>;
    approve(id: string, options: Omit<ApproveOptions, "by">): Promise<Approval>;
    reject(id: string): Promise<void>;
  };
  readonly runs: Runs;
  readonly settings: {
    read(): Promise<Settings>;
    write(settings: Settings): Promise<void>;
    /** A key can be stored, replaced or, with an empty one, deleted, but never read back. */
    setKey(model: ModelChoice, key: string): Promise<void>;
    hasKey(model: ModelChoice): Promise<boolean>;
  };
  readonly terminals: {
    /** The caller picks the id, so that it can know the first output for its own. */
    open(terminal: string, size: TerminalSize): Promise<void>;
    type(terminal: string, text: string): Promise<void>;
    resize(terminal: string, size: TerminalSize): Promise<void>;
    close(terminal: string): Promise<void>;
  };
  readonly environments: {
    /** Downloads those that the workspace's files call for, reporting by events. */
    keep(): Promise<void>;
  };
}
