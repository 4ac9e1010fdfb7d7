// Takes a builder through its protocol, a step at a time. Each step ends in one write, so any can follow a crash.

import { BothyError } from "../errors.ts";
import type { Approval, ChangedFile } from "./api.ts";
import { hasNoModel } from "./built-in.ts";
import { failureOf, runChecks } from "./checks.ts";
import { consult } from "./consult.ts";
import { type Context, inWorkspace } from "./context.ts";
import type { Builder } from "./member-record.ts";
import type { Head } from "./ports.ts";
import { readGuidance, readProtocol } from "./project.ts";
import { mendingPrompt, named, phasePrompt } from "./prompts.ts";
import { DOCUMENTS, type Phase, type Protocol, stepsIn } from "./protocols.ts";
import { giveTurn, listed } from "./turns.ts";

const CONFLICT_MARKER = /^\+<{7} /m;

export interface Standing {
  readonly protocol: Protocol;
  readonly phase: Phase;
  /** Of the plan, for a phase that follows it. */
  readonly steps: readonly string[];
}

export async function standingOf({ host }: Context, builder: Builder, commit: string): Promise<Standing> {
  const protocol = await readProtocol(host.workspace, builder.protocol);
  const phase = protocol.phases.find(({ name }) => name === builder.phase);
  if (!phase)
    throw new BothyError("bad-settings", `The protocol ${builder.protocol} no longer has a phase ${builder.phase}.`);
  const plan = phase.followsPlan ? await host.repository.fileAt(commit, named(DOCUMENTS.plan, builder)) : undefined;
  return { protocol, phase, steps: stepsIn(plan?.text ?? "") };
}

export function commitWork({ host }: Context, builder: Builder): Promise<Head> {
  const step = builder.step > 0 ? `, step ${builder.step + 1}` : "";
  return host.repository.commit(builder, builder.name, `${builder.title}\n\nPhase: ${builder.phase}${step}`);
}

/** What an approval names: the document if it is about one, and otherwise the whole tree. */
export async function digestOf(
  { host }: Context,
  { commit, tree }: Head,
  document: string | undefined,
): Promise<string> {
  return document === undefined ? tree : ((await host.repository.fileAt(commit, document))?.id ?? "missing");
}

/** The approval that lets the work be merged, if it has one. */
export const mergeApproval = ({ approvals, phase, merged }: Builder, standing: Phase): Approval | undefined =>
  standing.merges && !merged
    ? approvals.find((approval) => approval.phase === phase && approval.gate === standing.gate)
    : undefined;

const NO_GATE = { gate: undefined, shown: undefined, round: 0, message: undefined };
export const FRESH_PHASE = { ...NO_GATE, step: 0, reviews: [], todo: "prompt", state: "queued" } as const;

/** What follows the end of this step or phase. */
export function onwards(builder: Builder, { protocol, phase, steps }: Standing): Partial<Builder> {
  const next = protocol.phases[protocol.phases.indexOf(phase) + 1];
  if (builder.step + 1 < steps.length) return { ...NO_GATE, step: builder.step + 1, todo: "prompt", state: "queued" };
  if (phase.merges && !builder.merged) return { ...NO_GATE, todo: undefined, state: "approved" };
  if (next) return { ...FRESH_PHASE, phase: next.name };
  return { ...NO_GATE, todo: undefined, hasFinished: true, state: builder.merged ? "merged" : "done" };
}

export async function setUp({ host, roster }: Context, builder: Builder, signal: AbortSignal): Promise<void> {
  const { setup = [], isTrusted } = await host.settings();
  if (setup.length > 0 && !isTrusted)
    await roster.notify(
      builder,
      "Set-up commands were skipped, since this repository is not trusted. " +
        "Put them in .bothy/settings.json, and run `bothy trust`.",
    );
  for (const command of isTrusted ? setup : []) {
    host.terminals.write(builder.id, `$ ${command}\n`);
    const result = await host.runOnHost(builder, command, signal, true);
    signal.throwIfAborted();
    if (result.exitCode !== 0) throw new BothyError("crew-failed", failureOf({ command, ...result }));
  }
  await roster.change(builder, { todo: "prompt" });
}

export async function beginPhase(context: Context, builder: Builder): Promise<void> {
  const { host } = context;
  const { commit } = await commitWork(context, builder);
  const { protocol, phase, steps } = await standingOf(context, builder, commit);
  if (phase.document && hasNoModel(builder))
    throw new BothyError("model-choice", `The phase ${phase.name} needs a language model.`);
  const text = phasePrompt(builder, phase, steps[builder.step], await readGuidance(host.workspace));
  host.terminals.write(builder.id, `\n── ${[phase.name, steps[builder.step]].filter(Boolean).join(": ")} ──\n`);
  const change = {
    starts: { [phase.name]: commit, ...builder.starts },
    phases: protocol.phases.map(({ name }) => name),
    todo: undefined,
  };
  await giveTurn(context, builder, { text, request: phase.builds ? builder.brief : undefined }, change);
}

/** What an approval of the merge would let through, though the diff does not show it. */
async function unseenIn(
  { host }: Context,
  builder: Builder,
  head: Head,
  files: readonly ChangedFile[],
): Promise<string[]> {
  const hidden = files.filter(({ patch, change }) => !patch && change !== "removed").map(({ path }) => path);
  const count = await host.repository.unpushed(builder, head.commit);
  const isPushed = count > 0 && (await host.forge().catch(() => undefined))?.pulls;
  return [
    ...(hidden.length > 0
      ? [`The diff shows no lines of these empty, binary or secret files: ${listed(hidden)}.`]
      : []),
    ...(isPushed
      ? [`Approving also pushes commits of ${builder.base} that origin lacks (${count}), which are not in the diff.`]
      : []),
  ];
}

