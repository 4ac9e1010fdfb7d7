// Measures the app in Chromium: its sizes, a return visit, its longest tasks, and scrolling long lists.

import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { strToU8, zipSync } from "fflate";
import type { Page } from "playwright-core";
import { serveApp } from "../../hosts/node/app-server.ts";
import { prepareEnvironments } from "../../hosts/node/environments/index.ts";
import { drive, PATIENCE_MS } from "../../tests/app/drive.ts";
import { watchDownloads } from "../../tests/app/sizes.ts";
import { launchChromium } from "../../tests/support/chromium.ts";
import { applyEdits } from "../../worker/sheets/edit/apply.ts";
import { sheetFormat } from "../../worker/sheets/format.ts";
import { median, rounded, under } from "../core/measure.ts";
import { millionCells } from "../sheets/workloads.ts";
import { LAST_WORDS, streamingModel } from "./streaming-model.ts";

const VISITS = 7;
const FILES = 50_000;
const MESSAGES = 5000;
const FRAME_MS = 17;
const MAX_TASK_MS = 50;

const addressOf = (server: Server): string => `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;

function report(work: string, value: number, unit: string, limit?: number): void {
  const { ours, target, isMet } = under(work, value, limit ?? Infinity, unit);
  console.log(`${work.padEnd(66)} ${ours.padStart(10)}  ${limit ? `${target}${isMet ? "" : "  MISSED"}` : ""}`);
}

interface TraceEvent {
  readonly name: string;
  readonly pid: number;
  readonly tid: number;
  /** In microseconds: by the clock, and on the processor. */
  readonly dur?: number;
  readonly tdur?: number;
  readonly args?: { readonly name?: string };
}

/** From the browser's own trace, which has every task. Processor time shows what a busy machine added. */
async function reportTasks(page: Page, work: string, act: () => Promise<unknown>): Promise<void> {
  const browser = page.context().browser();
  await browser?.startTracing(page, { categories: ["toplevel", "__metadata"] });
  await act();
  const events: TraceEvent[] = JSON.parse(String(await browser?.stopTracing())).traceEvents;
  const threads = new Set(
    events.filter(({ args }) => args?.name === "CrRendererMain").map(({ pid, tid }) => `${pid}/${tid}`),
  );
  const tasks = events.filter(({ name, pid, tid }) => name.endsWith("RunTask") && threads.has(`${pid}/${tid}`));
  if (tasks.length === 0) throw new Error("The trace holds no task of the page's.");
  const longestMs = (field: "dur" | "tdur"): number =>
    tasks.reduce((most, task) => Math.max(most, task[field] ?? 0), 0) / 1000;
  report(`Longest task ${work}`, longestMs("dur"), "ms", MAX_TASK_MS);
  report("  of processor time", longestMs("tdur"), "ms");
}

/** Scrolls at the pace of a hard flick for 300 frames. */
async function reportScrolling(page: Page, what: string, selector: string, stepPixels: number): Promise<void> {
  const script = `(async () => {
    const list = document.querySelector(${JSON.stringify(selector)});
    const gaps = [];
    for (let last = await new Promise(requestAnimationFrame); gaps.length < 300; ) {
      list.scrollTop += ${stepPixels};
      const now = await new Promise(requestAnimationFrame);
      gaps.push(now - last);
      last = now;
    }
    return gaps;
  })()`;
  await reportTasks(page, `scrolling ${what}`, async () => {
    const gaps = ((await page.evaluate(script)) as number[]).sort((a, b) => a - b);
    report(`Frame scrolling ${what}, 95th percentile`, gaps[Math.floor(0.95 * gaps.length)] as number, "ms", FRAME_MS);
  });
}

async function reportTime(work: string, act: () => Promise<unknown>, limitMs?: number): Promise<void> {
  const startMs = performance.now();
  await act();
  report(work, performance.now() - startMs, "ms", limitMs);
}

const [server, model, browser] = await Promise.all([
  prepareEnvironments(["python"]).then((shelf) => serveApp(shelf, 0)),
  streamingModel(),
  launchChromium(),
]);
const address = addressOf(server);
const context = await browser.newContext({ viewport: { width: 1440, height: 900 }, locale: "en-GB" });
context.setDefaultTimeout(PATIENCE_MS);
const app = drive(await context.newPage());
const { page } = app;

const first = await browser.newContext({ serviceWorkers: "block", locale: "en-GB" });
const downloads = watchDownloads(first);
const visitor = drive(await first.newPage());
await visitor.page.goto(address, { waitUntil: "networkidle" });
report("Landing page, gzip", downloads.sizeBytes(gzipSync) / 1000, "kB", 30);
await visitor.openFirstScreen();
report("First screen, with the engine and the sample, gzip", downloads.sizeBytes(gzipSync) / 1000, "kB", 250);
await first.close();

await page.goto(`${address}#workspace=sample`);
await app.see("Ready offline");
await context.addInitScript(`new MutationObserver((_, watcher) => {
  if (!document.querySelector("[role=treeitem]") || !document.querySelector(".composer .choice")) return;
  watcher.disconnect();
  requestAnimationFrame(() => setTimeout(() => { window.usableMs = performance.now(); }));
}).observe(document, { childList: true, subtree: true })`);
const visits: number[] = [];
while (visits.length < VISITS) {
  await page.goto("about:blank");
  await page.goto(address);
  visits.push(
    Number(
      await (await page.waitForFunction(() => Object(globalThis).usableMs, undefined, { polling: 250 })).jsonValue(),
    ),
  );
}
report(`Return visit, until the tree and the chat are drawn (median of ${VISITS})`, median(visits), "ms", 500);

