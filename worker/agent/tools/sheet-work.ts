// What the sheet tools do, and what they tell the model.

import { audit } from "../../sheets/audit.ts";
import { applyEdits } from "../../sheets/edit/apply.ts";
import type { SheetEdit } from "../../sheets/edit/edits.ts";
import { columnFilling } from "../../sheets/fill-column.ts";
import { deltaOf } from "../../sheets/merge/delta.ts";
import { labelAt, layoutPhrases } from "../../sheets/merge/describe.ts";
import { placeOfPart, type SheetVersion } from "../../sheets/merge/layout.ts";
import { description, matchesReport, type Report, rangeReport } from "../../sheets/report.ts";
import { cellData, exportSheet } from "../../sheets/sheets.ts";
import { valueText } from "../../sheets/values.ts";
import { cutToFit, landed, type ToolContext, type ToolOutcome } from "../tool.ts";

const MAX_LISTED = 30;
const MAX_FINDINGS = 100;

async function report(
  { view, redactor }: ToolContext,
  typed: string,
  show: (version: SheetVersion) => Report,
): Promise<ToolOutcome> {
  return { text: await cutToFit(await view.parted<SheetVersion>(await view.resolve(typed)).read(show), redactor) };
}

export function readCells(context: ToolContext, path: string, range: string): Promise<ToolOutcome> {
  return report(context, path, (version) => rangeReport(version, range));
}

export function describeSheet(context: ToolContext, path: string): Promise<ToolOutcome> {
  return report(context, path, description);
}

export function findCells(context: ToolContext, path: string, text: string, range?: string): Promise<ToolOutcome> {
  return report(context, path, (version) => matchesReport(version, text, range));
}

export async function auditSheet({ view }: ToolContext, typed: string): Promise<ToolOutcome> {
  const { version } = await view.parted<SheetVersion>(await view.resolve(typed)).peek();
  const findings = [...audit(version.document)];
  const lines = findings.slice(0, MAX_FINDINGS).map(({ cell, kind, detail }) => `${cell} (${kind}): ${detail}`);
  if (findings.length > MAX_FINDINGS) lines.push(`[Only ${MAX_FINDINGS} of ${findings.length} are shown.]`);
  return { text: lines.join("\n") || "No errors, broken patterns or hard-coded values were found." };
}

/** What was written, where it now is, and what its formulas came to. */
function account(base: SheetVersion, made: SheetVersion, now: SheetVersion): string {
  const delta = deltaOf(base, made);
  const written = delta.cells.filter(({ to }) => to);
  const lines = written.slice(0, MAX_LISTED).flatMap(({ part, to }) => {
    const place = placeOfPart(now.identities, part);
    if (!to || !place) return [];
    const meant = labelAt(made.document, to);
    const label = labelAt(now.document, place);
    const data = cellData(now.document, ...place);
    const caveat = data?.notCalculated ? ` (not calculated: ${data.notCalculated})` : "";
    const result = data?.formula ? ` → ${valueText(data.value)}${caveat}` : "";
    if (meant !== label) return [`${meant} is now ${label}, as others have moved it${result}`];
    return result ? [label + result] : [];
  });
  const done = [
    ...(written.length > 0 ? [`set ${written.length} cell${written.length > 1 ? "s" : ""}`] : []),
    ...layoutPhrases(delta),
  ];
  return [`Done${done.length > 0 ? `: ${done.join("; ")}` : ""}.`, ...lines].join("\n");
}

async function change(
  { view, receipt }: ToolContext,
  typed: string,
  plan: (base: SheetVersion) => { edits: readonly SheetEdit[]; evidence?: string },
): Promise<ToolOutcome> {
  const file = view.parted<SheetVersion>(await view.resolve(typed));
  const { landing, base, made } = await file.change((from) => {
    const { edits, evidence } = plan(from);
    return { version: applyEdits(from, edits), evidence, steps: edits };
  }, receipt);
  if (landing.outcome === "unchanged") return landed(landing, "Nothing needed changing.");
  const isMerged = landing.outcome === "committed" && landing.merged.length > 0;
  const outcome = landed(
    isMerged ? { ...landing, merged: [] } : landing,
    account(base, made, isMerged ? (await file.peek()).version : made),
  );
  const clashes = landing.outcome === "proposed" ? (landing.clashes ?? []) : [];
  const conflicts = clashes.map(({ label, why, base, current, proposed }) => ({
    cell: label,
    why,
    read: base ?? null,
    now: current ?? null,
    yours: proposed ?? null,
  }));
  return {
    ...outcome,
    landing,
    text: outcome.text + (conflicts.length > 0 ? `\n${JSON.stringify({ conflicts })}` : ""),
  };
}

export function edit(
  context: ToolContext,
  path: string,
  edits: readonly SheetEdit[],
  evidence?: string,
): Promise<ToolOutcome> {
  return change(context, path, () => ({ edits, evidence }));
}

export async function exportTo(
  { view, receipt }: ToolContext,
  path: string,
  to: string,
  sheet?: string,
): Promise<ToolOutcome> {
  const landing = await exportSheet(view, await view.resolve(path), await view.resolve(to), { ...receipt, sheet });
  return { ...landed(landing, `Wrote ${to}.`), landing };
}

export function fillColumn(context: ToolContext, path: string, column: string, formula?: string): Promise<ToolOutcome> {
  return change(context, path, ({ document }) => columnFilling(document, column, formula));
}
