// A person's decisions about a builder: opening its gate, sending it back, and taking it back to a phase.

import { BothyError } from "../errors.ts";
import type { Author } from "../ledger/change-set.ts";
import type { Approval, BuilderDiff } from "./api.ts";
import { type Context, decide } from "./context.ts";
import type { Builder, Shown } from "./member-record.ts";
import { offer } from "./merging.ts";
import { commitWork, digestOf, FRESH_PHASE, onwards, standingOf } from "./phases.ts";
import { giveTurn } from "./turns.ts";

const MAX_SHOWN = 100;

export const elementOf = ({ id }: Pick<Builder, "id">, part: string): string => `@crew/${id}/${part}`;

function gateOf({ gate, state, name }: Builder): NonNullable<Builder["gate"]> {
  if (gate && state === "waiting") return gate;
  throw new BothyError(
    "no-gate",
    `${name} waits at no gate: it is ${state === "waiting" ? "waiting for an answer" : state}.`,
  );
}

/** All that it has changed since the merge base, committed or not. */
export async function diffOf(context: Context, builder: Builder): Promise<BuilderDiff> {
  const { repository } = context.host;
  const head = await repository.snapshot(builder);
  const [from, to] = builder.merged
    ? [builder.merged.from, builder.merged.commit]
    : [await repository.mergeBase(builder, head.commit), head.commit];
  return {
    from,
    to,
    files: await repository.changes(from, to),
    digest: await digestOf(context, head, builder.gate?.document),
  };
}

export const shownTo = ({ shown = [] }: Builder, person: string, client?: string): Shown | undefined =>
  shown.find((each) => each.person === person && each.client === client);

export async function noteShown({ roster }: Context, { id }: Builder, now: Shown): Promise<void> {
  const builder = roster.get<Builder>(id);
  const earlier = shownTo(builder, now.person, now.client);
  if (earlier?.digest === now.digest) return;
  const others = builder.shown?.filter((each) => each !== earlier) ?? [];
  await roster.change(builder, { shown: [...others, now].slice(-MAX_SHOWN) });
}

/** `seen` is the digest of what the person was shown, if they were. */
export async function approve(context: Context, builder: Builder, by: Author, seen?: string): Promise<Approval> {
  const { host, roster } = context;
  const gate = gateOf(builder);
  const head = await commitWork(context, builder);
  const digest = await digestOf(context, head, gate.document);
  // Whoever has read the change since, such as a person who commented on the plan, may approve the document as it now
  // is.
  if (digest !== gate.digest && !(gate.document && digest === seen)) {
    await roster.change(builder, { state: "queued", todo: "judge" });
    throw new BothyError(
      "gate-moved",
      `${builder.name}'s work has changed since it was checked, so it is being checked again.`,
    );
  }
  if (seen !== undefined && seen !== digest)
    throw new BothyError("gate-moved", `${builder.name}'s work has changed since you were shown it.`);

  const standing = await standingOf(context, builder, head.commit);
  const earlier = builder.approvals.find((each) => gate.hasLapsed && each.document === gate.document);
  const approval = {
    gate: gate.name,
    phase: earlier?.phase ?? builder.phase,
    digest,
    document: gate.document,
    by: by.name,
    time: new Date().toISOString(),
  };
  const isOffered = standing.phase.merges && gate.name === standing.phase.gate && !gate.hasLapsed;
  await decide(
    host.workspace,
    elementOf(builder, gate.name),
    { digest },
    by,
    `Approve the gate ${gate.name} of ${builder.name}, at ${digest}`,
    true,
  );
  const pull = isOffered ? await offer(context, builder, head.commit) : builder.pull;
  const next: Partial<Builder> = gate.hasLapsed
    ? { gate: undefined, shown: undefined, todo: "judge", state: "queued" }
    : onwards(builder, standing);
  await roster.change(builder, {
    ...next,
    pull,
    approvals: [...builder.approvals.filter((each) => each !== earlier), approval],
  });
  return approval;
}

export async function reject(context: Context, builder: Builder, by: Author, reason?: string): Promise<void> {
  const name = builder.state === "approved" ? (builder.approvals.at(-1) as Approval).gate : gateOf(builder).name;
  await decide(
    context.host.workspace,
    elementOf(builder, name),
    { isRejected: true },
    by,
    `Send ${builder.name} back from the gate ${name}`,
  );
  const approvals = builder.approvals.filter((each) => each.gate !== name || each.phase !== builder.phase);
  // Others may not know that it went back, so what they saw still limits what they can approve.
  const shown = builder.shown?.filter(({ person }) => person !== by.name);
  const change = { gate: undefined, shown, round: 0, approvals };
  // With nothing to go on, another try would only spend money.
  if (!reason)
    await context.roster.change(builder, {
      ...change,
      state: "waiting",
      message: `${by.name} rejected its work. Send it what to change, or clean it up.`,
    });
  else
    await giveTurn(
      context,
      builder,
      { text: `${by.name}, a person, has sent your work back from the gate ${name}:\n\n${reason}`, request: reason },
      change,
    );
}

/** The files go back in a new commit, so what was done since stays in the branch's history. */
export async function rollBack(context: Context, builder: Builder, by: Author, phase: string): Promise<void> {
  const { host, roster } = context;
  const start = builder.starts[phase] as string;
  const kept = builder.phases.slice(0, builder.phases.indexOf(phase));
  await host.terminals.end(builder.id);
  await commitWork(context, builder);
  await host.repository.restore(builder, start);
  await host.repository.commit(builder, builder.name, `Go back to the phase ${phase}`);
  await decide(
    host.workspace,
    elementOf(builder, "phase"),
    phase,
    by,
    `Take ${builder.name} back to the phase ${phase}`,
  );
  await roster.change(builder, {
    ...FRESH_PHASE,
    phase,
    hasFinished: undefined,
    // It would otherwise remember files that are no longer there.
    session: undefined,
    turn: undefined,
    starts: Object.fromEntries(Object.entries(builder.starts).filter(([name]) => kept.includes(name))),
    approvals: builder.approvals.filter((approval) => kept.includes(approval.phase)),
  });
}
