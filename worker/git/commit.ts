// Makes a commit of what is staged.

import * as git from "isomorphic-git";
import { BothyError } from "../errors.ts";
import { stagedIn } from "./index-file.ts";
import { differing, type Snapshot } from "./objects.ts";
import { type Identity, listed, type Repository, refused } from "./repository.ts";

export const subjectOf = (message: string): string => message.trim().split("\n", 1)[0] as string;

export function checkIdentity({ name, email }: Identity): Identity {
  if ([name, email].some((part) => !part.trim() || /[\p{Cc}<>"\\]/u.test(part)))
    throw new BothyError("git-identity", "A name and an email address are needed, with no quotes or angle brackets.");
  return { name: name.trim(), email: email.trim() };
}

async function identityFor(repository: Repository): Promise<Identity> {
  const own = repository.isPersons ? undefined : { name: repository.view.author.name, email: "agent@bothy.invalid" };
  const identity = (await repository.identity()) ?? own;
  if (!identity) throw new BothyError("git-identity", "Git does not know your name and email address.");
  const plain = (part: string): string => part.replace(/[\p{Cc}<>]/gu, "");
  return { name: plain(identity.name), email: plain(identity.email) };
}

/** Moves HEAD to the new commit, and gives its id. */
export async function writeCommit(
  repository: Repository,
  files: Snapshot,
  parent: string[],
  message: string,
): Promise<string> {
  const now = new Date();
  const author = {
    ...(await identityFor(repository)),
    timestamp: Math.floor(now.getTime() / 1000),
    timezoneOffset: now.getTimezoneOffset(),
  };
  const tree = await repository.objects.writeTrees(files);
  const commit = { tree, parent, author, committer: author, message: `${message.trim()}\n` };
  const oid = await git.writeCommit({ ...repository.place, commit });
  await repository.advance(oid, `commit: ${subjectOf(message)}`);
  return oid;
}

/** Git's notes of the conflicts are left out. */
export async function mergeMessage({ draft }: Repository): Promise<string | undefined> {
  return (await draft.text("MERGE_MSG"))?.replace(/^#.*\n?/gm, "").trim();
}

export async function commitStaged(
  repository: Repository,
  given: string,
): Promise<{ commit: string; subject: string; paths: string[] }> {
  const index = await repository.index();
  const { oid } = await repository.head();
  const merging = await repository.merging();
  if (index.conflicts.size > 0) throw refused(`Settle the conflicts in ${listed([...index.conflicts.keys()])} first.`);
  const message = given.trim() || (merging.length > 0 && (await mergeMessage(repository)));
  if (!message || message.includes("\0")) throw refused("A commit needs a message, of text.");
  const files = stagedIn(index);
  const paths = differing(await repository.objects.snapshotOf(oid), files);
  if (paths.length === 0 && merging.length === 0) throw refused("Nothing is staged, so there is nothing to commit.");
  const commit = await writeCommit(repository, files, [...(oid ? [oid] : []), ...merging], message);
  await repository.endMerge();
  return { commit, subject: subjectOf(message), paths };
}
