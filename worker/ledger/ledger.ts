// The append-only log of commits. The core decides; this reads what it needs to know and stores what it seals.

import { sameBytes } from "../core/bytes.ts";
import { Gates, openRecord, type Standing } from "../core/gates.ts";
import { HIGHEST_LIMITS, type Json, strictStringify } from "../core/json.ts";
import { BothyError } from "../errors.ts";
import type { Clock } from "../ports/host.ts";
import type { OnProgress } from "../ports/progress.ts";
import type { Row } from "../ports/store.ts";
import type { Answer, ChangeSet, Commit, Element, Operation, Refusal, RefusalReason } from "./change-set.ts";
import { KEY, numberOfKey, PREFIX } from "./keys.ts";
import { type Lease, lockedAgainst, renewed } from "./locks.ts";
import { type Records, rowOf, rowsIn } from "./records.ts";

export interface Submission {
  readonly changeSet: ChangeSet;
  readonly standing: Standing;
  /** Runs once the gates have passed, with the commit's number, and gives rows to write in the same transaction. */
  readonly alongside?: (number: number) => Promise<readonly Row[]>;
  /** Of the write that stores it. */
  readonly onProgress?: OnProgress;
}

interface FirstAnswer<T> {
  readonly request: string;
  readonly answer: T;
}

/** What one attempt to append has gathered. */
interface Batch {
  readonly rows: Row[];
  readonly expected: Row[];
  readonly answers: Map<string, FirstAnswer<Answer>>;
  leases: readonly Lease[];
  last?: Row;
  onProgress?: OnProgress;
}

/** Past this many, the core forgets its versions and learns again those that it needs. */
const MAX_KNOWN_ELEMENTS = 4_000_000;
const MAX_ATTEMPTS = 100;

export class Ledger {
  readonly #records: Records;
  readonly #module: WebAssembly.Module;
  readonly #clock: Clock;
  #gates: Promise<Gates> | undefined;
  /** The head that the core is on; undefined when the store may not agree with it. */
  #head: number | undefined;
  #generation: Uint8Array | undefined;
  #lastTurn: Promise<unknown> = Promise.resolve();

  constructor(records: Records, module: WebAssembly.Module, clock: Clock) {
    this.#records = records;
    this.#module = module;
    this.#clock = clock;
  }

  /** The number of the latest commit; 0 before the first. */
  async head(): Promise<number> {
    const [key] = await this.#records.store.keys({ prefix: PREFIX.commit, reverse: true, limit: 1 });
    return key ? numberOfKey(key) : 0;
  }

  async elements<Value = Json>(names: readonly string[]): Promise<Element<Value>[]> {
    const found = await this.#records.getAll<Element<Value>>(names.map(KEY.element));
    return found.map((element) => element ?? { version: 0 });
  }

  async commit(number: number): Promise<Commit | undefined> {
    const [record] = await this.#records.store.get([KEY.commit(number)]);
    return record && this.parseCommit(KEY.commit(number), record);
  }

  parseCommit(key: string, bytes: Uint8Array): Commit {
    const record = openRecord(bytes);
    const changeSet = this.#records.parse<ChangeSet>(key, record?.body ?? new Uint8Array());
    return Object.assign(changeSet, { number: numberOfKey(key), timeMs: record?.timeMs ?? 0 });
  }