async function problemsOf(
  context: Context,
  builder: Builder,
  head: Head,
  phase: Phase,
  signal: AbortSignal,
): Promise<[problems: string[], remarks: string[]]> {
  const { repository } = context.host;
  const document = phase.document && named(phase.document, builder);
  if (document && !(await repository.fileAt(head.commit, document))?.text.trim())
    return [[`${document} has not been written.`], []];
  const files = phase.merges
    ? await repository.changes(await repository.mergeBase(builder, head.commit), head.commit)
    : undefined;
  if (files?.length === 0) return [["Your branch has no changes."], []];
  const unresolved =
    files
      ?.filter(({ patch }) => CONFLICT_MARKER.test(patch))
      .map(({ path }) => `${path} still has conflict markers.`) ?? [];
  if (unresolved.length > 0) return [unresolved, []];
  const checked = await runChecks(context, builder, phase, signal);
  const passed = checked.filter(({ exitCode }) => exitCode === 0).map(({ command }) => `\`${command}\` passed.`);
  const none =
    checked.length === 0 && (phase.builds || phase.merges) ? ["No checks ran, since the project sets none."] : [];
  const unseen = files ? await unseenIn(context, builder, head, files) : [];
  return [checked.filter(({ exitCode }) => exitCode !== 0).map(failureOf), [...passed, ...none, ...unseen]];
}

async function wait(
  context: Context,
  builder: Builder,
  head: Head,
  gate: Omit<NonNullable<Builder["gate"]>, "digest" | "tree">,
): Promise<void> {
  const held = await inWorkspace(context, builder, (workspace) => workspace.review.list());
  const remarks = [
    ...gate.remarks,
    ...(head.leftOut.length > 0
      ? [`Secret files and inner repositories are not committed: ${head.leftOut.join(", ")}.`]
      : []),
    ...(held.length > 0
      ? [`Some changes need you and are not part of this. See: bothy -C "${builder.worktree}" review`]
      : []),
  ];
  const digest = await digestOf(context, head, gate.document);
  context.host.terminals.write(builder.id, `\nIt waits for a person at the gate ${gate.name}.\n`);
  await context.roster.change(builder, {
    gate: { ...gate, remarks, digest, tree: head.tree },
    todo: undefined,
    state: "waiting",
  });
}

/** An approved document that has changed since goes back to the person. */
async function lapsedIn(context: Context, { approvals }: Builder, head: Head): Promise<Approval | undefined> {
  for (const approval of approvals)
    if (approval.document && (await digestOf(context, head, approval.document)) !== approval.digest) return approval;
  return undefined;
}

/** After a turn: the phase ends, goes round again, or waits for a person. */
export async function judge(context: Context, builder: Builder, signal: AbortSignal): Promise<unknown> {
  const { roster } = context;
  const head = await commitWork(context, builder);
  const standing = await standingOf(context, builder, head.commit);
  const { protocol, phase, steps } = standing;
  const approval = mergeApproval(builder, phase);
  // A message that changed nothing leaves it where it was.
  if (builder.gate?.tree === head.tree) return roster.change(builder, { todo: undefined, state: "waiting" });
  if (approval?.digest === head.tree || (phase.merges && builder.merged) || builder.hasFinished)
    return roster.change(builder, onwards(builder, standing));
  await roster.change(builder, {
    state: "checking",
    gate: undefined,
    reports: phase.reports ? { ...builder.reports, [phase.name]: builder.reply ?? "" } : builder.reports,
    approvals: builder.approvals.filter((each) => each !== approval),
  });

  const lapsed = await lapsedIn(context, builder, head);
  if (lapsed) {
    const remarks = [`${lapsed.document} has changed since ${lapsed.by} approved it.`];
    return wait(context, builder, head, { name: lapsed.gate, document: lapsed.document, remarks, hasLapsed: true });
  }
  const document = phase.document && named(phase.document, builder);
  const [problems, remarks] = await problemsOf(context, builder, head, phase, signal);
  let isUnreviewed = false;
  if (problems.length === 0 && phase.isReviewed) {
    await roster.change(builder, { state: "reviewing" });
    const documentKind = phase.document === DOCUMENTS.spec ? "spec" : "plan";
    const subject = document ? documentKind : "diff";
    const reviews = await consult(
      context,
      builder,
      { subject, document, commit: head.commit, step: steps[builder.step] },
      signal,
    );
    await roster.change(builder, { reviews });
    for (const { reviewer, verdict, text } of reviews)
      if (verdict === "REQUEST_CHANGES") problems.push(`The reviewer ${reviewer} says:\n${text}`);
    isUnreviewed = reviews.every(({ verdict }) => !verdict);
    if (isUnreviewed) remarks.push("No reviewer gave a verdict, so it has not been reviewed.");
  }
  if (problems.length > 0 && builder.round < protocol.maxRounds && !hasNoModel(builder) && !builder.isReadOnly)
    return giveTurn(context, builder, { text: mendingPrompt(problems) }, { round: builder.round + 1, todo: undefined });
  const own = builder.step + 1 >= steps.length ? phase.gate : undefined;
  if (!own && problems.length === 0 && !isUnreviewed) return roster.change(builder, onwards(builder, standing));
  const limit = problems.length > 0 ? ["It has used its rounds of mending, and this remains:", ...problems] : [];
  return wait(context, builder, head, { name: own ?? "review", document, remarks: [...remarks, ...limit] });
}
