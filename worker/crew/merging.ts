// Brings approved work into its base branch: through a pull request where there is a forge, and otherwise here.

import { BothyError } from "../errors.ts";
import type { Issues, PullRequests } from "../forges/forge.ts";
import type { Author } from "../ledger/change-set.ts";
import type { Context } from "./context.ts";
import { commitWork, mergeApproval, onwards, standingOf } from "./phases.ts";
import type { Builder } from "./roster.ts";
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

/** The main checkout's ledger gives the builder's own files to it, and names who approved them. */
async function arrive({ host }: Context, builder: Builder, { from, commit }: Merged, approver: string): Promise<void> {
  const { repository, workspace } = host;
  const paths = (await repository.changes(from, commit)).map(({ path }) => path);
  const [author, approvedBy]: Author[] = [
    { kind: "agent", name: builder.name },
    { kind: "person", name: approver },
  ];
  await workspace.attribute(paths, { author: author as Author, approvedBy, reason: titleOf(builder) }, () =>
    repository.advance(builder, commit),
  );
}

/** Merges in the worktree. A conflict there goes to the builder, and so back through its gate. */
async function rehearse(context: Context, builder: Builder, onto: string): Promise<Merged> {
  const made = await context.host.repository.prepareMerge(builder, onto, builder.name, titleOf(builder));
  if ("commit" in made) return made;
  const files = made.conflicts.join(", ");
  const text = `${builder.base} has moved on, and has been merged into your worktree. Resolve the conflicts in ${files}, keeping what both sides meant, and run the tests.`;
  await giveTurn(context, builder, { text }, { round: 0 });
  throw new BothyError(
    "gate-moved",
    `${builder.branch} conflicts with ${builder.base} in ${files}. ${builder.name} is resolving that, and will come back to its gate.`,
  );
}

async function mergeHere(context: Context, builder: Builder, approver: string): Promise<Merged> {
  const merged = await rehearse(context, builder, await context.host.repository.tip(builder, false));
  await arrive(context, builder, merged, approver);
  return merged;
}

async function mergeOnForge(
  context: Context,
  builder: Builder,
  pulls: PullRequests,
  id: string,
  head: string,
  approver: string,
): Promise<Merged> {
  const { repository } = context.host;
  let from = await repository.mergeBase(builder, head);
  if ((await pulls.view(id)).state !== "merged") {
    from = await repository.tip(builder, true);
    // What others have merged there is not this builder's work.
    await repository.advance(builder, from).catch(() => undefined);
    await rehearse(context, builder, from);
    // It may have new commits that end in the approved tree.
    await repository.push(builder, head);
    await pulls.merge(id, head);
  }
  const merged = { from, commit: await repository.tip(builder, true) };
  // The forge has it now, whatever is in the way here.
  await arrive(context, builder, merged, approver).catch((error: Error) =>
    context.roster.notify(builder, `It is merged, but ${builder.base} here was not updated: ${error.message}`),
  );
  return merged;
}

async function mergeApproved(context: Context, builder: Builder): Promise<Merged> {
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
  const { pulls } = await host.forge();
  const merged =
    pulls && builder.pull
      ? await mergeOnForge(context, builder, pulls, builder.pull.id, head.commit, approval.by)
      : await mergeHere(context, builder, approval.by);
  await roster.change(builder, { merged });
  return merged;
}

/** After a crash, asking again finishes what follows the merge. */
export async function merge(context: Context, builder: Builder): Promise<{ commit: string; url?: string }> {
  const { host, roster } = context;
  const merged = builder.merged ?? (await mergeApproved(context, builder));
  if (!builder.merged || builder.state === "approved") {
    await host.repository.follow(builder, merged.commit);
    if (builder.issue && !(await host.forge()).issues)
      await closeTask(host.workspace, builder.issue, { kind: "agent", name: builder.name });
    await roster.change(builder, onwards({ ...builder, merged }, await standingOf(context, builder, merged.commit)));
  }
  return { commit: merged.commit, url: builder.pull?.url };
}
