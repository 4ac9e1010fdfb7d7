// Runs as durable jobs. A job is a row until its run has ended, so whichever hub is alive can take it up.

import { existsSync } from "node:fs";
import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { besideRun, type Entry, journalOf } from "../../worker/agent/journal.ts";
import { claimOf, type Message } from "../../worker/app/conversations.ts";
import { BothyError } from "../../worker/errors.ts";
import type { Logs } from "../../worker/ledger/logs.ts";
import { openLogs } from "../node/workspace/open.ts";
import { isFolder } from "./events.ts";
import type { Hub } from "./hub.ts";
import { claimName } from "./seats.ts";
import type { Seat, Served } from "./served.ts";

const SWEEP_MS = 1000;
/** A run that takes its hub down with it must not take them all. */
const MAX_ATTEMPTS = 5;
const MAX_WAITING = 100;
/** How long whoever sends a message waits to hear whether its turn could begin. */
const BEGIN_MS = 3000;
const HIDDEN_SECRET = "[hidden-secret-";

interface Job {
  readonly workspace: string;
  /** A person, or the channel. */
  readonly seat: string;
  /** Who asked for it. */
  readonly by: string;
  readonly run: string;
  /** Left out, the run only goes on. */
  readonly message?: Message;
  /** The journal's length when it was asked for. */
  readonly from: number;
  readonly attempts: number;
  readonly folder?: { readonly host: string; readonly path: string; readonly ledger: string };
}

declare module "./bus.ts" {
  interface Topics {
    job: undefined;
    /** The job has begun or could not. */
    begun: { readonly key: string; readonly failure?: Pick<BothyError, "code" | "message"> };
  }
}

const prefixOf = (workspace: string, run?: string): string => `job/${workspace}/${run ? `${run}/` : ""}`;

function isPosted({ message, from }: Job, journal: readonly Entry[]): boolean {
  if (!message) return journal.length > from;
  return journal
    .slice(from)
    .some((entry) => entry.type === "task" && (entry.text === message.text || entry.text.includes(HIDDEN_SECRET)));
}

const hasEnded = (journal: readonly Entry[]): boolean => (journal.at(-1)?.type ?? "end") === "end";

export class Jobs {
  readonly #hub: Hub;
  /** By key, the workspace of each that this hub is working on. */
  readonly #working = new Map<string, string>();
  #taking: Promise<void> = Promise.resolve();
  #isStarted = false;

