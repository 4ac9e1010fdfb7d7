// Bundles the command line, the library and their threads for Node.

import { chmodSync, rmSync } from "node:fs";
import { build } from "rolldown";
import manifest from "../package.json" with { type: "json" };

const FOLDER = "dist/node";
/** Left as packages, these would be over a hundred files to find and read before a command starts. */
const NEEDED_AT_START = /^(zod|commander|@ai-sdk\/.*|@bjorn3\/browser_wasi_shim)$/;
const PACKAGES = Object.keys(manifest.dependencies).filter((name) => !NEEDED_AT_START.test(name));

/**
 * Node takes half a millisecond over each file, however small, so what is nearly always loaded together is one file.
 * Each has what its modules import, unless one above it has that.
 */
const TOGETHER = {
  base: /worker.(errors|core.bytes)\.ts$|hosts.node.home\.ts$/,
  workspace: /hosts.node.workspace.open\.ts$/,
  sandbox: /worker.sandbox.(machine|run-command)\.ts$|hosts.node.(system|network)\.ts$/,
};

export async function bundleNode(): Promise<void> {
  rmSync(FOLDER, { recursive: true, force: true });
  const groups = Object.entries(TOGETHER).map(([name, test], index, all) => ({
    name,
    test,
    priority: all.length - index,
  }));
  await build({
    platform: "node",
    external: (id) => PACKAGES.some((name) => id === name || id.startsWith(`${name}/`)),
    input: {
      bothy: "hosts/cli/main.ts",
      index: "hosts/node/index.ts",
      "crew-guard": "hosts/node/crew/guard.ts",
      "crew-keeper": "hosts/node/crew/keeper.ts",
      "sandbox-worker": "hosts/node/sandbox-worker.ts",
      "search-worker": "hosts/node/search-worker.ts",
    },
    output: { dir: FOLDER, format: "esm", comments: false, codeSplitting: { groups } },
  });
  chmodSync(`${FOLDER}/bothy.js`, 0o755);
}
