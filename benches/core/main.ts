// Prints the core's figures beside their peers', as Markdown. A word after the command narrows it to matching rows.

import { createHash } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { compileCore, loadCore } from "../../hosts/node/core.ts";
import { lacksChromium } from "../../tests/support/chromium.ts";
import { serveModule } from "../../tests/support/module-page.ts";
import type { Figure } from "./measure.ts";
import { portableFigures } from "./portable.ts";
import { openingFigures, storingFigure } from "./stored.ts";

function printTable(host: string, figures: readonly Figure[]): void {
  console.log(`\n| ${host} | Bothy | Peer | Target | Met |\n|---|--:|--:|--:|---|`);
  for (const { work, ours, peer, target, isMet } of figures) {
    console.log(`| ${work} | ${ours} | ${peer} | ${target} | ${isMet ? "yes" : "no"} |`);
  }
}

const only = process.argv[2] ?? "";
console.log(`${cpus().length} cores of ${cpus()[0]?.model}`);
const figures = await portableFigures(
  await compileCore(),
  await loadCore(),
  (text) => createHash("sha256").update(text).digest("hex"),
  only,
);
const scratch = mkdtempSync(join(tmpdir(), "bothy-bench-"));
try {
  if ("Cell edits stored".includes(only)) figures.push(await storingFigure(scratch));
  if ("Opening".includes(only)) figures.push(...(await openingFigures(scratch)));
} finally {
  rmSync(scratch, { recursive: true });
}
printTable(`Node ${process.versions.node}`, figures);

if (!lacksChromium()) {
  const site = await serveModule(new URL("./in-browser.ts", import.meta.url));
  try {
    printTable("Chromium", await (await site.open()).evaluate(`loaded.figures(${JSON.stringify(only)})`));
  } finally {
    await site.close();
  }
}
