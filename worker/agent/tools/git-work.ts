// Carries out a call of the Git tool.

import type { Address } from "../../git/address.ts";
import { Git, type Landed } from "../../git/git.ts";
import type { Push } from "../../git/remotes.ts";
import { shortId } from "../../git/repository.ts";
import * as words from "../../git/words.ts";
import { canonicalHost, isAddress, isPublic } from "../../sandbox/network/addresses.ts";
import { resolvePath } from "../../workspace/paths.ts";
import type { Diff } from "../../workspace/preview.ts";
import { cutToFit, landed, type ToolContext, type ToolOutcome } from "../tool.ts";
import type { GitCall } from "./git.ts";

const LOG_COMMITS = 30;
const PORTS = { https: 443, http: 80, ssh: 22 } as const;

function diffLines({ files }: Diff): string[] {
  if (files.length === 0) return ["There is no difference."];
  return files.flatMap(({ path, change, notes, hunks, omittedLines, parts = [] }) => [
    `${change} ${path}${notes.length > 0 ? ` (${notes.join("; ")})` : ""}`,
    ...hunks.flatMap(({ header, lines }) => [header, ...lines.map(({ sign, text }) => sign + text)]),
    ...(hunks.length > 0 ? [] : parts).map(({ label, before = "", after = "" }) => `${label}: ${before} → ${after}`),
    ...(omittedLines > 0 ? [`[${omittedLines} more changed lines are not shown.]`] : []),
  ]);
}

function gitFor({ view, host, receipt, signal, rights, mode, goingOutside }: ToolContext): Git {
  const beforeFetch = async (address: Address): Promise<void> => {
    const name = canonicalHost(address.host) ?? address.host;
    const wanted = {
      host: name,
      port: address.port ?? PORTS[address.scheme],
      isLocal: isAddress(name) && !isPublic(name),
    };
    const refusal = new Error(`The person has not allowed reaching ${address.text}.`);
    if (!(await rights.mayReach(wanted, address.text))) throw refusal;
    const found = isAddress(name) ? [] : ((await host.web?.resolve(name).catch(() => [])) ?? []);
    if (!found.every(isPublic) && !(await rights.mayReach({ ...wanted, isLocal: true }, address.text))) throw refusal;
  };
  const beforePush = async ({ address, branch, commit }: Push): Promise<void> => {
    if (mode === "read-only") throw new Error("This run may only read.");
    if (await view.proposal()) throw new Error("Your changes still wait for review, so nothing can be pushed yet.");
    if (!(await rights.mayPush(branch, `${shortId(commit)} → ${address.text}`)))
      throw new Error("The person has not approved this push. Do not try it another way.");
    await goingOutside();
  };
  return new Git(view, { host: host.git, id: receipt.id, signal, beforeFetch, beforePush });
}

export async function carryOutGit(call: GitCall, context: ToolContext): Promise<ToolOutcome> {
  const { action, name, message = "", staged, create } = call;
  const git = gitFor(context);
  const paths = call.paths && (await Promise.all(call.paths.map((path) => resolvePath(context.view, path, false))));
  const say = async (lines: readonly string[]): Promise<ToolOutcome> => ({
    text: await cutToFit(lines.join("\n") || "There is none yet.", context.redactor),
  });
  const did = async <T>(work: Promise<Landed<T>>, lines: (result: T) => string[]): Promise<ToolOutcome> => {
    const result = await work;
    return landed(result.landing, (await say(lines(result))).text);
  };
  const needed = (): string => {
    if (name) return name;
    throw new Error(`${action} needs a name.`);
  };
  const actions: Record<GitCall["action"], () => Promise<ToolOutcome>> = {
    status: async () => say(words.statusLines(await git.status())),
    diff: async () => say(diffLines(await git.diff({ staged, commit: name, paths }))),
    log: async () => say(words.logLines(await git.log(LOG_COMMITS, name))),
    stage: () => did(git.stage(paths), (done) => [`Staged ${words.files(done.paths)}.`, ...words.leftLines(done.left)]),
    unstage: () => did(git.unstage(paths), (done) => [`Unstaged ${words.files(done.paths)}.`]),
    commit: () => did(git.commit(message, paths), words.commitLines),
    branch: async () =>
      name ? did(git.branch(name), () => [`Made ${name}.`]) : say(words.branchLines(await git.branches())),
    switch: () => did(git.switch(needed(), create), () => [`On ${name}.`]),
    merge: () => did(git.merge(needed()), words.mergeLines),
    abort_merge: () => did(git.abortMerge(), () => ["The merge is aborted."]),
    init: () => did(git.init(name), ({ branch }) => [`Git is on, with the branch ${branch}.`]),
    clone: () => did(git.clone(needed()), (done) => [`Cloned ${words.files(done.paths)}, on ${done.branch}.`]),
    fetch: () => did(git.fetch(name), words.fetchLines),
    pull: () => did(git.pull(), words.mergeLines),
    push: () => did(git.push(name), words.pushLines),
  };
  return actions[action]();
}