await app.click("Show or hide the terminal");
await app.shell("echo re''ady", /ready/);
await reportTasks(page, "while a guest computes and floods the terminal", () =>
  app.shell("python3 -m pytest -q; seq 300000; echo do''ne", /done/),
);
await app.click("Hide the terminal");
await app.addModel(`${addressOf(model)}v1`);
await reportTasks(page, "while a reply streams", async () => {
  await app.send("Explain");
  await app.button("Answer again").waitFor();
});
await app.see(LAST_WORDS);

const { outputFiles } = await build({
  entryPoints: ["benches/app/seed.ts"],
  bundle: true,
  format: "esm",
  write: false,
});
await context.route("**/bench/app/seed.js", (route) =>
  route.fulfill({ body: outputFiles[0]?.text, contentType: "text/javascript" }),
);
await context.route("**/dist/core.wasm", (route) => route.fulfill({ path: "dist/core.wasm" }));
await page.evaluate(
  `import("/bench/app/seed.js").then(({ seedConversation }) => seedConversation("rlong", ${MESSAGES}))`,
);
await context.unrouteAll();
await app.command("Search conversations");
await reportTime(`Opening ${rounded(MESSAGES)} messages`, async () => {
  await app.click(/^A long conversation/);
  await app.see(`Question ${MESSAGES / 2 - 1}`);
});
await reportScrolling(page, `${rounded(MESSAGES)} messages`, ".thread > .scroll", -120);

const zip = zipSync(
  Object.fromEntries(Array.from({ length: FILES }, (_, n) => [`many/file-${n}.txt`, strToU8(`File ${n}\n`)])),
);
await reportTime(`Importing a zip of ${rounded(FILES)} files`, async () => {
  await app.pick({ "many.zip": zip }, () => app.command("Import a zip"));
  await app.row("many").waitFor();
});
await reportTime("Opening the one folder that holds them", async () => {
  await app.row("many").click();
  await app.row("file-0.txt").waitFor();
});
await reportScrolling(page, `${rounded(FILES)} files`, ".tree", 120);
await reportTime("Going to one of them by name", async () => {
  await app.command(`file-${FILES - 1}.txt`);
  await app.see(`File ${FILES - 1}`);
});

const blank = sheetFormat.open(new Uint8Array(), "large.xlsx");
const filling = { op: "set-rows", cell: "A1", rows: millionCells() } as const;
const large = applyEdits({ document: blank, identities: sheetFormat.identify(blank) }, [filling]).document;
await context.close();
// In a workspace of its own, which does not also have the 50,000 files to list.
const sheets = drive(await browser.newPage({ viewport: { width: 1440, height: 900 }, locale: "en-GB" }));
const grid = sheets.page;
grid.setDefaultTimeout(PATIENCE_MS);
await grid.goto(`${address}#workspace=sample`);
await sheets.see("Ready offline");
await sheets.pick({ "large.xlsx": sheetFormat.save(large) }, () => sheets.command("Import files"));
await sheets.row("large.xlsx").click();
await grid.locator(".cell").first().waitFor();
await reportTime(
  "Loading the page on a workbook of 1,000,000 cells",
  async () => {
    await grid.reload();
    await grid.waitForFunction(() => Object(globalThis).document.querySelector(".cell"), undefined, { polling: 50 });
  },
  3000,
);
await reportScrolling(grid, "1,000,000 cells", ".sheet-grid", 120);
await grid.locator(".sheet-grid").click();
await reportTasks(grid, "while typing into them", async () => {
  await grid.keyboard.type("=SUM(E1:E9)\n12\nSome words\n", { delay: 120 });
  await grid.locator(".cell.pending").first().waitFor({ state: "detached" });
});

await browser.close();
for (const each of [server, model]) each.close().closeAllConnections();
