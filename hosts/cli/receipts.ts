// Lays out receipts and proposals for a terminal.

import type { Author } from "../../worker/ledger/change-set.ts";
import type { Change, Receipt } from "../../worker/workspace/receipts.ts";
import type { ProposalSummary } from "../../worker/workspace/review.ts";
import { partLine } from "./diff.ts";
import { counted, listed, oneLine, paint, print, printable } from "./output.ts";

const MAX_LISTED = 20;
const MAX_REASON_LINES = 4;

function authorText({ kind, name, run }: Author): string {
  if (kind !== "agent") return name;
  return `${name} (agent${run === undefined ? "" : `, run ${run}`})`;
}

export function localTime(time: string): string {
  const date = new Date(time);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16).replace("T", " ");
}

function changeLines(changes: readonly Change[]): string[] {
  const renamed = new Set(changes.map(({ from }) => from));
  const groups = new Map<string, number>();
  const lines: string[] = [];
  for (const { path, change, from, group, merged, parts, before, after } of changes) {
    if (change === "removed" && renamed.has(path)) continue;
    if (group !== undefined && group !== path && changes.length > 1) {
      groups.set(group, (groups.get(group) ?? 0) + 1);
      continue;
    }
    const name = `${from === undefined ? "" : `${from} → `}${path}${(after ?? before)?.kind === "folder" ? "/" : ""}`;
    lines.push(`${change.padEnd(8)}${name}${merged ? " (merged)" : ""}`);
    for (const part of parts ?? []) lines.push(`  ${partLine(part)}`);
  }
  const rest = lines.length > MAX_LISTED ? [`… and ${(lines.length - MAX_LISTED).toLocaleString("en")} more`] : [];
  const summaries = Array.from(groups, ([folder, count]) => `${counted(count, "change")} in ${folder}/`);
  return [...lines.slice(0, MAX_LISTED), ...rest, ...summaries];
}

function printEntry(
  entry: Receipt | ProposalSummary,
  remarks: readonly (string | undefined)[],
  listsChanges: boolean,
): void {
  const remark = remarks.filter(Boolean).map((text) => paint("cyan", oneLine(text as string)));
  print(
    [paint("yellow", entry.id), paint("dim", localTime(entry.time)), oneLine(authorText(entry.author)), ...remark].join(
      "  ",
    ),
  );
  const reason = entry.reason.trim().split(/\r?\n/);
  for (const line of reason.slice(0, MAX_REASON_LINES)) print(`    ${printable(line)}`);
  if (reason.length > MAX_REASON_LINES) print(`    … ${counted(reason.length - MAX_REASON_LINES, "more line")}`);
  if (listsChanges) for (const line of changeLines(entry.changes)) print(paint("dim", `      ${oneLine(line)}`));
}

export function printReceipts(receipts: readonly Receipt[], listsChanges = true): void {
  receipts.forEach((receipt, index) => {
    const { approvedBy, undoneBy } = receipt;
    if (index > 0) print();
    printEntry(
      receipt,
      [approvedBy && `approved by ${approvedBy.name}`, undoneBy && `undone by ${undoneBy}`],
      listsChanges,
    );
  });
}

export function printProposal(proposal: ProposalSummary, listsChanges: boolean): void {
  printEntry(proposal, [proposal.message], listsChanges);
}

export function heldBackNotice(paths: readonly string[]): string {
  return [
    `These could not be written here: ${listed(paths)}. The room still has them.`,
    "Close any that is open. Rename, in the app, any whose name this computer refuses or takes for another's.",
  ].join("\n");
}