  constructor(hub: Hub) {
    this.#hub = hub;
    hub.bus.on("job", () => this.#takeSoon());
  }

  get workspaces(): string[] {
    return [...this.#working.values()];
  }

  /** Call it once the hub's folders are served. */
  start(): void {
    this.#isStarted = true;
    this.#hub.every(SWEEP_MS, () => this.#sweep());
    this.#sweep().catch((error: unknown) => this.#hub.warn(error));
  }

  /** The job is durable once this resolves. It throws if the turn at once fails to begin. */
  async add(served: Served, asked: Pick<Job, "seat" | "by" | "run" | "message">, from?: number): Promise<void> {
    const { table, bus } = this.#hub;
    const { id: workspace, folder: path } = served;
    const { run, message } = asked;
    if ((await table.keys(prefixOf(workspace))).length >= MAX_WAITING)
      throw new BothyError("busy", `${MAX_WAITING} messages already wait for an agent here.`);
    const { logs } = (await served.seat(asked.seat)).workspace;
    const folder = path === undefined ? undefined : { host: hostname(), path, ledger: served.workspace.id as string };
    // A message that is sent again is looked for where it first went.
    const sent = besideRun(run, "jobs");
    const first = message && (await logs.read<{ id: string; from: number }>(sent)).find(({ id }) => id === message.id);
    const job: Job = {
      ...asked,
      workspace,
      folder,
      attempts: 0,
      from: from ?? first?.from ?? (await logs.lengthOf(journalOf(run))),
    };
    if (message && !first) await logs.append(sent, { id: message.id, from: job.from });
    const key = prefixOf(workspace, run) + (message?.id ?? "");
    await table.update<[Job]>([key], (known) => (known && message ? {} : { [key]: job }));
    let stop = (): void => {};
    const begun = new Promise<void>((resolve, reject) => {
      stop = bus.on("begun", ({ key: heard, failure }) => {
        if (heard === key) failure ? reject(new BothyError(failure.code, failure.message)) : resolve();
      });
    });
    await Promise.race([begun, this.#offer(key).then(() => sleep(BEGIN_MS, undefined, { ref: false }))]).finally(stop);
  }

  /** Drops the jobs of a run, of a person or else of everyone, and stops their runs. */
  async cancel(served: Served, { run, by }: { readonly run?: string; readonly by?: string } = {}): Promise<void> {
    const { table } = this.#hub;
    const prefix = prefixOf(served.id, run);
    const jobs = (await table.list<Job>(prefix)).filter(([, job]) => job.by === (by ?? job.by));
    if (jobs.length > 0) await table.put(Object.fromEntries(jobs.map(([name]) => [prefix + name, undefined])));
    for (const [, job] of jobs) await (await served.seat(job.seat)).engine.runs.stop(job.run);
  }

  async #offer(key: string): Promise<void> {
    const [, workspace = "", run = ""] = key.split("/");
    // No other hub could take a folder's. One that steers a run adds no work, and must not wait for that run to end.
    if (isFolder(workspace) || (await this.#hub.backend.isClaimed(claimName(workspace, claimOf(run)))))
      return this.#begin(key);
    await this.#hub.backend.queue.offer(key);
    this.#hub.bus.post("job", undefined);
  }

  async #sweep(): Promise<void> {
    const { table, backend } = this.#hub;
    for (const key of await table.keys("job/")) if (!(await backend.isClaimed(key))) await this.#offer(key);
  }

  #takeSoon(): void {
    const { backend, limits } = this.#hub;
    const take = async (): Promise<void> => {
      const runs = new Set([...this.#working.keys()].map((key) => key.slice(0, key.lastIndexOf("/"))));
      if (!this.#isStarted || this.#hub.isClosing || runs.size >= limits.maxRuns) return;
      for (const key of await backend.queue.take(limits.maxRuns - runs.size)) this.#begin(key);
    };
    // What is not taken now is offered again by the next sweep.
    this.#taking = this.#taking.then(take).catch(() => {});
  }

  #begin(key: string): void {
    if (this.#working.has(key)) return;
    this.#working.set(key, key.split("/")[1] as string);
    const work = async (): Promise<void> => {
      const release = await this.#hub.backend.claim(key);
      if (release) await this.#work(key).finally(release);
    };
    work()
      .catch((error: unknown) => this.#hub.warn(error))
      .finally(() => this.#working.delete(key));
  }

  async #work(key: string): Promise<void> {
    const { table, workspaces, bus } = this.#hub;
    let job = await table.get<Job>(key);
    if (!job) return;
    if (job.folder && !workspaces.folders.some(({ id }) => id === job?.workspace)) return this.#mourn(key, job);
    const attempts = job.attempts + 1;
    await table.update<[Job]>([key], (known) => {
      job = known;
      return known ? { [key]: { ...known, attempts } } : {};
    });
    if (!job) return;
    let seat: Seat | undefined;
    try {
      seat = await (await workspaces.get(job.workspace)).seat(job.seat);
      if (attempts > MAX_ATTEMPTS)
        await this.#fail(job, seat.workspace.logs, "The hub stopped each time that it ran this.");
      else if (!(await this.#carryOut(key, job, seat))) return;
    } catch (error) {
      // Only a failure of the hub's own is worth another attempt.
      const isPassing = !(error instanceof BothyError) || ["database-failed", "store-failed"].includes(error.code);
      if (this.#hub.isClosing || (isPassing && attempts < MAX_ATTEMPTS)) throw error;
      const { code = "hub-failed", message } = error as BothyError;
      bus.post("begun", { key, failure: { code, message } });
      await this.#tellFailed(job, message);
    }
    await table.update<[Job]>([key], (known) => (known?.from === job?.from ? { [key]: undefined } : {}));
  }

  /** False when the run was cut short, or did not get the message. */
  async #carryOut(key: string, job: Job, { workspace, engine, whenFree }: Seat): Promise<boolean> {
    const { run, message } = job;
    const read = (): Promise<Entry[]> => workspace.logs.read<Entry>(journalOf(run));
    const before = await read();
    const wasPosted = isPosted(job, before);
    if (!wasPosted || !hasEnded(before)) await engine.runs.send(run, wasPosted ? undefined : message);
    this.#hub.bus.post("begun", { key });
    await whenFree(run);
    const after = await read().catch(() => undefined);
    return after !== undefined && hasEnded(after) && (isPosted(job, after) || after.length < job.from);
  }

  /** A folder that is not served here may be another hub's, or may have gone. */
  async #mourn(key: string, job: Job): Promise<void> {
    const { host, path, ledger } = job.folder as NonNullable<Job["folder"]>;
    if (host !== hostname() || existsSync(path)) return;
    const { logs, close } = await openLogs(ledger);
    await this.#fail(job, logs, `${path} has been removed.`).finally(close);
    await this.#hub.table.put({ [key]: undefined });
  }

  async #fail(job: Job, logs: Logs, message: string): Promise<void> {
    const journal = await logs.read<Entry>(journalOf(job.run));
    if (!hasEnded(journal))
      await logs.appendAt(journalOf(job.run), journal.length, { type: "end", outcome: "failed", message });
    await this.#tellFailed(job, message);
  }

  #tellFailed({ workspace, seat, run }: Job, title: string): Promise<void> {
    const timeMs = Date.now();
    return this.#hub.notices.add(workspace, seat, { id: `${run}-${timeMs}`, run, title, timeMs, state: "failed" });
  }
}
