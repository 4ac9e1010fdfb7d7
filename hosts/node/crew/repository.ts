// A crew's worktrees and branches, in the host's Git.

import { copyFileSync, existsSync, lstatSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { randomHex } from "../../../worker/core/bytes.ts";
import type { ChangedFile } from "../../../worker/crew/api.ts";
import { type Place, signedBy } from "../../../worker/crew/member-record.ts";
import type { Head, Repository } from "../../../worker/crew/ports.ts";
import { BothyError } from "../../../worker/errors.ts";
import { cacheFolderOf, isSecret } from "../../../worker/workspace/path-kinds.ts";
import { ask, attempt, git } from "./git.ts";

const MAX_PATCH_CHARACTERS = 500_000;
const MAX_STAMPED_FILES = 2000;
const CHANGES = { A: "added", D: "removed" } as const;

const entries = (output: string): string[] => output.split("\0").filter(Boolean);
const branchRef = (branch: string): string => `refs/heads/${branch}`;

/**
 * Gives the secret files and inner repositories that it left out.
 * Dependency and cache folders that nobody has ignored stay out too.
 */
async function stageAll(worktree: string, variables?: NodeJS.ProcessEnv): Promise<string[]> {
  const fresh = entries(await git(worktree, ["ls-files", "-z", "--others", "--exclude-standard"], variables));
  // Git lists another repository as a folder, and would commit only a pointer to it.
  const precious = fresh.filter((path) => isSecret(path) || (path.endsWith("/") && !cacheFolderOf(path)));
  const left = new Set([...precious, ...fresh.flatMap((path) => cacheFolderOf(path) ?? [])]);
  await git(worktree, ["add", "--all", "--", ".", ...[...left].map((path) => `:(exclude,literal)${path}`)], variables);
  return precious;
}

async function snapshot({ worktree }: Place): Promise<Head> {
  const [index = "", commit = "", committed] = (
    await ask(worktree, ["rev-parse", "--path-format=absolute", "--git-path", "index", "HEAD", "HEAD^{tree}"])
  ).split("\n");
  const apart = { GIT_INDEX_FILE: `${index}.${randomHex(4)}` };
  try {
    // Git rereads a file that is as new as the index, since an edit in that second may have kept its size and time.
    const seconds = Math.floor(lstatSync(index).mtimeMs / 1000);
    copyFileSync(index, apart.GIT_INDEX_FILE);
    utimesSync(apart.GIT_INDEX_FILE, seconds, seconds);
    const leftOut = await stageAll(worktree, apart);
    const tree = await ask(worktree, ["write-tree"], apart);
    const made =
      tree === committed
        ? commit
        : await ask(
            worktree,
            ["commit-tree", tree, "-p", commit, "-m", "Work that was not committed"],
            signedBy("builder"),
          );
    return { commit: made, tree, leftOut };
  } finally {
    rmSync(apart.GIT_INDEX_FILE, { force: true });
  }
}

async function commit({ worktree, branch }: Place, author: string, message: string): Promise<Head> {
  if ((await attempt(worktree, ["symbolic-ref", "HEAD"])) !== branchRef(branch))
    throw new BothyError("crew-failed", `Its worktree is no longer on the branch ${branch}.`);
  const leftOut = await stageAll(worktree);
  const isMerging = await attempt(worktree, ["rev-parse", "--quiet", "--verify", "MERGE_HEAD"]);
  if (isMerging || (await attempt(worktree, ["diff", "--cached", "--quiet"])) === undefined)
    await git(
      worktree,
      ["commit", "--quiet", "--allow-empty-message", "--cleanup=whitespace", "-m", message],
      signedBy(author),
    );
  const [id = "", tree = ""] = (await ask(worktree, ["rev-parse", "HEAD", "HEAD^{tree}"])).split("\n");
  return { commit: id, tree, leftOut };
}

/** `worktrees` is the folder for them. `remoteAccess` gives what Git needs to reach the forge. */
export function hostRepository(
  main: string,
  worktrees: string,
  remoteAccess: () => Promise<NodeJS.ProcessEnv>,
): Repository {
  const holds = async (commit: string, ancestor: string): Promise<boolean> =>
    (await attempt(main, ["merge-base", "--is-ancestor", ancestor, commit])) !== undefined;
  const tip: Repository["tip"] = async ({ base }, isRemote) => {
    const remote = `refs/remotes/origin/${base}`;
    if (isRemote)
      await git(main, ["fetch", "--quiet", "origin", `+${branchRef(base)}:${remote}`], await remoteAccess());
    return ask(main, ["rev-parse", "--verify", isRemote ? remote : branchRef(base)]);
  };
  const mergeBase: Repository["mergeBase"] = ({ base }, at) => ask(main, ["merge-base", branchRef(base), at]);
  return {
    tip,
    mergeBase,
    commit,
    snapshot,
    isThere: ({ worktree }) => existsSync(join(worktree, ".git")),
    addWorktree: async (id, name) => {
      const [head, taken] = await Promise.all([
        attempt(main, ["rev-parse", "--symbolic-full-name", "HEAD"]),
        ask(main, [
          "for-each-ref",
          "--format=%(refname)",
          branchRef(`builder/${name}`),
          `refs/remotes/*/builder/${name}`,
        ]),
      ]);
      if (!head?.startsWith(branchRef("")))
        throw new BothyError("no-repository", "The main checkout must be on a branch that has a commit.");
      const place = {
        base: head.slice(branchRef("").length),
        branch: `builder/${taken ? id : name}`,
        worktree: join(worktrees, id),
      };
      await git(main, ["worktree", "add", "--quiet", "--no-track", "-b", place.branch, place.worktree, head]);
      return place;
    },
    fileAt: async (at, path) => {
      const id = await attempt(main, ["rev-parse", "--quiet", "--verify", `${at}:${path}`]);
      return id ? { id, text: await git(main, ["cat-file", "blob", id]) } : undefined;
    },
    changes: async (from, to) => {
      // Plumbing, so that none of the person's settings changes the output.
      const compare = (...how: string[]): Promise<string> =>
        git(main, ["diff-tree", "-r", "--no-renames", ...how, from, to]);
      const [listed, whole] = await Promise.all([compare("-z", "--name-status"), compare("-p")]);
      // Not `^`, which also matches after a carriage return inside a file's line.
      const fields = entries(listed);
      const patches = `\n${whole}`.split(/(?<=\n)diff --git /).slice(1);
      const files: ChangedFile[] = [];
      for (let at = 0; at < fields.length; at += 2) {
        const status = fields[at] ?? "";
        const path = fields[at + 1] ?? "";
        // A file that becomes a link has two.
        const own = patches.splice(0, status === "T" ? 2 : 1).map((patch) => /^@@ .*/ms.exec(patch)?.[0] ?? "");
        const patch = isSecret(path) ? "" : own.join("");
        const shown =
          patch.length > MAX_PATCH_CHARACTERS
            ? `${patch.slice(0, patch.lastIndexOf("\n", MAX_PATCH_CHARACTERS))}\n\\ The rest is too long to show.\n`
            : patch;
        files.push({ path, change: CHANGES[status as keyof typeof CHANGES] ?? "changed", patch: shown });
      }
      return files;
    },
    restore: async (place, to) => {
      const [then, now] = await Promise.all([mergeBase(place, to), mergeBase(place, branchRef(place.branch))]);
      await git(place.worktree, ["read-tree", "--reset", "-u", to]);
      if (then === now) return;
      // Otherwise merging the branch would undo others' work. Conflicts, for which the status is 1, stay as markers.
      await git(place.worktree, ["merge-recursive", then, "--", to, now]).catch((error: Error) => {
        if (Object(error.cause).code !== 1) throw error;
      });
    },
    prepareMerge: async ({ worktree }, from, author, message) => {
      const [head = "", headTree] = (await ask(worktree, ["rev-parse", "HEAD", "HEAD^{tree}"])).split("\n");
      // A crash came after the merge, or the person made it themselves.
      if (await holds(from, head))
        return { commit: from, from: await ask(main, ["rev-parse", `${from}^`]), hasMoved: false };
      const failure = await git(worktree, ["merge", "--quiet", "--no-ff", "--no-commit", from], signedBy(author)).then(
        () => undefined,
        (error: Error) => error,
      );
      const conflicts = entries(await git(worktree, ["diff", "--name-only", "-z", "--diff-filter=U"]));
      if (conflicts.length > 0) return { conflicts };
      if (failure) throw failure;
      const tree = await ask(worktree, ["write-tree"]);
      return {
        from,
        hasMoved: tree !== headTree,
        commit: await ask(worktree, ["commit-tree", tree, "-p", from, "-p", head, "-m", message], signedBy(author)),
      };
    },
    leaveMerge: async ({ worktree }) => void (await git(worktree, ["reset", "--quiet", "--merge", "HEAD"])),
    advance: async ({ base }, to) => {
      const isCheckedOut = (await attempt(main, ["symbolic-ref", "HEAD"])) === branchRef(base);
      await git(
        main,
        isCheckedOut
          ? ["merge", "--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore", to]
          : ["fetch", "--quiet", ".", `${to}:${branchRef(base)}`],
      );
    },
    follow: async ({ worktree }, to) => void (await attempt(worktree, ["merge", "--quiet", "--ff-only", to])),
    unpushed: async (place, at) => {
      const range = `refs/remotes/origin/${place.base}..${await mergeBase(place, at)}`;
      return Number((await attempt(main, ["rev-list", "--count", range])) ?? 0);
    },
    push: async ({ branch }, at) =>
      void (await git(main, ["push", "--quiet", "origin", `${at}:${branchRef(branch)}`], await remoteAccess())),
    removeWorktree: async (place, id, mergedAs = branchRef(place.base)) => {
      const isThere = existsSync(join(place.worktree, ".git"));
      const branchTip = await attempt(main, ["rev-parse", "--verify", branchRef(place.branch)]);
      const last = isThere ? (await snapshot(place)).commit : branchTip;
      const savedAs = last && !(await holds(mergedAs, last)) ? `refs/bothy/saved/${id}` : undefined;
      if (savedAs) await git(main, ["update-ref", savedAs, last as string]);
      if (isThere) await git(main, ["worktree", "remove", "--force", place.worktree]);
      else await attempt(main, ["worktree", "remove", "--force", place.worktree]);
      // If the worktree had left its branch, that may hold commits of its own.
      if (branchTip && (await holds(savedAs ?? mergedAs, branchTip)))
        await attempt(main, ["branch", "-D", place.branch]);
      return savedAs;
    },
    mainChanges: async () => {
      const changed = entries(
        await git(main, ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"]),
      ).slice(0, MAX_STAMPED_FILES);
      const stampOf = (path: string): string => String(lstatSync(join(main, path), { throwIfNoEntry: false })?.ctimeMs);
      return Object.fromEntries(changed.map((line) => [line.slice(3), stampOf(line.slice(3))]));
    },
  };
}
