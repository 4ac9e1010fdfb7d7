// Brings approved work into its base branch: through a pull request where there is a forge, and otherwise here.

import { BothyError } from "../errors.ts";
import type { Issues, PullRequests } from "../forges/forge.ts";
import type { Author } from "../ledger/change-set.ts";
import { type Checked, failureOf, runChecks } from "./checks.ts";
import type { Context } from "./context.ts";
import type { Builder } from "./member-record.ts";
import { commitWork, mergeApproval, onwards, standingOf } from "./phases.ts";
import { mendingPrompt } from "./prompts.ts";
import type { Phase } from "./protocols.ts";
import { closeTask } from "./tasks.ts";
import { giveTurn } from "./turns.ts";

type Merged = NonNullable<Builder["merged"]>;

/** A number alone would close the forge's own issue of that number. */
async function referenceTo(id: string, issues: Issues, isTrackerApart = false): Promise<string> {
  if (!/^\d+$/.test(id)) return id;
  return isTrackerApart ? ((await issues.view(id)).url ?? `issue ${id}`) : `#${id}`;
}

/** A push cannot be undone, so it waits for the person's approval of what is pushed. */
export async function offer({ host }: Context, builder: Builder, commit: string): Promise<Builder["pull"]> {
  const { pulls, issues, isTrackerApart } = await host.forge();
  if (!pulls) return undefined;
  await host.repository.push(builder, commit);
  const closes = issues && builder.issue ? `Closes ${await referenceTo(builder.issue, issues, isTrackerApart)}` : "";
  const body = [builder.reply, closes].filter(Boolean).join("\n\n");
  const { id, url } = await pulls.open({ title: builder.title, body, branch: builder.branch, base: builder.base });
  return { id, url };
}

const titleOf = ({ branch, title }: Builder): string => `Merge ${branch}: ${title}`;

/** A merge that a person has approved. */
interface Merging {
  readonly builder: Builder;
  readonly phase: Phase;
  readonly approver: string;
  readonly signal: AbortSignal;
}

/** The main checkout's ledger gives the builder's own files to it, and names who approved them. */
async function arrive({ host }: Context, { builder, approver }: Merging, { from, commit }: Merged): Promise<void> {
  const { repository, workspace } = host;
  const paths = (await repository.changes(from, commit)).map(({ path }) => path);
  const author: Author = { kind: "agent", name: builder.name };
  const approvedBy: Author = { kind: "person", name: approver };
  const advance = (): Promise<void> => repository.advance(builder, commit);
  await workspace.attribute(paths, { author, approvedBy, reason: titleOf(builder) }, advance);
}

/** The merge stays in its worktree for it to mend, and so comes back through its gate. */
async function sendBack(context: Context, builder: Builder, task: string, why: string): Promise<never> {
  const text = `${builder.base} has moved on, and has been merged into your worktree. ${task}`;
  context.host.terminals.write(builder.id, `\n${why}\n`);
  await giveTurn(context, builder, { text }, { round: 0, todo: undefined });
  throw new BothyError("gate-moved", `${why} ${builder.name} is mending that, and will come back to its gate.`);
}

/** Two changes that each pass may fail together. After a crash in here, the merged worktree is judged afresh. */
async function failuresOnceMerged(context: Context, { builder, phase, signal }: Merging): Promise<Checked[]> {
  const { host, roster } = context;
  host.terminals.write(builder.id, `\n${builder.base} has moved on, so the checks run on the merged result.\n`);
  await roster.change(builder, { state: "checking", todo: "judge" });
  const checked = await runChecks(context, builder, phase, signal);
  await roster.change(builder, { state: builder.state, todo: builder.todo });
  return checked.filter(({ exitCode }) => exitCode !== 0);
}

