// The hub's end of a push: each queued change set lands once, merges or becomes a proposal.

import { randomHex } from "../core/bytes.ts";
import { BothyError } from "../errors.ts";
import type { Author } from "../ledger/change-set.ts";
import { KEY } from "../ledger/keys.ts";
import type { Row } from "../ports/store.ts";
import { type Engine, mayWrite } from "../workspace/engine.ts";
import { type Edit, FILE_MODE, type FileState, fileElement, sameContent } from "../workspace/file-state.ts";
import { fitToTree } from "../workspace/fit.ts";
import { retryWhenLeasesEnd } from "../workspace/lock-retry.ts";
import type { Rebased } from "../workspace/operations.ts";
import { byPath, checkPath, joinPath } from "../workspace/paths.ts";
import { newProposalId, type Proposal, proposalRows } from "../workspace/proposals.ts";
import { rebase } from "../workspace/rebase.ts";
import { follow } from "../workspace/recipes.ts";
import { type Current, refusalMessage, type Transaction, transact } from "../workspace/transaction.ts";
import { hasParts } from "../workspace/versions.ts";
import { withheldAmong } from "../workspace/withheld.ts";
import {
  isHostsRefusal,
  isSyncable,
  type Push,
  type PushAnswer,
  type Pushed,
  type QueuedChange,
  type QueuedEdit,
} from "./protocol.ts";

const answerId = ({ name }: Author, id: string): string => `sync/${name}/${id}`;

function checkChange({ edits }: QueuedChange): void {
  if (new Set(edits.map(({ path }) => path)).size < edits.length)
    throw new BothyError("bad-request", "A change set names a path twice.");
  for (const { path, before, after } of edits) {
    if (!isSyncable(checkPath(path), (after ?? before)?.kind))
      throw new BothyError("bad-path", `${path} is of a kind that stays on its device.`);
  }
}

class Arrival {
  readonly #transaction: Transaction;
  readonly #author: Author;
  readonly #change: QueuedChange;
  readonly #request: string;

  constructor(transaction: Transaction, author: Author, change: QueuedChange) {
    this.#transaction = transaction;
    this.#author = author;
    this.#change = change;
    const meant = change.edits.map(({ path, after }) => [path, after?.mode, after?.digest ?? after?.target]);
    this.#request = transaction.engine.core.sha256(JSON.stringify([change.reason, meant]));
  }