  /** Newest first. */
  async *commits(before?: number): AsyncGenerator<Commit> {
    const range = { prefix: PREFIX.commit, reverse: true, after: before === undefined ? before : KEY.commit(before) };
    for await (const [key, record] of rowsIn(this.#records.store, range)) yield this.parseCommit(key, record);
  }

  /** Each commit to the element, newest first. An operation's base is the link to the one before. */
  async *history(
    element: string,
    version: number,
  ): AsyncGenerator<{ commit: Commit; operation: Operation }, undefined> {
    for (let number = version; number > 0; ) {
      const commit = await this.commit(number);
      const operation = commit?.operations.find((candidate) => candidate.element === element);
      if (!commit || !operation || operation.base >= number) {
        throw new BothyError("damaged", `Commit ${number} is missing or damaged.`);
      }
      yield { commit, operation };
      number = operation.base;
    }
  }

  /** The first gate, for a caller that keeps its own answers with `answerRow`. */
  async recall<T>(id: string, request?: string): Promise<T | "id-reused" | undefined> {
    return this.#repeat(await this.#records.get<FirstAnswer<T>>(KEY.answer(id)), request);
  }

  answerRow(id: string, request: string, answer: unknown): Row {
    return rowOf(KEY.answer(id), { request, answer });
  }

  async submit(submission: Submission): Promise<Answer> {
    return (await this.submitAll([submission]))[0] as Answer;
  }

  /** Decides on each in turn, and stores all that land in one write. If another writer got in first, decides again. */
  submitAll(submissions: readonly Submission[]): Promise<Answer[]> {
    const turn = this.#lastTurn.then(async () => {
      for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
        const answers = await this.#attempt(submissions);
        if (answers) return answers;
      }
      throw new BothyError("busy", "Other writers kept getting in first.");
    });
    this.#lastTurn = turn.catch(() => undefined);
    return turn;
  }

  /** For a host whose store has lost writes that it had taken. */
  forgetHead(): void {
    this.#head = undefined;
  }

  #startGates(): Promise<Gates> {
    this.#gates ??= Gates.start(this.#module);
    return this.#gates;
  }

  async #repeat<T>(first: FirstAnswer<T> | undefined, request?: string): Promise<T | "id-reused" | undefined> {
    if (!first) return undefined;
    const verdict = (await this.#startGates()).repeat(first.request, request ?? first.request);
    return verdict === "repeated" ? first.answer : verdict;
  }

  async #attempt(submissions: readonly Submission[]): Promise<Answer[] | undefined> {
    const { store } = this.#records;
    const gates = await this.#startGates();
    const [next, locks, generation] = await store.get([KEY.commit((this.#head ?? 0) + 1), KEY.locks, KEY.generation]);
    let head = this.#head;
    const hasMoved = next !== undefined || !sameBytes(generation, this.#generation);
    this.#generation = generation;
    if (head === undefined || hasMoved || gates.knownElements > MAX_KNOWN_ELEMENTS) {
      const [latest] = await store.scan({ prefix: PREFIX.commit, reverse: true, limit: 1 });
      head = latest ? numberOfKey(latest[0]) : 0;
      if (latest && openRecord(latest[1])?.number !== head)
        throw new BothyError("damaged", `Commit ${head} is damaged.`);
      gates.reset(latest?.[1]);
    }
    this.#head = undefined;

    const following = KEY.commit(head + 1);
    const leases = locks ? this.#records.parse<Lease[]>(KEY.locks, locks) : [];
    const expected: Row[] = [
      [following, undefined],
      [KEY.locks, locks],
      [KEY.generation, generation],
    ];
    const batch: Batch = { rows: [], expected, answers: new Map(), leases };
    const answers: Answer[] = [];
    for (const submission of submissions) {
      const answer = await this.#decide(gates, submission, head + 1, batch);
      if (answer.ok && batch.last?.[0] === KEY.commit(head + 1)) head++;
      answers.push(answer);
    }
    if (batch.leases !== leases) batch.rows.push(rowOf(KEY.locks, batch.leases));
    // A refusal too must have been decided on the latest head.
    const held = batch.last ? await this.#append(batch, batch.last) : !(await store.has([following]))[0];
    if (!held) return undefined;
    this.#head = head;
    return answers;
  }

  async #decide(gates: Gates, submission: Submission, number: number, batch: Batch): Promise<Answer> {
    const { changeSet, standing } = submission;
    const { id, author, operations } = changeSet;
    let request = "";
    if (id !== undefined) {
      request = this.#records.core.digestJson("bothy/change-set", strictStringify(changeSet), HIGHEST_LIMITS);
      const earlier = batch.answers.get(id) ?? (await this.#records.get<FirstAnswer<Answer>>(KEY.answer(id)));
      const first = await this.#repeat(earlier, request);
      if (first) return first === "id-reused" ? refusal(first) : first;
    }

    const nowMs = this.#clock.nowMs();
    // An edit made outside has already happened, so no lock can stop it.
    const locked = author.kind === "outside" || standing.hasHappened ? [] : lockedAgainst(batch.leases, author, nowMs);
    const stopped = (): Refusal["current"] =>
      gates.stopped().map(({ index, version }) => {
        const { element, label } = operations[index] as Operation;
        return { element, version, ...(label !== undefined && { label }) };
      });
    let verdict = gates.decide(changeSet, standing, locked);
    if (verdict === "versions-needed") {
      const names = stopped().map(({ element }) => element);
      const elements = await this.elements(names);
      gates.learn(names.map((name, index) => [name, elements[index]?.version ?? 0]));
      verdict = gates.decide(changeSet, standing, locked);
    }
    if (verdict !== "accepted") return refusal(verdict as RefusalReason, stopped());

    const answer: Answer = { ok: true, commit: number };
    batch.last = [KEY.commit(number), gates.commit(nowMs).slice()];
    batch.rows.push(batch.last);
    batch.onProgress ??= submission.onProgress;
    for (const { element, after } of operations) {
      batch.rows.push(rowOf(KEY.element(element), { version: number, value: after }));
    }
    if (author.run !== undefined) batch.rows.push(rowOf(KEY.runCommit(author.run, number), number));
    for (const undone of changeSet.undoes ?? []) batch.rows.push(rowOf(KEY.undoneBy(undone), number));
    if (id !== undefined) {
      batch.answers.set(id, { request, answer });
      batch.rows.push(this.answerRow(id, request, answer));
    }
    batch.leases = renewed(batch.leases, changeSet, nowMs);
    if (submission.alongside) for (const row of await submission.alongside(number)) batch.rows.push(row);
    return answer;
  }

  async #append({ rows, expected, onProgress }: Batch, [key, record]: Row): Promise<boolean> {
    const { store } = this.#records;
    try {
      return await store.write(rows, { expected, onProgress });
    } catch (error) {
      // The write may have happened. Each record is salted, so finding this very one settles it.
      const [stored] = await store.get([key]).catch((cause: unknown) => {
        throw new BothyError("unknown-outcome", "The store failed, and the change may or may not be saved.", { cause });
      });
      if (sameBytes(stored, record)) return true;
      throw error;
    }
  }
}

function refusal(reason: RefusalReason, current: Refusal["current"] = []): Refusal {
  return { ok: false, reason, current };
}
