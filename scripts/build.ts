// Builds everything into dist/, skipping each step whose inputs have not changed. Names narrow it to those steps.

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { bundleNode } from "./bundle-node.ts";
import { writeNotices } from "./notices.ts";

interface Step {
  readonly name: string;
  /** Folders whose files decide the step's output. */
  readonly inputs: readonly string[];
  run(): Promise<void> | void;
}

const STAMPS = "dist/.stamps";

function runTool(script: string, ...args: string[]): void {
  execFileSync(process.execPath, [join("node_modules", script), ...args], { stdio: ["ignore", 2, 2] });
}

async function bundleBrowser(): Promise<void> {
  const outdir = "dist/browser";
  rmSync(outdir, { recursive: true, force: true });
  const entryPoints = ["index", "sandbox-worker", "search-worker"].map((name) => `hosts/browser/${name}.ts`);
  await build({ entryPoints, bundle: true, splitting: true, format: "esm", outdir });
}

const steps: readonly Step[] = [
  {
    name: "core",
    inputs: ["wasm-core"],
    run: () => runTool("assemblyscript/bin/asc.js", "--config", "wasm-core/asconfig.json"),
  },
  {
    name: "node",
    inputs: ["worker", "hosts"],
    run: bundleNode,
  },
  {
    name: "browser",
    inputs: ["worker", "hosts/browser"],
    run: bundleBrowser,
  },
  {
    name: "types",
    inputs: ["worker", "hosts"],
    run: () => runTool("typescript/bin/tsc", "-p", "tsconfig.types.json"),
  },
  {
    name: "answers",
    inputs: ["worker", "hosts"],
    run: async () => {
      const { describeAnswers } = await import("./hub-answers.ts");
      writeFileSync("dist/answers.json", JSON.stringify(describeAnswers()));
    },
  },
  {
    name: "small-core",
    inputs: ["wasm-core"],
    run: () =>
      runTool(
        "assemblyscript/bin/asc.js",
        "wasm-core/without-guest.ts",
        "--config",
        "wasm-core/options.json",
        "--outFile",
        "dist/core-without-guest.wasm",
      ),
  },
  {
    name: "web",
    inputs: ["web", "worker", "hosts/browser", "wasm-core"],
    run: async () => {
      writeFileSync("dist/budget.xlsx", (await import("../worker/app/sample-budget.ts")).budgetWorkbook());
      runTool("vite/bin/vite.js", "build", "web");
      writeNotices("dist/web");
    },
  },
];

function fingerprint(folders: readonly string[]): string {
  const files = [...folders, "scripts"]
    .flatMap((folder) => readdirSync(folder, { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
  const hash = createHash("sha256");
  for (const file of [...files.sort(), "package-lock.json"]) {
    hash.update(file).update(readFileSync(file));
  }
  return hash.digest("hex");
}

const wanted = process.argv.slice(2).flatMap((name) => (name === "web" ? ["small-core", name] : name));
mkdirSync(STAMPS, { recursive: true });
for (const step of steps.filter(({ name }) => wanted.length === 0 || wanted.includes(name))) {
  const stamp = join(STAMPS, step.name);
  const current = fingerprint(step.inputs);
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === current) continue;
  console.error(`Building ${step.name}…`);
  rmSync(stamp, { force: true });
  await step.run();
  writeFileSync(stamp, current);
}
