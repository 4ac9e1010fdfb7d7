// Workbooks outside any workspace, and LibreOffice as a second opinion on them.

import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { WHOLE_SHEET } from "../../worker/sheets/address.ts";
import { applyEdits } from "../../worker/sheets/edit/apply.ts";
import type { Input, SheetEdit } from "../../worker/sheets/edit/edits.ts";
import { firstLayout } from "../../worker/sheets/merge/layout.ts";
import { type OpenOptions, openWorkbook } from "../../worker/sheets/open.ts";
import { cellsOf } from "../../worker/sheets/sheets.ts";
import type { Workbook } from "../../worker/sheets/workbook.ts";
import { findProgram } from "../support/programs.ts";
import { scratchFolder } from "../support/scratch.ts";

export const set = (cell: string, value: Input): SheetEdit => ({ op: "set", cell, value });
export const open = (content: string | Uint8Array, path = "a.xlsx", options?: OpenOptions) =>
  openWorkbook(typeof content === "string" ? new TextEncoder().encode(content) : content, path, options);
export const edited = (book: Workbook, ...edits: SheetEdit[]) =>
  applyEdits({ document: book, identities: firstLayout(book) }, edits).document;
export const saved = (book: Workbook) => book.file.save(book);
export const bookOf = (rows: Input[][], ...edits: SheetEdit[]) =>
  edited(open(""), { op: "set-rows", cell: "A1", rows }, ...edits);
export const cells = (book: Workbook, sheet = 0) => Object.fromEntries(cellsOf(book, { sheet, area: WHOLE_SHEET }));
export const values = (book: Workbook, sheet = 0) =>
  Object.fromEntries(Object.entries(cells(book, sheet)).map(([name, { value }]) => [name, value]));

export function isNear(a: unknown, b: unknown, tolerance = 1e-9) {
  return (
    a === b || (typeof a === "number" && typeof b === "number" && Math.abs(a - b) <= tolerance * Math.abs(a) + 1e-15)
  );
}

/** The public files of one kind, by name. They are not part of the project, and may be absent. */
export function publicFiles(kind: string, extension: string) {
  const folder = fileURLToPath(new URL(`../../../shared/data/${kind}`, import.meta.url));
  if (!existsSync(folder)) console.warn(`Skipped: the public ${kind} files are not in ../shared/data.`);
  const names = existsSync(folder)
    ? readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(extension))
    : [];
  return new Map(names.sort().map((name) => [name as string, readFileSync(join(folder, name))]));
}

export const soffice = findProgram("soffice", "libreoffice");

/** Each file as LibreOffice saves it again, having calculated every formula itself. */
export function throughLibreOffice(files: Record<string, Uint8Array>) {
  const always =
    '<item oor:path="/org.openoffice.Office.Calc/Formula/Load"><prop oor:name="OOXMLRecalcMode"><value>0</value></prop></item>';
  const settings = `<oor:items xmlns:oor="http://openoffice.org/2001/registry">${always}</oor:items>`;
  const [folder, home] = [scratchFolder(files), scratchFolder({ "user/registrymodifications.xcu": settings })];
  const options = [
    `-env:UserInstallation=${pathToFileURL(home)}`,
    "--headless",
    "--convert-to",
    "xlsx",
    "--outdir",
    "out",
  ];
  execFileSync(soffice, [...options, ...Object.keys(files)], {
    cwd: folder,
    env: { PATH: process.env.PATH, HOME: home, LANG: "en_US.UTF-8" },
    stdio: "pipe",
  });
  return Object.fromEntries(Object.keys(files).map((name) => [name, readFileSync(join(folder, "out", name))]));
}
