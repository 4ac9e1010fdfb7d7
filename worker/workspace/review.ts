// Proposals as a person meets them: listed, shown against the files as they are now, approved or rejected.

import { BothyError } from "../errors.ts";
import type { Installed } from "../installed/installed.ts";
import type { Author } from "../ledger/change-set.ts";
import { KEY } from "../ledger/keys.ts";
import { rowOf } from "../ledger/records.ts";
import { type Engine, mayWrite } from "./engine.ts";
import { type Edit, notable } from "./file-state.ts";
import { fitToTree } from "./fit.ts";
import { noticeOutsideEdits } from "./history.ts";
import { retryLocked } from "./lock-retry.ts";
import { groupOf } from "./operations.ts";
import { type PartChoice, type Split, splitByParts } from "./part-choice.ts";
import { gitFolderOf } from "./path-kinds.ts";
import { isWithin, joinPath, relativeTo } from "./paths.ts";
import { type Diff, type DiffLimits, previewOf } from "./preview.ts";
import { allProposals, type Proposal, proposalRows, type WaitReason } from "./proposals.ts";
import { type Change, changeOf, touchesScope } from "./receipts.ts";
import { splitHunks } from "./some-hunks.ts";
import { standpointOf } from "./standpoint.ts";
import { refusalMessage, Transaction, transact } from "./transaction.ts";

export interface ProposalSummary {
  readonly id: string;
  /** ISO 8601. */
  readonly time: string;
  readonly author: Author;
  readonly reason: string;
  readonly run?: string;
  readonly why: WaitReason;
  readonly message: string;
  readonly changes: readonly Change[];
}

export interface ShownProposal extends ProposalSummary {
  /** What approving would do to the files as they are now. */
  readonly diff: Diff;
  /** Names exactly this, for an approval. */
  readonly digest: string;
}

export interface ApproveOptions {
  /** Of what the person saw. By default it is what was last shown or, failing that, the proposal as it was made. */
  readonly digest?: string;
  /** Only these files or folders. The rest goes on waiting. */
  readonly paths?: readonly string[];
  /** Only these hunks of one file, by their places in its diff. It takes the place of `paths`. */
  readonly hunks?: { readonly path: string; readonly indexes: readonly number[] };
  /** Only these cells of one sheet. */
  readonly parts?: PartChoice;
  /** Where there is a conflict, takes the proposal's side. */
  readonly overwrite?: boolean;
  readonly by?: Author;
}

export type Approval =
  /** There is no commit when the files were already as proposed. `waiting` counts the changes that were left out. */
  | { readonly ok: true; readonly commit?: string; readonly paths: readonly string[]; readonly waiting: number }
  /** The proposal goes on waiting, and is shown again. */
  | { readonly ok: false; readonly reason: string; readonly message: string; readonly shown: ShownProposal };

/** A rename's two halves go together, as does all of a Git folder. */
function selection(edits: readonly Edit[], paths: readonly string[]): Set<string> {
  const isNamed = (path: string): boolean => paths.some((named) => isWithin(gitFolderOf(named) ?? named, path));
  const chosen = new Set(edits.map(({ path }) => path).filter(isNamed));
  for (let size = -1; size !== chosen.size; ) {
    size = chosen.size;
    for (const { path, from } of edits) {
      if (from !== undefined && (chosen.has(path) || chosen.has(from))) chosen.add(path).add(from);
    }
  }
  return chosen;
}

export class Review {
  readonly #engine: Engine;
  readonly #installed: Installed;

  constructor(engine: Engine, installed: Installed) {
    this.#engine = engine;
    this.#installed = installed;
  }

