// Makes a workspace's runs outlast the page. Each that is working has a record, from which the next page continues it.

import type { Entry } from "../../worker/agent/journal.ts";
import { type AppConversations, claimOf, type Message } from "../../worker/app/conversations.ts";
import type { Peers } from "../../worker/app/host.ts";
import type { Native } from "../channel/capabilities.ts";
import { type Records, recordsOf } from "./store.ts";

interface Working {
  /** What the person said to it as it worked, each with the journal's length then. The journal has it a step later. */
  steers: (Message & { readonly after: number })[];
  /** How many pages in a row have found the journal at this length. */
  stalled?: { readonly length: number; readonly times: number };
}

/** A step that is cut short this often is probably what makes the system end the page. */
const MAX_STALLS = 5;
const RUN_CLAIM = claimOf("");

/** Its keys are a workspace's id, a slash and a run's. */
export const workingRecords = (native: Native): Records<Working> => recordsOf(native, "working");

function unheard({ steers }: Working, journal: readonly Entry[]): Message[] {
  let from = 0;
  return steers.filter(({ text, after }) => {
    const at = journal.findIndex(
      (entry, index) => index >= Math.max(from, after) && entry.type === "task" && entry.text === text,
    );
    from = Math.max(from, at + 1);
    return at < 0;
  });
}

export class LastingRuns {
  readonly #records: Records<Working>;
  readonly #prefix: string;
  readonly #working = new Map<string, Working>();
  readonly #claims = new Map<string, Promise<void>>();

  constructor(native: Native, workspace: string) {
    this.#records = workingRecords(native);
    this.#prefix = `${workspace}/`;
  }

  /** A phone has one engine for a workspace, so there is nobody to tell. A run is recorded before it can write. */
  readonly peers: Peers = {
    channel: { post: () => {}, listen: () => {}, close: () => {} },
    claim: async (name) => {
      if (this.#claims.has(name)) return undefined;
      let free = (): void => {};
      this.#claims.set(
        name,
        new Promise((resolve) => {
          free = resolve;
        }),
      );
      const run = name.startsWith(RUN_CLAIM) ? name.slice(RUN_CLAIM.length) : undefined;
      const release = async (): Promise<void> => {
        // A record that stays behind is harmless: the next page finds that its run has ended.
        if (run !== undefined) await this.#keep(run, undefined).catch(() => {});
        this.#claims.delete(name);
        free();
      };
      if (run !== undefined) {
        await this.#keep(run, this.#working.get(run) ?? { steers: [] }).catch((error) =>
          release().then(() => Promise.reject(error)),
        );
      }
      return release;
    },
    whenFree: async (name) => this.#claims.get(name),
    isAnyClaimed: async () => this.#claims.size > 0,
  };

  /** The same conversations, but a message to a working run is stored before it is accepted. */
  around(runs: AppConversations): AppConversations {
    const send: AppConversations["send"] = async (run, message) => {
      const working = this.#working.get(run);
      if (working && message && !message.attachments?.length) {
        if (working.steers.some(({ id }) => id === message.id)) return;
        const after = (await runs.read(run)).journal.length;
        if (this.#working.get(run) === working) {
          working.steers.push({ id: message.id, text: message.text, after });
          await this.#keep(run, working);
        }
      }
      await runs.send(run, message);
    };
    return { ...runs, send };
  }

  /** Continues what the last page left. It gives the runs that it could not, each with the reason. */
  async resume(runs: AppConversations): Promise<[run: string, why: string][]> {
    const left: [string, string][] = [];
    for (const [key, working] of await this.#records.all(this.#prefix)) {
      const run = key.slice(this.#prefix.length);
      const { journal } = await runs.read(run);
      const times = working.stalled?.length === journal.length ? working.stalled.times + 1 : 1;
      const isCutShort = journal.length > 0 && journal.at(-1)?.type !== "end";
      try {
        if (times > MAX_STALLS) throw new Error("The system keeps ending it at this step. Open it to try again.");
        this.#working.set(run, { ...working, stalled: { length: journal.length, times } });
        if (isCutShort) await this.#continue(runs, run);
        for (const message of unheard(working, journal)) await runs.send(run, message);
      } catch (error) {
        left.push([run, (error as Error).message]);
      }
      if (!this.#claims.has(claimOf(run))) await this.#keep(run, undefined);
    }
    return left;
  }

  /** With no message, `send` settles only when the turn ends. This settles once it is under way. */
  async #continue(runs: AppConversations, run: string): Promise<void> {
    let hasEnded = false;
    const ended = runs.send(run).finally(() => {
      hasEnded = true;
    });
    while (!hasEnded && !(await runs.working()).includes(run)) {
      await Promise.race([ended, new Promise((resume) => setTimeout(resume))]);
    }
    ended.catch(() => {});
  }

  #keep(run: string, working: Working | undefined): Promise<void> {
    if (working) this.#working.set(run, working);
    else this.#working.delete(run);
    return this.#records.set(this.#prefix + run, working);
  }
}
