// One author's window on a workspace: it remembers what was read, and lands changes against those versions.

import type { OnProgress } from "../ports/progress.ts";
import type { Tree } from "../ports/tree.ts";
import type { FileChange } from "./file-change.ts";
import type { Clash } from "./format.ts";

export interface LandOptions {
  /** Why, for the receipt. */
  readonly reason: string;
  /** Names the change set, so that a repeat gets the first answer. */
  readonly id?: string;
  /** A person gave it as a command, so an undo that names nothing takes it back. */
  readonly isCommand?: boolean;
  /** The command did not run to its end, so its changes wait for a person. */
  readonly interrupted?: "timeout" | "cancel" | "fault";
  /** An entry for one of the workspace's logs, written in the same transaction as the outcome. */
  readonly journal?: (landing: Landing) => { readonly log: string; readonly entry: unknown };
  readonly onProgress?: OnProgress;
}

interface Handled {
  /** The changed paths that the outcome is about. */
  readonly paths: readonly string[];
  /** Dependency and cache folders whose writes stay in the sandbox. */
  readonly keptInSandbox: readonly string[];
}

export type Landing = Handled &
  (
    | { readonly outcome: "unchanged" }
    | { readonly outcome: "committed"; readonly commit: string; readonly merged: readonly string[] }
    /** `message` says in one sentence why the changes wait. */
    | {
        readonly outcome: "proposed";
        readonly proposal: string;
        readonly why: string;
        readonly message: string;
        readonly clashes?: readonly Clash[];
      }
    /** `message` says in one sentence what stood in the way and what to try. */
    | { readonly outcome: "refused"; readonly why: string; readonly message: string }
  );

export interface View extends Tree {
  /** Lands the changes whole or not at all. In review mode they join the run's proposal, and this view shows them. */
  land(changes: readonly FileChange[], options: LandOptions): Promise<Landing>;
  /**
   * A view for one command. A write's base there is the version that the command first read, else the one that this
   * view last read, else the one at the command's start.
   */
  startCommand(): Promise<View>;
}