  /** Gives the digests that it lacks in place of an answer. */
  async decide(sent: Map<string, number>): Promise<PushAnswer | string[]> {
    const transaction = this.#transaction;
    const { engine } = transaction;
    const { id } = this.#change;
    const first = await engine.ledger.recall<PushAnswer>(answerId(this.#author, id), this.#request);
    if (first === "id-reused") throw new BothyError("bad-request", `The id ${id} has been used for other changes.`);
    if (first) return first;

    const { edits: named, failed } = await this.#resolved();
    const currents = await transaction.observe(named.map(({ path }) => path));
    const { edits, missing } = await this.#checkContents(named, currents, sent);
    if (missing.length > 0) return missing;
    // Each cell is an element of its own, so a later edit to a sheet need not depend on an earlier one.
    const parent = [...failed].find(([path]) => !hasParts(path))?.[1];
    if (parent) return this.#propose(edits, "conflict", parent.message, parent);
    return this.#land(edits, currents, failed);
  }

  /** The edits as the ledger names them, and by path the proposals in which what they follow still waits. */
  async #resolved(): Promise<{ edits: Edit[]; failed: Map<string, Proposal> }> {
    const { ledger, records, scope, host } = this.#transaction.engine;
    const edits: Edit[] = [];
    const failed = new Map<string, Proposal>();
    for (const { follows, hasBase: _hasBase, steps: _steps, ...edit } of this.#change.edits) {
      const path = joinPath(scope, edit.path);
      const earlier = follows && ((await ledger.recall(answerId(this.#author, follows))) as PushAnswer | undefined);
      const waiting = earlier && "proposal" in earlier && (await records.get<Proposal>(KEY.proposal(earlier.proposal)));
      if (waiting) failed.set(path, waiting);
      // The versions that a real folder gives out are not its ledger's.
      const asOf = earlier && "commit" in earlier ? earlier.commit : follows || host.folder ? undefined : edit.asOf;
      edits.push({ ...edit, path, from: edit.from && joinPath(scope, edit.from), asOf });
    }
    return { edits, failed };
  }

  /** Naming a digest is no proof of having its content, so a withheld one fares exactly as one that is not here. */
  async #checkContents(
    named: readonly Edit[],
    currents: Map<string, Current>,
    sent: Map<string, number>,
  ): Promise<{ edits: Edit[]; missing: string[] }> {
    const transaction = this.#transaction;
    const unproven = (path: string, state?: FileState): string[] =>
      state?.digest && !sent.has(state.digest) && !sameContent(state, currents.get(path)?.state) ? [state.digest] : [];
    const withheld = await withheldAmong(
      transaction.engine,
      named.flatMap(({ path, before, after }) => [...unproven(path, before), ...unproven(path, after)]),
    );
    const isStored = async (digest: string): Promise<boolean | undefined> =>
      !withheld.has(digest) && (await transaction.engine.blobs.has([digest]))[0];
    const lacks = async (path: string, state?: FileState): Promise<boolean> => {
      if (state?.digest === undefined) return false;
      if ((sent.get(state.digest) ?? state.sizeBytes) !== state.sizeBytes)
        throw new BothyError("bad-request", `The size that is given for ${path} is not its content's.`);
      return unproven(path, state).some((digest) => withheld.has(digest)) || !(await transaction.contents.has(state));
    };
    const edits: Edit[] = [];
    const missing: string[] = [];
    for (const [index, edit] of named.entries()) {
      const { path, before, after } = edit;
      const { hasBase, steps } = this.#change.edits[index] as QueuedEdit;
      const now = currents.get(path)?.state;
      const lacksBase = before !== undefined && !sameContent(before, now) && (await lacks(path, before));
      if (lacksBase && hasBase) missing.push(before.digest as string);
      // A proposal would show whatever is stored under its base's digest, now or later.
      edits.push(lacksBase ? { ...edit, before: { ...before, digest: randomHex(32) } } : edit);
      // Once the base has come, its steps will give the rest.
      if (!after?.digest || (lacksBase && hasBase && steps)) continue;
      const { digest } = after;
      if (steps && before && !lacksBase && !(await isStored(digest))) {
        const made = await follow(transaction, path, { digest, base: before, steps }, now);
        if (made) sent.set(digest, made.sizeBytes);
      }
      if (await lacks(path, after)) missing.push(digest);
    }
    return { edits, missing };
  }

  async #land(edits: Edit[], currents: Map<string, Current>, failed: Map<string, Proposal>): Promise<PushAnswer> {
    const transaction = this.#transaction;
    const { engine, contents } = transaction;
    const author = this.#author;
    const [parent] = failed.values();
    const rebased: Rebased[] = [];
    for (const edit of edits) {
      const result = await rebase(transaction, edit, currents.get(edit.path) as Current, author);
      if (result?.conflict) return this.#propose(edits, "conflict", result.conflict, parent);
      if (result) rebased.push(result);
    }
    const fitted = await fitToTree(transaction, engine.files, rebased);
    for (const { message } of fitted.obstacles.values()) return this.#propose(edits, "conflict", message, parent);
    const outcome = rebased.some(({ merged }) => merged) ? "merged" : "committed";
    // What its author meant is the base of the next change set that follows it.
    if (outcome === "merged" || rebased.length < edits.length) await contents.keep(edits.map(({ after }) => after));
    if (fitted.edits.length === 0) return this.#record({ outcome: "unchanged", commit: await engine.ledger.head() });
    try {
      const answer = await transaction.commit(fitted.edits, {
        author,
        reason: this.#change.reason,
        via: "edit",
        standing: { mayWrite: true },
        alongside: async (commit) => [this.#answerRow({ outcome, commit })],
      });
      if (answer.ok) return { outcome, commit: answer.commit };
      const why = answer.reason === "lock" ? "lock" : "conflict";
      return await this.#propose(edits, why, refusalMessage(answer, author), parent);
    } catch (error) {
      if (!isHostsRefusal(error) || transaction.hasLanded) throw error;
      return this.#propose(edits, "conflict", error.message, parent);
    }
  }

  /** Joining a proposal, each element keeps the base that it had there. */
  async #propose(edits: Edit[], why: "conflict" | "lock", message: string, joined?: Proposal): Promise<PushAnswer> {
    const { engine, contents } = this.#transaction;
    const states = edits.flatMap(({ before, after }): FileState[] => [before ?? [], after ?? []].flat());
    // One that could not be shown would spoil everyone's list.
    for (const state of states) if (await contents.has(state)) await contents.check(state);
    await contents.keep(states);
    const all = new Map(joined?.edits.map((edit) => [edit.path, edit]));
    for (const edit of edits) all.set(edit.path, { ...(all.get(edit.path) ?? edit), after: edit.after });
    const fresh = { id: newProposalId(), timeMs: engine.host.clock.nowMs(), via: "edit", why, message } as const;
    const proposal: Proposal = {
      ...(joined ?? { ...fresh, author: this.#author, reason: this.#change.reason }),
      edits: [...all.values()].sort(byPath),
    };
    const answer = await this.#record({ outcome: "proposed", proposal: proposal.id, message }, proposalRows(proposal));
    if (proposal.why === "lock") await retryWhenLeasesEnd(engine);
    return answer;
  }

  #answerRow(answer: PushAnswer): Row {
    return this.#transaction.engine.ledger.answerRow(answerId(this.#author, this.#change.id), this.#request, answer);
  }

  async #record(answer: PushAnswer, rows: readonly Row[] = []): Promise<PushAnswer> {
    await this.#transaction.write([...rows, this.#answerRow(answer)]);
    return answer;
  }
}

/** Asks for all that the push will read in one call, which a store with a cache then answers from that. */
async function readAhead({ records, scope }: Engine, author: Author, { changes, contents }: Push): Promise<void> {
  const paths = new Set(changes.flatMap(({ edits }) => edits.map(({ path }) => joinPath(scope, path))));
  await records.store.get([
    ...changes.map(({ id }) => KEY.answer(answerId(author, id))),
    ...Array.from(paths, (path) => KEY.element(fileElement(path))),
    ...Object.keys(contents).map((digest) => KEY.chunk(digest, 0)),
  ]);
}

export async function accept(engine: Engine, author: Author, push: Push): Promise<Pick<Pushed, "answers" | "missing">> {
  if (!mayWrite(engine, author)) throw new BothyError("not-allowed", `${author.name} may only read this workspace.`);
  for (const change of push.changes) checkChange(change);
  return transact(engine, async (transaction) => {
    await readAhead(engine, author, push);
    const sent = new Map<string, number>();
    for (const [digest, bytes] of Object.entries(push.contents)) {
      const held = await transaction.contents.hold("", bytes, { mode: FILE_MODE, mtimeMs: 0 });
      if (held.digest !== digest) throw new BothyError("bad-request", "A content does not match its digest.");
      sent.set(digest, bytes.length);
    }
    const answers: PushAnswer[] = [];
    for (const change of push.changes) {
      transaction.hasLanded = false;
      const answer = await new Arrival(transaction, author, change).decide(sent);
      if (Array.isArray(answer)) return { answers, missing: answer };
      answers.push(answer);
    }
    return { answers, missing: [] };
  });
}