/** Tries the merge in the worktree, which is left as it was if all goes well. */
async function rehearse(context: Context, merging: Merging, onto: string): Promise<Merged> {
  const { repository } = context.host;
  const { builder } = merging;
  const { branch, base } = builder;
  const made = await repository.prepareMerge(builder, onto, builder.name, titleOf(builder));
  if ("conflicts" in made) {
    const files = made.conflicts.join(", ");
    const task = `Resolve the conflicts in ${files}, keeping what both sides meant, and run the tests.`;
    return sendBack(context, builder, task, `${branch} conflicts with ${base} in ${files}.`);
  }
  const failures = made.hasMoved ? await failuresOnceMerged(context, merging) : [];
  if (failures.length > 0) {
    const commands = failures.map(({ command }) => `\`${command}\``).join(", ");
    const task = mendingPrompt(failures.map(failureOf));
    return sendBack(context, builder, task, `Merged with ${base} as that now is, ${branch} fails ${commands}.`);
  }
  await repository.leaveMerge(builder);
  return { from: made.from, commit: made.commit };
}

async function mergeHere(context: Context, merging: Merging): Promise<Merged> {
  const { builder } = merging;
  const tip = (): Promise<string> => context.host.repository.tip(builder, false);
  const onto = await tip();
  const merged = await rehearse(context, merging, onto);
  if ((await tip()) !== onto)
    throw new BothyError("busy", `${builder.base} moved again while the checks ran, so nothing was merged.`);
  await arrive(context, merging, merged);
  return merged;
}

async function mergeOnForge(
  context: Context,
  merging: Merging,
  pulls: PullRequests,
  id: string,
  head: string,
): Promise<Merged> {
  const { repository } = context.host;
  const { builder } = merging;
  let from = await repository.mergeBase(builder, head);
  if ((await pulls.view(id)).state !== "merged") {
    from = await repository.tip(builder, true);
    // What others have merged there is not this builder's work.
    await repository.advance(builder, from).catch(() => undefined);
    await rehearse(context, merging, from);
    // It may have new commits that end in the approved tree.
    await repository.push(builder, head);
    await pulls.merge(id, head);
  }
  const merged = { from, commit: await repository.tip(builder, true) };
  // The forge has it now, whatever is in the way here.
  await arrive(context, merging, merged).catch((error: Error) =>
    context.roster.notify(builder, `It is merged, but ${builder.base} here was not updated: ${error.message}`),
  );
  return merged;
}

async function mergeApproved(context: Context, builder: Builder, signal: AbortSignal): Promise<Merged> {
  const { host, roster } = context;
  const head = await commitWork(context, builder);
  const standing = await standingOf(context, builder, head.commit);
  const approval = mergeApproval(builder, standing.phase);
  if (!approval)
    throw new BothyError(
      "no-gate",
      `${builder.name} has not been approved: it is ${builder.state}, in the phase ${builder.phase}.`,
    );
  if (approval.digest !== head.tree) {
    await roster.change(builder, { state: "queued", todo: "judge" });
    throw new BothyError(
      "gate-moved",
      `${builder.name}'s work has changed since ${approval.by} approved it, so the approval has lapsed.`,
    );
  }
  // Its base holds this commit already, which would pass for a merge that had been made.
  if (head.commit === builder.starts[builder.phases[0] as string]) {
    const advice = "Tell it what to do, or clean it up.";
    throw new BothyError("no-gate", `${builder.name} has changed nothing, so there is nothing to merge. ${advice}`);
  }
  const { pulls } = await host.forge();
  const merging = { builder, phase: standing.phase, approver: approval.by, signal };
  const merged =
    pulls && builder.pull
      ? await mergeOnForge(context, merging, pulls, builder.pull.id, head.commit)
      : await mergeHere(context, merging);
  await roster.change(builder, { merged });
  host.terminals.write(builder.id, `\nIt is merged into ${builder.base}.\n`);
  return merged;
}

/** After a crash, asking again finishes what follows the merge. */
export async function merge(
  context: Context,
  builder: Builder,
  signal: AbortSignal,
): Promise<{ commit: string; url?: string }> {
  const { host, roster } = context;
  const merged = builder.merged ?? (await mergeApproved(context, builder, signal));
  if (!builder.merged || builder.state === "approved") {
    await host.repository.follow(builder, merged.commit);
    if (builder.issue && !(await host.forge()).issues)
      await closeTask(host.workspace, builder.issue, { kind: "agent", name: builder.name });
    const standing = await standingOf(context, builder, merged.commit);
    await roster.change(builder, onwards({ ...builder, merged }, standing));
  }
  return { commit: merged.commit, url: builder.pull?.url };
}
