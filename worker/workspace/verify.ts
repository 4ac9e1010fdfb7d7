// Checks the hash chain, the index of elements and every stored content. It reports damage and mends nothing.

import { Gates, openRecord } from "../core/gates.ts";
import { BothyError } from "../errors.ts";
import type { Commit, Element } from "../ledger/change-set.ts";
import { elementOfKey, KEY, numberOfKey, PREFIX } from "../ledger/keys.ts";
import { rowsIn } from "../ledger/records.ts";
import { batchesOf } from "./batches.ts";
import { Contents, staysOnDevice } from "./contents.ts";
import type { Engine } from "./engine.ts";
import { type Edit, type FileState, pathOfElement } from "./file-state.ts";
import type { Proposal } from "./proposals.ts";
import { editsOf } from "./receipts.ts";

export interface Verification {
  readonly ok: boolean;
  readonly commits: number;
  /** How many distinct file contents were hashed. */
  readonly contents: number;
  /** The latest commit's hash. Keep it elsewhere to be able to tell later that history was not rewritten. */
  readonly head?: string;
  /** One sentence each. */
  readonly problems: readonly string[];
}

class Verifier {
  readonly problems: string[] = [];
  readonly #engine: Engine;
  readonly #isImported: boolean;
  /** By element, as the commits leave it. */
  readonly #replayed = new Map<string, Element & { readonly purged?: true }>();
  /** By digest. Content that is not `needed` may be missing, but not damaged. */
  readonly #contents = new Map<string, { state: FileState; path: string; needed: boolean }>();

  constructor(engine: Engine, isImported: boolean) {
    this.#isImported = isImported;
    this.#engine = engine;
  }

  async checkChain(): Promise<Pick<Verification, "commits" | "head">> {
    const { host, records, ledger, core } = this.#engine;
    const gates = await Gates.start(host.core);
    const retainedFrom = (await records.get<number>(KEY.retainedFrom)) ?? 0;
    const erased = new Map<number, string>();
    const allowed = new Map<number, string>();
    let commits = 0;
    let last: Uint8Array | undefined;
    for await (const [key, bytes] of rowsIn(records.store, { prefix: PREFIX.commit })) {
      const number = numberOfKey(key);
      const record = openRecord(bytes);
      const damage =
        gates.checkNext(bytes) ?? (record?.number === number ? undefined : "is stored under the wrong number");
      if (damage) this.problems.push(`Commit ${number} ${damage}.`);
      if (record?.erased) erased.set(number, core.sha256(record.body));
      commits++;
      last = bytes;
      const commit = damage ? undefined : await this.#readable(async () => ledger.parseCommit(key, bytes));
      if (!commit) continue;
      for (const [target, digest] of Object.entries(commit.erases ?? {})) allowed.set(Number(target), digest);
      this.#replay(commit, number >= retainedFrom);
    }
    for (const [number, digest] of erased) {
      if (allowed.get(number) !== digest)
        this.problems.push(`Commit ${number} was erased or altered, and no purge says so.`);
    }
    return { commits, head: last && openRecord(last)?.hash };
  }

  /** With a broken chain the replay is incomplete, and every difference would only repeat that. */
  async checkElements(isChainWhole: boolean): Promise<void> {
    const { records } = this.#engine;
    for await (const [key, bytes] of rowsIn(records.store, { prefix: PREFIX.element })) {
      const name = elementOfKey(key);
      const stored = await this.#readable(async () => records.parse<Element>(key, bytes));
      const replayed = this.#replayed.get(name);
      this.#replayed.delete(name);
      const agrees =
        stored?.version === replayed?.version && JSON.stringify(stored?.value) === JSON.stringify(replayed?.value);
      if (stored && isChainWhole && !agrees) this.problems.push(`The index disagrees with the commits about ${name}.`);
      const path = pathOfElement(name);
      if (path !== undefined) this.#want({ path, after: stored?.value as unknown as FileState }, true);
    }
    for (const name of this.#replayed.keys()) this.problems.push(`The index has lost ${name}.`);
  }

  /** Every other record must at least be readable. */
  async checkOtherRecords(): Promise<void> {
    const { records } = this.#engine;
    for (const prefix of [PREFIX.proposal, PREFIX.log, PREFIX.logName, PREFIX.seen, PREFIX.answer, PREFIX.undone]) {
      for await (const [key, bytes] of rowsIn(records.store, { prefix })) {
        const record = await this.#readable(async () => records.parse<Proposal>(key, bytes));
        if (prefix === PREFIX.proposal) for (const edit of record?.edits ?? []) this.#want(edit, true);
      }
    }
  }

  async checkContents(): Promise<number> {
    let checked = 0;
    // In the store's own order, so that each batch is one range of it.
    const wanted = [...this.#contents].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, content]) => content);
    for (const batch of batchesOf(wanted, ({ state }) => state.sizeBytes)) {
      const contents = new Contents(this.#engine);
      await contents.readAhead(batch.map(({ state }) => state));
      for (const { state, path, needed } of batch) {
        if (!(await contents.has(state))) {
          if (needed) this.problems.push(`A stored version of ${path} is missing.`);
          continue;
        }
        checked++;
        await this.#readable(() => contents.check(state), `A stored version of ${path} is damaged.`);
      }
    }
    return checked;
  }

  #replay(commit: Commit, isRetained: boolean): void {
    for (const { element, after } of commit.operations)
      this.#replayed.set(element, { version: commit.number, value: after });
    for (const edit of editsOf(commit)) this.#want(edit, isRetained);
  }

  #want({ path, before, after }: Edit, isWanted: boolean): void {
    for (const state of [before, after]) {
      const needed = isWanted && !(this.#isImported && state && staysOnDevice(path, state));
      if (state?.digest && (needed || !this.#contents.has(state.digest)))
        this.#contents.set(state.digest, { state, path, needed });
    }
  }

  async #readable<T>(read: () => Promise<T>, problem?: string): Promise<T | undefined> {
    try {
      return await read();
    } catch (error) {
      if (!(error instanceof BothyError && error.code === "damaged")) throw error;
      this.problems.push(problem ?? error.message);
      return undefined;
    }
  }
}

/** The caller holds the workspace's lock, so that it sees one state throughout. */
export async function verify(engine: Engine): Promise<Verification> {
  const verifier = new Verifier(engine, (await engine.records.get(KEY.imported)) !== undefined);
  const chain = await verifier.checkChain();
  await verifier.checkElements(verifier.problems.length === 0);
  await verifier.checkOtherRecords();
  const contents = await verifier.checkContents();
  return { ok: verifier.problems.length === 0, ...chain, contents, problems: verifier.problems };
}
