// `bothy sheet`

import { readFileSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { BothyError } from "../../../worker/errors.ts";
import { areaName, quotedSheet, WHOLE_SHEET } from "../../../worker/sheets/address.ts";
import { audit as findingsIn } from "../../../worker/sheets/audit.ts";
import type { CsvOptions } from "../../../worker/sheets/csv/read.ts";
import { editOf, type SheetAction } from "../../../worker/sheets/edit/actions.ts";
import { applyEdits } from "../../../worker/sheets/edit/apply.ts";
import type { SheetEdit } from "../../../worker/sheets/edit/edits.ts";
import { exported } from "../../../worker/sheets/export.ts";
import { MAX_SHEET_BYTES } from "../../../worker/sheets/kinds.ts";
import { firstLayout } from "../../../worker/sheets/merge/layout.ts";
import { type OpenOptions, openWorkbook } from "../../../worker/sheets/open.ts";
import { cellsOf, editSheet } from "../../../worker/sheets/sheets.ts";
import {
  labelOf,
  type Range,
  rangeOf,
  type Sheet,
  sheetIndex,
  type Workbook,
} from "../../../worker/sheets/workbook.ts";
import type { Landing } from "../../../worker/workspace/view.ts";
import { EXIT, type Invocation } from "../invocation.ts";
import { counted, notice, oneLine, paint, print, printJson } from "../output.ts";
import { sheetTable } from "../sheet-table.ts";
import { withWorkspace, workspacePath } from "../workspace.ts";

interface Choice extends CsvOptions {
  readonly sheet?: string;
  readonly range?: string;
}

const MAX_NOTICES = 10;
const PRINTED_AT_ONCE = 20_000;

function csvOptions({ separator: given, decimal, dates, encoding }: CsvOptions): CsvOptions | undefined {
  const separator = given === "\\t" || given === "tab" ? "\t" : given;
  if (separator !== undefined && !/^[^"\r\n]$/.test(separator))
    throw new BothyError("usage", "A separator is one character.");
  return (separator ?? decimal ?? dates ?? encoding) ? { separator, decimal, dates, encoding } : undefined;
}

function bytesOf(folder: string, typed: string): Uint8Array {
  const stats = statSync(resolve(folder, typed), { throwIfNoEntry: false });
  if (!stats?.isFile()) throw new BothyError("no-file", `There is no file at ${typed}.`);
  if (stats.size > MAX_SHEET_BYTES)
    throw new BothyError("too-large", `${typed} is over 100 MiB, so it cannot be opened as a sheet.`);
  return readFileSync(resolve(folder, typed));
}

function open(folder: string, typed: string, options: OpenOptions): Workbook {
  const book = openWorkbook(bytesOf(folder, typed), typed, {
    ...csvOptions(options),
    recalculates: options.recalculates,
  });
  for (const line of book.notices) notice(oneLine(line));
  return book;
}

function rangesOf(book: Workbook, { sheet, range }: Choice): Range[] {
  if (range !== undefined) return [rangeOf(book, sheet === undefined ? range : `${quotedSheet(sheet)}!${range}`)];
  return (sheet === undefined ? [...book.sheets.keys()] : [sheetIndex(book, sheet)]).map((index) => ({
    sheet: index,
    area: WHOLE_SHEET,
  }));
}

export async function show({
  folder,
  args: [typed = ""],
  options,
}: Invocation<Choice & { recalc?: boolean; formulas?: boolean }>): Promise<number> {
  const book = open(folder, typed, { ...options, recalculates: options.recalc });
  const ranges = rangesOf(book, options);
  const problems: string[] = [];
  // A million cells are written as they are made, a line each.
  let lines: string[] = [];
  for (const [at, range] of ranges.entries()) {
    const sheet = book.sheets[range.sheet] as Sheet;
    let comma = "";
    if (options.json)
      lines.push(`${at === 0 ? '{"sheets": [' : ","}\n{"name": ${JSON.stringify(sheet.name)}, "cells": {`);
    for (const [name, data] of cellsOf(book, range, !options.json)) {
      if (data.notCalculated)
        problems.push(`${labelOf(book, range.sheet, name)} was not calculated. ${data.notCalculated}`);
      if (!options.json) continue;
      if (lines.push(`${comma}\n  "${name}": ${JSON.stringify(data)}`) > PRINTED_AT_ONCE)
        process.stdout.write(lines.splice(0).join(""));
      comma = ",";
    }
    if (options.json) lines.push("\n}}");
    else {
      const drawings = sheet.drawings.map(({ kind, title, area }) =>
        paint("dim", oneLine(`[${kind} at ${areaName(area)}: ${title}]`)),
      );
      const heading =
        book.file.kind === "csv" ? [] : [paint("bold", oneLine(sheet.name)) + (sheet.isHidden ? " (hidden)" : "")];
      lines = [
        ...lines,
        ...(at > 0 ? [""] : []),
        ...heading,
        ...sheetTable(book, sheet, range.area, options.formulas ?? false),
        ...drawings,
      ];
    }
  }
  print(options.json ? `${lines.join("")}\n], "notices": ${JSON.stringify(book.notices)}}` : lines.join("\n"));
  for (const line of problems.slice(0, MAX_NOTICES)) notice(oneLine(line));
  if (problems.length > MAX_NOTICES)
    notice(
      `Nor ${problems.length - MAX_NOTICES > 1 ? "were" : "was"} ${counted(problems.length - MAX_NOTICES, "other")}.`,
    );
  await noticeLostEdits(folder, typed);
  return EXIT.done;
}

/** Another program may have saved an older copy over what was written through Bothy. */
async function noticeLostEdits(folder: string, typed: string): Promise<void> {
  const name = resolve(folder, typed);
  const waiting = await withWorkspace(folder, (workspace) => workspace.review.list()).catch(() => []);
  for (const { id, message, changes } of waiting) {
    if (changes.some(({ path }) => resolve(folder, path) === name))
      notice(oneLine(`${message} See \`bothy review show ${id}\`.`));
  }
}

function report(landing: Landing, done: string, json: boolean | undefined): number {
  if (json) printJson(landing);
  else if (landing.outcome === "committed") print(oneLine(`${done} (commit ${landing.commit})`));
  else notice(oneLine(landing.outcome === "unchanged" ? "It was already so." : landing.message));
  if (landing.outcome === "refused") return EXIT.failed;
  return landing.outcome === "proposed" ? EXIT.waiting : EXIT.done;
}

interface EditFlags extends CsvOptions {
  readonly reason?: string;
}

function landEdit(
  { folder, args: [typed = ""], options }: Invocation<EditFlags>,
  edit: SheetEdit,
  reason: string,
): Promise<Landing> {
  return withWorkspace(folder, async (workspace) => {
    const view = await workspace.view();
    const path = await view.resolve(workspacePath(folder, typed));
    if (!(await view.stat(path))) {
      if (edit.op !== "set") throw new BothyError("no-file", `There is no file at ${typed}.`);
      if (!options.json) notice(oneLine(`There was no ${typed}, so it is new.`));
    }
    if (!csvOptions(options)) return editSheet(view, path, [edit], { reason, isCommand: true });
    // The ledger reads a file with no options, so this is a write of the whole of it.
    const base = bytesOf(folder, path);
    const book = openWorkbook(base, path, csvOptions(options));
    const { document } = applyEdits({ document: book, identities: firstLayout(book) }, [edit]);
    return view.land([{ op: "write", path, content: document.file.save(document), base }], { reason, isCommand: true });
  });
}

export async function set(invocation: Invocation<EditFlags>): Promise<number> {
  const [typed, cell = "", value = ""] = invocation.args;
  const { reason = `Set ${cell}`, json } = invocation.options;
  return report(await landEdit(invocation, { op: "set", cell, value }, reason), `Set ${cell} in ${typed}`, json);
}

interface ActionFlags extends EditFlags {
  readonly to?: string;
  readonly by?: readonly string[];
  readonly width?: string;
  readonly format?: string;
  readonly bold?: boolean;
}

const sortKey = (typed: string): { column: string; descending: boolean } => ({
  column: typed.replace(/:desc$/, ""),
  descending: typed.endsWith(":desc"),
});

export async function edit(invocation: Invocation<ActionFlags>): Promise<number> {
  const [typed, action, range = ""] = invocation.args;
  const { to, by, width, format = null, bold = null, reason = `${action} ${range}`, json } = invocation.options;
  const asked = editOf({
    action: action as SheetAction["action"],
    range,
    to,
    by: by?.map(sortKey),
    width: width === undefined ? undefined : Number(width),
    style: format || bold ? { format, bold } : undefined,
  });
  return report(await landEdit(invocation, asked, reason), `Changed ${typed}`, json);
}

export async function audit({ folder, args: [typed = ""], options }: Invocation<Choice>): Promise<number> {
  const book = open(folder, typed, options);
  const findings = [...findingsIn(book, options.sheet === undefined ? undefined : sheetIndex(book, options.sheet))];
  if (options.json) printJson(findings);
  else if (findings.length === 0) notice("No errors, broken patterns or hard-coded values were found.");
  else
    for (const { cell, kind, detail } of findings)
      print(`${oneLine(cell)}  ${paint("yellow", kind)}  ${oneLine(detail)}`);
  return EXIT.done;
}

export async function exportTo({
  folder,
  args: [typed = "", output = ""],
  options,
}: Invocation<Choice>): Promise<number> {
  const book = open(folder, typed, options);
  const content = exported(book, sheetIndex(book, options.sheet), output);
  const landing = await withWorkspace(folder, async (workspace) => {
    const view = await workspace.view();
    return view.land([{ op: "write", path: await view.resolve(workspacePath(folder, output)), content }], {
      reason: `Export ${typed}`,
      isCommand: true,
    });
  });
  return report(landing, `Wrote ${output}`, options.json);
}
