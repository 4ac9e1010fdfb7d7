// What the benchmark loads in Chromium.

import { compileCore, loadCore } from "../../hosts/browser/core.ts";
import { openIndexedDbStore } from "../../hosts/browser/indexeddb-store.ts";
import { openWorkspace } from "../../hosts/browser/open-workspace.ts";
import { toBytes } from "../../worker/core/bytes.ts";
import { Ledger } from "../../worker/ledger/ledger.ts";
import { Records } from "../../worker/ledger/records.ts";
import { fillHistory } from "./cells.ts";
import { type Figure, median, under } from "./measure.ts";
import { portableFigures } from "./portable.ts";

async function timed(work: () => Promise<void>): Promise<number> {
  const startMs = performance.now();
  await work();
  return performance.now() - startMs;
}

/** A shorter history than Node's, since IndexedDB would take minutes to fill. */
async function openingFigures(): Promise<Figure[]> {
  const store = await openIndexedDbStore("bothy/workspace/bench");
  await fillHistory(new Ledger(new Records(store, await loadCore()), await compileCore(), { nowMs: Date.now }), 500);
  await store.close();
  const startMs = performance.now();
  const workspace = await openWorkspace("bench");
  await workspace.view();
  const openMs = performance.now() - startMs;
  const whyMs: number[] = [];
  for (let row = 1; row <= 21; row++) {
    whyMs.push(
      await timed(async () => {
        if ((await workspace.why("s", `C${row}`)).length !== 100) throw new Error("Wrong history.");
      }),
    );
  }
  await workspace.close();
  return [
    under("Opening 50,000 commits over 500 elements", openMs, 100, "ms"),
    under("Opening them: why, for all 100 commits to one", median(whyMs), 5, "ms"),
  ];
}

export async function figures(only: string): Promise<Figure[]> {
  const hostSha256 = (text: string): unknown => crypto.subtle.digest("SHA-256", toBytes(text));
  const portable = await portableFigures(await compileCore(), await loadCore(), hostSha256, only);
  return "Opening".includes(only) ? [...portable, ...(await openingFigures())] : portable;
}
