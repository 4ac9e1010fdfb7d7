// Lands a view's changes: as a commit, into the author's gathering proposal, or as a proposal that says why it waits.

import { strictStringify } from "../core/json.ts";
import { BothyError, type ErrorCode } from "../errors.ts";
import type { Refusal } from "../ledger/change-set.ts";
import { KEY } from "../ledger/keys.ts";
import { stretchOf } from "../ports/progress.ts";
import type { Row } from "../ports/store.ts";
import { Contents } from "./contents.ts";
import { discreetReason } from "./discreet-reason.ts";
import { mayWrite } from "./engine.ts";
import type { FileChange } from "./file-change.ts";
import { type Edit, notable, partOfElement, pathOfElement } from "./file-state.ts";
import { followUp } from "./follow-up.ts";
import type { Clash } from "./format.ts";
import { gatherEdits } from "./gather-edits.ts";
import { retryWhenLeasesEnd } from "./lock-retry.ts";
import { MANY_PARTS } from "./part-operations.ts";
import { byPath, relativeTo } from "./paths.ts";
import { type Plan, planEdits } from "./plan.ts";
import { newProposalId, type Proposal, proposalRows, type WaitReason } from "./proposals.ts";
import type { Session } from "./session.ts";
import { type Transaction, transact } from "./transaction.ts";
import type { Landing, LandOptions } from "./view.ts";

/** These are about the changes, so they are answers. Any other failure is thrown. */
const REFUSING_CODES: readonly ErrorCode[] = [
  "outside-workspace",
  "bad-path",
  "secret-file",
  "file-refused",
  "file-in-use",
  "no-links",
];
const MAX_GIVEN_CLASHES = 50;
/** The share of a large landing's time that goes on planning it. */
const PLANNING = 0.1;
const INTERRUPTIONS = {
  timeout: "ran out of time",
  cancel: "was cancelled",
  fault: "hit a fault in the sandbox",
} as const;

export function answerId({ author }: Session, id: string): string {
  return `${author.run ?? `${author.kind}/${author.name}`}/${id}`;
}

/** Times are left out, since a retry has new ones. */
async function requestDigest({ engine }: Session, changes: readonly FileChange[]): Promise<string> {
  const contents = new Contents(engine);
  const described: unknown[] = [];
  for (const change of changes) {
    const content =
      change.op === "write" && (await contents.hold(change.path, change.content, { mode: 0, mtimeMs: 0 }));
    described.push({ ...change, content, base: undefined, basedOn: undefined, mtimeMs: undefined });
  }
  return engine.core.digestJson("bothy/file-changes", strictStringify(described));
}

export async function land(
  session: Session,
  changes: readonly FileChange[],
  options: LandOptions,
  caches: readonly string[],
): Promise<Landing> {
  if (changes.length === 0 && options.id === undefined && !options.journal) {
    return { outcome: "unchanged", paths: [], keptInSandbox: caches };
  }
  return transact(session.engine, (transaction) => landWithin(transaction, session, changes, options, caches));
}

export async function landWithin(
  transaction: Transaction,
  session: Session,
  changes: readonly FileChange[],
  options: LandOptions,
  caches: readonly string[],
): Promise<Landing> {
  const request = options.id === undefined ? "" : await requestDigest(session, changes);
  const isPerson = session.author.kind === "person";
  const reason =
    (!isPerson && session.engine.privacy?.reason) ||
    (await discreetReason(session.engine, options.reason, changes, isPerson));
  return new Lander(transaction, session, { ...options, reason }, caches, request).land(changes);
}

/** An outcome, without what every outcome has. */
type Outcome = Landing extends infer Each
  ? Each extends Landing
    ? Omit<Each, "paths" | "keptInSandbox">
    : never
  : never;

class Lander {
  readonly #transaction: Transaction;
  readonly #session: Session;
  readonly #options: LandOptions;
  readonly #caches: readonly string[];
  readonly #request: string;

  constructor(
    transaction: Transaction,
    session: Session,
    options: LandOptions,
    caches: readonly string[],
    request: string,
  ) {
    this.#transaction = transaction;
    this.#session = session;
    this.#options = options;
    this.#caches = caches;
    this.#request = request;
  }

