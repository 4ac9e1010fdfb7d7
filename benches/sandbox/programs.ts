// Stock programs natively, under qemu-user and in the sandbox; and the sandbox in Chromium beside Node.

import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Sandbox } from "../../hosts/node/sandbox.ts";
import { preparedEnvironments } from "../../tests/support/environments.ts";
import { serveModule } from "../../tests/support/module-page.ts";
import { digestOf, type Laps, timeLaps } from "./laps.ts";
import { runNatively } from "./native.ts";
import { inputs, type Workload } from "./workloads.ts";

const ratio = (value: number): string => value.toFixed(2);
const mean = (values: readonly number[]): number =>
  Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);

function printMeans(columns: readonly number[][]): void {
  console.log(`| Geometric mean | | ${columns.map((column) => ratio(mean(column))).join(" | ")} |`);
}

export async function besideQemu(workloads: readonly Workload[], folder: string): Promise<void> {
  const files = inputs();
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  console.log(
    "\n| Program | Native, ms | qemu / native | Warm / qemu | First / qemu | `--no-jit` / qemu |\n|---|--:|--:|--:|--:|--:|",
  );
  const columns: number[][] = [[], [], [], []];
  for (const { name, argv } of workloads) {
    const [program = "", ...args] = argv;
    const path = program.startsWith("/") ? program : join("/usr/bin", program);
    if (!existsSync(path)) {
      console.log(`| ${name} | install ${program} | | | | |`);
      continue;
    }
    const native = runNatively(argv, folder);
    const peer = runNatively(["qemu-x86_64", "-cpu", "Nehalem", path, ...args], folder);
    const ours = await timeLaps(() => Sandbox.create({ root: "/", files }), argv);
    const interpreted = await timeLaps(() => Sandbox.create({ root: "/", files, jit: false }), argv, 1);
    const expected = await digestOf(native.output);
    if (
      native.output.length === 0 ||
      [await digestOf(peer.output), ours.digest, interpreted.digest].some((digest) => digest !== expected)
    ) {
      throw new Error(`${name} gave different outputs.`);
    }
    const figures = [
      peer.timeMs / native.timeMs,
      ...[ours.warmMs, ours.firstMs, interpreted.firstMs].map((time) => time / peer.timeMs),
    ];
    for (const [index, figure] of figures.entries()) columns[index]?.push(figure);
    console.log(`| ${name} | ${native.timeMs.toFixed(0)} | ${figures.map(ratio).join(" | ")} |`);
  }
  printMeans(columns);
}

export async function inChromium(workloads: readonly Workload[]): Promise<void> {
  const { folder: environments, isLacking } = await preparedEnvironments("python");
  if (isLacking) return;
  const files = inputs();
  const site = await serveModule(new URL("./in-browser.ts", import.meta.url), { environments });
  console.log("\n| Program | Node warm, ms | Chromium / Node, warm | Chromium / Node, first |\n|---|--:|--:|--:|");
  const columns: number[][] = [[], []];
  try {
    const page = await site.open();
    for (const { name, argv } of workloads) {
      const node = await timeLaps(() => Sandbox.create({ with: ["python"], environments, files }), argv);
      const browser: Laps = await page.evaluate(`loaded.laps(${JSON.stringify(argv)})`);
      if (browser.digest !== node.digest) throw new Error(`${name} gave different outputs.`);
      const figures = [browser.warmMs / node.warmMs, browser.firstMs / node.firstMs];
      for (const [index, figure] of figures.entries()) columns[index]?.push(figure);
      console.log(`| ${name} | ${node.warmMs.toFixed(0)} | ${figures.map(ratio).join(" | ")} |`);
    }
  } finally {
    await site.close();
  }
  printMeans(columns);
}
