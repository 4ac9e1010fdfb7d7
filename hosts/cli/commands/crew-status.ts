// `bothy crew status`. It reads the database, so it needs no hub.

import type { BuilderView, MemberView } from "../../../worker/crew/api.ts";
import { needsPerson } from "../../../worker/crew/grouping.ts";
import { BothyError } from "../../../worker/errors.ts";
import { mainCheckoutOf } from "../../node/crew/git.ts";
import { storedStatus } from "../../node/crew/places.ts";
import { EXIT, type Invocation } from "../invocation.ts";
import { notice, oneLine, paint, print, printable, printJson } from "../output.ts";
import { withWorkspace } from "../workspace.ts";

type Listed = MemberView & Partial<BuilderView>;

const stateOf = ({ state, gate }: Listed): string => (gate ? `at gate ${gate.name}` : state);

function costOf({ cost, tokens }: Listed): string {
  if (cost) return cost.toFixed(2);
  return tokens > 0 ? `${Math.ceil(tokens / 1000)}k tokens` : "";
}

function nextStep({ name, state, gate, message }: Listed): string | undefined {
  if (gate) return `bothy crew diff ${name}, and then approve or reject`;
  if (state === "waiting" && message) return `bothy crew send ${name} ANSWER`;
  return {
    approved: `bothy crew merge ${name}`,
    failed: `bothy crew retry ${name}`,
    merged: `bothy crew cleanup ${name}`,
    paused: "bothy hub start",
  }[state as string];
}

function printTable(members: readonly Listed[]): void {
  const rows = members.map((each) => [
    each.name,
    each.phase ?? each.harness,
    stateOf(each),
    costOf(each),
    oneLine(each.title ?? each.model ?? ""),
  ]);
  const widths = (rows[0] ?? []).map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));
  members.forEach((member, index) => {
    const cells = (rows[index] as string[]).map((cell, column) => cell.padEnd(widths[column] ?? 0));
    print(
      cells
        .map((cell, column) => (column === 2 && needsPerson(member) ? paint("yellow", cell) : cell))
        .join("  ")
        .trimEnd(),
    );
    for (const line of [member.message?.split("\n")[0] ?? [], member.notices].flat())
      print(paint("dim", `  ${oneLine(line)}`));
  });
}

function printAll(member: Listed): void {
  const { name, title, protocol, phases, phase, approvals = [], reviews = [], gate, harness, model } = member;
  const facts = {
    State: stateOf(member),
    Phase: phases && `${phases.map((each) => (each === phase ? `[${each}]` : each)).join(" → ")} (${protocol})`,
    Agent: [harness, model, member.isReadOnly && "read-only", costOf(member)].filter(Boolean).join(", "),
    Architect: member.architect,
    Branch: member.branch,
    Worktree: member.worktree,
    "Pull request": member.pullRequest,
    "Dev server": member.devServer,
    Approved: approvals.map((each) => `${each.gate} by ${each.by} at ${each.digest.slice(0, 12)}`).join("; "),
    Reviews: reviews.map(({ reviewer, verdict }) => `${reviewer}: ${verdict ?? "abstains"}`).join("; "),
    Next: nextStep(member),
  };
  print(paint("bold", oneLine([name, title].filter(Boolean).join(": "))));
  for (const [label, fact] of Object.entries(facts)) if (fact) print(`${label.padEnd(13)} ${oneLine(fact)}`);
  for (const text of [member.message ?? [], gate?.remarks ?? [], member.notices].flat()) print(`\n${printable(text)}`);
}

export async function status({ folder, args: [name], options }: Invocation<{ architects?: boolean }>): Promise<number> {
  const { architects, builders } = await withWorkspace(await mainCheckoutOf(folder).catch(() => folder), storedStatus);
  const one =
    name &&
    (name.startsWith("architect:") ? architects : builders).find((each) =>
      [each.name, each.id, `architect:${each.name}`].includes(name),
    );
  if (name && !one) throw new BothyError("no-agent", `Nobody here is called ${name}.`);
  const everyone = options.architects ? architects : builders;
  const listed = one ? [one] : everyone;
  if (options.json) printJson(listed);
  else if (one) printAll(one);
  else if (listed.length > 0) printTable(listed);
  else notice('There are no builders. Start one with: bothy crew spawn --task "…"');
  return EXIT.done;
}
