// Tries again the proposals that wait for a lock, when it is released, taken over or runs out.

import { type Engine, standingOf } from "./engine.ts";
import { fitToTree } from "./fit.ts";
import { allProposals, type Proposal, proposalRows } from "./proposals.ts";
import { standpointOf } from "./standpoint.ts";
import { refusalMessage, type Transaction, transact } from "./transaction.ts";

/** A release in another process is not heard, so a long lease is looked at this often. */
const MAX_WAIT_MS = 2000;

/** Puts each to the gates again, as its own author and with no approval. */
export async function retryLocked(engine: Engine): Promise<void> {
  const locked = async (): Promise<Proposal[]> => (await allProposals(engine)).filter(({ why }) => why === "lock");
  if ((await locked()).length === 0) return;
  await transact(engine, async (transaction) => {
    for (const proposal of await locked()) await retry(transaction, proposal);
  });
}

/** For as long as the workspace is open. If it is closed first, the next opening tries. */
export async function retryWhenLeasesEnd(engine: Engine): Promise<void> {
  const nowMs = engine.host.clock.nowMs();
  const leftMs = (await engine.locks.list()).map(({ expiresMs }) => expiresMs - nowMs);
  engine.lockAlarm.set(Math.min(MAX_WAIT_MS, ...leftMs), () => retryLocked(engine));
}

async function retry(transaction: Transaction, proposal: Proposal): Promise<void> {
  const { engine } = transaction;
  const { author, reason, via, ownBranch } = proposal;
  const waitsFor = (why: "conflict" | "protection", message: string): Promise<void> =>
    transaction.write(proposalRows({ ...proposal, why, message }));
  const standpoint = await standpointOf(transaction, proposal);
  const { edits, obstacles } = await fitToTree(transaction, engine.files, standpoint.edits);
  for (const { message } of obstacles.values()) return waitsFor("conflict", message);
  const done = proposalRows({ ...proposal, edits: [] });
  if (edits.length === 0) return transaction.write(done);

  const standing = standingOf(engine, author);
  const answer = await transaction.commit(edits, {
    author,
    reason,
    via,
    ownBranch,
    standing,
    alongside: async () => done,
  });
  if (answer.ok) return;
  if (answer.reason === "lock") return retryWhenLeasesEnd(engine);
  if (answer.reason !== "conflict") return waitsFor("protection", refusalMessage(answer, author));
  return waitsFor("conflict", edits.find((edit) => edit.conflict)?.conflict ?? refusalMessage(answer, author));
}
