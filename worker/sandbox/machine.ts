// Drives one instance of the core as a guest, in the calling thread.

import { type HostImports, instantiateCore } from "../core/instance.ts";
import { BothyError } from "../errors.ts";
import type { InstalledSystem } from "../installed/system.ts";
import type { Network } from "../ports/network.ts";
import type { Tree } from "../ports/tree.ts";
import type { FileChange } from "../workspace/file-change.ts";
import { ChangeReport, type TouchedFields } from "./change-report.ts";
import { toChanges } from "./changes.ts";
import { type Guest, type GuestExports, readText, SIGKILL, TREE, type TreeId, withText } from "./guest.ts";
import { type JobContext, RunningJob, TRANSFER_BYTES } from "./job.ts";
import { Keeper } from "./keeper.ts";
import { limitsFrom } from "./limits.ts";
import { MemoryTree } from "./memory-tree.ts";
import { Gateway, noRelay } from "./network/gateway.ts";
import { guestSettings, withAptSources } from "./network/guest-settings.ts";
import type { GuestRequest, GuestResponse } from "./network/http.ts";
import { Policy } from "./network/policy.ts";
import { Pacer } from "./pacer.ts";
import type { Command, Job, Kept, Machine, SandboxOptions } from "./port.ts";
import { addToProfile, emptyProfile, type Profile } from "./profile.ts";
import { enableTranslation, installModule } from "./translations.ts";
import { TreeServer } from "./tree-server.ts";

const PAGE_BYTES = 4096;
/** How long the guest runs before messages, timers and input get their turn. */
const TURN_MS = 8;
/**
 * The guest runs this many times as long as the last garbage collection took, before the next. Freeing takes longer
 * the more there is to free, so with a much higher ratio each gap would be longer than the last.
 */
const COLLECTION_RATIO = 15;
const MIN_COLLECTION_GAP_MS = 150;
/** A larger step of the wall clock means that it was set, or that the device slept. */
const CLOCK_STEP_MS = 50;
const CLOSED = "The sandbox was closed.";

type MachineOptions = Pick<SandboxOptions, "jit" | "limits" | "network"> & {
  /** Left out, no host can be allowed and no port forwarded. */
  readonly hostNetwork?: Network;
  /** What `system` was opened from, if what the guest installs is to be kept. */
  readonly installed?: InstalledSystem;
  /** Turns profiling on, and gets the result when the machine closes. */
  readonly onProfile?: (profile: Profile) => void;
};

/** `system` is everything outside /workspace, /tmp, /dev, /proc and /sys. Commands run as root. */
export async function startMachine(
  core: WebAssembly.Module,
  system: Tree,
  options: MachineOptions = {},
): Promise<Machine> {
  const { network = {}, hostNetwork, installed } = options;
  const policy = new Policy(network);
  if (!policy.isOff && !hostNetwork) throw noRelay();
  const settings = hostNetwork && !policy.isOff ? await guestSettings(system, hostNetwork, network) : undefined;
  const shown = settings?.system ?? (await withAptSources(system));
  const machine = new LocalMachine(shown, policy, settings?.variables, installed && new Keeper(installed, shown));
  await machine.boot(core, options);
  return machine;
}

/** With the places in Wasm where it happened, which are enough to find the code in the same build. */
function describeFault(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const places = error.stack?.match(/wasm-function\[\d+\]:0x\w+/g)?.slice(0, 3) ?? [];
  return places.length > 0 ? `${error.message} (at ${places.join(", ")})` : error.message;
}

class LocalMachine implements Machine {
  readonly #pacer = new Pacer(() => this.#turn());
  readonly #jobs = new Map<number, RunningJob>();
  readonly #trees: [system: Tree, workspace: Tree];
  readonly #servers: [system: TreeServer, workspace: TreeServer];
  readonly #profile = emptyProfile();
  #translations = 0;
  readonly #policy: Policy;
  readonly #variables: Command["env"];
  readonly #keeper: Keeper | undefined;
  /** The paths outside /workspace that have been reported, for which the system's tree no longer speaks. */
  readonly #reported = new Set<string>();
  #onProfile: MachineOptions["onProfile"];
  #guest!: Guest;
  #context!: JobContext;
  #gateway!: Gateway;
  #lastJob = 0;
  #report = new ChangeReport();
  #msUntilCollection = MIN_COLLECTION_GAP_MS;
  #wallOffsetMs = performance.timeOrigin;
  #hasJustFaulted = false;
  /** Why the machine takes no more commands. */
  #stopped: string | undefined;

