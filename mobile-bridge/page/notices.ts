// Decides what the system shows of runs: those at work, and word of one that has finished or waits.

import { type End, subjectOf } from "../../worker/agent/journal.ts";
import type { AppEngine } from "../../worker/app/engine.ts";
import type { RunUpdate } from "../../worker/app/live.ts";
import type { Notice } from "../../worker/sync/api.ts";
import type { Native, Params } from "../channel/capabilities.ts";
import { type Records, recordsOf } from "./store.ts";

const MAX_CHARACTERS = 200;
const ENDINGS: Readonly<Record<End["outcome"], string | undefined>> = {
  done: "Finished.",
  asked: "It has a question.",
  limit: "Stopped at a limit.",
  failed: "It failed.",
  stopped: undefined,
};

const STATES: Readonly<Record<Notice["state"], string>> = {
  done: "Finished.",
  waits: "It waits for you.",
  failed: "It failed.",
};

const short = (text: string): string => [...text.slice(0, 2 * MAX_CHARACTERS)].slice(0, MAX_CHARACTERS).join("");

export class Notices {
  /** By a workspace's id, a slash and a run's. */
  readonly muted: Records<true>;
  /** While it is, the app's own screens say what there is to say. */
  isInFront = true;
  readonly #native: Native;
  readonly #engineOf: (workspace: string) => Promise<AppEngine>;
  readonly #working = new Map<string, Params<"notice.show"> & { readonly request?: string }>();
  #turn: Promise<unknown> = Promise.resolve();

  constructor(native: Native, engineOf: (workspace: string) => Promise<AppEngine>) {
    this.#native = native;
    this.#engineOf = engineOf;
    this.muted = recordsOf(native, "muted");
  }

  get isAnyWorking(): boolean {
    return this.#working.size > 0;
  }

  hear(workspace: string, update: RunUpdate): void {
    // A person may refuse notifications, and a run goes on without them.
    this.#turn = this.#turn.then(() => this.#follow(workspace, update)).catch(() => {});
  }

  hearFromHub(workspace: string, { run, state, title }: Notice): void {
    if (!this.isInFront) this.tell(workspace, run, STATES[state], short(title)).catch(() => {});
  }

  /** Clears what the last page left on show. It waits its turn, so a run that was resumed never leaves the list. */
  refresh(): void {
    this.#turn = this.#turn.then(() => this.showWork()).catch(() => {});
  }

  async tell(workspace: string, run: string, text: string, title = "Bothy"): Promise<void> {
    if (await this.muted.get(`${workspace}/${run}`)) return;
    await this.#native("notice.show", { workspace, run, title, text: short(text) });
  }

  async showWork(isPaused = false): Promise<void> {
    const runs = Array.from(this.#working.values(), ({ request, ...shown }) => shown);
    await this.#native("work.show", { runs, isPaused });
  }

  async #follow(workspace: string, { run, live, entries }: RunUpdate): Promise<void> {
    const key = `${workspace}/${run}`;
    const before = this.#working.get(key);
    const { runs, review } = await this.#engineOf(workspace);
    const isNamed = before && !entries.some(({ type }) => type === "task");
    const title = isNamed ? before.title : short((await runs.list()).find(({ id }) => id === run)?.title ?? "Bothy");
    if (live) {
      const { request, call } = live;
      const text = short(request?.question ?? ((call && subjectOf(call)) || "Working…"));
      this.#working.set(key, { workspace, run, title, text, request: request?.id });
      if (request && request.id !== before?.request && !this.isInFront) await this.tell(workspace, run, text, title);
      if (text !== before?.text || title !== before.title) await this.showWork();
    } else if (this.#working.delete(key)) {
      try {
        const end = this.isInFront ? undefined : (await runs.read(run)).journal.at(-1);
        if (end?.type !== "end" || !ENDINGS[end.outcome]) return;
        const waits = (await review.list(run)).length > 0 ? " Its changes wait for your review." : "";
        await this.tell(workspace, run, end.question?.text ?? (end.message ?? ENDINGS[end.outcome]) + waits, title);
      } finally {
        // This lets the system suspend the app, so it comes last.
        await this.showWork();
      }
    }
  }
}