  async land(changes: readonly FileChange[]): Promise<Landing> {
    const { id } = this.#options;
    const { ledger } = this.#session.engine;
    const first =
      id === undefined ? undefined : await ledger.recall<Landing>(answerId(this.#session, id), this.#request);
    if (first === "id-reused") {
      const message = `The id ${id} has already been used for other changes.`;
      return { outcome: "refused", why: first, message, paths: [], keptInSandbox: this.#caches };
    }
    if (first) return first;
    try {
      const onProgress = stretchOf(this.#options.onProgress, 0, PLANNING);
      return await this.#decide(await planEdits(this.#transaction, this.#session, changes, onProgress));
    } catch (error) {
      if (!(error instanceof BothyError && REFUSING_CODES.includes(error.code)) || this.#transaction.hasLanded)
        throw error;
      return this.#record({ outcome: "refused", why: error.code, message: `${error.message} ${error.hint}` }, []);
    }
  }

  async #decide(plan: Plan): Promise<Landing> {
    const { engine, author, inReview, options } = this.#session;
    const { reason, interrupted, onProgress } = this.#options;
    const { edits } = plan;
    if (edits.length === 0) return this.#record({ outcome: "unchanged" }, []);

    const merged = edits.filter((edit) => edit.merged).map(({ path }) => relativeTo(engine.scope, path));
    const committed = (commit: number): Landing =>
      this.#landing({ outcome: "committed", commit: String(commit), merged }, edits);
    let noteSeen = (): void => {};
    const committing = this.#transaction.commit(edits, {
      author,
      reason,
      via: this.#via,
      ownBranch: options.ownBranch,
      onProgress: stretchOf(onProgress, PLANNING, 1),
      standing: {
        mayWrite: options.mode !== "read-only" && mayWrite(engine, author),
        unattended: author.kind === "agent",
        inReview: inReview || interrupted !== undefined,
      },
      alongside: async (commit) => {
        const next = await followUp(this.#transaction, this.#session, plan, commit);
        noteSeen = next.noteSeen;
        return [...next.rows, ...(await this.#outcomeRows(committed(commit)))];
      },
    });
    // The commit stands even if writing its files then fails.
    const answer = await committing.finally(() => this.#transaction.hasLanded && noteSeen());
    if (answer.ok) return committed(answer.commit);

    if (answer.reason === "role") {
      return this.#record(
        { outcome: "refused", why: "role", message: `${author.name} may only read this workspace.` },
        edits,
      );
    }
    const conflicts = edits.filter(({ conflict }) => conflict);
    if (conflicts.length > 0 || answer.reason === "conflict") {
      for (const { path } of conflicts) (this.#session.parent ?? this.#session).reads.markStale(path);
      const what = conflicts[0]?.conflict ?? "The files have changed since they were read.";
      const advice = author.kind === "agent" ? " Nothing was written: read it again, and redo the change." : "";
      return this.#propose(plan, "conflict", what + advice, conflicts[0]?.clashes?.slice(0, MAX_GIVEN_CLASHES));
    }
    if (inReview) return this.#gather(plan);
    if (interrupted) {
      return this.#propose(
        plan,
        "interrupted",
        `The command ${INTERRUPTIONS[interrupted]}, so its changes may be incomplete.`,
      );
    }
    const path = this.#firstStopped(answer);
    if (answer.reason === "lock") {
      const landing = await this.#propose(plan, "lock", `${path} is locked, so the changes wait until it is released.`);
      await retryWhenLeasesEnd(engine);
      return landing;
    }
    return this.#propose(plan, "protection", `${path} is protected, so the changes need a person's approval.`);
  }

  get #via(): "command" | "edit" {
    return this.#session.parent || this.#options.isCommand ? "command" : "edit";
  }

  #firstStopped({ current: [first] }: Refusal): string {
    const part = partOfElement(first?.element ?? "");
    const path = relativeTo(
      this.#session.engine.scope,
      pathOfElement(first?.element ?? "") ?? part?.fileId.replace(/@\d+$/, "") ?? "",
    );
    return first?.label === undefined ? path : `${part?.part === MANY_PARTS ? "A formula" : first.label} in ${path}`;
  }

  #proposal(why: WaitReason, message: string, edits: readonly Edit[]): Proposal {
    const { author, engine, options } = this.#session;
    const { ownBranch } = options;
    const reason = (why === "review" && !engine.privacy?.reason && options.reason) || this.#options.reason;
    return {
      id: newProposalId(),
      timeMs: engine.host.clock.nowMs(),
      author,
      reason,
      via: this.#via,
      why,
      message,
      ownBranch,
      edits,
    };
  }

  /** The proposal holds the edits as their author meant them, to be rebased when someone looks at it. */
  async #propose(
    { drafted, edits }: Plan,
    why: WaitReason,
    message: string,
    clashes?: readonly Clash[],
  ): Promise<Landing> {
    const live = new Set(edits.map(({ path }) => path));
    const proposal = this.#proposal(why, message, drafted.filter(({ path }) => live.has(path)).sort(byPath));
    await this.#transaction.contents.keep(proposal.edits.flatMap(({ before, after }) => [before, after]));
    return this.#record(
      { outcome: "proposed", proposal: proposal.id, why, message, clashes },
      edits,
      proposalRows(proposal),
    );
  }

  async #gather(plan: Plan): Promise<Landing> {
    const { overlay, engine } = this.#session;
    const head = await engine.ledger.head();
    const message = "The changes wait for a person's review.";
    const edits = gatherEdits(overlay.edits, plan.edits, head);
    // Read afresh: it notes what a person has been shown, which these edits must outdate.
    const stored = overlay.proposal && (await engine.records.get<Proposal>(KEY.proposal(overlay.proposal.id)));
    const proposal = stored ? { ...stored, edits } : this.#proposal("review", message, edits);
    await this.#transaction.contents.keep(plan.edits.flatMap(({ before, after }) => [before, after]));
    const { rows, noteSeen } = await followUp(this.#transaction, this.#session, plan, head);
    const outcome: Outcome = { outcome: "proposed", proposal: proposal.id, why: "review", message };
    const landing = await this.#record(outcome, plan.edits, [...proposalRows(proposal), ...rows]);
    noteSeen();
    await this.#session.refresh();
    return landing;
  }

  #landing(outcome: Outcome, edits: readonly Edit[]): Landing {
    const paths = notable(edits).map(({ path }) => relativeTo(this.#session.engine.scope, path));
    return { ...outcome, paths, keptInSandbox: this.#caches };
  }

  async #outcomeRows(landing: Landing): Promise<Row[]> {
    const { ledger, logs } = this.#session.engine;
    const { id, journal } = this.#options;
    const rows = id === undefined ? [] : [ledger.answerRow(answerId(this.#session, id), this.#request, landing)];
    const noted = journal?.(landing);
    return noted ? [...rows, ...(await logs.rowsToAppend(noted.log, [noted.entry]))] : rows;
  }

  async #record(outcome: Outcome, edits: readonly Edit[], rows: readonly Row[] = []): Promise<Landing> {
    const landing = this.#landing(outcome, edits);
    await this.#transaction.write([...rows, ...(await this.#outcomeRows(landing))]);
    return landing;
  }
}
