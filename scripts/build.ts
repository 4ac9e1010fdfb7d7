// Builds everything into dist/, skipping each step whose inputs have not changed. Names narrow it to those steps.

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type BuildOptions, build } from "esbuild";
import manifest from "../package.json" with { type: "json" };
import { writeNotices } from "./notices.ts";

interface Step {
  readonly name: string;
  /** Folders whose files decide the step's output. */
  readonly inputs: readonly string[];
  run(): Promise<void> | void;
}

const STAMPS = "dist/.stamps";
/** Left as packages, these would be over a hundred files to find and read before an agent's first request. */
const NEEDED_AT_START = /^(zod|@ai-sdk\/.*)$/;

function runTool(script: string, ...args: string[]): void {
  execFileSync(process.execPath, [join("node_modules", script), ...args], { stdio: ["ignore", 2, 2] });
}

async function bundle(outdir: string, options: BuildOptions): Promise<void> {
  rmSync(outdir, { recursive: true, force: true });
  await build({ bundle: true, splitting: true, format: "esm", packages: "external", outdir, ...options });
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
    run: () =>
      bundle("dist/node", {
        platform: "node",
        packages: "bundle",
        external: Object.keys(manifest.dependencies).filter((name) => !NEEDED_AT_START.test(name)),
        entryPoints: {
          bothy: "hosts/cli/main.ts",
          index: "hosts/node/index.ts",
          "crew-guard": "hosts/node/crew/guard.ts",
          "crew-keeper": "hosts/node/crew/keeper.ts",
          "sandbox-worker": "hosts/node/sandbox-worker.ts",
          "search-worker": "hosts/node/search-worker.ts",
        },
      }),
  },
  {
    name: "browser",
    inputs: ["worker", "hosts/browser"],
    run: () =>
      bundle("dist/browser", {
        platform: "browser",
        entryPoints: {
          index: "hosts/browser/index.ts",
          "sandbox-worker": "hosts/browser/sandbox-worker.ts",
          "search-worker": "hosts/browser/search-worker.ts",
        },
      }),
  },
  {
    name: "types",
    inputs: ["worker", "hosts"],
    run: () => runTool("typescript/bin/tsc", "-p", "tsconfig.types.json"),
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
  const files = folders
    .flatMap((folder) => readdirSync(folder, { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
  const hash = createHash("sha256");
  for (const file of [...files.sort(), "package-lock.json", "scripts/build.ts"]) {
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