  constructor(system: Tree, policy: Policy, variables: Command["env"], keeper?: Keeper) {
    this.#keeper = keeper;
    this.#policy = policy;
    this.#variables = variables;
    const workspace = new MemoryTree();
    this.#trees = [system, workspace];
    this.#servers = [this.#serve(system), this.#serve(workspace)];
  }

  async boot(core: WebAssembly.Module, { jit = true, limits, onProfile, hostNetwork }: MachineOptions): Promise<void> {
    const { memoryBytes, processes } = limitsFrom(limits);
    this.#guest = await instantiateCore<GuestExports>(core, this.#imports());
    this.#guest.exports.guestBoot(Math.ceil(memoryBytes / PAGE_BYTES), processes);
    this.#onProfile = onProfile;
    if (onProfile) this.#guest.exports.startProfile();
    if (jit) enableTranslation(this.#guest, jit === "eager");
    const transfer = this.#guest.exports.allocate(TRANSFER_BYTES);
    this.#context = { guest: this.#guest, transfer, wake: () => this.#pacer.soon() };
    this.#gateway = new Gateway(this.#context, this.#policy, hostNetwork);
  }

  async mount(real: Tree): Promise<void> {
    const workspace = this.#keeper?.show(real) ?? real;
    this.#trees[TREE.workspace] = workspace;
    this.#servers[TREE.workspace] = this.#serve(workspace);
    this.#guest.exports.guestMount();
    this.#pacer.soon();
  }

  start(command: Command): Job {
    const id = ++this.#lastJob;
    const job = new RunningJob(id, this.#context, { ...command, env: { ...this.#variables, ...command.env } });
    this.#jobs.set(id, job);
    void job.finished.then(() => this.#jobs.delete(id));
    if (this.#stopped) job.abandon("fault", this.#stopped);
    this.#pacer.soon();
    return job;
  }

  async takeChanges(): Promise<FileChange[]> {
    const changes = await this.#take(TREE.workspace);
    return this.#keeper?.note(changes) ?? changes;
  }

  async takeSystemChanges(): Promise<FileChange[]> {
    const changes = await this.#take(TREE.system, this.#reported);
    for (const change of changes) this.#reported.add(change.path).add(change.op === "rename" ? change.from : "");
    return changes;
  }

  async keep(folders: readonly string[], wasCutShort = false): Promise<Kept> {
    const takeSystem = async (): Promise<FileChange[]> => (wasCutShort ? [] : this.takeSystemChanges());
    const { saved, ...kept } = (await this.#keeper?.save(folders, takeSystem)) ?? {};
    // The guest holds on only to what the layer cannot give back.
    for (const folder of folders) {
      if (!saved?.includes(folder)) withText(this.#guest, folder, this.#guest.exports.guestKeep);
    }
    return kept;
  }

  async translations(): Promise<number> {
    return this.#translations;
  }

  async ports(): Promise<number[]> {
    const ports: number[] = [];
    const { guestPortAfter } = this.#guest.exports;
    for (let port = guestPortAfter(0); port > 0; port = guestPortAfter(port)) ports.push(port);
    return ports;
  }

  request(port: number, request: GuestRequest): Promise<GuestResponse> {
    return this.#gateway.request(port, request);
  }

  forward(guestPort: number, hostPort: number): Promise<number> {
    return this.#gateway.forward(guestPort, hostPort);
  }

  unforward(hostPort: number): Promise<void> {
    return this.#gateway.unforward(hostPort);
  }

  async close(): Promise<void> {
    if (!this.#stopped) this.#gateway.flush();
    this.#stop("cancel", CLOSED);
    if (!this.#onProfile) return;
    this.#guest.exports.reportProfile();
    this.#onProfile(this.#profile);
  }

  #stop(why: "cancel" | "fault", sentence: string): void {
    this.#stopped = sentence;
    this.#pacer.stop();
    this.#gateway.close();
    for (const job of this.#jobs.values()) job.abandon(why, sentence);
  }

  async #take(tree: TreeId, outdated?: ReadonlySet<string>): Promise<FileChange[]> {
    this.#guest.exports.guestTakeChanges(tree);
    const report = this.#report;
    this.#report = new ChangeReport();
    return toChanges(report.whole(), this.#trees[tree], outdated);
  }

  #serve(tree: Tree): TreeServer {
    return new TreeServer(tree, {
      onAnswer: () => {
        this.#guest.exports.guestAnswered();
        this.#pacer.soon();
      },
      // The guest gets only an error number, or SIGBUS. The cause may be a secret file, or a device that is offline.
      onFailure: (error) => {
        if (error instanceof BothyError) for (const job of this.#jobs.values()) job.note(error.message);
      },
    });
  }

  #turn(): void {
    const { exports } = this.#guest;
    const startMs = performance.now();
    const deadlineMs = startMs + TURN_MS;
    let isBusy = true;
    try {
      do {
        isBusy = exports.guestRun(deadlineMs) !== 0;
        for (const job of this.#jobs.values()) isBusy = job.exchange() || isBusy;
        isBusy = this.#gateway.exchange() || isBusy;
      } while (isBusy && performance.now() < deadlineMs);
      this.#collectGarbage(performance.now() - startMs);
      this.#hasJustFaulted = false;
    } catch (error) {
      this.#fault(error);
    }
    for (const job of this.#jobs.values()) job.deliver();
    if (isBusy) this.#pacer.soon();
    else this.#pacer.at(exports.guestNextTimerMs());
  }

  /** Ends the running commands and keeps their files. A core that cannot even do that is given up. */
  #fault(error: unknown): void {
    const sentence = `The sandbox failed: ${describeFault(error)}.`;
    if (this.#hasJustFaulted) {
      this.#stop("fault", sentence);
      return;
    }
    this.#hasJustFaulted = true;
    for (const job of this.#jobs.values()) job.interrupt("fault", sentence);
    for (let id = 1; id <= this.#lastJob; id++) this.#guest.exports.guestKill(id, SIGKILL);
  }

  #collectGarbage(ranMs: number): void {
    this.#msUntilCollection -= ranMs;
    if (this.#msUntilCollection > 0) return;
    const startMs = performance.now();
    this.#guest.exports.__collect();
    this.#msUntilCollection = Math.max(MIN_COLLECTION_GAP_MS, (performance.now() - startMs) * COLLECTION_RATIO);
  }

  #imports(): HostImports {
    const text = (pointer: number, sizeBytes: number): string => readText(this.#guest, pointer, sizeBytes);
    return {
      treeStat: (tree: TreeId, path: number, pathBytes: number, out: number) =>
        this.#servers[tree].stat(this.#guest, path, pathBytes, out),
      treeList: (tree: TreeId, path: number, pathBytes: number, out: number) =>
        this.#servers[tree].list(this.#guest, path, pathBytes, out),
      treeRead: (tree: TreeId, path: number, pathBytes: number, offset: number, length: number, out: number) =>
        this.#servers[tree].read(this.#guest, path, pathBytes, offset, length, out),
      installModule: (pointer: number, sizeBytes: number, tableLength: number) => {
        installModule(this.#guest, pointer, sizeBytes, tableLength);
        this.#translations++;
      },
      profileRow: (table: number, name: number, nameBytes: number, count: number, timeMs: number) =>
        addToProfile(this.#profile, table, text(name, nameBytes), count, timeMs),
      monotonicMs: performance.now.bind(performance),
      wallOffsetMs: () => {
        const offsetMs = Date.now() - performance.now();
        if (Math.abs(offsetMs - this.#wallOffsetMs) > CLOCK_STEP_MS) this.#wallOffsetMs = offsetMs;
        return this.#wallOffsetMs;
      },
      fillRandom: (pointer: number, sizeBytes: number) => {
        crypto.getRandomValues(this.#guest.view(pointer, sizeBytes) as Uint8Array<ArrayBuffer>);
      },
      hasNetwork: () => !this.#policy.isOff,
      answerName: (job: number, message: number, sizeBytes: number) =>
        this.#gateway.answerName(message, sizeBytes, this.#jobs.get(job)),
      dial: (job: number, address: number, port: number) => this.#gateway.dial(address, port, this.#jobs.get(job)),
      notice: (job: number, sentence: number, sizeBytes: number) =>
        this.#jobs.get(job)?.note(text(sentence, sizeBytes)),
      checkpoint: (job: number, said: number, sizeBytes: number) =>
        void this.#jobs.get(job)?.checkpoint(text(said, sizeBytes)),
      touched: (...fields: TouchedFields) => this.#report.addPath(this.#guest, ...fields),
      content: (offset: number, pointer: number, sizeBytes: number) =>
        this.#report.addContent(offset, this.#guest.view(pointer, sizeBytes)),
    };
  }
}
