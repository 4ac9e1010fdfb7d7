// Times the formula engine beside HyperFormula, and a workbook of a million cells through the library.

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { HyperFormula } from "hyperformula";
import { applyEdits } from "../../worker/sheets/edit/apply.ts";
import { Editor } from "../../worker/sheets/edit/editor.ts";
import { exported } from "../../worker/sheets/export.ts";
import { firstLayout } from "../../worker/sheets/merge/layout.ts";
import { openWorkbook } from "../../worker/sheets/open.ts";
import type { Workbook } from "../../worker/sheets/workbook.ts";
import { median, rounded } from "../core/measure.ts";
import { millionCells, type Rows, WORKLOADS } from "./workloads.ts";

const ROUNDS = 3;
const LIBRARY = new URL("../../dist/node/index.js", import.meta.url).href;

function timed(work: () => unknown, rounds = ROUNDS): number {
  const lap = (): number => {
    const startMs = performance.now();
    work();
    return performance.now() - startMs;
  };
  return median(Array.from({ length: rounds }, lap));
}

function bookOf(rows: Rows): Workbook {
  const document = openWorkbook(new Uint8Array(), "a.xlsx");
  return applyEdits({ document, identities: firstLayout(document) }, [{ op: "set-rows", cell: "A1", rows }]).document;
}

/** Run in a process of its own, so that neither engine has seen these formulas or pays for the other's garbage. */
function contest(name: string, engine: string): { loadMs: number; allMs: number; editMs: number; sum: number } {
  const rows = WORKLOADS[name]?.() ?? [];
  const [last, total] = [
    rows.length - 1,
    (values: unknown[][]): number => values.flat().reduce((sum: number, each) => sum + (Number(each) || 0), 0),
  ];
  if (engine === "peer") {
    let peer = HyperFormula.buildEmpty({ licenseKey: "gpl-v3" });
    const loadMs = timed(() => {
      peer = HyperFormula.buildFromArray(rows, {
        licenseKey: "gpl-v3",
        maxRows: 1_048_576,
        useColumnIndex: true,
        smartRounding: false,
      });
    }, 1);
    const sum = total(peer.getSheetValues(0));
    // Its own full recalculation builds everything again, so only its evaluator is timed.
    const allMs = timed(() => (peer as unknown as { evaluator: { run(): void } }).evaluator.run());
    return {
      loadMs,
      allMs,
      sum,
      editMs: timed(() => peer.setCellContents({ sheet: 0, row: last, col: 0 }, Math.floor(Math.random() * 400)), 101),
    };
  }
  let book = bookOf([]);
  const loadMs = timed(() => {
    book = bookOf(rows);
  }, 1);
  const sum = total(book.sheets[0]?.rows.map((row) => row?.values ?? []) ?? []);
  const allMs = timed(() => {
    book = Editor.calculated(book, "all");
  });
  const editor = Editor.of(book);
  const edit = (): void => {
    editor.set(0, last, 0, { value: Math.floor(Math.random() * 400) });
    editor.recalculate();
  };
  return { loadMs, allMs, sum, editMs: timed(edit, 101) };
}

const inProcess = (...words: string[]): string =>
  execFileSync(process.execPath, words, { encoding: "utf8", maxBuffer: 2 ** 30 });

function formulas(): void {
  console.log("| 100,000 formulas | Load, ms | Full recalculation, ms | One edit, ms |\n| --- | --- | --- | --- |");
  for (const name of Object.keys(WORKLOADS)) {
    const [ours, peer] = ["ours", "peer"].map((engine) =>
      JSON.parse(inProcess(...process.execArgv, fileURLToPath(import.meta.url), name, engine)),
    );
    if (Math.abs(ours.sum / peer.sum - 1) > 1e-6) throw new Error(`${name}: the two engines disagree.`);
    const shown = ["loadMs", "allMs", "editMs"].map(
      (key) => `${rounded(ours[key])} against ${rounded(peer[key])} (${rounded(peer[key] / ours[key])}x)`,
    );
    console.log(`| ${name} | ${shown.join(" | ")} |`);
  }
}

const SESSION = `
const { openWorkspace, editSheet } = await import(process.argv[1]);
const [folder, path] = process.argv.slice(2);
const workspace = await openWorkspace(folder, { home: folder + "-home" });
const view = await workspace.view();
const lap = async (work) => { const start = performance.now(); await work(); return performance.now() - start; };
const open = await lap(() => view.parted(path).peek());
const megabytes = process.resourceUsage().maxRSS / 1024;
const edits = [];
for (let value = 0; value < 6; value++) edits.push(await lap(() => editSheet(view, path, [{ op: "set", cell: "E500", value }], { reason: "" })));
const insert = await lap(() => editSheet(view, path, [{ op: "insert", range: "9:9" }], { reason: "" }));
await workspace.close();
console.log(JSON.stringify([open, megabytes, edits[0], edits.slice(1).sort((a, b) => a - b)[2], insert]));`;

function million(): void {
  const folder = mkdtempSync(join(tmpdir(), "bothy-bench-"));
  const book = bookOf(millionCells());
  console.log(
    "\n| 1,000,000 cells | Open, ms | Memory, MB | First commit, ms | Later commits, ms | Insert a row, ms |\n| --- | --- | --- | --- | --- | --- |",
  );
  for (const [path, bytes] of Object.entries({ "a.xlsx": book.file.save(book), "a.csv": exported(book, 0, "a.csv") })) {
    writeFileSync(join(folder, path), bytes);
    const figures: number[] = JSON.parse(inProcess("--input-type=module", "-e", SESSION, LIBRARY, folder, path));
    console.log(`| ${path.slice(2)}, ${rounded(bytes.length / 1e6)} MB | ${figures.map(rounded).join(" | ")} |`);
  }
  for (const made of [folder, `${folder}-home`]) rmSync(made, { recursive: true });
}

const [name, engine] = process.argv.slice(2);
if (name && engine) console.log(JSON.stringify(contest(name, engine)));
else for (const part of [formulas, million]) if (!name || part.name === name) part();
