// The library's `Sandbox`: a machine with files of its own, which reach no folder unless applied.

import { toText } from "../core/bytes.ts";
import { BothyError } from "../errors.ts";
import type { Entry, ListedEntry } from "../ports/tree.ts";
import type { FileChange } from "../workspace/file-change.ts";
import { resolvePath } from "../workspace/paths.ts";
import type { Landing, View } from "../workspace/view.ts";
import { makeFolder, move, remove, write } from "./file-methods.ts";
import { MemoryTree } from "./memory-tree.ts";
import { fetchFrom } from "./network/fetch.ts";
import { type AskHost, type NetworkOptions, Policy } from "./network/policy.ts";
import type { Machine, SandboxOptions, SandboxPort } from "./port.ts";
import { inTurn } from "./run-command.ts";
import { type ExecOptions, type ExecResult, SandboxProcess } from "./sandbox-process.ts";

export interface CreateOptions extends Omit<SandboxOptions, "hidden" | "installed" | "network"> {
  /** Files to start with, by path. */
  readonly files?: Readonly<Record<string, string | Uint8Array>>;
  /** A host folder to show in /workspace. Node only. */
  readonly folder?: string;
  /** Hosts that the guest may reach. A list is short for `{ hosts }`. Node only. */
  readonly network?: false | readonly string[] | (Omit<NetworkOptions, "mayAsk"> & { readonly ask?: AskHost });
  /** Keeps what commands install outside /workspace on this device, for every sandbox that is given this name. */
  readonly persist?: string;
}

/** /workspace as it once was, for `restore` and `fork`. It holds no bytes of its own. */
export class Snapshot {}

const snapshots = new WeakMap<Snapshot, MemoryTree<View>>();

function filesOf(snapshot: Snapshot): MemoryTree<View> {
  const files = snapshots.get(snapshot);
  if (!files) throw new BothyError("usage", "That is not what `snapshot` gave.");
  return files.copy();
}

export function persistedName(persist: string): string {
  if (/^[a-z0-9][a-z0-9._-]{0,99}$/.test(persist)) return `named-${persist}`;
  throw new BothyError("usage", "`persist` takes a name of small letters, digits, dots, dashes and underscores.");
}

/** A port on the host's loopback that leads into a sandbox. */
export interface Forwarded {
  readonly port: number;
  /** For a guest that serves HTTP. */
  readonly url: string;
  close(): Promise<void>;
}

/** A folder that a sandbox reads, and writes only in `apply`. */
export interface OpenFolder {
  readonly view: View;
  close(): Promise<void>;
}

export interface SandboxHost {
  readonly sandboxes: SandboxPort;
  openFolder?(folder: string): Promise<OpenFolder>;
}

/** A folder, and the view through which the sandbox has read it since it last applied. */
interface Below {
  readonly folder: OpenFolder;
  users: number;
}

export class PortableSandbox {
  readonly #host: SandboxHost;
  readonly #options: SandboxOptions;
  readonly #machine: Machine;
  readonly #below: Below | undefined;
  readonly #askHost: AskHost | undefined;
  #files: MemoryTree<View>;
  /** Taken from the machine for a file method, and still to be told with a command's result. */
  #untold: FileChange[] = [];
  #isClosed = false;

  protected constructor(start: Start) {
    this.#host = start.host;
    this.#options = start.options;
    this.#machine = start.machine;
    this.#below = start.below;
    this.#askHost = start.askHost;
    this.#files = start.files;
  }

  protected static async start(host: SandboxHost, given: CreateOptions): Promise<Start> {
    const { files = {}, folder, persist, ...rest } = given;
    const { network, askHost } = networkOf(given);
    const installed = persist === undefined ? undefined : { name: persistedName(persist) };
    if (folder !== undefined && !host.openFolder)
      throw new BothyError("no-folder", "A browser has no folders to open.");
    const opened = folder === undefined ? undefined : await host.openFolder?.(folder);
    try {
      const tree = new MemoryTree(await opened?.view.startCommand());
      for (const [path, content] of Object.entries(files)) await write(tree, path, content);
      const options = { ...rest, network, installed, hidden: folder === undefined ? [] : [folder] };
      return await launch({ host, options, askHost, below: opened && { folder: opened, users: 0 }, files: tree });
    } catch (error) {
      await opened?.close();
      throw error;
    }
  }

  /** Runs a bash script, or a program with its arguments. A status other than 0 is a result, not an error. */
  exec(command: string | readonly string[], options: ExecOptions = {}): Promise<ExecResult> {
    return this.spawn(command, { ...options, stdin: options.stdin ?? "" }).wait();
  }

