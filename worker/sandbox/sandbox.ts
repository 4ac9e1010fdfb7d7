// The library's `Sandbox`: a machine with files of its own, which reach no folder unless applied.

import { BothyError } from "../errors.ts";
import type { ListedEntry } from "../ports/tree.ts";
import type { FileChange } from "../workspace/file-change.ts";
import { parentOf, resolvePath } from "../workspace/paths.ts";
import type { Landing, View } from "../workspace/view.ts";
import { MemoryTree } from "./memory-tree.ts";
import { type NetworkOptions, Policy } from "./network/policy.ts";
import type { Machine, SandboxOptions, SandboxPort } from "./port.ts";
import { inTurn } from "./run-command.ts";
import { type ExecOptions, type ExecResult, SandboxProcess } from "./sandbox-process.ts";

export interface CreateOptions extends Omit<SandboxOptions, "hidden" | "installed" | "network"> {
  /** Files to start with, by path. */
  readonly files?: Readonly<Record<string, string | Uint8Array>>;
  /** A host folder to show in /workspace. Node only. */
  readonly folder?: string;
  /** Hosts that the guest may reach. A list is short for `{ hosts }`. Node only. */
  readonly network?: false | readonly string[] | NetworkOptions;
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
  #files: MemoryTree<View>;
  /** Taken from the machine for a file method, and still to be told with a command's result. */
  #untold: FileChange[] = [];
  #isClosed = false;

  protected constructor(start: Start) {
    this.#host = start.host;
    this.#options = start.options;
    this.#machine = start.machine;
    this.#below = start.below;
    this.#files = start.files;
  }

  protected static async start(host: SandboxHost, given: CreateOptions): Promise<Start> {
    const { files = {}, folder, ...rest } = given;
    const network = networkOf(given);
    if (folder !== undefined && !host.openFolder)
      throw new BothyError("no-folder", "A browser has no folders to open.");
    const opened = folder === undefined ? undefined : await host.openFolder?.(folder);
    try {
      const tree = new MemoryTree(await opened?.view.startCommand());
      for (const [path, content] of Object.entries(files)) await write(tree, path, content);
      const options = { ...rest, network, hidden: folder === undefined ? [] : [folder] };
      return await launch({ host, options, below: opened && { folder: opened, users: 0 }, files: tree });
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
    return new SandboxProcess(this.#machine, command, options, () => this.#sync(async () => this.#untold.splice(0)));
  }

  async readFile(path: string): Promise<string> {
    return new TextDecoder("utf-8", { ignoreBOM: true }).decode(await this.readBytes(path));
  }

  readBytes(path: string): Promise<Uint8Array> {
    return this.#sync(async () => {
      const resolved = await resolvePath(this.#files, path);
      const entry = await this.#files.stat(resolved);
      if (entry?.kind !== "file") throw new BothyError("bad-path", `${path} is not a file in the sandbox.`);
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
      if (entry?.kind !== "folder") throw new BothyError("bad-path", `${path} is not a folder in the sandbox.`);
      return (await this.#files.list(resolved)).sort((a, b) => (a.name < b.name ? -1 : 1));
    });
  }

  /** Lets this computer reach a port that the guest listens on. `hostPort` is by default any free one. Node only. */
  async forward(guestPort: number, hostPort = 0): Promise<Forwarded> {
    const port = await this.#machine.forward(guestPort, hostPort);
    return { port, url: `http://127.0.0.1:${port}/`, close: () => this.#machine.unforward(port) };
  }

  /** A new sandbox with a copy of this one's /workspace. No bytes are copied. */
  async fork(): Promise<PortableSandbox> {
    const files = await this.#sync(async () => this.#files.copy());
    return new PortableSandbox(await launch({ host: this.#host, options: this.#options, below: this.#below, files }));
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
  readonly below: Below | undefined;
  readonly files: MemoryTree<View>;
  readonly machine: Machine;
}

function networkOf({ network }: CreateOptions): NetworkOptions | undefined {
  if (!network) return undefined;
  if (typeof network !== "object")
    throw new BothyError("usage", '`network` takes a list of hosts, such as ["example.com"].');
  const options = Array.isArray(network) ? { hosts: network } : (network as NetworkOptions);
  return new Policy(options).isOff ? undefined : options;
}

async function launch(parts: Omit<Start, "machine">): Promise<Start> {
  const machine = await parts.host.sandboxes.open(parts.options);
  await machine.mount(parts.files);
  if (parts.below) parts.below.users++;
  return { ...parts, machine };
}

async function write(tree: MemoryTree, typed: string, content: string | Uint8Array): Promise<void> {
  const path = await resolvePath(tree, typed);
  if ((await tree.stat(path))?.kind === "folder") throw new BothyError("bad-path", `${typed} is a folder.`);
  const bytes = typeof content === "string" ? new TextEncoder().encode(content) : new Uint8Array(content);
  const changes: FileChange[] = [{ op: "write", path, content: bytes }];
  for (let folder = parentOf(path); folder !== ""; folder = parentOf(folder)) {
    const kind = (await tree.stat(folder))?.kind;
    if (kind === "file") throw new BothyError("bad-path", `${folder} is a file, so it cannot hold ${typed}.`);
    if (!kind) changes.unshift({ op: "folder", path: folder });
  }
  await tree.apply(changes);
}
