// `bothy git`

import { existsSync, mkdirSync, rmdirSync } from "node:fs";
import { resolve } from "node:path";
import { checkKey } from "../../../worker/agent/models/keyed-fetch.ts";
import { BothyError } from "../../../worker/errors.ts";
import { originOf, parseAddress } from "../../../worker/git/address.ts";
import type { Git } from "../../../worker/git/git.ts";
import type { Merged } from "../../../worker/git/merge.ts";
import { personsGit } from "../../../worker/git/persons.ts";
import * as words from "../../../worker/git/words.ts";
import { NO_LIMITS } from "../../../worker/workspace/preview.ts";
import { gitHostWith } from "../../node/git/host.ts";
import { signIn, TOKEN_USER } from "../../node/git/tokens.ts";
import { printDiff } from "../diff.ts";
import { EXIT, type Handler, type Invocation } from "../invocation.ts";
import { oneLine, print, printJson } from "../output.ts";
import { withWorkspace, workspacePath } from "../workspace.ts";
import { askForKey } from "./key.ts";

const USUAL_COMMITS = 30;

type Flags = Partial<
  Record<"branch" | "depth" | "commit" | "limit" | "message" | "user", string> &
    Record<"staged" | "full" | "all" | "delete" | "create" | "abort" | "remove", boolean>
>;
type Call = Invocation<Flags>;

/** A merge that leaves conflicts has not succeeded. */
function command<T>(
  work: (git: Git, call: Call) => Promise<T>,
  lines: (result: T, call: Call) => string[],
): Handler<Flags> {
  return async (call) => {
    const result = await withWorkspace(call.folder, async (workspace) =>
      work(await personsGit(workspace, gitHostWith()), call),
    );
    if (call.options.json) printJson(result);
    else for (const line of lines(result, call)) print(oneLine(line));
    return (result as Partial<Merged>).merge === "conflicts" ? EXIT.failed : EXIT.done;
  };
}

const pathsIn = ({ folder, args }: Call, from = 0): string[] =>
  args.slice(from).map((typed) => workspacePath(folder, typed));
const first = ({ args }: Call): string => args[0] ?? "";

function misuse(message: string): never {
  throw new BothyError("usage", message);
}

function countOf(flag: string, typed: string | undefined): number | undefined {
  if (typed === undefined) return undefined;
  return /^[1-9]\d{0,8}$/.test(typed) ? Number(typed) : misuse(`${flag} takes a whole number above zero.`);
}

export const status = command((git) => git.status(), words.statusLines);

export const init = command(
  (git, { options }) => git.init(options.branch),
  ({ branch }) => [`Git is on, with the branch ${branch}.`],
);

const cloneHere = command(
  (git, call) => git.clone(first(call), { branch: call.options.branch, depth: countOf("--depth", call.options.depth) }),
  ({ paths, branch }, { folder }) => [`Cloned ${words.files(paths)} into ${folder}, on ${branch}.`],
);

export async function clone(call: Call): Promise<number> {
  const usual = /([^/]+?)(?:\/?\.git)?\/*$/.exec(parseAddress(first(call)).path)?.[1];
  const name = call.args[1] ?? (usual && !/^\.+$/.test(usual) ? usual : misuse("Name the folder to clone into."));
  const folder = resolve(call.folder, name);
  const isNew = !existsSync(folder);
  mkdirSync(folder, { recursive: true });
  return cloneHere({ ...call, folder }).catch((error: unknown) => {
    if (isNew && !existsSync(resolve(folder, ".git"))) rmdirSync(folder);
    throw error;
  });
}

export const diff = command(
  (git, call) => {
    const { staged, commit, full } = call.options;
    return git.diff({ staged, commit, paths: pathsIn(call), limits: full ? NO_LIMITS : undefined });
  },
  (found) => {
    printDiff(found);
    return [];
  },
);

export const log = command(
  (git, { args, options }) => git.log(countOf("--limit", options.limit) ?? USUAL_COMMITS, args[0]),
  words.logLines,
);

export const stage = command(
  (git, call) => git.stage(pathsIn(call)),
  ({ paths, left }) => [`Staged ${words.files(paths)}.`, ...words.leftLines(left)],
);

export const unstage = command(
  (git, call) => git.unstage(pathsIn(call)),
  ({ paths }) => [`Unstaged ${words.files(paths)}.`],
);

export const discard = command(
  (git, call) => git.discard(pathsIn(call)),
  ({ paths }) => [
    `Discarded the changes to ${words.files(paths)}.${paths.length > 0 ? " `bothy undo` brings them back." : ""}`,
  ],
);

export const commit = command(async (git, call) => {
  const changed = call.options.all ? (await git.status()).unstaged.filter(({ change }) => change !== "untracked") : [];
  const paths = [...pathsIn(call), ...changed.map(({ path }) => path)];
  return git.commit(call.options.message ?? "", paths.length > 0 ? paths : undefined);
}, words.commitLines);

export const branch = command(async (git, { args: [name, from], options }) => {
  if (options.delete) await git.deleteBranch(name ?? misuse("Name the branch to delete."));
  else if (name !== undefined) await git.branch(name, from);
  return git.branches();
}, words.branchLines);

export const switchTo = command(
  (git, call) => git.switch(first(call), call.options.create),
  (_, call) => [`On ${first(call)}.`],
);

const abort = command(
  (git) => git.abortMerge(),
  () => ["The merge is aborted."],
);
const mergeBranch = command(
  (git, { args }) => git.merge(args[0] ?? misuse("Name the branch to merge.")),
  words.mergeLines,
);
export const merge: Handler<Flags> = (call) => (call.options.abort ? abort : mergeBranch)(call);

export const take = command(
  (git, call) => {
    const side = first(call);
    return git.take(
      side === "ours" || side === "theirs" ? side : misuse("The side is ours or theirs."),
      pathsIn(call, 1),
    );
  },
  (_, call) => [`Settled ${words.files(call.args.slice(1))}.`],
);

export const remote = command(
  async (git, { args: [name, address], options }) => {
    if (options.remove) await git.setRemote(name ?? misuse("Name the remote to remove."), undefined);
    else if (name !== undefined) await git.setRemote(name, address ?? misuse("Give the remote's address."));
    return git.remotes();
  },
  (remotes) => remotes.map(({ name, address = "(neither HTTPS nor SSH)" }) => `${name}  ${address}`),
);

export const author = command(
  (git, { args: [name = "", email = ""] }) => git.setIdentity({ name, email }),
  (_, { args: [name, email] }) => [`Commits here are by ${name} <${email}>.`],
);

export const fetch = command((git, { args }) => git.fetch(args[0]), words.fetchLines);
export const pull = command((git) => git.pull(), words.mergeLines);
export const push = command((git, { args }) => git.push(args[0]), words.pushLines);

const originNamed = (call: Call): string =>
  originOf(first(call).includes("://") ? first(call) : `https://${first(call)}`);

export async function login(call: Call): Promise<number> {
  const origin = originNamed(call);
  await signIn(origin, { username: call.options.user ?? TOKEN_USER, password: checkKey(await askForKey("Token")) });
  if (call.options.json) printJson({ origin });
  else print(`The token for ${origin} is in the keychain.`);
  return EXIT.done;
}

export async function logout(call: Call): Promise<number> {
  const origin = originNamed(call);
  await signIn(origin);
  if (call.options.json) printJson({ origin });
  else print(`The keychain has no token for ${origin} now.`);
  return EXIT.done;
}