  /** Oldest first. */
  async list(): Promise<ProposalSummary[]> {
    // A save from outside may have taken changes away, which then wait to be put back.
    await noticeOutsideEdits(this.#engine);
    await retryLocked(this.#engine);
    const transaction = new Transaction(this.#engine);
    const proposals: Proposal[] = [];
    for (const proposal of await allProposals(this.#engine)) {
      if (touchesScope(this.#engine, proposal.edits) && (await this.#maySee(proposal))) proposals.push(proposal);
    }
    return Promise.all(proposals.map((proposal) => this.#summary(transaction, proposal)));
  }

  /** `id` is a proposal's, or that of a run whose changes are gathering. What is shown is noted, for an approval. */
  show(id: string, limits?: DiffLimits): Promise<ShownProposal> {
    return transact(this.#engine, async (transaction) => this.#show(transaction, await this.#find(id), limits));
  }

  approve(id: string, options: ApproveOptions = {}): Promise<Approval> {
    const engine = this.#engine;
    const by = options.by ?? engine.person;
    return transact(engine, async (transaction): Promise<Approval> => {
      const proposal = await this.#find(id);
      const refuse = async (reason: string, message: string): Promise<Approval> => {
        return { ok: false, reason, message, shown: await this.#show(transaction, proposal) };
      };
      const mayApprove = by.kind === "person" && mayWrite(engine, by);
      if (!mayApprove) return refuse("role", `${by.name} may not approve changes.`);
      const { edits, digest, hasMoved } = await standpointOf(transaction, proposal);
      const seen = options.digest ?? proposal.shown;
      if (seen === undefined ? hasMoved : seen !== digest) {
        return refuse("moved", "The files have changed since the proposal was made or shown. Look at it again.");
      }

      const { hunks, parts } = options;
      const within = hunks ?? parts;
      const paths = (within ? [within.path] : options.paths)?.map((path) => joinPath(engine.scope, path));
      const chosen = paths && selection(proposal.edits, paths);
      if (chosen?.size === 0)
        throw new BothyError("no-proposal", `Proposal ${proposal.id} changes none of those paths.`);
      const whole = edits.filter(({ path }) => chosen?.has(path) ?? true);
      const split: Split | undefined = hunks
        ? await splitHunks(transaction, whole.length === 1 ? whole[0] : undefined, hunks.indexes)
        : parts && (await this.#split(transaction, proposal, parts));
      const wanted = split ? [split.chosen ?? []].flat() : whole;
      const conflict = wanted.find(
        (edit) => edit.conflict && (!options.overwrite || gitFolderOf(edit.path) !== undefined),
      );
      if (conflict?.conflict) return refuse("conflict", conflict.conflict);
      const fitted = await fitToTree(
        transaction,
        engine.files,
        wanted.map((edit) => ({ ...edit, conflict: undefined })),
      );
      for (const { code, message } of fitted.obstacles.values()) return refuse(code, message);

      const landed = new Set(fitted.edits.map(({ path }) => path));
      const waiting = proposal.edits.filter(({ path }) => chosen && !chosen.has(path) && !landed.has(path));
      if (split?.ifLanded) waiting.push(split.ifLanded);
      const rest = { ...proposal, edits: waiting, shown: undefined };
      let commit: string | undefined;
      if (fitted.edits.length === 0) await transaction.write(proposalRows(rest));
      else {
        const { author, reason, via } = proposal;
        const answer = await transaction.commit(fitted.edits, {
          author,
          reason,
          via,
          approvedBy: by,
          standing: { mayWrite: mayApprove },
          alongside: async () => proposalRows(rest),
        });
        if (!answer.ok) return refuse(answer.reason, refusalMessage(answer, by));
        commit = String(answer.commit);
      }
      if (waiting.length === 0) await this.#settleInstalled(proposal, "accept");
      // What is left was part of what the person saw.
      if (waiting.length > 0) await this.#noteShown(rest, (await standpointOf(transaction, rest)).digest);
      const approved = notable(fitted.edits).map(({ path }) => relativeTo(engine.scope, path));
      return { ok: true, commit, paths: approved, waiting: notable(waiting).length };
    });
  }

  /** With `only`, drops just those cells of one sheet. */
  reject(id: string, by: Author = this.#engine.person, only?: PartChoice): Promise<void> {
    return transact(this.#engine, async (transaction) => {
      const proposal = await this.#find(id);
      if (by.kind !== "person" || !mayWrite(this.#engine, by)) {
        throw new BothyError("not-allowed", `${by.name} may not reject changes.`);
      }
      const split = only && (await this.#split(transaction, proposal, only));
      const edits = split
        ? proposal.edits.flatMap((edit) => (edit.path === split.path ? (split.ifDropped ?? []) : edit))
        : [];
      await transaction.write(proposalRows({ ...proposal, edits, shown: undefined }));
      if (edits.length === 0) await this.#settleInstalled(proposal, "drop");
    });
  }

  async #split(transaction: Transaction, { edits }: Proposal, choice: PartChoice): Promise<Split & { path: string }> {
    const path = joinPath(this.#engine.scope, choice.path);
    return {
      path,
      ...(await splitByParts(
        transaction,
        edits.find((edit) => edit.path === path),
        choice,
      )),
    };
  }

  /** What a run installed shares the fate of its changes. If that fails, it stays with the run. */
  async #settleInstalled({ why, author }: Proposal, fate: "accept" | "drop"): Promise<void> {
    if (why === "review" && author.run !== undefined) await this.#installed[fate](author.run).catch(() => undefined);
  }

  async #maySee({ author }: Proposal): Promise<boolean> {
    return (await this.#engine.privacy?.maySeeProposalBy(author)) ?? true;
  }

  async #find(id: string): Promise<Proposal> {
    const { records } = this.#engine;
    const named = (await records.get<{ id: string }>(KEY.gathering(id)))?.id ?? id;
    const proposal = await records.get<Proposal>(KEY.proposal(named));
    if (!proposal || !(await this.#maySee(proposal)))
      throw new BothyError("no-proposal", `No proposal called ${id} is waiting here.`);
    return proposal;
  }

  async #summary(transaction: Transaction, proposal: Proposal): Promise<ProposalSummary> {
    const { id, timeMs, author, reason, why, message } = proposal;
    const changes: Change[] = [];
    for (const edit of notable(proposal.edits)) {
      const change = changeOf(this.#engine, { ...edit, group: await groupOf(transaction, edit) });
      changes.push(edit.unknownBase && edit.after ? { ...change, change: "changed" } : change);
    }
    return { id, time: new Date(timeMs).toISOString(), author, reason, run: author.run, why, message, changes };
  }

  async #show(transaction: Transaction, proposal: Proposal, limits?: DiffLimits): Promise<ShownProposal> {
    const { edits, digest } = await standpointOf(transaction, proposal);
    await this.#noteShown(proposal, digest);
    return {
      ...(await this.#summary(transaction, proposal)),
      diff: await previewOf(transaction, edits, limits),
      digest,
    };
  }

  /** It is no change for screens to hear of, or one that shows a proposal on each notice would never rest. */
  async #noteShown(proposal: Proposal, shown: string): Promise<void> {
    if (proposal.shown === shown) return;
    await this.#engine.records.store.write([rowOf(KEY.proposal(proposal.id), { ...proposal, shown })], {
      relaxed: true,
    });
  }
}
