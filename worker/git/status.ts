// Where a repository stands.

import * as git from "isomorphic-git";
import { parseAddress } from "./address.ts";
import { upstreamOf } from "./branches.ts";
import { type Change, stagedChanges, unstagedChanges } from "./changes.ts";
import { mergeMessage } from "./commit.ts";
import { diverge } from "./graph.ts";
import { type Identity, REMOTES, type Repository } from "./repository.ts";

export interface Remote {
  readonly name: string;
  /** Left out for one that cannot be reached from Bothy, such as a folder. */
  readonly address?: string;
}

export interface GitStatus {
  /** Left out when HEAD is detached. */
  readonly branch?: string;
  /** Left out before the first commit. */
  readonly head?: string;
  /** As of the last fetch. */
  readonly upstream?: { readonly name: string; readonly ahead: number; readonly behind: number };
  /** The message for the merge that is under way. */
  readonly merging?: string;
  readonly conflicts: readonly string[];
  readonly staged: readonly Change[];
  readonly unstaged: readonly Change[];
  readonly remotes: readonly Remote[];
  readonly identity?: Identity;
}

export async function remotesOf({ place }: Repository): Promise<Remote[]> {
  return (await git.listRemotes(place)).map(({ remote: name, url }) => {
    try {
      return { name, address: parseAddress(url, true).text };
    } catch {
      return { name };
    }
  });
}

export async function statusOf(repository: Repository): Promise<GitStatus> {
  const { branch, oid } = await repository.head();
  const followed = branch === undefined ? undefined : await upstreamOf(repository, branch);
  const name = `${followed?.remote}/${followed?.branch}`;
  const theirs = followed && (await repository.resolve(REMOTES + name));
  const apart = oid && theirs ? await diverge(repository, oid, theirs) : undefined;
  return {
    branch,
    head: oid,
    upstream: apart && { name, ahead: apart.ahead, behind: apart.behind },
    merging: (await repository.merging()).length > 0 ? (await mergeMessage(repository)) || "Merge" : undefined,
    conflicts: [...(await repository.index()).conflicts.keys()],
    staged: await stagedChanges(repository),
    unstaged: await unstagedChanges(repository),
    remotes: await remotesOf(repository),
    identity: await repository.identity(),
  };
}
