// Walks history: the latest commits, and where two lines of it part.

import * as git from "isomorphic-git";
import type { Repository } from "./repository.ts";

export interface GitCommit {
  readonly id: string;
  readonly parents: readonly string[];
  readonly author: string;
  readonly email: string;
  /** When it was committed, in ISO 8601. */
  readonly time: string;
  readonly message: string;
}

export interface Divergence {
  /** How many commits only the first has, and only the second. */
  readonly ahead: number;
  readonly behind: number;
  /** The latest commits that both have. */
  readonly bases: readonly string[];
  /** Commits that both have, below which the walk did not need to go. */
  readonly floor: readonly string[];
}

const OURS = 1;
const THEIRS = 2;
const BOTH = 3;
const BELOW_BOTH = 4;

export async function commitOf({ place, draft }: Repository, id: string): Promise<GitCommit> {
  const { parent, author, committer, message } = (await git.readCommit({ ...place, oid: id })).commit;
  return {
    id,
    parents: (await draft.text("shallow"))?.includes(id) ? [] : parent,
    author: author.name,
    email: author.email,
    time: new Date(committer.timestamp * 1000).toJSON() ?? new Date(0).toJSON(),
    message: message.trimEnd(),
  };
}

/** The queue's newest commit is its last. */
function enqueue(queue: GitCommit[], commit: GitCommit): void {
  queue.splice(queue.findLastIndex(({ time }) => time < commit.time) + 1, 0, commit);
}

export async function latest(repository: Repository, tip: string, limit: number): Promise<GitCommit[]> {
  const queue = [await commitOf(repository, tip)];
  const seen = new Set([tip]);
  const found: GitCommit[] = [];
  for (let commit = queue.pop(); commit && found.length < limit; commit = queue.pop()) {
    found.push(commit);
    for (const parent of commit.parents.filter((id) => !seen.has(id))) {
      seen.add(parent);
      enqueue(queue, await commitOf(repository, parent));
    }
  }
  return found;
}

export async function diverge(repository: Repository, ours: string, theirs: string): Promise<Divergence> {
  if (ours === theirs) return { ahead: 0, behind: 0, bases: [ours], floor: [ours] };
  const marks = new Map<string, number>();
  const queue: GitCommit[] = [];
  let oldest = "9";
  const mark = async (id: string, given: number): Promise<void> => {
    const old = marks.get(id) ?? 0;
    if ((old | given) === old) return;
    marks.set(id, old | given);
    const commit = await commitOf(repository, id);
    if (!((old | given) & BELOW_BOTH) && commit.time < oldest) oldest = commit.time;
    enqueue(queue, commit);
  };
  await mark(ours, OURS);
  await mark(theirs, THEIRS);
  // Commits of one second come in any order, so the walk goes on until it is past all that are still in doubt.
  while (queue.some(({ id, time }) => !((marks.get(id) ?? 0) & BELOW_BOTH) || time >= oldest)) {
    const { id, parents } = queue.pop() as GitCommit;
    const given = marks.get(id) ?? 0;
    for (const parent of parents) await mark(parent, given === BOTH ? BOTH | BELOW_BOTH : given);
  }
  const marked = (wanted: number): string[] => [...marks.keys()].filter((id) => marks.get(id) === wanted);
  return {
    ahead: marked(OURS).length,
    behind: marked(THEIRS).length,
    bases: marked(BOTH),
    floor: queue.map(({ id }) => id),
  };
}
