// A new Vite project with no settings, which has the built library and some exported environments.

import { cpSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect } from "vitest";
import { bothyIn } from "./bothy.ts";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));

export async function viteProject(main: string, names: string[], env: Record<string, string>) {
  const { folder, run } = bothyIn({ "index.html": '<script type="module" src="/main.js"></script>', "main.js": main });
  const installed = join(folder, "node_modules/bothy");
  for (const part of ["package.json", "dist/core.wasm", "dist/browser"]) {
    cpSync(join(ROOT, part), join(installed, part), { recursive: true });
  }
  expect((await run(["env", "export", "public/environments", ...names], { env })).status).toBe(0);
  return { root: folder, configFile: false as const, logLevel: "error" as const };
}
