// What changes for an author once its edits have landed: what it has seen, and which of its proposals still wait.

import type { Row } from "../ports/store.ts";
import type { Edit } from "./file-state.ts";
import type { Plan } from "./plan.ts";
import { allProposals, proposalRows } from "./proposals.ts";
import type { Session } from "./session.ts";
import type { Transaction } from "./transaction.ts";

interface FollowUp {
  /** To be written together with the edits. */
  readonly rows: Row[];
  /** To be called once they have been. */
  noteSeen(): void;
}

/**
 * An author has seen what it wrote, and not what that was merged with. If it wrote on top of changes that it never
 * read, as `sed -i` does, its view keeps the older base, so that a later rewrite cannot drop those changes.
 */
export async function followUp(
  transaction: Transaction,
  session: Session,
  plan: Plan,
  asOf: number,
): Promise<FollowUp> {
  const { drafted, edits, survey } = plan;
  const outer = session.parent ?? session;
  const remembers = (edit: Edit): boolean =>
    session.author.kind === "agent" || outer.reads.get(edit.path) !== undefined;
  const inStep = drafted.filter(
    (edit) => remembers(edit) && (outer.reads.isOpenTo(edit.path) || survey.isInStep(edit)),
  );
  const merged = new Set(edits.filter((edit) => edit.merged).map(({ path }) => path));
  await transaction.contents.keep(drafted.filter(({ path }) => merged.has(path)).map(({ after }) => after));
  const rows = inStep.flatMap(({ path, after }) => outer.reads.rowsFor(path, { asOf, state: after }));
  return {
    rows: [...rows, ...(await superseded(session, edits))],
    noteSeen: () => {
      for (const { path, after } of inStep) outer.reads.set(path, { asOf, state: after });
      if (session.parent) for (const { path, after } of drafted) session.reads.set(path, { asOf, state: after });
    },
  };
}

/** A run's refused write is withdrawn once the run has written those same files again. */
async function superseded({ engine, author }: Session, edits: readonly Edit[]): Promise<Row[]> {
  if (author.run === undefined) return [];
  const written = new Set(edits.map(({ path }) => path));
  return (await allProposals(engine))
    .filter((proposal) => proposal.why === "conflict" && proposal.author.run === author.run)
    .flatMap((proposal) => {
      const left = proposal.edits.filter(({ path }) => !written.has(path));
      return left.length === proposal.edits.length ? [] : proposalRows({ ...proposal, edits: left });
    });
}
