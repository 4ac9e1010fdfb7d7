// How a host gives the engine sandboxes, and what the engine may ask of one.

import type { Awaitable, Tree } from "../ports/tree.ts";
import type { Relay } from "../sync/relay.ts";
import type { FileChange } from "../workspace/file-change.ts";
import type { GuestRequest, GuestResponse } from "./network/http.ts";
import type { AskHost, NetworkOptions } from "./network/policy.ts";

export interface Limits {
  /** Guest memory and the files that guests wrote, together. */
  readonly memoryBytes: number;
  /** Processes and threads, together. */
  readonly processes: number;
}

/** How far the preparation of an environment has come. */
export interface Progress {
  readonly message: string;
  readonly done?: number;
  readonly total?: number;
}

/** Whose installed programs a sandbox shows over its environments, and where it keeps those that it installs. */
export interface InstalledChoice {
  /** Of the host's place for them: a workspace's id. */
  readonly name: string;
  /** The mounted folder, from the workspace's root. Left out, no dependency folder is shown or kept. */
  readonly scope?: string;
  /** For an agent, which is shown no home folder. Its installs stay with its run until they are accepted. */
  readonly run?: { readonly id: string; readonly isAccepted: boolean };
  /** It shows all this, and keeps nothing. */
  readonly isReadOnly?: boolean;
}

export interface SandboxOptions {
  /** Environments by name, besides `base`. */
  readonly with?: readonly string[];
  /** The folder or URL that holds environments. Left out, the host's own place. */
  readonly environments?: string;
  /** An unpacked Linux tree on the host, in place of environments. Node only. */
  readonly root?: string;
  /** Left out, what is written outside /workspace ends with the sandbox. */
  readonly installed?: InstalledChoice;
  /** Host folders that must not show through `root`. */
  readonly hidden?: readonly string[];
  /** False interprets every instruction. "eager" translates all of them, slowly, to test the translator. */
  readonly jit?: boolean | "eager";
  readonly limits?: Partial<Limits>;
  /** What the guest may reach. Left out, nothing. */
  readonly network?: NetworkOptions;
  /** In a browser, the hub that makes the guest's connections for it. */
  readonly relay?: Relay;
  readonly onProgress?: (progress: Progress) => void;
  /** Cancels the start. What was downloaded stays, for the next one. */
  readonly signal?: AbortSignal;
}

export interface TerminalSize {
  readonly columns: number;
  readonly rows: number;
}

export interface Command {
  /** The program, found on the guest's PATH, and its arguments. */
  readonly argv: readonly string[];
  /** Absolute, or relative to /workspace. */
  readonly cwd?: string;
  /** Added to PATH, HOME, LANG and TERM. */
  readonly env?: Readonly<Record<string, string>>;
  /** An iterable is read only as the guest asks for input. Left out, the input is empty. */
  readonly stdin?: Uint8Array | AsyncIterable<Uint8Array>;
  /** Runs the command on a terminal of this size; all its output then comes as stdout. */
  readonly terminal?: TerminalSize;
  readonly timeoutMs?: number;
  /** How long to wait, once the program has ended, for its children to close its output. One second by default. */
  readonly lingerMs?: number;
  readonly signal?: AbortSignal;
  /** A promise holds further output back until it settles; a rejection breaks the guest's pipe. */
  readonly onStdout?: (bytes: Uint8Array) => Awaitable<void>;
  readonly onStderr?: (bytes: Uint8Array) => Awaitable<void>;
  /** Gets each write to /dev/checkpoint, whose writer waits until it settles. */
  readonly onCheckpoint?: (text: string) => Awaitable<unknown>;
  /** Asked once about each host and port that the sandbox's `network` does not allow, if that has `mayAsk`. */
  readonly askHost?: AskHost;
}

export interface Exit {
  /**
   * As a shell gives it: 128 plus the signal after a kill, 126 or 127 when the program could not start. Also 124
   * after a timeout, 130 after a cancel, and 125 after a fault of the sandbox itself.
   */
  readonly exitCode: number;
  readonly interrupted?: "timeout" | "cancel" | "fault";
  /** One sentence each, for whoever ran the command: a missing program, a crash, a timeout, an unknown system call. */
  readonly notices: readonly string[];
}

/** A command that has started. */
export interface Job {
  /** Settles after the last output was delivered, and never rejects. */
  readonly finished: Promise<Exit>;
  /** Sends a Linux signal to every process that the command started. */
  kill(signal: number): void;
  resize(size: TerminalSize): void;
}

export interface Kept {
  /** Something more than a cache or a history was saved. */
  readonly hasInstalled?: boolean;
  /** One sentence, if saving failed. */
  readonly problem?: string;
}

/** One live guest. What its commands write outside /workspace, and their background processes, last until `close`. */
export interface Machine {
  /** /workspace shows this tree from now on, under any writes that were not yet taken. */
  mount(workspace: Tree): Promise<void>;
  start(command: Command): Job;
  /** What was written in /workspace since the last call. After the next `mount`, only the tree speaks for it. */
  takeChanges(): Promise<FileChange[]>;
  /**
   * Keeps what was written under these workspace folders in the sandbox, and saves what was installed. A command that
   * was cut short may have installed half a package, so its writes outside /workspace wait for a later call.
   */
  keep(folders: readonly string[], wasCutShort?: boolean): Promise<Kept>;
  /** What was written outside /workspace, /tmp, /dev and /proc since the last call, with paths relative to `/`. */
  takeSystemChanges(): Promise<FileChange[]>;
  /** How many modules of Wasm the translator has made and the host has compiled. */
  translations(): Promise<number>;
  /** The TCP ports that the guest listens on, in order. */
  ports(): Promise<number[]>;
  /** Asks a web server in the guest, and gives its whole answer. It needs no network. */
  request(port: number, request: GuestRequest): Promise<GuestResponse>;
  /** Leads a port on the host's loopback to one in the guest, and gives the host's. Port 0 picks a free one. */
  forward(guestPort: number, hostPort: number): Promise<number>;
  /** Takes no more connections on that port of the host's. */
  unforward(hostPort: number): Promise<void>;
  close(): Promise<void>;
}

export interface SandboxPort {
  /** Starts a machine in a worker of its own. Rejects with a BothyError when its environments cannot be had. */
  open(options: SandboxOptions): Promise<Machine>;
}