  /** Starts a command and returns at once. Unless `stdin` is given, its input stays open for `write`. */
  spawn(command: string | readonly string[], options: ExecOptions = {}): SandboxProcess {
    return new SandboxProcess(this.#machine, command, { ...options, askHost: this.#askHost }, (wasCutShort) =>
      this.#sync(async () => {
        const { problem } = this.#options.installed ? await this.#machine.keep([], wasCutShort) : {};
        return { changes: this.#untold.splice(0), problem };
      }),
    );
  }

  async readFile(path: string): Promise<string> {
    return toText(await this.readBytes(path));
  }

  readBytes(path: string): Promise<Uint8Array> {
    return this.#sync(async () => {
      const resolved = await resolvePath(this.#files, path);
      const entry = await this.#files.stat(resolved);
      if (entry?.kind !== "file") throw new BothyError("no-file", `${path} is not a file in the sandbox.`);
      return this.#files.read(resolved, 0, entry.sizeBytes);
    });
  }

  /** Makes any folders that the path needs. */
  writeFile(path: string, content: string | Uint8Array): Promise<void> {
    return this.#sync(() => write(this.#files, path, content));
  }

  listFiles(path = ""): Promise<ListedEntry[]> {
    return this.#sync(async () => {
      const resolved = await resolvePath(this.#files, path);
      const entry = await this.#files.stat(resolved);
      if (entry?.kind !== "folder") throw new BothyError("no-file", `${path} is not a folder in the sandbox.`);
      return (await this.#files.list(resolved)).sort((a, b) => (a.name < b.name ? -1 : 1));
    });
  }

  /** Undefined when nothing is there. */
  stat(path: string): Promise<Entry | undefined> {
    return this.#sync(async () => this.#files.stat(await resolvePath(this.#files, path)));
  }

  /** Makes any folders that the path needs, too. */
  makeFolder(path: string): Promise<void> {
    return this.#sync(() => makeFolder(this.#files, path));
  }

  /** A folder goes with all that it holds. */
  remove(path: string): Promise<void> {
    return this.#sync(() => remove(this.#files, path));
  }

  rename(from: string, to: string): Promise<void> {
    return this.#sync(() => move(this.#files, from, to));
  }

  /** The TCP ports that the guest listens on. */
  ports(): Promise<number[]> {
    return this.#machine.ports();
  }

  /** Asks a web server in the guest, at `http://localhost:PORT/`. It needs no network, and follows no redirect. */
  fetch(address: string | URL | Request, init?: RequestInit): Promise<Response> {
    return fetchFrom(this.#machine, new Request(address, init));
  }

  /** Lets this computer reach a port that the guest listens on. `hostPort` is by default any free one. Node only. */
  async forward(guestPort: number, hostPort = 0): Promise<Forwarded> {
    const port = await this.#machine.forward(guestPort, hostPort);
    return { port, url: `http://127.0.0.1:${port}/`, close: () => this.#machine.unforward(port) };
  }

  async snapshot(): Promise<Snapshot> {
    const snapshot = new Snapshot();
    snapshots.set(snapshot, await this.#sync(async () => this.#files.copy()));
    return snapshot;
  }

  /** Puts /workspace back. Processes go on running, and what is outside /workspace stays. */
  restore(snapshot: Snapshot): Promise<void> {
    return this.#sync(async () => {
      this.#files = this.#checked(filesOf(snapshot));
      this.#untold = [];
    });
  }

  /** A new sandbox with a copy of /workspace, as it is now or was then. No bytes are copied. */
  async fork(snapshot?: Snapshot): Promise<PortableSandbox> {
    const files = this.#checked(filesOf(snapshot ?? (await this.snapshot())));
    const options = { ...this.#options, signal: undefined };
    return new PortableSandbox(
      await launch({ host: this.#host, options, askHost: this.#askHost, below: this.#below, files }),
    );
  }

  /** Lands everything changed so far in the folder, as one commit that `bothy undo` reverses. */
  apply(reason = "Changes made in a sandbox"): Promise<Landing> {
    return this.#sync(async () => {
      const base = this.#files.base;
      if (!base || !this.#below) throw new BothyError("no-folder", "This sandbox was created without a folder.");
      const landing = await base.land(await this.#files.changes(), { reason });
      if (landing.outcome === "refused") return landing;
      this.#files = this.#files.over(await this.#below.folder.view.startCommand(), landing.keptInSandbox);
      return landing;
    });
  }

  async close(): Promise<void> {
    if (this.#isClosed) return;
    this.#isClosed = true;
    await this.#machine.close();
    if (this.#below && --this.#below.users === 0) await this.#below.folder.close();
  }

  /** A snapshot holds only how the files differ from the folder, which `apply` changes. */
  #checked(files: MemoryTree<View>): MemoryTree<View> {
    if (files.base === this.#files.base) return files;
    throw new BothyError("usage", "That snapshot is of another folder, or from before `apply`.");
  }

  /** Brings the files up to date with the guest, does the work, and shows the guest the result. */
  #sync<T>(work: () => Promise<T>): Promise<T> {
    return inTurn(this.#machine, async () => {
      const changes = await this.#machine.takeChanges();
      await this.#files.apply(changes);
      this.#untold = this.#untold.concat(changes);
      try {
        return await work();
      } finally {
        await this.#machine.mount(this.#files);
      }
    });
  }
}

interface Start {
  readonly host: SandboxHost;
  readonly options: SandboxOptions;
  readonly askHost: AskHost | undefined;
  readonly below: Below | undefined;
  readonly files: MemoryTree<View>;
  readonly machine: Machine;
}

function networkOf({ network }: CreateOptions): { network?: NetworkOptions; askHost?: AskHost } {
  if (!network) return {};
  if (typeof network !== "object")
    throw new BothyError("usage", '`network` takes a list of hosts, such as ["example.com"].');
  const { ask, ...given } = Array.isArray(network)
    ? { hosts: network }
    : (network as NetworkOptions & { ask?: AskHost });
  const options = { ...given, mayAsk: ask !== undefined };
  return new Policy(options).isOff ? {} : { network: options, askHost: ask };
}

async function launch(parts: Omit<Start, "machine">): Promise<Start> {
  const machine = await parts.host.sandboxes.open(parts.options);
  await machine.mount(parts.files);
  if (parts.below) parts.below.users++;
  return { ...parts, machine };
}
