// Forgets the branches that a remote no longer has. isomorphic-git would remove whatever any refspec covers, such as notes.

import * as git from "isomorphic-git";
import { parentOf } from "../workspace/paths.ts";
import { NameTree } from "./name-tree.ts";
import { HEADS, REMOTES, type Repository } from "./repository.ts";

export const usualRefspec = (remote: string): string => `+${HEADS}*:${REMOTES}${remote}/*`;

/**
 * Only those in the way of another go for an agent, whose change to packed refs waits for a person, and where refspecs
 * may have put other things among them.
 */
export async function prune(
  { place, isPersons }: Repository,
  remote: string,
  branches: readonly string[],
): Promise<void> {
  const refspecs: string[] = await git.getConfigAll({ ...place, path: `remote.${remote}.fetch` });
  const prunesAll = isPersons && refspecs.every((refspec) => refspec === usualRefspec(remote));
  const kept = new Set(branches);
  const tree = new NameTree();
  for (const name of branches) tree.add(name);
  const isBelowOne = (name: string): boolean => name !== "" && (kept.has(name) || isBelowOne(parentOf(name)));
  for (const name of await git.listRefs({ ...place, filepath: REMOTES + remote })) {
    if (name === "HEAD" || kept.has(name)) continue;
    if (prunesAll || isBelowOne(name) || tree.namesIn(name).size > 0)
      await git.deleteRef({ ...place, ref: `${REMOTES}${remote}/${name}` });
  }
}
