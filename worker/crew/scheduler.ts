// Keeps each agent that has something to do at work, with only so many builders at once.

import { BothyError } from "../errors.ts";
import type { Context } from "./context.ts";
import { type Builder, isBuilder, isBusy, type Member } from "./member-record.ts";
import { beginPhase, judge, setUp } from "./phases.ts";
import { giveTurn, takeTurn } from "./turns.ts";

const DEFAULT_MAX_BUILDERS = 4;

const hasWork = (member: Member): boolean => isBusy(member) || (member.inbox.length > 0 && member.state !== "failed");

interface Work {
  readonly canceller: AbortController;
  readonly ended: Promise<unknown>;
  readonly isBuilder: boolean;
}

export class Scheduler {
  readonly #context: Context;
  readonly #working = new Map<string, Work>();
  /** A person's operation on each, while which it is not started. */
  readonly #held = new Map<string, Promise<unknown>>();
  #isClosed = false;

  constructor(context: Context) {
    this.#context = context;
  }

  /** Oldest first. */
  async wake(): Promise<void> {
    const { roster, host } = this.#context;
    const { maxBuilders = DEFAULT_MAX_BUILDERS } = await host.settings().catch(() => ({ maxBuilders: undefined }));
    for (const member of roster.all) {
      const { id } = member;
      if (this.#isClosed || !hasWork(member) || this.#working.has(id) || this.#held.has(id)) continue;
      if (isBuilder(member) && [...this.#working.values()].filter((work) => work.isBuilder).length >= maxBuilders)
        continue;
      const canceller = new AbortController();
      const ended = this.#work(id, canceller.signal).finally(() => {
        this.#working.delete(id);
        this.wake();
      });
      this.#working.set(id, { canceller, ended, isBuilder: isBuilder(member) });
    }
  }

  /** Operations on one agent take turns. With `interrupts`, what it is doing is stopped first. */
  hold<T>(id: string, interrupts: boolean, operate: () => Promise<T>): Promise<T> {
    const start = async (): Promise<T> => {
      const work = this.#working.get(id);
      if (work && !interrupts && hasWork(this.#context.roster.get(id)))
        throw new BothyError("no-gate", `${this.#context.roster.get(id).name} is at work.`);
      // Also one that is about to end, which a message could otherwise take on to a gate that nobody has seen.
      work?.canceller.abort();
      await work?.ended;
      return operate();
    };
    const turn: Promise<T> = (this.#held.get(id) ?? Promise.resolve()).then(start, start).finally(() => {
      if (this.#held.get(id) === turn) this.#held.delete(id);
      this.wake();
    });
    this.#held.set(id, turn);
    return turn;
  }

  async close(reason?: string): Promise<void> {
    this.#isClosed = true;
    for (const { canceller } of this.#working.values()) canceller.abort(reason);
    await Promise.allSettled([...[...this.#working.values()].map(({ ended }) => ended), ...this.#held.values()]);
  }

  async #work(id: string, signal: AbortSignal): Promise<void> {
    const { roster, host } = this.#context;
    const lost = (member: Member): string | false =>
      isBuilder(member) && !host.repository.isThere(member) && "Its worktree has been removed.";
    try {
      while (!signal.aborted && hasWork(roster.get(id))) {
        if (lost(roster.get(id))) throw new Error();
        await this.#step(roster.get(id), signal);
      }
    } catch (error) {
      if (signal.aborted) return;
      const message = lost(roster.get(id)) || (error as Error).message;
      host.terminals.write(id, `\nIt has failed: ${message}\n`);
      // What it last stored still says where to go on from.
      await roster.change({ id }, { state: "failed", message }).catch(() => undefined);
    }
  }

  async #step(member: Member, signal: AbortSignal): Promise<unknown> {
    const context = this.#context;
    const { todo } = member as Partial<Builder>;
    if (member.state !== "working") return context.roster.change(member, { state: "working" });
    if (member.turn) return takeTurn(context, member, signal);
    if (todo === "set-up") return setUp(context, member as Builder, signal);
    if (todo === "prompt") return beginPhase(context, member as Builder);
    if (member.inbox.length > 0) return giveTurn(context, member);
    if (todo === "judge") return judge(context, member as Builder, signal);
    return context.roster.change(member, { state: member.message || isBuilder(member) ? "waiting" : "idle" });
  }
}
