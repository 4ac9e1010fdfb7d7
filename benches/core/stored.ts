// The contests that need a disk: storing edits, and opening a long history.

import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { compileCore, loadCore } from "../../hosts/node/core.ts";
import { folderHost } from "../../hosts/node/workspace/open.ts";
import { connect } from "../../hosts/node/workspace/sqlite.ts";
import { Database } from "../../hosts/node/workspace/sqlite-store.ts";
import { Ledger } from "../../worker/ledger/ledger.ts";
import { Records } from "../../worker/ledger/records.ts";
import type { Store } from "../../worker/ports/store.ts";
import { AUTHOR, CELL_ELEMENTS, cellEdits, fillHistory } from "./cells.ts";
import { contest, type Figure, median, under } from "./measure.ts";

const BATCH = 1000;
const standing = { mayWrite: true };

async function ledgerOn(store: Store): Promise<Ledger> {
  return new Ledger(new Records(store, await loadCore()), await compileCore(), { nowMs: Date.now });
}

/** Both sides sync to the disk once for each batch. */
export async function storingFigure(scratch: string): Promise<Figure> {
  const ledger = await ledgerOn((await Database.open(join(scratch, "ours.db"))).store("bench"));
  const [ourEdits, theirEdits] = [cellEdits(), cellEdits()];
  const peer = connect(join(scratch, "peer.db"));
  peer.exec(`
    PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;
    CREATE TABLE cells (name TEXT PRIMARY KEY, version INTEGER, value) WITHOUT ROWID;
    CREATE TABLE audit (name TEXT, version INTEGER, author TEXT, reason TEXT, time INTEGER, before, after);
    CREATE INDEX history ON audit (name, version);`);
  peer.prepare("INSERT INTO cells SELECT value, 0, NULL FROM json_each(?)").run([JSON.stringify(CELL_ELEMENTS)]);
  const update = peer.prepare("UPDATE cells SET version = ?, value = ? WHERE name = ? AND version = ?");
  const insert = peer.prepare("INSERT INTO audit VALUES (?, ?, ?, ?, ?, ?, ?)");
  let version = 0;
  const SQLite = peer.transaction(() => {
    const { operations, reason } = theirEdits(BATCH);
    version++;
    for (const { element, base, before, after } of operations) {
      if (update.run([version, after, element, base]).changes !== 1) throw new Error("The peer's edit was refused.");
      insert.run([element, version, AUTHOR.name, reason, Date.now(), before, after]);
    }
  });
  const ours = async (): Promise<void> => {
    if (!(await ledger.submit({ changeSet: ourEdits(BATCH), standing })).ok)
      throw new Error("The benchmark's edit was refused.");
  };
  return contest({
    work: `Cell edits stored, ${BATCH} to a commit`,
    amount: BATCH,
    unit: "edits",
    ours,
    peers: { SQLite },
    times: 1,
  });
}

const OPEN_AND_ASK = `
  const { openWorkspace } = await import(process.argv[1]);
  const timed = async (work) => { const start = performance.now(); await work(); return performance.now() - start; };
  let workspace;
  const openMs = await timed(async () => { workspace = await openWorkspace(process.argv[2], { home: process.argv[3] }); await workspace.view(); });
  const whyMs = [];
  for (let cell = 1; cell <= 21; cell++) {
    whyMs.push(await timed(async () => { if ((await workspace.why("s", "C" + 40 * cell)).length !== 100) throw new Error("Wrong history."); }));
  }
  console.log(JSON.stringify({ openMs, whyMs, megabytes: process.memoryUsage.rss() / 1e6 }));`;

/** Measured in a new process, through the built library. */
export async function openingFigures(scratch: string): Promise<Figure[]> {
  const [folder, home] = [join(scratch, "folder"), join(scratch, "home")];
  mkdirSync(folder);
  const { store } = await folderHost(folder, { home });
  await fillHistory(await ledgerOn(store), 10_000);
  await store.close();
  const library = new URL("../../dist/node/index.js", import.meta.url).href;
  const printed = execFileSync(process.execPath, ["--input-type=module", "-e", OPEN_AND_ASK, library, folder, home]);
  const { openMs, whyMs, megabytes } = JSON.parse(`${printed}`);
  return [
    under("Opening 1,000,000 commits over 10,000 elements", openMs, 100, "ms"),
    under("Opening them: the whole process's memory", megabytes, 150, "MB"),
    under("Opening them: why, for all 100 commits to one", median(whyMs), 5, "ms"),
  ];
}
