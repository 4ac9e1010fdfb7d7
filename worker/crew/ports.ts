// What a host supplies to a crew: Git worktrees, agent programs, terminals and forges.

import type { AgentHost } from "../agent/host.ts";
import type { ModelChoice } from "../agent/models/providers.ts";
import type { Tool } from "../agent/tool.ts";
import type { Issues, PullRequests } from "../forges/forge.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { ChangedFile, CrewApi, HarnessKind, TerminalOutput } from "./api.ts";
import type { Member, Message, Place, Turn } from "./member-record.ts";
import type { CrewSettings } from "./settings.ts";

export interface Head {
  readonly commit: string;
  readonly tree: string;
  /** Secret files, and other repositories inside this one, that were left out of it. */
  readonly leftOut: readonly string[];
}

/** No command of it runs a hook, since an agent may have written what a hook would run. */
export interface Repository {
  addWorktree(id: string, name: string): Promise<Place>;
  isThere(place: Place): boolean;
  /** Commits whatever has changed. */
  commit(place: Place, author: string, message: string): Promise<Head>;
  /** The worktree as it is, as a commit that is on no branch. */
  snapshot(place: Place): Promise<Head>;
  /** Undefined if the commit has no such file. */
  fileAt(commit: string, path: string): Promise<{ readonly id: string; readonly text: string } | undefined>;
  mergeBase(place: Place, commit: string): Promise<string>;
  changes(from: string, to: string): Promise<ChangedFile[]>;
  /**
   * Puts the files back as they were in a commit, to be committed on top, so that nothing is lost or forced. What has
   * been merged in from the base since then stays.
   */
  restore(place: Place, commit: string): Promise<void>;
  /**
   * Merges in the worktree, and leaves it so. After a conflict the markers are there for the builder to resolve.
   * `hasMoved` says that the result is not the tree that the worktree had.
   */
  prepareMerge(
    place: Place,
    onto: string,
    author: string,
    message: string,
  ): Promise<{ commit: string; from: string; hasMoved: boolean } | { conflicts: string[] }>;
  /** Puts the worktree back as it was before `prepareMerge`. */
  leaveMerge(place: Place): Promise<void>;
  /** Moves the base branch forward to a commit, with the main checkout if that is on it. */
  advance(place: Place, commit: string): Promise<void>;
  /** Of the base branch, here or as the remote has it. */
  tip(place: Place, isRemote: boolean): Promise<string>;
  /** The worktree takes in a commit that holds all that it has. */
  follow(place: Place, commit: string): Promise<void>;
  /** How many of the base's commits it holds that the remote was not seen to have. */
  unpushed(place: Place, commit: string): Promise<number>;
  push(place: Place, commit: string): Promise<void>;
  /** Gives the ref under which it saved what was not merged. */
  removeWorktree(place: Place, id: string, mergedAs?: string): Promise<string | undefined>;
  /** The main checkout's changed files, each with a stamp that changes when it does. */
  mainChanges(): Promise<Record<string, string>>;
}

export interface Conversation {
  readonly member: Member;
  readonly turn: Turn;
  /** Its worktree. Left out, the main checkout. */
  readonly place?: Place;
  readonly role: string;
  /** For a harness that takes tools in place of the `bothy` command. */
  readonly tools: readonly Tool[];
  /** With `DETACH` for its reason, a program on the host is left running, to be found again. */
  readonly signal: AbortSignal;
  note(change: { readonly session?: string; readonly mark?: number }): Promise<unknown>;
  show(text: string): void;
  /** For a harness that can take messages in mid-turn. It says which it has taken in, and the rest wait. */
  onMessages(listener: (waiting: readonly { readonly id: Message["id"]; readonly text: string }[]) => void): void;
  heard(id: string): Promise<unknown>;
}

export const DETACH = "detach";

export interface Said {
  /** The conversation to resume no longer exists, and nothing was done. */
  readonly isForgotten?: boolean;
  readonly reply: string;
  readonly question?: string;
  readonly tokens?: number;
  readonly cost?: number;
}

/** Takes a turn, or goes on with it if it has begun. It rejects when the agent fails. */
export type Harness = (conversation: Conversation) => Promise<Said>;

export interface Terminals {
  read(id: string, offset?: number): Promise<TerminalOutput>;
  write(id: string, text: string): void;
  /** False if no program there takes keys. */
  type(id: string, input: Omit<Parameters<CrewApi["type"]>[0], "name">): Promise<boolean>;
  /** Tells a program that waits in a terminal that its turn is over. */
  endTurn(id: string, reply: string): void;
  startServer(id: string, place: Place, command: string): Promise<string>;
  /** Ends its programs. With `isForgotten`, its scrollback goes too. */
  end(id: string, isForgotten?: boolean): Promise<void>;
}

export interface CrewHost {
  readonly workspace: Workspace;
  readonly repository: Repository;
  readonly terminals: Terminals;
  readonly agent: AgentHost;
  /** Throws if the program is not installed. */
  harness(kind: Exclude<HarnessKind, "built-in">, command: string | undefined): Harness;
  /** The caller closes it. */
  openWorktree(place: Place): Promise<Workspace>;
  settings(): Promise<CrewSettings & { readonly isTrusted: boolean }>;
  /** Fills in what the person's catalogue knows of a model, or gives their default. */
  model(named?: ModelChoice): ModelChoice | undefined;
  forge(): Promise<{ readonly issues?: Issues; readonly pulls?: PullRequests; readonly isTrackerApart?: boolean }>;
  /** Only set-up, which comes before any of the builder's code, is given the person's tokens. */
  runOnHost(
    place: Place,
    command: string,
    signal: AbortSignal,
    isSetUp?: boolean,
  ): Promise<{ readonly exitCode: number; readonly output: string }>;
  onChange(): void;
}
